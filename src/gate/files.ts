// Reads a baseline and results that are both given as files, and judges them.

import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { readShards, repeatsOf, sameRunWarning } from "../formats/read.js";
import { foldRepeats, mergeShards } from "../formats/repeats.js";
import { checkOrder } from "../golden/order.js";
import { noticesOf } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import type { ReadOptions } from "../model/reading.js";
import type { Run } from "../model/run.js";
import { listed } from "../model/text/words.js";
import { MIN_HISTORY } from "../stats/forecast.js";
import { type Evidence, isSubset, judge } from "./judging/judge.js";
import type { Project } from "./project.js";

export interface CompareOptions {
  /** Second runs of the same commit, to settle rows in doubt. */
  rerun?: string[];
  /** Where to write a patch that updates a golden baseline. TensorRT-LLM's file gets one on failure, unless this is false. */
  patch?: string | false;
  /** Updates only these verdicts, or the names that match these patterns. */
  only?: string[];
}

/** Files that name different commits are a history, and so are ten or more runs of the same benchmarks. */
async function readBaseline(path: string, options: ReadOptions, like?: Run) {
  const read = await readShards([path], options, like);
  const { shards } = read;
  const dated = shards.every(({ date }) => date)
    ? shards.toSorted((a, b) => Date.parse(a.date ?? "") - Date.parse(b.date ?? ""))
    : shards;
  const commits = [...groupBy(dated, ({ commit }) => commit).values()];
  if (commits.length > 1 && shards.every(({ commit }) => commit)) return { ...read, runs: commits.map(foldRepeats) };
  const history = shards.length >= MIN_HISTORY ? mergeShards(dated) : [];
  if (history.length >= MIN_HISTORY) return { ...read, runs: history };
  const { runs, ...rest } = repeatsOf(read, [path], options);
  return { ...rest, runs: [foldRepeats(runs)] };
}

/** With `paired`, each file is one side of a pair. Merging them would shift the pairs wherever a file lacks a benchmark. */
async function readRuns(paths: string[], options: ReadOptions, paired: boolean) {
  const read = await readShards(paths, options);
  const merged = repeatsOf({ ...read, warnings: [...read.warnings] }, paths, options);
  return { ...(paired ? { ...read, runs: read.shards } : merged), subset: isSubset(read.shards) };
}

export async function readCurrent(project: Project, paths: string[], reruns: string[]) {
  const options: ReadOptions = { ...project.readOptions(), side: "current" };
  const paired = project.policy.method === "paired";
  const { runs, sources, warnings, subset } = await readRuns(paired ? [...paths, ...reruns] : paths, options, paired);
  const repeats: Run[] = [];
  for (const path of paired ? [] : reruns) {
    const again = await readRuns([path], options, false);
    repeats.push(...again.runs);
    warnings.push(...again.warnings, ...sameRunWarning(path, again.sources, sources));
  }
  const evidence: Evidence = {
    runs,
    repeats,
    subset,
    label: listed([...paths, ...reruns], 3),
    notices: noticesOf("input", warnings),
  };
  return { evidence, sources };
}

/** `compare main/*.csv new/*.csv` would take main's first file as the baseline, and its other files as results. */
function checkOneBaseline(project: Project, baseline: string, current: string[]): void {
  const folder = dirname(baseline);
  const twinOf = (file: string) =>
    current.find((path) => basename(path) === basename(file) && dirname(path) !== folder);
  const [twin, next = ""] = [twinOf(baseline), current[0]];
  if (
    !twin ||
    dirname(next) !== folder ||
    !twinOf(next) ||
    !statSync(project.path(baseline), { throwIfNoEntry: false })?.isFile()
  )
    return;
  throw new PacegateError(
    `only ${baseline} would be the baseline, and ${next} would be judged. Give a baseline of several files ` +
      `as a folder or a quoted glob: pacegate compare ${folder} ${dirname(twin)}`,
  );
}

export async function judgeFiles(
  project: Project,
  command: string,
  path: string,
  paths: string[],
  reruns: string[] = [],
) {
  if ([path, ...paths, ...reruns].filter((one) => one === "-").length > 1) {
    throw new PacegateError("standard input can be read only once. Save one side to a file.");
  }
  checkOneBaseline(project, path, paths);
  const { evidence, sources } = await readCurrent(project, paths, reruns);
  const given = project.readOptions();
  // --env describes the machine of the results, and would hide a difference if it described both.
  const options = { ...given, env: undefined, machine: given.machine ?? evidence.runs[0]?.machine };
  const table = sources.every(({ format }) => format === "table") ? evidence.runs[0] : undefined;
  const before =
    project.policy.method === "paired"
      ? await readRuns([path], options, true)
      : await readBaseline(path, options, table);
  const swapped = checkOrder(command, { path, ...before }, sources);
  evidence.notices = [
    ...noticesOf("input", before.warnings),
    ...(evidence.notices ?? []),
    ...noticesOf("golden", swapped),
  ];
  const judgement = judge(project, [{ runs: before.runs, label: path }], evidence);
  return { judgement, format: before.sources[0]?.format, currentFormat: sources[0]?.format, options };
}
