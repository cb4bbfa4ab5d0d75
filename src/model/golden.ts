import type { Verdict } from "./comparison.js";

export const STATISTICS = ["median", "mean", "harmonic-mean", "trimmed-median", "each-step"] as const;
export const SCALES = ["baseline", "current", "ratio"] as const;
export const LISTINGS = ["everything", "gated", "some"] as const;

/** A golden file's rule for one figure. */
export interface Limit {
  /** The allowance for the worse: 0.1 is 10%. */
  worse: number;
  /** The allowance for the better. Without one, no improvement is flagged. */
  better?: number;
  /** Adds to either allowance. In the figure's unit. */
  absolute?: number;
  /** What the allowances are a fraction of. "ratio" is pacegate's own "worse". The default is "baseline". */
  scale?: (typeof SCALES)[number];
  /** Taken over all samples, warm-up included. Without one, the values are compared. */
  statistic?: (typeof STATISTICS)[number];
  /** Leading samples to pass over, unless that leaves none. */
  skip?: number;
  /** The first and the last step that count. */
  window?: [number, number];
}

/** What makes a baseline a golden file. */
export interface Golden {
  /** The verdicts that fail the gate unless the user says. */
  failOn: Verdict[];
  /** Which figures it should hold, and so which ones count as added: every one, the gated ones, or only its own. */
  lists: (typeof LISTINGS)[number];
}
