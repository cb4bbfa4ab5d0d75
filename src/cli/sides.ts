// Reads the two sides of `compare` and `accept`.

import { readShards, repeatsOf } from "../formats/read.js";
import { foldRepeats, mergeShards } from "../formats/repeats.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import type { ReadOptions } from "../model/options.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import type { SourceSummary } from "../model/source.js";
import { MIN_HISTORY } from "../stats/forecast.js";
import { readCurrent } from "./inputs.js";
import { checkOneBaseline, checkOrder } from "./order.js";

export interface Sides {
  baseline: Run[];
  current: Run[];
  /** How the baseline's files were read. */
  sources: SourceSummary[];
  /** The platform or device that was selected in a golden file. */
  machine?: string;
  warnings: string[];
}

/** Files that name different commits are a history, and so are ten or more runs of the same benchmarks. */
async function readBaseline(path: string, options: ReadOptions) {
  const read = await readShards([path], options);
  const { shards } = read;
  const dated = shards.every(({ date }) => date)
    ? shards.toSorted((a, b) => Date.parse(a.date ?? "") - Date.parse(b.date ?? ""))
    : shards;
  const commits = [...groupBy(dated, ({ commit }) => commit).values()];
  const history = commits.length > 1 && shards.every(({ commit }) => commit) ? commits.map(foldRepeats) : undefined;
  if (history) return { ...read, runs: history };
  if (shards.length >= MIN_HISTORY) {
    const runs = mergeShards(dated);
    if (runs.length >= MIN_HISTORY) return { ...read, runs };
  }
  const { runs, ...rest } = repeatsOf(read, [path], options);
  return { ...rest, runs: [foldRepeats(runs)] };
}

/** Each file is one side of a pair. Merging them as repeats would shift the pairs wherever a file lacks a benchmark. */
async function readApart(paths: string[], options: ReadOptions) {
  const read = await readShards(paths, options);
  // Only for its checks: that files repeat each other is no news here.
  repeatsOf({ ...read, warnings: [] }, paths, options);
  return { ...read, runs: read.shards };
}

export async function readSides(
  baselinePath: string,
  currentPaths: string[],
  reruns: string[] | undefined,
  options: ReadOptions,
  { method }: Policy = {},
  command = "compare",
): Promise<Sides> {
  if ([baselinePath, ...currentPaths, ...(reruns ?? [])].filter((path) => path === "-").length > 1) {
    throw new PacegateError("standard input can be read only once. Save one side to a file.");
  }
  checkOneBaseline(baselinePath, currentPaths);
  const paired = method === "paired";
  const after = paired
    ? await readApart([...currentPaths, ...(reruns ?? [])], { ...options, side: "current" })
    : await readCurrent(currentPaths, reruns, options);
  const machine = options.machine ?? after.runs[0]?.machine;
  // --env describes the machine of the results, and would hide a difference if it described both.
  const own = { ...options, env: undefined, machine };
  const before = paired ? await readApart([baselinePath], own) : await readBaseline(baselinePath, own);
  const swapped = checkOrder(command, { path: baselinePath, ...before }, after.sources);
  const warnings = [...before.warnings, ...after.warnings, ...swapped];
  return { baseline: before.runs, current: after.runs, sources: before.sources, machine, warnings };
}
