// Judges by fixed limits. It is used on request, and for series with too few past runs to learn noise from.

import { worseBy } from "../../model/comparison.js";
import { type Measurement, steadySamples } from "../../model/run.js";
import { formatValue, formatWorse } from "../../model/text/words.js";
import { changeInterval } from "../../stats/intervals.js";
import { mannWhitney, overlap } from "../../stats/mann-whitney.js";
import { excuse } from "../excuses.js";
import { limitsOf } from "../rules.js";
import type { PreparedSeries } from "../series.js";
import {
  changesFrom,
  exceeds,
  type Finding,
  MAX_GAIN_LIMIT,
  reachedByHalf,
  reachedByMajority,
  worseInMajority,
} from "./finding.js";

/** The fail limit while a history is short: twice the time. 15% would fire on nearly half of all clean runs. */
const LEARNING_FAIL = 1;
const SIGNIFICANCE = 0.05;

export interface FixedContext {
  /** How the two machines differ, if the difference affects timing. */
  unlike?: string;
  /** The baseline is a history that is still too short to learn noise from, so the wide fail limit applies. */
  learning?: boolean;
}

/** Returns the samples of all the measurements, or undefined if any has none or there are fewer than two. */
function pooledSamples(measurements: Measurement[]): number[] | undefined {
  if (!measurements.every(({ samples }) => samples)) return undefined;
  const pooled = measurements.flatMap((measurement) => steadySamples(measurement) ?? []);
  return pooled.length > 1 ? pooled : undefined;
}

/** Returns a reason if the samples overlap too much to tell. If their ranges do not overlap, the change stands. */
function overlapReason(before: number[] | undefined, after: number[] | undefined): string | undefined {
  if (!before || !after || !overlap(before, after)) return undefined;
  const { p } = mannWhitney(before, after);
  if (p < SIGNIFICANCE) return undefined;
  return `the samples overlap too much to tell (p = ${p.toFixed(2)}, ${before.length} against ${after.length})`;
}

let cached = { warn: Number.NaN, reason: "" };

/** The reason for an unchanged row. It is cached, so that a million rows share one string. */
function within(warn: number): string {
  if (warn !== cached.warn) cached = { warn, reason: `within ${formatWorse(warn)} of the baseline` };
  return cached.reason;
}

const worseThanNewest = (series: PreparedSeries) => worseInMajority(series.pastValues.at(-1) ?? Number.NaN, series);

/** The level of a short history: its median, unless its newest two runs have both left that on one side. */
export function shortHistoryLevel({ pastValues, better, settings }: PreparedSeries, median: number): number {
  const { warn } = limitsOf(settings);
  const [one = median, other = median] = pastValues.slice(-2);
  const both = (holds: (value: number) => boolean) => holds(one) && holds(other);
  const stepped =
    both((value) => exceeds(worseBy(median, value, better), warn)) ||
    both((value) => exceeds(worseBy(value, median, better), warn));
  return stepped ? (one + other) / 2 : median;
}

/** A row of a history shows what the newest run measured, since that is the commit that reports name. */
function againstNewest(finding: Finding, series: PreparedSeries, level: number, warn: number): Finding {
  const { pastValues, subject } = series;
  const baseline = pastValues.at(-1) ?? level;
  const mainsGain = finding.verdict === "improved" && !exceeds(-worseThanNewest(series), 0.02);
  const [verdict, reason] = mainsGain
    ? (["unchanged", "no better than the newest baseline run"] as const)
    : [finding.verdict, finding.reason];
  const unlike = exceeds(Math.abs(baseline - level), (Math.abs(level) * warn) / 2);
  const remark = unlike ? `; the limits are measured from its usual level, ${formatValue(level, subject.unit)}` : "";
  return { ...finding, verdict, reason: reason + remark, baseline };
}

function judgeSlowdown(
  series: PreparedSeries,
  worse: number,
  overlapping: string | undefined,
  { learning }: FixedContext,
): Finding {
  const { warn, fail } = limitsOf(series.settings, learning ? LEARNING_FAIL : undefined);
  const { values, pastValues, better } = series;
  const wide = learning && series.settings.fail === undefined;
  const own = worseThanNewest(series);
  // What main's newest run has lost already does not count towards the wide limit.
  const failing = exceeds(wide ? Math.min(worse, own) : worse, fail);
  const runs = values.length > 1 ? ` in ${values.length === 2 ? "both" : `most of ${values.length}`} runs` : "";
  const past = Number.isFinite(worse)
    ? `more than ${formatWorse(failing ? fail : warn)} worse than the baseline${runs}`
    : `${better === "lower" ? "was zero in the baseline" : "fell to zero"}${runs}`;
  if (pastValues.length > 1 && !exceeds(own, 0)) {
    return { verdict: "suspect", reason: `${past}, but no worse than the newest baseline run` };
  }
  const doubtful = values.length === 1;
  if (overlapping)
    return excuse("overlap", { verdict: "suspect", reason: `${past}, but ${overlapping}`, doubtful }, worse, fail);
  if (failing) return { verdict: "regressed", reason: past };
  const reason = `${past}, but within the fail limit of ${formatWorse(fail)}${wide ? " while its noise is being learned" : ""}`;
  return { verdict: "suspect", reason, doubtful: doubtful && !wide };
}

export function judgeFixed(series: PreparedSeries, baseline: number, context: FixedContext): Finding {
  const { warn } = limitsOf(series.settings);
  const [before, after] = [pooledSamples(series.past), pooledSamples(series.current)];
  const changes = changesFrom(baseline, series);
  const [worse, gain] = [reachedByMajority(changes), -reachedByHalf(changes)];
  const leastGain = Math.min(warn, MAX_GAIN_LIMIT);

  let finding: Finding = { verdict: "unchanged", reason: within(warn) };
  if (exceeds(worse, warn)) finding = judgeSlowdown(series, worse, overlapReason(before, after), context);
  else if (exceeds(gain, leastGain)) {
    const reason = `more than ${formatWorse(leastGain)} better than the baseline`;
    const overlapping = overlapReason(before, after);
    if (overlapping) finding.reason = `${reason}, but ${overlapping}`;
    else finding = { verdict: "improved", reason: context.unlike ? `${reason}, though ${context.unlike}` : reason };
  } else if (changes.length > 1) {
    const slow = changes.filter((change) => exceeds(change, warn)).length;
    if (slow > 0) finding.reason = `more than ${formatWorse(warn)} worse in only ${slow} of ${changes.length} runs`;
    finding.slowRuns = slow;
  }
  const interval = before && after && changeInterval(before, after);
  if (interval) finding.interval = interval;
  if (context.learning && series.settings.fail === undefined) finding.stillLearning = true;
  return context.learning && series.pastValues.length > 1 ? againstNewest(finding, series, baseline, warn) : finding;
}
