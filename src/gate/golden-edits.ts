// Taking results into a golden file: directly with `accept`, or by a patch.

import { existsSync } from "node:fs";
import { replaceFile } from "../disk/whole-file.js";
import { foldRepeats } from "../formats/repeats.js";
import { editGolden, goldenFileOf } from "../golden/file.js";
import { newGoldenFile } from "../golden/own.js";
import { defaultPatchPath, writePatch } from "../golden/patch.js";
import { hasFigure, inChunks, type Update, updatesOf } from "../golden/update.js";
import type { Comparison, Row } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { flawOf, type Run } from "../model/run.js";
import { listed, plural, quotedName } from "../model/text/words.js";
import { type CompareOptions, judgeFiles, readCurrent } from "./files.js";
import { type Judgement, judge } from "./judging/judge.js";
import type { Project } from "./project.js";

type JudgedFiles = Awaited<ReturnType<typeof judgeFiles>>;

function editOf(path: string, { judgement, format, options }: JudgedFiles, only?: string[]) {
  const golden = goldenFileOf(path, judgement.baseline[0] as Run, format, options);
  return editGolden(golden, judgement.comparison, judgement.current, only);
}

/** Returns the patch's path, if one was written. */
export function writeGoldenPatch(
  { cwd }: Project,
  baseline: string,
  current: string[],
  judged: JudgedFiles,
  { patch, only }: CompareOptions,
): { patch?: string; warnings: string[] } {
  const path = patch || defaultPatchPath(cwd, current);
  try {
    const edit = editOf(baseline, judged, only);
    if (writePatch(cwd, path, baseline, edit.before, Buffer.concat([...edit.after])))
      return { patch: path, warnings: edit.warnings };
    return { warnings: patch ? [`no value would change, so ${path} is not written.`] : [] };
  } catch (error) {
    // A patch that nobody asked for must not cost the verdict.
    if (patch || !(error instanceof PacegateError)) throw error;
    return { warnings: [`no patch: ${error.message}`] };
  }
}

/** Warns of rows that cannot be accepted. If nothing else can be, that is an error, since the file still does not fit. */
function checkAccepted(project: Project, file: string, { comparison, current }: Judgement, updates: Update[]): void {
  const failed = comparison.rows.filter(
    (row) => row.verdict === "failed" || (row.verdict === "added" && !hasFigure(row)),
  );
  if (failed[0]) {
    const names = listed(failed.map(({ benchmark, metric }) => `${quotedName(benchmark)} (${metric})`));
    const cause = `${plural(failed.length, "row")} failed or gave no value, and cannot be accepted: ${names}`;
    const message = `${cause}. The first: ${failed[0].reason}. Fix the run, and then accept its results.`;
    if (updates.length === 0) throw new PacegateError(message, { file });
    project.warn([message]);
  }
  const flaw = flawOf(current);
  if (flaw && updates.length > 0) project.warn([`${flaw}. Check that this run is fit to be the baseline.`]);
}

function warnOfInput(project: Project, { notices }: Comparison): void {
  project.warn(notices.flatMap(({ kind, message }) => (kind === "input" || kind === "golden" ? message : [])));
}

async function createGolden(
  project: Project,
  file: string,
  paths: string[],
  { rerun = [], only }: CompareOptions,
): Promise<Update[]> {
  const judgement = judge(project, [{ runs: [], label: file }], (await readCurrent(project, paths, rerun)).evidence);
  const run = foldRepeats(judgement.current);
  const updates = updatesOf(judgement.comparison, run, only);
  warnOfInput(project, judgement.comparison);
  checkAccepted(project, file, judgement, updates);
  if (updates.length === 0) {
    const cause = `${listed(paths)} has no gated metric${only ? " that --only selects" : ""}`;
    throw new PacegateError(`nothing to accept: ${cause}. \`pacegate read\` shows its metrics.`, { file });
  }
  if (/\.[ct]sv$/i.test(file)) project.warn([`${file} is written as JSON, whatever its name.`]);
  replaceFile(file, inChunks(newGoldenFile(updates, run)), project.cwd);
  return updates;
}

async function updateGolden(
  project: Project,
  file: string,
  paths: string[],
  { rerun, only }: CompareOptions,
): Promise<Update[]> {
  const judged = await judgeFiles(project, "accept", file, paths, rerun);
  const [{ judgement }, { updates, after, warnings }] = [judged, editOf(file, judged, only)];
  warnOfInput(project, judgement.comparison);
  project.warn(warnings);
  if (judgement.comparison.noVerdict) throw new PacegateError(judgement.comparison.noVerdict, { file });
  checkAccepted(project, file, judgement, updates);
  const removals = updates.filter(({ row }) => row.verdict === "removed").length;
  if (removals > 0 && removals === updates.length && removals === judgement.baseline[0]?.measurements.length) {
    const cause = "the results have none of its rows, so it would become empty";
    throw new PacegateError(`${cause}. Check that these are the right results, and --machine.`, { file });
  }
  if (updates.length > 0) replaceFile(file, after, project.cwd);
  return updates;
}

/** Takes results into a golden file, or writes a new one. Returns the rows that it took. */
export async function accept(
  project: Project,
  file: string,
  paths: string[],
  options: Omit<CompareOptions, "patch"> = {},
): Promise<{ created: boolean; rows: Row[] }> {
  const created = !existsSync(project.path(file));
  const updates = await (created ? createGolden : updateGolden)(project, file, paths, options);
  return { created, rows: updates.map(({ row }) => row) };
}
