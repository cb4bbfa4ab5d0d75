import type { Verdict } from "./comparison.js";

export const STATISTICS = ["median", "mean", "harmonic-mean", "trimmed-median", "each-step", "each-value"] as const;
export const SCALES = ["baseline", "current", "ratio"] as const;
export const LISTINGS = ["everything", "gated", "some"] as const;

/** A golden file's rule for one figure. */
export interface Limit {
  /** How much worse the figure may get: 0.1 is 10%. */
  worse: number;
  /** How much better it must get to count as improved. Without this, no improvement is flagged. */
  better?: number;
  /** An absolute tolerance in the figure's unit, added to both `worse` and `better`. */
  absolute?: number;
  /** What `worse` and `better` are a fraction of. "ratio" is as in `worseBy`. The default is "baseline". */
  scale?: (typeof SCALES)[number];
  /** The statistic to compare, computed over all samples including warm-up. By default the values are compared. */
  statistic?: (typeof STATISTICS)[number];
  /** How many leading samples to skip. It is ignored if no sample would be left. */
  skip?: number;
  /** The first and the last step that count. */
  window?: [number, number];
}

/** The settings of a baseline that is a golden file. */
export interface Golden {
  /** The verdicts that fail the gate, unless the user sets `failOn`. */
  failOn: Verdict[];
  /** Which measured figures count as added if the file lacks them: all, the gated ones, or none ("some"). */
  lists: (typeof LISTINGS)[number];
}
