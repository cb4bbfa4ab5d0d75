// Judges by the noise learned from a series' own history, where that history is long enough.

import { type Comparison, isSlow, type Notice, noticesOf, type Row, worseBy } from "../../model/comparison.js";
import type { Policy } from "../../model/policy.js";
import { formatValue, formatWorse, listed, percent, plural, quotedName } from "../../model/text/words.js";
import { median } from "../../stats/quantiles.js";
import { onOtherMachine } from "../excuses.js";
import type { Settings } from "../rules.js";
import { type PreparedSeries, tickOf } from "../series.js";
import { exceeds, type Finding, MAX_GAIN_LIMIT, reachedByMajority } from "./finding.js";
import type { NoiseModel } from "./noise-model.js";
import type { Score, SuiteNoise } from "./noise-scores.js";

/** A smaller change never counts, however significant it is. */
export const MIN_CHANGE = 0.02;
/** A usual score above this is suspect in one run, and regressed in two. This cut-off sets the false-alarm rate. */
const SUSPECT = 2.65;
/** One run with a strict score above this is regressed, with no second run. */
const CERTAIN = 8.5;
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
  if (fail !== undefined && !most(({ worse, beyondNewest }) => exceeds(Math.min(worse, beyondNewest), fail))) {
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
  const unusual = scored.filter(({ usual }) => usual > SUSPECT * factor);
  const slow = unusual.filter(({ worse }) => exceeds(worse, least));
  if (slow.length * 2 > total) return decideSlowdown(slow, total, settings, context, noise);
  const gainCutOff = SUSPECT * factor * (total === 1 ? SINGLE_RUN_GAIN_FACTOR : 1);
  const fast = scored.filter(
    ({ gain, worse }) => gain > gainCutOff && exceeds(-worse, Math.min(least, MAX_GAIN_LIMIT)),
  );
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
  // Main's real level is either its newest run or the level before. No run of the branch can tell, so none is asked for.
  const disputed = scored.filter(({ disputed, usual, worse, beyondNewest }) => {
    const likeNewest = worse > beyondNewest && usual > -SUSPECT * factor;
    return disputed > SUSPECT * factor && !likeNewest && exceeds(Math.max(worse, beyondNewest), least);
  });
  if (disputed.length * 2 > total) {
    const reason = disputed.every(({ worse, beyondNewest }) => beyondNewest > worse)
      ? `beyond ${noise}, unless the newest baseline run was an outlier and no real gain`
      : `slower than before the newest baseline run, beyond ${noise}, but that run is slower still`;
    return { verdict: "suspect", reason };
  }
  if (unusual.length > 0 || scored.some(({ gain }) => gain > gainCutOff)) {
    return {
      verdict: "unchanged",
      reason: `under the smallest change that counts, ${formatWorse(least)}, with ${noise}`,
    };
  }
  const asSlow = scored.every(({ worse, beyondNewest }) => worse > MIN_CHANGE && beyondNewest < worse / 4);
  return {
    verdict: "unchanged",
    reason: `${asSlow ? "like the newest baseline run, given" : "not told apart from"} ${noise}`,
  };
}

/** Says how far the series has crept, or else its level if the baseline that the row shows is unlike it. */
function remarkOn(
  { values, better, subject }: PreparedSeries,
  { noise, level, baseline, creep, latest }: NoiseModel,
): { remark: string; crept?: number } {
  if (creep) {
    const [before, crept] = [worseBy(creep.from, baseline, better), worseBy(creep.from, median(values), better)];
    const span = `${formatWorse(before)} in ${plural(creep.runs, "run")}, from ${formatValue(creep.from, subject.unit)}`;
    if (Math.min(before, crept) > MIN_CHANGE)
      return { remark: `; it had crept by ${span}, and is now ${formatWorse(crept)} worse than that`, crept };
  }
  if (latest !== undefined) return { remark: "; its baseline is the newest run on this hardware" };
  const unlike = Math.abs(noise.last - noise.level) > Math.max(noise.spread, MIN_CHANGE);
  return { remark: unlike ? `; its usual level is ${formatValue(level, subject.unit)}` : "" };
}

/** No single commit is to blame for creep, so its rows pass. One notice names them, the furthest first. */
export function creepNotices(rows: Row[]): Notice[] {
  const each = rows
    .filter(({ crept }) => crept)
    .sort((a, b) => (b.crept ?? 0) - (a.crept ?? 0))
    .map(({ benchmark, metric, crept = 0 }) => `${quotedName(benchmark)} (${metric}) is ${formatWorse(crept)} worse`);
  return noticesOf(
    "creep",
    each.length > 0 ? [`small slowdowns have crept in over the baseline's runs: in all, ${listed(each, 3)}.`] : [],
  );
}

/** A change of one tick from the level, or from the newest run, may be no more than the timer's rounding. */
function ignoreOneTick(
  decision: Decision,
  { values, subject }: PreparedSeries,
  { level, baseline }: NoiseModel,
  tick: number,
): Decision {
  if (tick === 0 || decision.verdict === "unchanged") return decision;
  // A level that the newest run has left is no excuse.
  const near = exceeds(Math.abs(level - baseline), tick) ? baseline : level;
  const distances = values.map((value) => Math.min(Math.abs(value - near), Math.abs(value - baseline)));
  if (exceeds(reachedByMajority(distances), tick)) return decision;
  return { verdict: "unchanged", reason: `within one tick of its timer, ${formatValue(tick, subject.unit)}` };
}

export function judgeLearned(series: PreparedSeries, model: NoiseModel, context: LearnedContext): Finding {
  const { values, better, settings } = series;
  const { noise, level, baseline, newest } = model;
  const scored = noise.scores
    .filter((score) => score !== undefined)
    .map(({ usual, strict, gain, disputed }, at): ScoredRun => {
      const value = values[at] ?? Number.NaN;
      return {
        usual,
        strict,
        gain,
        disputed,
        worse: worseBy(level, value, better),
        beyondNewest: worseBy(newest, value, better),
      };
    });
  const [spread, tick] = [Math.expm1(noise.spread), tickOf(series)];
  const decision = ignoreOneTick(
    decide(scored, settings, context, `its usual noise of ±${percent(spread)}`),
    series,
    model,
    tick,
  );
  const threshold = Math.expm1(noise.distanceFor(SUSPECT * CUT_OFF_FACTORS[context.sensitivity ?? "normal"]));
  const detectable = Math.max(threshold, MIN_CHANGE, tick && tick / Math.max(tick, level));
  const { remark, crept } = remarkOn(series, model);
  // The fields are listed, since spreading them would take a tenth of a large suite's time.
  const { verdict, reason, doubtful, cleared, slowRuns } = decision;
  return {
    verdict,
    reason: reason + remark,
    doubtful,
    cleared,
    slowRuns,
    method: "learned",
    baseline,
    noise: spread,
    detectable,
    crept,
  };
}

/** The suite gets the median of its rows' limits, so it does not fail for a change that the rules allow each row. */
export function suiteLimits(members: PreparedSeries[]): Settings {
  const least = members.map((series) => {
    const { settings, subject, baseline, pastValues } = series;
    const absolute = Math.max(settings.minChange ?? subject.minChange ?? 0, tickOf(series));
    const size = Math.min(Math.abs(baseline ?? 0), Math.abs(pastValues.at(-1) ?? 0));
    return Math.max(minRelativeChange(settings), absolute ? absolute / size : 0);
  });
  const fail = members.map(({ settings }, at) => Math.max(settings.fail ?? 0, least[at] ?? 0));
  return { warn: median(least), fail: median(fail) };
}

/** The verdict on the suite as a whole. */
export type Overall = Omit<Comparison["overall"], "worse"> & { doubtful?: boolean };

/** Judges the suite's median change as if it were one more series. */
export function judgeOverall(
  { scores, moves, last, spread }: SuiteNoise,
  settings: Settings,
  context: LearnedContext,
): Overall {
  const scored = scores.flatMap((score, at): ScoredRun[] => {
    const move = moves[at] ?? Number.NaN;
    return score ? [{ ...score, worse: Math.expm1(move), beyondNewest: Math.expm1(move - last) }] : [];
  });
  if (scored.length === 0) return { verdict: "ungated" };
  const [worse, noise] = [reachedByMajority(scored.map((run) => run.worse)), Math.expm1(spread)];
  const moved = `the median benchmark is ${formatWorse(Math.abs(worse))} ${worse < 0 ? "better" : "worse"}`;
  const decision = decide(scored, settings, context, `the suite's usual noise of ±${percent(noise)}`);
  // This excuse needs no limit here, since each row has one and a suite cannot be slower than all of its rows.
  const { verdict, reason, doubtful } =
    context.unseen && isSlow(decision) ? onOtherMachine(decision, context.unseen) : decision;
  return { verdict, noise, reason: `${moved}: ${reason}`, doubtful };
}
