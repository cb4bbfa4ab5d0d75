import type { Row } from "../model/comparison.js";
import type { Direction, Measurement } from "../model/run.js";
import type { Settings } from "./rules.js";

/** A series that has figures on both sides and a direction: what a method needs to judge it. */
export interface Trial {
  better: Exclude<Direction, "unknown">;
  settings: Settings;
  /** The baseline's usable measurements and their values, oldest first. */
  past: Measurement[];
  pastValues: number[];
  /** The repeats and their values. */
  current: Measurement[];
  values: number[];
}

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
export function reachedByMost(scores: number[]): number {
  const sorted = scores.length === 1 ? scores : scores.toSorted((a, b) => b - a);
  return sorted[sorted.length >> 1] ?? Number.NaN;
}
