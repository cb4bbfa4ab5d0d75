// What profiling both sides of a race found for its slowest benchmarks.

import type { Cause, Explanation } from "./profile.js";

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
