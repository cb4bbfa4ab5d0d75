// A suite's change of name.

import type { SuiteOnMachine } from "./history.js";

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
