import type { Run } from "./run.js";

/** Identifies one history. Runs are compared only with others of the same suite and machine. */
export interface SuiteOnMachine {
  suite: string;
  machine: string;
}

export const DEFAULT_NAMES: SuiteOnMachine = { suite: "default", machine: "default" };

/** How many commits a baseline holds. Noise is learned from recent runs, so older ones would add nothing. */
export const DEFAULT_WINDOW = 100;

/** What any of this many newest runs measured is expected, so that one run that was cut short does not lower it. */
export const EXPECTED_RUNS = 2;

/** A run as a store keeps it. `commit` is a whole hash, and `date` is ISO 8601 in UTC. */
export interface StoredRun extends Run, SuiteOnMachine {
  commit: string;
  date: string;
  suite: string;
  machine: string;
  /** Which generation of readers gave the names. It is absent from the runs of version 0.1.0. */
  reading?: number;
}

export const READING = 2;

/** URL prefixes. Append a commit hash to `commit`, and `OLD...NEW` to `range`. */
export interface CommitLinks {
  commit: string;
  range: string;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 8);
}

export function describeSuite({ suite, machine }: SuiteOnMachine): string {
  return `suite "${suite}" on machine "${machine}"`;
}

export function isSameSuite(a: SuiteOnMachine, b: SuiteOnMachine): boolean {
  return a.suite === b.suite && a.machine === b.machine;
}

/** A suite's change of name. */
export interface Rename {
  /** Renames are counted from 1, since a name may be given up and used again. */
  number: number;
  from: string;
  to: string;
  /** Absent if the suite was renamed on every machine. */
  machine?: string;
}

export function suiteAfter(renames: Rename[], line: SuiteOnMachine): string {
  return renames.reduce(
    (suite, { from, to, machine = line.machine }) =>
      from === suite.normalize() && machine === line.machine ? to : suite,
    line.suite,
  );
}
