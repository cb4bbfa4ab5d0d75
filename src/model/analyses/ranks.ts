// The ranks of one job, from their profiler traces. Times are in seconds.

import type { Explanation } from "../profile.js";

export interface CommunicationTimes {
  /** The total duration of the collectives, which is `transfer` + `waiting` + `unmatched`. */
  communication: number;
  waiting: number;
  transfer: number;
  /** The time in collectives that could not be matched across the ranks, and so not split into transfer and waiting. */
  unmatched: number;
}

/** How a rank spent its traced time: `span` is `compute` + `exposed` + `idle`. */
export interface Activity {
  span: number;
  compute: number;
  /** Communication that does not overlap with compute. */
  exposed: number;
  idle: number;
}

export interface RankTimes extends CommunicationTimes, Activity {
  rank: number;
}

/** One kind of collective. The count and the times are means over the ranks. */
export interface KindTimes extends CommunicationTimes {
  kind: string;
  count: number;
}

/** The times of one step. `time` is that of the slowest rank, and the others are means over the ranks. */
export interface StepTimes extends CommunicationTimes {
  step: number;
  time: number;
}

/** How one kernel's time changed. Times are per step and per rank. */
export interface KernelChange {
  name: string;
  baseline: number;
  current: number;
  difference: number;
  /** The rank on which it changed most, where both jobs have the same ranks. */
  rank?: number;
}

export interface RankReport {
  straggler: number | null;
  /** False where the traces cannot tell which rank is the straggler, or whether there is one. */
  conclusive: boolean;
  reason: string;
  /** How many of the job's ranks have no trace. */
  missing: number;
  device: "gpu" | "cpu";
  ranks: RankTimes[];
  collectives: KindTimes[];
  steps: StepTimes[];
  /** Why it is slower than the baseline. */
  explanation?: Explanation;
  /** Every difference from the baseline, whether or not it stands out. */
  kernels?: KernelChange[];
  /** The baseline's median step time, if its traces mark their steps. */
  baselineStep?: number;
  warnings: string[];
}
