// What every method of judging returns, and the comparisons that they all use.

import { type Row, worseBy } from "../../model/comparison.js";
import type { Direction } from "../../model/run.js";

export interface Finding
  extends Pick<
    Row,
    "verdict" | "reason" | "interval" | "noise" | "detectable" | "cleared" | "crept" | "pairs" | "odds" | "bound"
  > {
  differentWork?: Row["differentWork"];
  /** The default is "fixed", or "golden" if the baseline has a golden limit. */
  method?: Row["method"];
  /** The two values that were compared, if they are not the medians. */
  baseline?: number;
  current?: number;
  /** Measuring again would settle the verdict. */
  doubtful?: boolean;
  /** It looks far too slow to pass, and yet is not shown to be slower. */
  undecided?: boolean;
  /** What was wrong with the GPU. */
  gpu?: string;
  /** How many runs were slow, where too few were for a verdict. */
  slowRuns?: number;
  /** The series has too few runs to learn noise from, so the wide fail limit applied. */
  stillLearning?: boolean;
}

/** A gain beyond this counts as an improvement, however wide the limit for a slowdown is. */
export const MAX_GAIN_LIMIT = 0.5;

/** Whether `amount` is past `limit`. It allows for rounding, so that 115 / 100 - 1 does not exceed 0.15. */
export function exceeds(amount: number, limit: number): boolean {
  return amount > limit + 1e-9 * Math.abs(limit) + 1e-15;
}

/** The highest score that more than half of the repeats reach: the lower of two, or the median of three. */
export function reachedByMajority(scores: number[]): number {
  const sorted = scores.length === 1 ? scores : scores.toSorted((a, b) => b - a);
  return sorted[sorted.length >> 1] ?? Number.NaN;
}

/** The highest score that at least half of the repeats reach: the higher of two, or the median of three. */
export function reachedByHalf(scores: number[]): number {
  const sorted = scores.length === 1 ? scores : scores.toSorted((a, b) => a - b);
  return sorted[sorted.length >> 1] ?? Number.NaN;
}

type Repeats = { values: number[]; better: Direction };

/** How much worse than `level` each of a series' repeats is. */
export function changesFrom(level: number, { values, better }: Repeats): number[] {
  // There is mostly one, and `map` takes several times as long as a literal to build a list of fractions.
  if (values.length === 1) return [worseBy(level, values[0] as number, better)];
  return values.map((value) => worseBy(level, value, better));
}

/** How much worse than `level` more than half of a series' repeats are. */
export function worseInMajority(level: number, series: Repeats): number {
  return reachedByMajority(changesFrom(level, series));
}
