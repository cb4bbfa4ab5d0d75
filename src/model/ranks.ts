// The ranks of one job, from their profiler traces. Times are in seconds.

export interface CommunicationTimes {
  /** The collectives' durations, summed: transfer, waiting and unmatched. */
  communication: number;
  waiting: number;
  transfer: number;
  /** In collectives that do not line up across the ranks, and so cannot be split. */
  unmatched: number;
}

/** A rank's traced time, which is the sum of the other three. */
export interface Activity {
  span: number;
  compute: number;
  /** Communication that no compute hides. */
  exposed: number;
  idle: number;
}

export interface RankTimes extends CommunicationTimes, Activity {
  rank: number;
}

/** The count and the times are means over the ranks. */
export interface KindTimes extends CommunicationTimes {
  kind: string;
  count: number;
}

/** `time` is the slowest rank's; the others are means over the ranks. */
export interface StepTimes extends CommunicationTimes {
  step: number;
  time: number;
}

/** Times for one step of one rank. */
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
  kernels?: KernelChange[];
  /** The median step of the baseline, where it marks its steps. */
  baselineStep?: number;
  warnings: string[];
}
