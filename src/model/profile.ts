// One model of a profile, whatever profiler wrote it, and what comparing the profiles of two commits finds.

export interface Frame {
  /** As the profiler wrote it, without its file and line. */
  name: string;
  file?: string;
  line?: number;
  /** Absent for a function. An operator is a framework's, and a kernel or a copy runs on a device. */
  kind?: "operator" | "kernel" | "copy" | "synchronisation";
}

/** A frame under one chain of callers. */
export interface CallNode {
  frame: Frame;
  /** The cost of the frame itself, without its children's, in the profile's unit. */
  self: number;
  /** Only from profilers that count calls. */
  calls?: number;
  /** How many of those calls had each signature, such as the shapes and types of an operator's inputs. */
  signatures?: Map<string, number>;
  /** `self` in each of the first few steps, which shows how much it varies. */
  stepCosts?: number[];
  children: CallNode[];
}

export interface Profile {
  file: string;
  format: string;
  /** "s" for a time, or else what was counted: "samples", "instructions", "B". */
  unit: string;
  /** The cost that one sample stands for. Absent where every event was recorded. */
  period?: number;
  /** How many steps, or iterations of a benchmark, it covers, where that is known. */
  steps?: number;
  /** The time on the clock that it covers. Its costs add up to more where work overlaps. */
  elapsed?: number;
  /** Of a distributed job: which rank it is of, and how long that rank was in collectives. */
  rank?: number;
  communication?: number;
  environment?: Record<string, string>;
  /** The outermost frames. */
  roots: CallNode[];
}

export interface Cause extends Omit<Frame, "kind"> {
  /** The callers, outermost first, and then `name`. */
  path: string[];
  /** Its cost on each side. */
  before: number;
  after: number;
  /** Its part of the slowdown: 0.61 is 61%. */
  share: number;
  /** What changed beneath it, as plain text: "_to_copy 14 → 20 calls a step", "float → double". */
  changes: string[];
}

/** A frame of the differential flame graph. Its costs include its children's. */
export interface FlameNode extends Frame {
  before: number;
  after: number;
  children: FlameNode[];
}

export interface Explanation {
  unit: string;
  /** Costs are for one step, and not for a whole profile. */
  perStep: boolean;
  before: number;
  after: number;
  /** The most telling first. Empty if nothing stands out. */
  causes: Cause[];
  /** The part of the slowdown that no cause accounts for. */
  unexplained: number;
  /** Sentences about the whole, such as that the machine was slower throughout. */
  remarks: string[];
  warnings: string[];
  /** Both sides' call trees as one, under a root that stands for the whole. */
  flame: FlameNode;
}

/** How many benchmarks of a suite are explained. */
export const MOST_EXPLAINED = 3;

interface LocatedCause extends Cause {
  /** The change touched its file, whose path is then relative to the repository. */
  touched?: true;
}

/** Why one benchmark is slower. */
export interface BenchmarkExplanation extends Explanation {
  /** Only where a comparison covers several suites. */
  suite?: string;
  benchmark: string;
  causes: LocatedCause[];
}

/** An explanation as JSON documents hold it, without the call trees. */
export type BriefExplanation = Omit<BenchmarkExplanation, "flame">;

export interface Profiled {
  explanations: BenchmarkExplanation[];
  /** Why the profiling stopped early. */
  failure?: string;
}

export function brief({ flame: _, ...rest }: BenchmarkExplanation): BriefExplanation {
  return rest;
}
