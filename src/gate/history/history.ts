// Looking at the stored history: its runs and changes, its dashboard, and how the gate would have done on it.

import { existsSync, statSync } from "node:fs";
import { read } from "../../formats/read.js";
import { alongMainline } from "../../git/mainline.js";
import { type WrittenLimits, writeLimits } from "../../golden/limits.js";
import { type History, loadHistory } from "../../history/overview.js";
import { listRenames } from "../../history/renames.js";
import { withWaivers } from "../../history/waivers.js";
import { calibrate as replay } from "../../judge/calibration/calibrate.js";
import { tracksOf } from "../../judge/changes/steps.js";
import type { SuiteCalibration } from "../../model/analyses/calibration.js";
import { type ChangeGroup, type HistoryReport, isAlarm, type Timeline } from "../../model/analyses/timeline.js";
import { PacegateError } from "../../model/error.js";
import { DEFAULT_WINDOW, describeSuite, type StoredRun, type SuiteOnMachine } from "../../model/history.js";
import { listed, plural, quotedName } from "../../model/text/words.js";
import type { Waiver } from "../../model/waiver.js";
import { MIN_SERIES_LENGTH } from "../../stats/change-points.js";
import { storeError } from "../../stores/store.js";
import { historyWaivers } from "../judging/trailers.js";
import type { Project } from "../project.js";
import { changesIn, stoppedSuites } from "./changes.js";

/** The runs of every suite and machine, unless the settings choose some. */
export async function readHistory(project: Project): Promise<History & { location: string }> {
  const store = await project.store();
  const history = await loadHistory(project.git, store, project.chosen, project.setting("base"));
  project.warn(history.warnings);
  return { ...history, location: store.location };
}

/** The waivers that bear on a history. Those that cannot be read are reported, and added to its warnings. */
async function waiversOf(project: Project, { lines, warnings }: History): Promise<Waiver[]> {
  const [histories, unreadable]: [StoredRun[][], string[]] = [lines.map(({ runs }) => runs), []];
  const waivers = await historyWaivers(project, histories, unreadable);
  project.warn(unreadable);
  warnings.push(...unreadable);
  return waivers;
}

export const renamesOf = async (project: Project) => listRenames(await project.store());

export function timelinesOf(project: Project, { lines }: History): Timeline[] {
  return lines.map(({ suite, machine, runs }) => ({
    suite,
    machine,
    commits: runs.map(({ commit, date }) => ({ commit, date })),
    tracks: tracksOf(runs, project.policyFor(suite)),
  }));
}

export interface HistoryOptions {
  /** The moment at which a suite is judged to have stopped, in milliseconds since 1970. The default is the present. */
  now?: number;
}

/** The history, with the steps and drift of every series, and the context of each change. */
export async function history(project: Project, { now = Date.now() }: HistoryOptions = {}): Promise<HistoryReport> {
  const { git } = project;
  const stored = await readHistory(project);
  const waivers = await waiversOf(project, stored);
  const timelines: HistoryReport["timelines"] = [];
  const groups: ChangeGroup[] = [];
  for (const line of stored.lines) {
    project.signal?.throwIfAborted();
    const found = await changesIn(project, line, waivers);
    timelines.push(found.timeline);
    groups.push(...found.groups);
  }
  const { lines, summaries, location } = stored;
  // One timeline is in order already. Several may each have commits that the others lack.
  const kept = new Set(summaries.filter(({ state }) => state === "kept").map(({ commit }) => commit));
  const commits =
    lines.length === 1
      ? lines.flatMap(({ runs }) => runs.map(({ commit }) => commit))
      : (await alongMainline(git, [...kept], project.setting("base"))).ordered;
  const byDate = (a: { date: string }, b: { date: string }) => Date.parse(a.date) - Date.parse(b.date);
  return {
    kind: "history",
    location,
    changes: timelines.flatMap(({ changes }) => changes).sort(byDate),
    groups: groups.sort(byDate),
    stopped: await stoppedSuites(project, stored, commits, now),
    timelines,
    commits,
    runs: lines.flatMap(({ runs }) => runs),
    stored: summaries,
    waivers,
    window: project.setting("window") ?? DEFAULT_WINDOW,
    warnings: stored.warnings,
  };
}

/** The changes and runs since a moment. With `gating`, `alarms` counts the unwaived regressions, which fail the job. */
export async function recentHistory(project: Project, { since = 0, gating }: { since?: number; gating: boolean }) {
  const all = await history(project);
  const { location, timelines, stopped, waivers, warnings } = all;
  const isRecent = ({ date }: { date: string }) => Date.parse(date) >= since;
  if (gating && !all.runs.some(isRecent)) {
    const when = timelines.length > 0 ? " in the time that --since gives" : "";
    throw new PacegateError(
      `${location} has no runs of the base branch${when}, so nothing is checked. Check --store, and the job that records.`,
    );
  }
  if (gating && timelines.every(({ commits }) => commits.length < MIN_SERIES_LENGTH)) {
    warnings.push(`a step cannot show until ${MIN_SERIES_LENGTH} commits have runs.`);
    project.warn(warnings.slice(-1));
  }
  const recent = all.changes.filter(isRecent);
  return {
    location,
    changes: recent.filter(({ kind }) => kind === "step"),
    drift: recent.filter(({ kind }) => kind === "drift"),
    // Every regression that fails the job is shown, even if its group began a run before the time asked for.
    groups: all.groups.filter((group) => isRecent(group) || group.changes.some(isRecent)),
    stopped,
    waivers,
    stored: all.stored.filter(isRecent),
    warnings,
    alarms: gating ? recent.filter((change) => isAlarm(change) && !change.follows).length : 0,
  };
}

/** Returns a function that puts a page into the store. Throws at once if the store cannot serve one. */
export async function publisher(project: Project): Promise<(path: string, page: string) => Promise<void>> {
  const store = await project.store();
  if (store.publish) return async (path, page) => store.publish?.(path, Buffer.from(page));
  throw storeError(store.location, "cannot publish a page: only git:BRANCH can. Use --out, and upload the file.");
}

async function checkTakesLimits(project: Project, file: string, lines: SuiteOnMachine[]): Promise<void> {
  const refusal = (message: string) => new PacegateError(message, { file });
  if (lines.length > 1) {
    throw refusal(
      `a golden file is for one suite on one machine. Choose with --suite and --machine from ${listed(lines.map(describeSuite))}.`,
    );
  }
  if (!existsSync(project.path(file))) return;
  if (!statSync(project.path(file)).isFile()) throw refusal("this is not a file. Name a golden file, or a new one.");
  const { golden, sources } = await read([file], { cwd: project.cwd, machine: lines[0]?.machine });
  if (!golden || sources[0]?.format !== "pacegate") {
    throw refusal("limits go only into pacegate's own golden file. Name a new file, and --golden writes one.");
  }
}

export interface CalibrateOptions {
  /** How many of the newest commits to replay. */
  last?: number;
  /** A golden file to write limits into, from the measured noise. */
  golden?: string;
}

/** Replays the history through the judge, to show how often the gate would have fired. */
export async function calibrate(
  project: Project,
  { last, golden: file }: CalibrateOptions = {},
): Promise<{ lines: SuiteCalibration[]; golden?: WrittenLimits; warnings: string[] }> {
  const stored = await readHistory(project);
  const { lines, warnings, location } = stored;
  const newest = lines[0]?.runs.at(-1);
  if (!newest) {
    const advice = "`pacegate record` stores one, and `pacegate import` brings in a history.";
    throw new PacegateError(`${location} has no runs of the base branch to replay. ${advice}`);
  }
  if (file) await checkTakesLimits(project, file, lines);
  const waivers = await waiversOf(project, stored);
  for (const line of lines) line.runs = await withWaivers(project.git, line.runs, waivers);
  const calibrations = lines.map(({ runs, ...line }) => {
    const onProgress = (done: number, total: number) => {
      project.signal?.throwIfAborted();
      project.report({ type: "replay", ...line, done, total });
    };
    return {
      ...line,
      ...replay({ runs, policy: project.policyFor(line.suite), window: project.setting("window"), last, onProgress }),
    };
  });
  const golden = file ? writeLimits(project.cwd, file, calibrations[0]?.benchmarks ?? [], newest) : undefined;
  const names = golden?.unmeasured.map(({ benchmark }) => quotedName(benchmark)) ?? [];
  if (names.length > 0)
    project.warn([`no limit is written for ${plural(names.length, "row")} with no learned noise: ${listed(names)}.`]);
  return { lines: calibrations, golden, warnings };
}
