// Finds the golden file for a case of a suite, and translates between its names and the suite's.

import { resolve } from "node:path";
import type { Comparison } from "../model/comparison.js";
import type { Run } from "../model/run.js";
import { type Case, fill, placeholdersIn, suffixOf, withCaseParams } from "../model/suite.js";

/** `root` is the config's folder. */
export function goldenPathOf({ suite: { golden, cwd = "." }, params }: Case, root: string): string | undefined {
  return golden === undefined ? undefined : resolve(root, fill(cwd, params), fill(golden, params));
}

/** Whether each case has its own golden file. In a file shared by all cases, names include the case's parameters. */
export function hasOwnFile({ suite }: Case): boolean {
  return placeholdersIn([suite.golden ?? "", suite.cwd ?? ""]).length > 0;
}

/** Selects one case's results, and strips the case's parameters from their names to match its own golden file. */
export function resultsOfCase(one: Case, run: Run): Run {
  const suffix = suffixOf(one.params);
  const measurements = run.measurements
    .filter(({ benchmark }) => benchmark.endsWith(suffix))
    .map((measurement) => {
      const benchmark = measurement.benchmark.slice(0, measurement.benchmark.length - suffix.length);
      const params = Object.entries(measurement.params ?? {}).filter(([name, value]) => one.params[name] !== value);
      return { ...measurement, benchmark, params: Object.fromEntries(params) };
    });
  return { ...run, measurements };
}

/** Puts the case's parameters back into the names of a comparison of `resultsOfCase`. */
export function underSuiteNames(one: Case, comparison: Comparison): Comparison {
  const runAgain = comparison.runAgain?.map((benchmark) => benchmark + suffixOf(one.params));
  return { ...comparison, runAgain, rows: comparison.rows.map((row) => withCaseParams(one, row)) };
}
