// Judging by learned noise, for series with a long enough past.

import { type Comparison, worseBy } from "../../model/comparison.js";
import type { Policy } from "../../model/policy.js";
import { formatWorse, listed, percent } from "../../model/words.js";
import { median } from "../../stats/quantiles.js";
import type { Settings } from "../rules.js";
import type { ComparableSeries, PreparedSeries } from "../series.js";
import { exceeds, type Finding, reachedByMajority } from "./finding.js";
import type { NoiseModel } from "./noise-model.js";
import type { Score, SuiteNoise } from "./noise-scores.js";

/** A smaller change never counts, however sure it is. */
const MIN_CHANGE = 0.02;
/** A usual score above this is suspect. About one clean run in five then asks for a second. */
const SUSPECT = 2.45;
/** A usual score above this in two runs is regressed. It sets the rate of false alarms. */
const CONFIRMED = 2.3;
/** A strict score above this is regressed at once. */
const CERTAIN = 8;
/** Nothing confirms an improvement, so in one run it must score this many times as high as a suspect. */
const LONE_GAIN = 2;
const CUT_OFF_FACTORS = { low: 1.4, normal: 1, high: 0.8 };

export interface LearnedContext {
  sensitivity?: Policy["sensitivity"];
  /** How this machine differs from every one in the history, if it does. */
  unseen?: string;
}

/** One new run: its scores, and how much worse it is than the level and than the newest baseline run. */
interface Attempt extends Score {
  worse: number;
  beyondNewest: number;
}

type Call = Pick<Finding, "verdict" | "doubtful" | "cleared"> & { reason: string };

function inRuns(count: number, total: number): string {
  return total === 1 ? "" : count === total && total === 2 ? " in both runs" : ` in ${count} of ${total} runs`;
}

function callWorse(
  slow: Attempt[],
  total: number,
  { fail }: Settings,
  { sensitivity = "normal", unseen }: LearnedContext,
  noise: string,
): Call {
  const most = (holds: (attempt: Attempt) => boolean) => slow.filter(holds).length * 2 > total;
  const beyond = `beyond ${noise}${inRuns(slow.length, total)}`;
  if (unseen) return { verdict: "suspect", reason: `${beyond}, but ${unseen}, which the history has not seen` };
  if (!most(({ beyondNewest }) => exceeds(beyondNewest, MIN_CHANGE))) {
    return { verdict: "suspect", reason: `${beyond}, but the newest baseline run is as slow` };
  }
  if (fail !== undefined && !most(({ worse }) => exceeds(worse, fail))) {
    return { verdict: "suspect", reason: `${beyond}, but within the fail limit of ${formatWorse(fail)}` };
  }
  if (total > 1) return { verdict: "regressed", reason: beyond };
  if (most(({ strict }) => strict > CERTAIN * CUT_OFF_FACTORS[sensitivity]))
    return { verdict: "regressed", reason: `far ${beyond}` };
  return { verdict: "suspect", reason: `${beyond}, but not by enough for one run to tell`, doubtful: true };
}

/** The least change that counts: the floor, or a higher limit that the user set. */
export function minRelativeChange({ warn, fail }: Settings): number {
  return Math.max(MIN_CHANGE, Math.min(warn ?? fail ?? 0, fail ?? Number.POSITIVE_INFINITY));
}

/** `noise` is how the reason names it. */
function call(attempts: Attempt[], settings: Settings, context: LearnedContext, noise: string): Call {
  const { sensitivity = "normal", unseen } = context;
  const [factor, least, total] = [CUT_OFF_FACTORS[sensitivity], minRelativeChange(settings), attempts.length];
  const unusual = attempts.filter(({ usual }) => usual > (total === 1 ? SUSPECT : CONFIRMED) * factor);
  const slow = unusual.filter(({ worse }) => exceeds(worse, least));
  if (slow.length * 2 > total) return callWorse(slow, total, settings, context, noise);
  const gainCutOff = SUSPECT * factor * (total === 1 ? LONE_GAIN : 1);
  const fast = attempts.filter(({ gain, worse }) => gain > gainCutOff && exceeds(-worse, Math.min(least, 0.5)));
  if (fast.length * 2 > total) {
    return {
      verdict: "improved",
      reason: `beyond ${noise}${inRuns(fast.length, total)}${unseen ? `, though ${unseen}` : ""}`,
    };
  }
  if (slow.length > 0) {
    const each = listed(attempts.map(({ worse }) => (worse > 0 ? formatWorse(worse) : "not")));
    return {
      verdict: "unchanged",
      reason: `beyond ${noise} in only ${slow.length} of ${total} runs (${each} worse)`,
      cleared: true,
    };
  }
  if (unusual.length > 0 || attempts.some(({ gain }) => gain > gainCutOff)) {
    return { verdict: "unchanged", reason: `under the least change that counts, ${formatWorse(least)}, with ${noise}` };
  }
  const asSlow = attempts.every(({ worse, beyondNewest }) => worse > MIN_CHANGE && beyondNewest < worse / 4);
  return {
    verdict: "unchanged",
    reason: `${asSlow ? "like the newest baseline run, given" : "not told apart from"} ${noise}`,
  };
}

export function judgeLearned(
  series: ComparableSeries,
  { noise, baseline, newest }: NoiseModel,
  context: LearnedContext,
): Finding {
  const { values, better, settings } = series;
  const attempts = noise.scores
    .flatMap((score) => score ?? [])
    .map((score, at): Attempt => {
      const value = values[at] ?? Number.NaN;
      return { ...score, worse: worseBy(baseline, value, better), beyondNewest: worseBy(newest, value, better) };
    });
  const spread = Math.expm1(noise.spread);
  const called = call(attempts, settings, context, `its usual noise of ±${percent(spread)}`);
  const reach = Math.expm1(noise.reach(SUSPECT * CUT_OFF_FACTORS[context.sensitivity ?? "normal"]));
  const detectable = Math.max(reach, MIN_CHANGE);
  return { ...called, method: "learned", baseline, noise: spread, detectable };
}

/** The suite is held to its median row's limits, so that it does not fail for a change that the rules allow each row. */
export function suiteLimits(members: PreparedSeries[]): Settings {
  const least = members.map(({ settings, subject, baseline }) => {
    const absolute = settings.minChange ?? subject.minChange;
    return Math.max(minRelativeChange(settings), absolute ? absolute / Math.abs(baseline ?? 0) : 0);
  });
  const fail = members.map(({ settings }, at) => Math.max(settings.fail ?? 0, least[at] ?? 0));
  return { warn: median(least), fail: median(fail) };
}

/** The suite's median change, judged as one more series. */
export function judgeSuite(
  { scores, moves, last, spread }: SuiteNoise,
  settings: Settings,
  context: LearnedContext,
): Omit<Comparison["overall"], "worse"> & { doubtful?: boolean } {
  const attempts = scores.flatMap((score, at): Attempt[] => {
    const move = moves[at] ?? Number.NaN;
    return score ? [{ ...score, worse: Math.expm1(move), beyondNewest: Math.expm1(move - last) }] : [];
  });
  if (attempts.length === 0) return { verdict: "ungated" };
  const [worse, noise] = [reachedByMajority(attempts.map((attempt) => attempt.worse)), Math.expm1(spread)];
  const moved = `the median benchmark is ${formatWorse(Math.abs(worse))} ${worse < 0 ? "better" : "worse"}`;
  const { verdict, reason, doubtful } = call(
    attempts,
    settings,
    context,
    `the suite's usual noise of ±${percent(noise)}`,
  );
  return { verdict, noise, reason: `${moved}: ${reason}`, doubtful };
}
