// Judges by the noise learned from a series' own history, where that history is long enough.

import { type Comparison, isSlow, worseBy } from "../../model/comparison.js";
import type { Policy } from "../../model/policy.js";
import { formatWorse, listed, percent } from "../../model/words.js";
import { median } from "../../stats/quantiles.js";
import { onOtherMachine } from "../excuses.js";
import type { Settings } from "../rules.js";
import type { PreparedSeries } from "../series.js";
import { exceeds, type Finding, reachedByMajority } from "./finding.js";
import type { NoiseModel } from "./noise-model.js";
import type { Score, SuiteNoise } from "./noise-scores.js";

/** A smaller change never counts, however significant it is. */
const MIN_CHANGE = 0.02;
/** One run with a usual score above this is suspect. About one clean run in five then asks for a second run. */
const SUSPECT = 2.45;
/** Two runs with a usual score above this are regressed. This cut-off sets the false-alarm rate. */
const CONFIRMED = 2.3;
/** One run with a strict score above this is regressed, with no second run. */
const CERTAIN = 8;
/** An improvement is never measured again, so a single run must score this many times the suspect cut-off to be one. */
const SINGLE_RUN_GAIN_FACTOR = 2;
const CUT_OFF_FACTORS = { low: 1.4, normal: 1, high: 0.8 };

export interface LearnedContext {
  sensitivity?: Policy["sensitivity"];
  /** How this machine differs, if no run in the history was measured on one like it. */
  unseen?: string;
}

/** One new run: its scores, and how much worse it is than the level and than the newest baseline run. */
interface ScoredRun extends Score {
  worse: number;
  beyondNewest: number;
}

type Decision = Pick<Finding, "verdict" | "doubtful" | "cleared" | "slowRuns"> & { reason: string };

function inRuns(count: number, total: number): string {
  return total === 1 ? "" : count === total && total === 2 ? " in both runs" : ` in ${count} of ${total} runs`;
}

function decideSlowdown(
  slow: ScoredRun[],
  total: number,
  { fail }: Settings,
  { sensitivity = "normal" }: LearnedContext,
  noise: string,
): Decision {
  const most = (holds: (run: ScoredRun) => boolean) => slow.filter(holds).length * 2 > total;
  const beyond = `beyond ${noise}${inRuns(slow.length, total)}`;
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

/** The smallest relative change that counts: 2%, or a higher limit that the user set. */
export function minRelativeChange({ warn, fail }: Settings): number {
  return Math.max(MIN_CHANGE, Math.min(warn ?? fail ?? 0, fail ?? Number.POSITIVE_INFINITY));
}

/** Turns the scores of the new runs into a verdict. `noise` is the phrase that the reason uses for the noise. */
function decide(scored: ScoredRun[], settings: Settings, context: LearnedContext, noise: string): Decision {
  const { sensitivity = "normal", unseen } = context;
  const [factor, least, total] = [CUT_OFF_FACTORS[sensitivity], minRelativeChange(settings), scored.length];
  const unusual = scored.filter(({ usual }) => usual > (total === 1 ? SUSPECT : CONFIRMED) * factor);
  const slow = unusual.filter(({ worse }) => exceeds(worse, least));
  if (slow.length * 2 > total) return decideSlowdown(slow, total, settings, context, noise);
  const gainCutOff = SUSPECT * factor * (total === 1 ? SINGLE_RUN_GAIN_FACTOR : 1);
  const fast = scored.filter(({ gain, worse }) => gain > gainCutOff && exceeds(-worse, Math.min(least, 0.5)));
  if (fast.length * 2 > total) {
    return {
      verdict: "improved",
      reason: `beyond ${noise}${inRuns(fast.length, total)}${unseen ? `, though ${unseen}` : ""}`,
    };
  }
  if (slow.length > 0) {
    const each = listed(scored.map(({ worse }) => (worse > 0 ? formatWorse(worse) : "not")));
    return {
      verdict: "unchanged",
      reason: `beyond ${noise} in only ${slow.length} of ${total} runs (${each} worse)`,
      cleared: true,
      slowRuns: slow.length,
    };
  }
  if (unusual.length > 0 || scored.some(({ gain }) => gain > gainCutOff)) {
    return { verdict: "unchanged", reason: `under the least change that counts, ${formatWorse(least)}, with ${noise}` };
  }
  const asSlow = scored.every(({ worse, beyondNewest }) => worse > MIN_CHANGE && beyondNewest < worse / 4);
  return {
    verdict: "unchanged",
    reason: `${asSlow ? "like the newest baseline run, given" : "not told apart from"} ${noise}`,
  };
}

export function judgeLearned(
  series: PreparedSeries,
  { noise, baseline, newest }: NoiseModel,
  context: LearnedContext,
): Finding {
  const { values, better, settings } = series;
  const scored = noise.scores
    .flatMap((score) => score ?? [])
    .map((score, at): ScoredRun => {
      const value = values[at] ?? Number.NaN;
      return { ...score, worse: worseBy(baseline, value, better), beyondNewest: worseBy(newest, value, better) };
    });
  const spread = Math.expm1(noise.spread);
  const decision = decide(scored, settings, context, `its usual noise of ±${percent(spread)}`);
  const threshold = Math.expm1(noise.distanceFor(SUSPECT * CUT_OFF_FACTORS[context.sensitivity ?? "normal"]));
  const detectable = Math.max(threshold, MIN_CHANGE);
  return { ...decision, method: "learned", baseline, noise: spread, detectable };
}

/** The suite gets the median of its rows' limits, so it does not fail for a change that the rules allow each row. */
export function suiteLimits(members: PreparedSeries[]): Settings {
  const least = members.map(({ settings, subject, baseline }) => {
    const absolute = settings.minChange ?? subject.minChange;
    return Math.max(minRelativeChange(settings), absolute ? absolute / Math.abs(baseline ?? 0) : 0);
  });
  const fail = members.map(({ settings }, at) => Math.max(settings.fail ?? 0, least[at] ?? 0));
  return { warn: median(least), fail: median(fail) };
}

/** Judges the suite's median change as if it were one more series. */
export function judgeSuite(
  { scores, moves, last, spread }: SuiteNoise,
  settings: Settings,
  context: LearnedContext,
): Omit<Comparison["overall"], "worse"> & { doubtful?: boolean } {
  const scored = scores.flatMap((score, at): ScoredRun[] => {
    const move = moves[at] ?? Number.NaN;
    return score ? [{ ...score, worse: Math.expm1(move), beyondNewest: Math.expm1(move - last) }] : [];
  });
  if (scored.length === 0) return { verdict: "ungated" };
  const [worse, noise] = [reachedByMajority(scored.map((run) => run.worse)), Math.expm1(spread)];
  const moved = `the median benchmark is ${formatWorse(Math.abs(worse))} ${worse < 0 ? "better" : "worse"}`;
  const decision = decide(scored, settings, context, `the suite's usual noise of ±${percent(noise)}`);
  // Its rows bound this excuse, since a suite cannot be slower than all of them.
  const { verdict, reason, doubtful } =
    context.unseen && isSlow(decision) ? onOtherMachine(decision, context.unseen) : decision;
  return { verdict, noise, reason: `${moved}: ${reason}`, doubtful };
}
