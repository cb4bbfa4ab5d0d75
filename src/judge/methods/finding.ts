// What every method of judging returns, and the two comparisons that they all use.

import type { Row } from "../../model/comparison.js";

export interface Finding extends Pick<Row, "verdict" | "reason" | "interval" | "noise" | "detectable" | "cleared"> {
  /** The default is "fixed". */
  method?: Row["method"];
  /** The figures that were held against each other, where they are not the medians. */
  baseline?: number;
  current?: number;
  /** A second run would settle it. */
  doubtful?: boolean;
  /** Its past is too short to learn from, so it has the wide fail limit. */
  young?: boolean;
}

/** Exactly on a limit is inside it, although 115 / 100 - 1 may round to a little over 0.15. */
export function exceeds(amount: number, limit: number): boolean {
  return amount > limit + 1e-9 * Math.abs(limit) + 1e-15;
}

/** The highest score that most repeats reach: the lesser of two, the median of three. */
export function reachedByMajority(scores: number[]): number {
  const sorted = scores.length === 1 ? scores : scores.toSorted((a, b) => b - a);
  return sorted[sorted.length >> 1] ?? Number.NaN;
}
