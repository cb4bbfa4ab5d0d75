// A case's golden file, and the names that tie its rows to the case's results.

import { relative, resolve } from "node:path";
import { readRepeats } from "../formats/read.js";
import { foldRepeats } from "../formats/repeats.js";
import type { Comparison } from "../model/comparison.js";
import type { ReadOptions } from "../model/options.js";
import type { Measurement, Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { suffixOf } from "./cases.js";
import { fill, placeholdersIn } from "./template.js";

/** A harness names its benchmarks alike in every case, so the case's parameters join each name. */
export function labelled<Named extends Pick<Measurement, "benchmark" | "params">>(
  { params }: Case,
  measurement: Named,
): Named {
  const suffix = suffixOf(params);
  if (measurement.benchmark.endsWith(suffix)) return measurement;
  const own = measurement.params ?? { name: measurement.benchmark };
  return { ...measurement, benchmark: measurement.benchmark + suffix, params: { ...params, ...own } };
}

export function readOptionsFor({ suite, suiteName }: Case, options: ReadOptions): ReadOptions {
  return { name: suiteName, ...options, ...suite.read, env: { ...options.env, ...suite.read?.env } };
}

export function goldenPath({ suite: { golden, cwd = "." }, params }: Case, root: string): string | undefined {
  return golden === undefined ? undefined : relative(".", resolve(root, fill(cwd, params), fill(golden, params)));
}

/** A file that all of a suite's cases share has their parameters in its names already. */
export function hasOwnGolden({ suite }: Case): boolean {
  return placeholdersIn([suite.golden ?? "", suite.cwd ?? ""]).length > 0;
}

export interface GoldenFile {
  run: Run;
  format?: string;
  /** The platform or device that was selected in it. */
  machine?: string;
}

/** `path` may be a copy of the case's file. */
export async function readGolden(one: Case, path: string, given: ReadOptions): Promise<GoldenFile> {
  // The suite's format is that of its results.
  const options = {
    machine: one.suite.machine,
    ...readOptionsFor(one, given),
    format: undefined,
    extract: undefined,
    env: undefined,
  };
  const { runs, sources } = await readRepeats([path], options);
  return { run: foldRepeats(runs), format: sources[0]?.format, machine: options.machine };
}

/** The part of a suite's results that a case's golden file judges, under the names that the file has. */
export function shareOf(one: Case, run: Run): Run {
  if (!hasOwnGolden(one)) return run;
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

/** A comparison of `shareOf`'s results, under the suite's names again. */
export function relabelled(one: Case, comparison: Comparison): Comparison {
  if (!hasOwnGolden(one)) return comparison;
  const { rows, runAgain } = comparison;
  const named = runAgain?.map((benchmark) => benchmark + suffixOf(one.params));
  return { ...comparison, runAgain: named, rows: rows.map((row) => labelled(one, row)) };
}
