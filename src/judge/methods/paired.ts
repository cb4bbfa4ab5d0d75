// Judges paired runs from one machine, where baseline[i] goes with current[i].
// The test is sequential: its error rates hold even if it is applied again after every new pair.

import { worseBy } from "../../model/comparison.js";
import { PacegateError } from "../../model/error.js";
import type { Policy } from "../../model/policy.js";
import type { Run } from "../../model/run.js";
import { formatWorse, plural } from "../../model/text/words.js";
import { sequenceRadius, trimmedMean } from "../../stats/intervals.js";
import { oddsOfShift } from "../../stats/odds.js";
import { mean, median } from "../../stats/quantiles.js";
import { excuse } from "../excuses.js";
import type { PreparedSeries } from "../series.js";
import { exceeds, type Finding, MAX_GAIN_LIMIT } from "./finding.js";
import { minRelativeChange } from "./learned.js";

/**
 * The chance of ever reporting a false change in any series. Half of it falls on the failing side. Trimming can nearly
 * triple that for noise with few distinct values, and the false-alarm rate must still stay under 2%.
 */
const SUITE_RISK = 0.01;
/** The chance that one series' interval ever excludes its true change. It needs no correction for the suite's size. */
const ROW_RISK = 0.05;
/** A slowdown this large must be ruled out before a series is unchanged. */
const MARGIN = 0.05;
/**
 * Sets the fewest pairs. With a coarse timer one pair in `odds` is a tick slower, and a streak of those looks like a
 * noiseless change, so there must be enough pairs to make such a streak less likely than `risk`.
 */
const STREAK = { odds: 4, risk: 0.002, least: 5 };

/** A change this large is past those that the odds look for, and is always followed up. */
const GLARING = Math.log(1.5);
const MAX_ODDS = 1e9;
/** In a race, an unsettled series is suspect if its odds are over this, and over the number of series. */
const SUSPECT_ODDS = 20;

type Pair = [baseline: number, current: number];

export interface PairedContext {
  /** Only in a race: the widths that the series' noise may have. */
  widths?: number[];
  pairs: Pair[];
  /** How many series share the risk: all that could fail the gate, in this comparison and those judged with it. */
  family: number;
}

/** How much worse the current side is: 0.1 is 10%. */
interface Evidence {
  worse: number;
  /** The worse end of the interval. */
  atWorst: number;
  /** The interval excludes zero. */
  significant: boolean;
}

function minPairs(family: number): number {
  return Math.max(STREAK.least, Math.ceil(Math.log(family / STREAK.risk) / Math.log(STREAK.odds)));
}

/** Each pair's change as a log ratio or, if the series reaches zero, as a difference over the series' magnitude. */
function scaleOf(pairs: Pair[], baseline: number) {
  if (pairs.every(([before, after]) => before > 0 && after > 0)) {
    const shifts = pairs.map(([before, after]) => Math.log(after / before));
    return { shifts, size: baseline, relative: Math.expm1 };
  }
  const sizeOf = (side: 0 | 1) => mean(pairs.map((pair) => Math.abs(pair[side])));
  const size = Math.abs(baseline) || sizeOf(0) || sizeOf(1) || 1;
  return { shifts: pairs.map(([before, after]) => (after - before) / size), size, relative: (shift: number) => shift };
}

/** The 95% interval of the change, widened to include zero unless it is significant among `family` tests. */
function estimate(shifts: number[], family: number) {
  const trimmed = trimmedMean(shifts);
  const shift = trimmed.mean;
  const radius = shifts.length < minPairs(family) ? Number.POSITIVE_INFINITY : sequenceRadius(trimmed, ROW_RISK);
  const significant = Math.abs(shift) > Math.max(radius, sequenceRadius(trimmed, SUITE_RISK / family));
  const [low, high] = [shift - radius, shift + radius];
  return significant
    ? { shift, significant, low, high }
    : { shift, significant, low: Math.min(low, 0), high: Math.max(high, 0) };
}

function decide({ worse, atWorst, significant }: Evidence, least: number, fail: number, pairs: string): Finding {
  const margin = Math.max(MARGIN, least);
  if (significant && exceeds(worse, least)) {
    if (exceeds(worse, fail)) return { verdict: "regressed", reason: `worse beyond the noise of ${pairs}` };
    const reason = `worse beyond the noise of ${pairs}, but within the fail limit of ${formatWorse(fail)}`;
    return { verdict: "suspect", reason, doubtful: exceeds(atWorst, fail) };
  }
  if (significant && exceeds(-worse, Math.min(least, MAX_GAIN_LIMIT))) {
    return { verdict: "improved", reason: `better beyond the noise of ${pairs}` };
  }
  if (exceeds(atWorst, margin)) {
    const reason = `after ${pairs}, a slowdown of ${formatWorse(margin)} is neither shown nor ruled out`;
    return { verdict: "suspect", reason, doubtful: true };
  }
  // A large gain that is not yet significant asks for more pairs, so that it is not reported as unchanged.
  if (exceeds(-worse, margin)) {
    return { verdict: "suspect", reason: `it looks better, but ${pairs} cannot tell that from noise`, doubtful: true };
  }
  return { verdict: "unchanged", reason: `${pairs} rule out a slowdown of more than ${formatWorse(margin)}` };
}

function judgeByInterval(series: PreparedSeries, { pairs, family }: PairedContext): Finding {
  const { settings, minChange = 0, better } = series;
  const method = "paired";
  if (pairs.length === 0) {
    return { method, verdict: "suspect", reason: "no pair measured it on both sides", doubtful: true };
  }
  const baseline = median(pairs.map(([before]) => before));
  const { shifts, size, relative } = scaleOf(pairs, baseline);
  const { shift, significant, low, high } = estimate(shifts, family);
  // An estimate from differences could put a rate that fell to zero below it.
  const least = pairs.every(([, after]) => after >= 0) ? 0 : Number.NEGATIVE_INFINITY;
  const figures = { method, baseline, current: Math.max(least, baseline + size * relative(shift)) } as const;
  const counted = plural(pairs.length, "pair");
  if (!Number.isFinite(high)) {
    const reason = `too few to tell: ${counted}, and a verdict needs at least ${minPairs(family)}`;
    return { ...figures, verdict: "suspect", reason, doubtful: true };
  }

  const sign = better === "higher" ? -1 : 1;
  const worse = relative(sign * shift);
  const evidence = { worse, atWorst: relative(Math.max(sign * low, sign * high)), significant };
  const absolute = minChange / size;
  // Converts to the scale of `worse`, which for a rate is a share of the current value and not of the baseline.
  const asWorse = shift === 0 ? absolute : absolute * Math.abs(worse / relative(shift));
  const finding = decide(evidence, Math.max(minRelativeChange(settings), asWorse), settings.fail ?? 0, counted);
  if (baseline === 0) return { ...finding, ...figures };
  const [from, to] = [(relative(low) * size) / baseline, (relative(high) * size) / baseline];
  return { ...finding, ...figures, interval: [Math.min(from, to), Math.max(from, to)] };
}

/** Each pair's difference, positive where the current side is worse. */
export function differencesOf({ better }: PreparedSeries, pairs: Pair[]): number[] {
  const { shifts } = scaleOf(pairs, median(pairs.map(([before]) => before)));
  return better === "higher" ? shifts.map((shift) => -shift) : shifts;
}

/** Judges by the odds. A race stops measuring a series once it looks the same, so most get too few pairs for an interval. */
function screen(series: PreparedSeries, finding: Finding, { pairs, family }: PairedContext, widths: number[]): Finding {
  const differences = differencesOf(series, pairs);
  const least = minRelativeChange(series.settings);
  // A limit below the usual 2% asks for smaller changes to be found, and one above the margin for larger ones only.
  const smallest = Math.max(Math.log1p(least), Math.min(MARGIN, Math.max(0.005, 2.5 * least)));
  const oddsOf = (sign: number) =>
    sign * median(differences) > Math.max(GLARING, smallest)
      ? MAX_ODDS
      : Math.min(MAX_ODDS, oddsOfShift(differences, widths, sign * smallest));
  const odds = { slower: oddsOf(1), faster: oddsOf(-1) };
  const counted = plural(pairs.length, "pair");
  return odds.slower > Math.max(SUSPECT_ODDS, family)
    ? { ...finding, odds, reason: `it looks slower, but ${counted} cannot tell that from noise` }
    : { ...finding, odds, verdict: "unchanged", doubtful: false, reason: `no clear change in ${counted}` };
}

export function judgePaired(series: PreparedSeries, context: PairedContext): Finding {
  const { pairs, widths } = context;
  const finding = { ...judgeByInterval(series, context), ...(widths && { pairs: pairs.length }) };
  const { doubtful, baseline, current } = finding;
  if (!doubtful || baseline === undefined || current === undefined) return finding;
  const counts = exceeds(Math.abs(current - baseline), series.minChange ?? 0);
  if (widths && !counts && series.minChange) {
    return { ...finding, verdict: "unchanged", doubtful: false, reason: "within the smallest change that counts" };
  }
  const screened = widths ? screen(series, finding, context, widths) : finding;
  const worse = counts && baseline > 0 ? worseBy(baseline, current, series.better) : 0;
  const bounded = excuse(
    "pairs",
    finding,
    worse,
    Math.max(series.settings.fail ?? 0, minRelativeChange(series.settings)),
  );
  return bounded.undecided ? { ...bounded, odds: screened.odds && { slower: MAX_ODDS, faster: 0 } } : screened;
}

export function checkPaired(baseline: Run[], current: Run[], { learning, shares = 1 }: Policy): void {
  if (learning) {
    throw new PacegateError(
      "a stored history holds no pairs, so the paired method cannot judge it. Race the two commits, or set `method` to auto.",
    );
  }
  if (baseline.length !== current.length) {
    throw new PacegateError(
      `the paired method needs as many runs on each side, but the baseline has ${plural(baseline.length, "run")} and ` +
        `the results have ${current.length}. Give one result file for each side of each pair, in the same order.`,
    );
  }
  if (!Number.isFinite(shares) || shares < 1) {
    throw new PacegateError(`shares is ${shares}, but it counts comparisons, so it must be 1 or more.`);
  }
}

/** Returns a function that lists a series' pairs. A pair counts only if both sides have a usable value. */
export function pairFinder(current: Run[]): (series: PreparedSeries) => Pair[] {
  const held = current.map(({ measurements }) => new Set(measurements));
  return (series) => {
    const pairs: Pair[] = [];
    // `series.past` and `series.current` have no gaps, so each needs its own cursor.
    let [nextBefore, nextAfter] = [0, 0];
    held.forEach((run, at) => {
      const [past, repeat] = [series.pastByRun[at], series.current[nextAfter]];
      const before = past && past === series.past[nextBefore] ? series.pastValues[nextBefore++] : undefined;
      if (!repeat || !run.has(repeat)) return;
      nextAfter++;
      if (before !== undefined && Number.isFinite(repeat.value)) pairs.push([before, repeat.value as number]);
    });
    return pairs;
  };
}
