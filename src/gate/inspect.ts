// Looking at files without a verdict: several side by side, and the ranks of a job.

import { diagnoseRanks, kernelChanges } from "../diagnose/ranks.js";
import { readRepeats } from "../formats/read.js";
import { foldRepeats } from "../formats/repeats.js";
import { findTraces } from "../formats/trace/read.js";
import { lineUp } from "../judge/matching/side-by-side.js";
import type { RankReport } from "../model/analyses/ranks.js";
import type { SideBySide } from "../model/analyses/side-by-side.js";
import { PacegateError } from "../model/error.js";
import type { Run } from "../model/run.js";
import { listed } from "../model/text/words.js";
import { median } from "../stats/quantiles.js";
import type { Project } from "./project.js";

/** Lines up the rows of several files, folders or globs. */
export async function sideBySide(project: Project, files: string[]): Promise<SideBySide & { kind: "side-by-side" }> {
  const runs: Run[] = [];
  for (const file of files) {
    // A golden file is read for its figures, as results are.
    const read = await readRepeats([file], { ...project.readOptions(), side: "current", partial: true });
    project.warn(read.warnings);
    runs.push(foldRepeats(read.runs));
  }
  const { rows, warnings } = lineUp(runs, project.policy);
  project.warn(warnings);
  if (rows.length === 0)
    throw new PacegateError(`${listed(files)}: nothing is left to show. Check the rules that ignore rows.`);
  if (files.length > 1 && rows.every(({ figures }) => figures.filter((figure) => figure !== "missing").length < 2)) {
    project.warn([
      "no row is in more than one file. `pacegate read` shows the names, and --key or a rename rule can make them match.",
    ]);
  }
  const gpus = runs.map(({ environment }) => Number(environment?.gpu_count) || undefined);
  return { kind: "side-by-side", files, rows, gpus };
}

/** Which rank the others wait for, from their profiler traces. `baseline` holds the traces of an earlier run. */
export async function ranks(
  project: Project,
  paths: string[],
  { baseline }: { baseline?: string } = {},
): Promise<RankReport & { kind: "ranks" }> {
  const { jobs, warnings } = await findTraces(paths, project.readOptions());
  const [{ traces, origin }] = jobs;
  const report = diagnoseRanks(traces);
  report.warnings.unshift(...warnings);
  if (jobs.length > 1)
    report.warnings.push(
      `the traces repeat one job ${jobs.length} times. The ranks shown are those of ${origin.file}.`,
    );
  if (baseline !== undefined) {
    const before = (await findTraces([baseline], project.readOptions())).jobs[0].traces;
    report.kernels = kernelChanges(before, traces);
    const { explainTraces } = await import("./explain.js");
    const { explanations, failure } = await explainTraces(project, "", [baseline], paths);
    report.explanation = explanations[0];
    report.warnings.push(...(failure ? [failure] : (report.explanation?.warnings ?? [])));
    const { steps } = diagnoseRanks(before);
    if (steps.length > 0) report.baselineStep = median(steps.map(({ time }) => time));
    if (before.length !== traces.length)
      report.warnings.push(`the baseline has a different number of traces: ${before.length} against ${traces.length}.`);
  }
  project.warn(report.warnings);
  return { kind: "ranks", ...report };
}
