import type { Measurement } from "../model/run.js";

/** What `ci plan` decided, which a workflow hands to the job that judges. */
export interface Plan {
  suites: string[];
  /** These two are for a run that a comment started, whose event does not name them. */
  pull?: number;
  head?: string;
  /** It covers less than the gate does, so it leaves the required check alone. */
  narrowed?: boolean;
  failFast?: boolean;
  /** Only the set-ups run. */
  buildOnly?: boolean;
  /** The cases' logs are printed. */
  verbose?: boolean;
}

/** One entry of a workflow's matrix. */
export interface Job extends Pick<Plan, "failFast" | "buildOnly" | "verbose"> {
  /** Unique within a role, and fit for an artifact's name. */
  id: string;
  /** The first run, the second on a fresh runner, or a run of the branch's base. */
  role: "first" | "again" | "base";
  suite: string;
  shard?: string;
  runner: string[];
  /** The commit to check out. */
  ref: string;
}

export interface SuiteState {
  /** "pending" waits for a second run, and "error" is no verdict. */
  outcome: "pass" | "warn" | "fail" | "error" | "pending";
  headline: string;
  /** Markdown. */
  details?: string;
  /** A benchmark crashed or is missing, which no waiver excuses. */
  broken?: boolean;
}

/** An earlier run of one head commit, cut down to the rows that were in doubt. */
export interface Attempt {
  id: string;
  measurements: Measurement[];
}

export interface Override {
  kind: "skip" | "waive" | "reuse";
  by: string;
  reason: string;
}

/** All that is known of one head commit. The check run carries it. */
export interface GateState {
  expected: string[];
  suites: Record<string, SuiteState>;
  attempts: Record<string, Attempt[]>;
  /** What a suite that has not reported is doing. */
  waiting?: "queued" | "in_progress" | "cancelled";
  override?: Override;
}
