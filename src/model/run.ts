import type { Golden, Limit } from "./golden.js";
import type { Shard } from "./shard.js";
import type { Direction } from "./units.js";
import { quoted } from "./words.js";

export type { Direction };

/** One figure of one benchmark. */
export interface Measurement {
  /** The whole identity, parameters included. */
  benchmark: string;
  /** "time", "ttft.p50", "memory": unique within a benchmark. */
  metric: string;
  unit: string;
  better: Direction;
  /** The median of the samples after warm-up, else the harness's median, else its headline. */
  value: number | null;
  /** All of them, warm-up included. */
  samples?: number[];
  /** How many samples there were, where `samples` holds only their quantiles: in a stored run. */
  sampleCount?: number;
  /** The step number of each sample. */
  steps?: number[];
  /** How many leading samples to pass over. */
  warmup?: number;
  /** The parts of the identity, for matching and grouping. */
  params?: Record<string, string>;
  /** Shown when they change, and never identity: a kernel's name. */
  notes?: Record<string, string>;
  /** The harness said that this one went wrong. The value may still be there. */
  failure?: string;
  /** Where the run stopped short of its plan. That fails it only if the baseline got further. */
  unfinished?: string;
  /** Why the figure may look better than it is: most steps were skipped, say. It then cannot pass. */
  doubt?: string;
  /** Shown, but not gated unless a rule says so. */
  side?: true;
  /** The least absolute change that counts, for figures that live near zero. */
  minChange?: number;
  /** A golden file's own rule. Only the baseline's counts. */
  limit?: Limit;
}

export interface Run {
  measurements: Measurement[];
  commit?: string;
  date?: string;
  /** The machine that ran the benchmarks. */
  environment?: Record<string, string>;
  /** The platform or device, where the file names it. It selects the rows of a golden file. */
  machine?: string;
  /** The suite that `run` measured. */
  suite?: string;
  /** The run is one part of several. */
  shard?: Shard;
  golden?: Golden;
}

/** Two commits that were measured in turn. A series' nth sample on one side and its nth on the other are one pair. */
export interface Pairs {
  base: Run;
  head: Run;
}

/** The metric of a case that failed. It is a side figure, so that it is not reported as removed once the case works. */
export const FAILED_METRIC = "run";

/** Why a case could not be measured, if it could not. */
export function failureOf({ measurements }: Run): string | undefined {
  return measurements.find(({ metric }) => metric === FAILED_METRIC)?.failure;
}

/** The samples that count: those after the warm-up. */
export function steadySamples({ samples, warmup }: Measurement): number[] | undefined {
  return warmup ? samples?.slice(warmup) : samples;
}

export function isMeasured({ value, failure }: Measurement): boolean {
  return value !== null && !failure;
}

/** Why these runs, though they have figures, may make a poor baseline. */
export function flawOf(runs: Run[]): string | undefined {
  const flawed = runs.flatMap(
    (run) => run.measurements.find((one) => isMeasured(one) && (one.unfinished ?? one.doubt)) ?? [],
  );
  return flawed[0] && `${quoted(flawed[0].benchmark)}: ${flawed[0].unfinished ?? flawed[0].doubt}`;
}
