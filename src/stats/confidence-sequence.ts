// Intervals that hold at every sample size at once, so that one may look after each value and stop at will.

import { ascending } from "./quantiles.js";

/** The mixture's precision. It is tightest for effects of about one to two standard deviations. */
const PRECISION = 0.7;
const TRIM = 0.2;
/** So few values have none to spare. */
const UNTRIMMED = 5;

export interface TrimmedMean {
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
