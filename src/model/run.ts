import type { Golden, Limit } from "./golden.js";
import type { Shard } from "./shard.js";
import { quotedName } from "./text/words.js";
import type { Direction, Quality } from "./units.js";
import type { WaiverScope } from "./waiver.js";

export type { Direction };

/** Amounts by name, such as `{ "prompt tokens": 1024 }` or `{ bytes: 4096 }`. */
export type Work = Record<string, number>;

/** One figure of one benchmark. */
export interface Measurement {
  /** The full name, including parameters. */
  benchmark: string;
  /** "time", "ttft.p50", "memory": unique within a benchmark. */
  metric: string;
  unit: string;
  better: Direction;
  /** The median of the samples after warm-up. Without samples, the harness's median, or else its main figure. */
  value: number | null;
  /** All samples, including warm-up. */
  samples?: number[];
  /** The original number of samples, where `samples` holds only quantiles (a stored run) or some steps (a long log). */
  sampleCount?: number;
  /** The step number of each sample. */
  steps?: number[];
  /** How many leading samples to skip. */
  warmup?: number;
  /** The parameters that make up the name, for matching and grouping. */
  params?: Record<string, string>;
  /** Parameters that are numbers, and that only a guess made part of the name. They may turn out to be measured. */
  guessed?: string[];
  /** Details such as a kernel's name. They are shown when they change, and not used for matching. */
  notes?: Record<string, string>;
  /** How much work one request, step or iteration did. Figures of different work are not comparable. */
  work?: Work;
  /** The failure that the harness reported. There may still be a value. */
  failure?: string;
  /** Says where the run stopped early. This fails the figure only if the baseline got further. */
  unfinished?: string;
  /** Why the figure may look better than it is, such as most steps being skipped. Such a figure cannot pass. */
  doubt?: string;
  /** The state of the GPU while this was measured. */
  gpu?: GpuState;
  /** Shown, but not gated unless a rule says so. */
  side?: true;
  /** The smallest absolute change that counts, for figures close to zero. */
  minChange?: number;
  /** The figure says whether the results are right, and not how fast they came. */
  quality?: Quality;
  /** The standard error of a score, as the harness states it. */
  standardError?: number;
  /** The limit that a golden file sets. It is read only from the baseline. */
  limit?: Limit;
  /** What each file says, where several disagree on this figure, or where it may be left over from an earlier run. */
  files?: FileValue[];
}

export interface GpuState {
  /** In MHz, under load. */
  clock?: number;
  memoryClock?: number;
  /** How it was throttled or shared, if it was. */
  fault?: string;
  /** The largest slowdown that the fault can explain, where 1 is 2x. */
  slowdown?: number;
}

export interface FileValue {
  file: string;
  value: number;
  /** It was written long before the newest of the files. */
  old?: true;
  /** It was measured under a profiler, so that its repeats scatter more. */
  traced?: true;
}

/** How a run's files ended, which tells whether a missing benchmark crashed or was deleted. */
export interface Ending {
  /** The signs that results were lost, such as an empty shard or a log without its harness's last line. */
  incomplete?: string[];
  /** Whether its logs end with a whole line, and with the summary of a harness that does not always print one. */
  closed?: boolean;
}

/** The ending of a run that is made of these parts. */
export function endingOf(parts: Ending[]): Ending {
  const incomplete = [...new Set(parts.flatMap((part) => part.incomplete ?? []))];
  const closings = parts.flatMap((part) => part.closed ?? []);
  return {
    ...(incomplete.length > 0 && { incomplete }),
    ...(closings.length > 0 && { closed: closings.every(Boolean) }),
  };
}

export interface Run extends Ending {
  measurements: Measurement[];
  commit?: string;
  date?: string;
  /** The machine that ran the benchmarks. */
  environment?: Record<string, string>;
  /** The platform or device, where the file names it. It selects the rows of a golden file. */
  machine?: string;
  /** The suite that `run` measured. */
  suite?: string;
  /** How long its slowest case took, where `run --record` measured it. */
  seconds?: number;
  /** The run is one part of several. */
  shard?: Shard;
  /** Only some of its suite's cases were selected, so the benchmarks of the others were not removed. */
  subset?: true;
  golden?: Golden;
  /** In a baseline: the slowdowns at this run that were waived, and so are real. Text is a pattern of benchmarks. */
  waived?: (string | WaiverScope)[];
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

/** Returns why these runs may make a poor baseline (a figure is unfinished, in doubt or from a sick GPU), or undefined. */
export function flawOf(runs: Run[]): string | undefined {
  const flaw = (one: Measurement) => one.unfinished ?? one.doubt ?? one.gpu?.fault;
  const [flawed] = runs.flatMap((run) => run.measurements.find((one) => isMeasured(one) && flaw(one)) ?? []);
  return flawed && `${quotedName(flawed.benchmark)}: ${flaw(flawed)}`;
}
