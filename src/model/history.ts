import type { Run } from "./run.js";

/** One line of history: runs are compared only with others of the same suite and machine. */
export interface Line {
  suite: string;
  machine: string;
}

export const DEFAULT_LINE: Line = { suite: "default", machine: "default" };

/** A run as a store keeps it. `commit` is a whole hash, and `date` is ISO 8601 in UTC. */
export interface StoredRun extends Run, Line {
  commit: string;
  date: string;
  suite: string;
  machine: string;
}

/** The stored history that a comparison was made against. */
export interface Base {
  /** The newest commit with runs. Null if there is no baseline yet. */
  commit: string | null;
  /** How many commits it lies back from the merge base. */
  distance: number | null;
  /** How many commits' runs were used. */
  runs: number;
  /** Why there is no baseline, and what the store does hold. */
  absent?: string;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 8);
}

export function describeLine({ suite, machine }: Line): string {
  return `suite "${suite}" on machine "${machine}"`;
}
