// A case's golden file, and the names that tie its rows to the case's results.

import { relative, resolve } from "node:path";
import { readRepeats } from "../formats/read.js";
import { foldRepeats } from "../formats/repeats.js";
import type { ReadOptions } from "../model/options.js";
import type { Measurement, Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { suffixOf } from "./cases.js";
import { fill, placeholdersIn } from "./template.js";

/** A harness names its benchmarks alike in every case, so the case's parameters join each name. */
export function labelled({ params }: Case, measurement: Measurement): Measurement {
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

export async function readGolden(one: Case, root: string, options: ReadOptions): Promise<Run | undefined> {
  const path = goldenPath(one, root);
  if (path === undefined) return undefined;
  // The suite's format is that of its results.
  const { runs } = await readRepeats([path], {
    ...readOptionsFor(one, options),
    format: undefined,
    extract: undefined,
    env: undefined,
  });
  const run = foldRepeats(runs);
  return hasOwnGolden(one) ? { ...run, measurements: run.measurements.map((m) => labelled(one, m)) } : run;
}
