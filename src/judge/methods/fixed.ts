// Judging by fixed limits, for series with too short a past to learn from.

import { worseBy } from "../../model/comparison.js";
import { type Measurement, steadySamples } from "../../model/run.js";
import { formatWorse } from "../../model/words.js";
import { changeInterval } from "../../stats/intervals.js";
import { mannWhitney, overlap } from "../../stats/mann-whitney.js";
import { limitsOf } from "../rules.js";
import type { ComparableSeries } from "../series.js";
import { exceeds, type Finding, reachedByMajority } from "./finding.js";

/** While a history is short, 15% would fire on nearly half of all clean runs, so the fail limit is twice the time. */
const LEARNING_FAIL = 1;
const SIGNIFICANCE = 0.05;
/** However wide the warn limit, half the time is an improvement. */
const WIDEST_IMPROVEMENT = 0.5;

export interface FixedContext {
  /** How the two machines differ, if they are not equals. */
  unlike?: string;
  /** The baseline is a history, which will be long enough to learn from one day. */
  learning?: boolean;
}

/** Undefined unless every measurement has samples. */
function pooledSamples(measurements: Measurement[]): number[] | undefined {
  if (!measurements.every(({ samples }) => samples)) return undefined;
  const pooled = measurements.flatMap((measurement) => steadySamples(measurement) ?? []);
  return pooled.length > 1 ? pooled : undefined;
}

/** Why the samples cannot tell the two sides apart, if they cannot. Samples that do not overlap never excuse. */
function tooClose(before: number[] | undefined, after: number[] | undefined): string | undefined {
  if (!before || !after || !overlap(before, after)) return undefined;
  const { p } = mannWhitney(before, after);
  if (p < SIGNIFICANCE) return undefined;
  return `the samples overlap too much to tell (p = ${p.toFixed(2)}, ${before.length} against ${after.length})`;
}

let latest = { warn: Number.NaN, reason: "" };

/** One string for all unchanged rows, of which there may be a million. */
function within(warn: number): string {
  if (warn !== latest.warn) latest = { warn, reason: `within ${formatWorse(warn)} of the baseline` };
  return latest.reason;
}

function findWorse(
  series: ComparableSeries,
  worse: number,
  overlapping: string | undefined,
  { unlike, learning }: FixedContext,
): Finding {
  const { warn, fail } = limitsOf(series.settings, learning ? LEARNING_FAIL : undefined);
  const { values, pastValues, better } = series;
  const failing = exceeds(worse, fail);
  const runs = values.length > 1 ? ` in ${values.length === 2 ? "both" : `most of ${values.length}`} runs` : "";
  const past = Number.isFinite(worse)
    ? `more than ${formatWorse(failing ? fail : warn)} worse than the baseline${runs}`
    : `${better === "lower" ? "was zero in the baseline" : "fell to zero"}${runs}`;
  const newest = pastValues.at(-1) ?? Number.NaN;
  if (unlike) return { verdict: "suspect", reason: `${past}, but ${unlike}` };
  if (pastValues.length > 1 && !exceeds(reachedByMajority(values.map((value) => worseBy(newest, value, better))), 0)) {
    return { verdict: "suspect", reason: `${past}, but no worse than the newest baseline run` };
  }
  const doubtful = values.length === 1;
  if (overlapping) return { verdict: "suspect", reason: `${past}, but ${overlapping}`, doubtful };
  if (failing) return { verdict: "regressed", reason: past };
  const wide = learning && series.settings.fail === undefined;
  const reason = `${past}, but within the fail limit of ${formatWorse(fail)}${wide ? " while its noise is being learned" : ""}`;
  return { verdict: "suspect", reason, doubtful: doubtful && !wide };
}

export function judgeFixed(series: ComparableSeries, baseline: number, context: FixedContext): Finding {
  const { warn } = limitsOf(series.settings);
  const [before, after] = [pooledSamples(series.past), pooledSamples(series.current)];
  const changes = series.values.map((value) => worseBy(baseline, value, series.better));
  const [worse, gain] = [reachedByMajority(changes), reachedByMajority(changes.map((change) => -change))];
  const leastGain = Math.min(warn, WIDEST_IMPROVEMENT);

  let finding: Finding = { verdict: "unchanged", reason: within(warn) };
  if (exceeds(worse, warn)) finding = findWorse(series, worse, tooClose(before, after), context);
  else if (exceeds(gain, leastGain)) {
    const reason = `more than ${formatWorse(leastGain)} better than the baseline`;
    const overlapping = tooClose(before, after);
    if (overlapping) finding.reason = `${reason}, but ${overlapping}`;
    else finding = { verdict: "improved", reason: context.unlike ? `${reason}, though ${context.unlike}` : reason };
  } else if (changes.length > 1) {
    const slow = changes.filter((change) => exceeds(change, warn)).length;
    if (slow > 0) finding.reason = `more than ${formatWorse(warn)} worse in only ${slow} of ${changes.length} runs`;
  }
  const interval = before && after && changeInterval(before, after);
  if (interval) finding.interval = interval;
  if (context.learning && series.settings.fail === undefined) finding.young = true;
  return finding;
}
