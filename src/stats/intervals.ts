// Confidence intervals: for a ratio of two samples, for a proportion, and for a mean that is checked after every value.

import { criticalU } from "./mann-whitney.js";
import { ascending } from "./quantiles.js";

/**
 * A 95% interval of current / baseline - 1 that assumes no distribution: Hodges-Lehmann on logarithms. Its ends are
 * two of the ratios of all pairs, ranked by the critical U. Ties only make it cover more often.
 * Undefined when the samples are too few for 95% (4 against 4 is enough), or a value is not positive and finite.
 */
export function changeInterval(baseline: readonly number[], current: readonly number[]): [number, number] | undefined {
  if (!hasLogarithms(baseline) || !hasLogarithms(current)) return undefined;
  const outside = criticalU(baseline.length, current.length);
  if (outside < 0) return undefined;
  const before = ascending(baseline);
  const after = ascending(current);
  const pairs = before.length * after.length;
  return [rankedRatio(before, after, outside + 1) - 1, rankedRatio(before, after, pairs - outside) - 1];
}

function hasLogarithms(values: readonly number[]): boolean {
  return values.length > 0 && values.every((value) => value > 0 && value < Infinity);
}

/** The `rank`th smallest ratio of all pairs, by bisection: there can be billions of them. */
function rankedRatio(before: Float64Array, after: Float64Array, rank: number): number {
  let low = (after[0] ?? 0) / (before.at(-1) ?? 0);
  let high = (after.at(-1) ?? 0) / (before[0] ?? 0);
  while (low < high) {
    const middle = Math.sqrt(low) * Math.sqrt(Math.min(high, Number.MAX_VALUE));
    const { count, below, above } = splitRatios(before, after, middle > low && middle < high ? middle : low);
    if (count >= rank) high = below;
    else low = above;
  }
  return low;
}

/** How many ratios are at most `limit`, and the nearest one on either side of it, in one pass. */
function splitRatios(
  before: Float64Array,
  after: Float64Array,
  limit: number,
): { count: number; below: number; above: number } {
  let count = 0;
  let below = 0;
  let above = Infinity;
  let within = 0;
  for (const base of before) {
    while (within < after.length && (after[within] ?? 0) / base <= limit) within++;
    count += within;
    if (within > 0) below = Math.max(below, (after[within - 1] ?? 0) / base);
    if (within < after.length) above = Math.min(above, (after[within] ?? 0) / base);
  }
  return { count, below, above };
}

/** The normal quantile that leaves 5% in each tail. */
const Z_90 = 1.6449;

/** Wilson's 90% interval of a proportion. Unlike the normal approximation, it has a width even with no hits. */
export function wilsonInterval(hits: number, trials: number): [number, number] {
  const centre = hits + Z_90 ** 2 / 2;
  const radius = Z_90 * Math.sqrt((hits * (trials - hits)) / trials + Z_90 ** 2 / 4);
  const share = (count: number) => Math.min(1, Math.max(0, count / (trials + Z_90 ** 2)));
  return [hits === 0 ? 0 : share(centre - radius), share(centre + radius)];
}

/** The precision of the mixture prior. The interval is tightest for effects of about one to two standard deviations. */
const PRECISION = 0.7;
const TRIM = 0.2;
/** `TRIM` applies only to the number of values beyond this, so that a small sample is not trimmed. */
const UNTRIMMED = 5;

interface TrimmedMean {
  mean: number;
  /** The root of the winsorised sum of squares over `kept`, as in Tukey and McLaughlin's trimmed t. */
  spread: number;
  kept: number;
}

/** The mean without the extremes at either end. NaN for no values. */
export function trimmedMean(values: ArrayLike<number>): TrimmedMean {
  const sorted = ascending(values);
  const cut = Math.floor(TRIM * Math.max(0, sorted.length - UNTRIMMED));
  const middle = sorted.subarray(cut, sorted.length - cut);
  const [low = Number.NaN, high = Number.NaN, kept] = [middle[0], middle.at(-1), middle.length] as const;
  let [sum, squares] = [0, 0];
  for (const value of middle) sum += value;
  const centre = (sum + cut * (low + high)) / sorted.length;
  for (const value of middle) squares += (value - centre) ** 2;
  squares += cut * ((low - centre) ** 2 + (high - centre) ** 2);
  return { mean: sum / kept, spread: Math.sqrt(squares / kept), kept };
}

/**
 * Half the width of Lai's t-mixture confidence sequence, infinite while there are too few values. For untrimmed
 * normal values, the chance that it ever misses the mean is at most `risk`. With trimming that is an approximation.
 */
export function sequenceRadius({ spread, kept }: TrimmedMean, risk: number): number {
  const weight = kept + PRECISION ** 2;
  const share = ((1 - ((risk * PRECISION) ** 2 / weight) ** (1 / kept)) * weight) / kept;
  return share < 1 ? spread * Math.sqrt(share / (1 - share)) : Number.POSITIVE_INFINITY;
}
