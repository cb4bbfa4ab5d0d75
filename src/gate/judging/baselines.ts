// Finds what a suite is judged against: its golden files if it has any, and otherwise its history.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { slashed } from "../../disk/paths.js";
import { removeTemporary, temporaryFolder } from "../../disk/temporary.js";
import { folded, namesIn } from "../../formats/overrides.js";
import { Ancestry, type AncestryOptions } from "../../git/ancestry.js";
import { goldenPathOf, hasOwnFile, resultsOfCase } from "../../golden/cases.js";
import { type GoldenChange, goldenChanges } from "../../golden/changes.js";
import { editGolden, readGolden } from "../../golden/file.js";
import { patchOf } from "../../golden/patch.js";
import { type BaselineOptions, loadBaseline, type StoredBaseline } from "../../history/baseline.js";
import { withCorrections } from "../../history/corrections.js";
import { listRuns } from "../../history/load.js";
import { scrubbed } from "../../history/scrub.js";
import { withWaivers } from "../../history/waivers.js";
import { casesOf } from "../../measure/cases.js";
import { type Base, noticesOf } from "../../model/comparison.js";
import { PacegateError } from "../../model/error.js";
import { DEFAULT_WINDOW, describeSuite, EXPECTED_RUNS, type SuiteOnMachine, shortCommit } from "../../model/history.js";
import { IdentityMap } from "../../model/names.js";
import type { Policy } from "../../model/policy.js";
import type { ReadOptions } from "../../model/reading.js";
import type { Measurement, Run } from "../../model/run.js";
import type { Shard } from "../../model/shard.js";
import type { Case } from "../../model/suite.js";
import { utf16Of } from "../../model/text/encoding.js";
import { plural } from "../../model/text/words.js";
import type { CommitMessage } from "../../model/waiver.js";
import { MIN_HISTORY } from "../../stats/forecast.js";
import { OutOfReach } from "../../stores/store.js";
import type { Project, ResolvedSuite } from "../project.js";
import { type Baseline, compareWith, type Opponent } from "./judge.js";
import { historyWaivers, trailersAt } from "./trailers.js";

export type { GoldenChange };

/** Where the results stand in the repository. All of it is optional, and then found from the checkout. */
export interface Position {
  /** The commit that was measured. The default is HEAD. */
  commit?: string;
  /** The branch that the CI host says this commit is for. */
  target?: string;
  /** This is a pull request, whose host knows its base better than the config does. */
  pull?: boolean;
  /** Where the branch left its base, if the branch itself is not checked out. */
  mergeBase?: string;
  /** The branch's commits as its host lists them, in place of git's log. On the default branch they add to it. */
  messages?: CommitMessage[];
  /** Only this shard was measured. */
  shard?: Shard;
  /** The suite is about to be run here, on the work tree as it stands. */
  running?: boolean;
  /** Suites that the caller names, and that the config therefore need not declare. */
  expected?: string[];
}

/** "3f2a91c0 (2 commits back; 40 runs)" */
function describeBase({ commit, distance, runs }: Base): string {
  if (commit === null) return "no baseline";
  const where = distance ? `${plural(distance, "commit")} back` : "the branch's base";
  return `${shortCommit(commit)} (${where}; ${plural(runs, "run")})`;
}

function setOf(runs: Run[]): IdentityMap<true> {
  const set = new IdentityMap<true>();
  for (const run of runs) for (const measurement of run.measurements) set.set(measurement, true);
  return set;
}

function keeping(wanted: (measurement: Measurement) => unknown) {
  return <Kept extends Run>(run: Kept): Kept => ({ ...run, measurements: run.measurements.filter(wanted) });
}

/** The metrics that `metric` leaves out of the results are left out of the baseline too, or they would be removed. */
function withChosenMetrics(runs: Run[], current: Run[], { metric }: ReadOptions): Run[] {
  const named = namesIn(metric).map(folded);
  if (named.length === 0) return runs;
  const measured = new Set(current.flatMap(({ measurements }) => measurements.map((one) => one.metric)));
  const kept = runs.map(keeping((one) => measured.has(one.metric) || named.includes(folded(one.metric))));
  return kept.at(-1)?.measurements.length ? kept : runs;
}

/** Expects only the benchmarks that this shard ran at the baseline commit, and those that it ran now. */
function withOneShard(runs: Run[], ofShard: Run[]): Run[] {
  const wanted = setOf(ofShard);
  return [...runs.slice(0, -EXPECTED_RUNS), ...runs.slice(-EXPECTED_RUNS).map(keeping((one) => wanted.get(one)))];
}

/** A store that cannot be reached may have runs, so it counts as having them. `historyBaseline` then deals with it. */
export async function hasRuns(project: Project, histories: SuiteOnMachine[]): Promise<boolean> {
  const store = await project.store();
  try {
    return (await Promise.all(histories.map((names) => listRuns(store, names)))).flat().length > 0;
  } catch (error) {
    if (error instanceof OutOfReach) return true;
    throw error;
  }
}

/** Adds the runs that version 0.1.0 kept under other names, for as long as the suite's own do not fill the window. */
async function withFormerRuns(
  project: Project,
  suite: ResolvedSuite,
  own: StoredBaseline,
  options: BaselineOptions,
  measured: Run[],
): Promise<StoredBaseline> {
  const [store, room] = [await project.store(), (options.window ?? DEFAULT_WINDOW) - own.runs.length];
  const [held, present] = [new Set(own.runs.map(({ commit }) => commit)), setOf(measured)];
  for (const names of room > 0 ? suite.formerly : []) {
    if ((await listRuns(store, names)).length === 0) continue;
    const former = await loadBaseline(project.git, store, names, options);
    const earlier = former.runs.filter(
      ({ commit, measurements }) => !held.has(commit) && measurements.some((one) => present.get(one)),
    );
    if (earlier.length === 0) continue;
    // Several suites shared the top-level history, and one must not be expected to measure the others' benchmarks.
    const shared = names.suite !== suite.suite && Object.keys(project.config.suites ?? {}).length > 1;
    const runs = [...earlier.slice(-room).map(keeping((one) => !shared || present.get(one))), ...own.runs];
    const warning = `the baseline includes ${plural(runs.length - own.runs.length, "run")} recorded for ${describeSuite(names)}. If they do not belong to this suite, \`pacegate history drop\` leaves them out.`;
    const newest = own.runs.length > 0 ? own : former;
    return { ...newest, runs, base: { ...newest.base, runs: runs.length }, warnings: [...own.warnings, warning] };
  }
  return own;
}

/** Everything that a baseline takes from the store. */
async function readBaseline(
  project: Project,
  suite: ResolvedSuite,
  options: BaselineOptions,
  measured: Run[],
): Promise<StoredBaseline> {
  const store = await project.store();
  const own = await loadBaseline(project.git, store, suite, options);
  const stored = measured.length > 0 ? await withFormerRuns(project, suite, own, options, measured) : own;
  if (
    stored.base.absent &&
    (measured.length > 0 || !(await hasRuns(project, suite.formerly))) &&
    project.setting("requireBaseline")
  )
    throw new PacegateError(stored.base.absent);
  // Only learned noise uses waivers, so a short history is spared reading them.
  if (stored.runs.length >= MIN_HISTORY)
    stored.runs = await withWaivers(
      project.git,
      stored.runs,
      await historyWaivers(project, [stored.runs], stored.warnings),
    );
  return stored;
}

/** Which commit a suite would be raced against, if it can be run and its `paired` allows that. */
async function opponentOf(
  project: Project,
  suite: ResolvedSuite,
  stored: StoredBaseline,
  options: AncestryOptions,
  running = false,
): Promise<Opponent | undefined> {
  if (suite.paired === "never" || !(running || suite.definition)) return undefined;
  const { git } = project;
  const ancestry = stored.ancestry ?? (await Ancestry.find(git, options).catch(() => undefined));
  if (!ancestry) return undefined;
  const { file } = project.config;
  const at = async (commit: string, when: Opponent["when"]): Promise<Opponent> => {
    const changed =
      file && (await git.ask(["diff", "--name-only", "--diff-filter=M", commit, "--", project.path(file)]));
    return { commit, when, otherConfig: Boolean(changed) };
  };
  // Uncommitted work on the default branch is a branch of it.
  if (ancestry.onBase && !(running && (await git.hasUncommittedWork()))) {
    return stored.base.commit ? at(stored.base.commit, "slow") : undefined;
  }
  const doubtful = stored.runs.length < MIN_HISTORY || Boolean(stored.base.distance);
  return at(ancestry.mergeBase, suite.paired === "always" || doubtful ? "always" : "doubt");
}

/** `measured` are the results to be judged, where they are known already. */
export async function historyBaseline(
  project: Project,
  suite: ResolvedSuite,
  position: Position,
  measured: Run[] = [],
): Promise<Baseline> {
  const { commit: head, target, pull, mergeBase: from, shard } = position;
  const base = project.settings.base ?? (pull ? target : (project.config.base ?? target));
  const options = { base, from, head, shard, window: project.setting("window") };
  const stored = await readBaseline(project, suite, options, measured).catch(async (error): Promise<StoredBaseline> => {
    if (!(error instanceof OutOfReach) || project.setting("requireBaseline")) throw error;
    // A race needs no history, so it can still give a verdict.
    const base = { commit: null, distance: null, runs: 0, absent: error.message };
    const none = { runs: [], base, cutOff: true, warnings: [] };
    if (await opponentOf(project, suite, none, options, position.running)) return none;
    throw error;
  });
  // A command that is run here belongs to no declared suite.
  const undeclared = project.undeclared(suite, position.running ? [suite.suite] : position.expected);
  const align = (results: Run[]) => {
    const current = results.map((run) => ({ ...run, measurements: scrubbed(run.measurements) }));
    const runs = withChosenMetrics(withCorrections(stored.runs, current[0]), current, suite.read);
    return { current, baseline: stored.shard ? withOneShard(runs, [stored.shard, ...current]) : runs };
  };
  const opponent = await opponentOf(project, suite, stored, options, position.running);
  const ancestry = stored.ancestry ?? (opponent && (await Ancestry.find(project.git, options)));
  return {
    runs: stored.runs,
    label: describeBase(stored.base),
    notices: noticesOf("history", stored.warnings),
    history: {
      base: stored.base,
      unrecordedBase: stored.unrecordedBase,
      cutOff: stored.cutOff ? stored.base.absent : stored.base.absent && undeclared,
      shards: stored.shards,
      partial: Boolean(shard && !stored.shard),
      align,
      opponent,
      trailers: ancestry && (await trailersAt(project, ancestry, stored.base.commit, position)),
    },
  };
}

/** The options for a suite's golden files. `reported` is the platform that its results name. */
function goldenOptions(project: Project, { suite, definition, read }: ResolvedSuite, reported?: string): ReadOptions {
  const machine = project.settings.machine ?? definition?.read?.machine ?? definition?.machine ?? read.machine;
  return { name: definition?.golden && suite, ...read, machine: machine ?? reported };
}

/** Each golden file of a suite by its absolute path, with its case if it judges only one. */
export function goldenFilesOf(
  project: Project,
  { suite, definition }: ResolvedSuite,
  chosen?: Case[],
): Map<string, Case | undefined> {
  if (definition?.golden === undefined) return new Map();
  const cases = chosen ?? casesOf(suite, definition, project.root);
  return new Map(cases.map((one) => [goldenPathOf(one, project.root) ?? "", hasOwnFile(one) ? one : undefined]));
}

export async function goldenBaselines(
  project: Project,
  suite: ResolvedSuite,
  files: Map<string, Case | undefined>,
  reported?: string,
): Promise<Baseline[]> {
  const baselines: Baseline[] = [];
  for (const [file, only] of files) {
    const path = relative(project.cwd, file);
    if (!existsSync(file)) {
      throw new PacegateError(
        `its golden file ${path} does not exist. Check the path, or write it with \`pacegate accept\`.`,
      );
    }
    const golden = await readGolden(path, goldenOptions(project, suite, reported));
    baselines.push({ runs: [golden.run], label: path, golden, only });
  }
  return baselines;
}

/** A golden file as a pull request has it, and as its merge base does. */
export interface GoldenVersions {
  /** Used in place of the checkout's copy. Null if the pull request deleted the file. */
  judged?: Uint8Array | null;
  head?: Uint8Array;
  base?: Uint8Array;
}

/** Takes a path from the repository's root. */
export type FetchGolden = (path: string) => Promise<GoldenVersions>;

/** Reads golden files that a forge supplies, as data, and lists what the pull request changed in them. */
export async function fetchedGoldenBaselines(
  project: Project,
  suite: ResolvedSuite,
  files: Map<string, Case | undefined>,
  fetch: FetchGolden,
  reported?: string,
): Promise<{ baselines: Baseline[]; changes: GoldenChange[] }> {
  const [top, folder] = [await project.git.topLevel(), temporaryFolder("pacegate-golden-")];
  // The copies lie in a mirror of the repository, so that messages give the paths that the user knows.
  const cwd = join(folder, top.replace(":", ""));
  const [baselines, changes]: [Baseline[], GoldenChange[]] = [[], []];
  try {
    for (const [file, only] of files) {
      const path = slashed(relative(top, file));
      const read = (bytes: Uint8Array) => {
        mkdirSync(dirname(join(cwd, path)), { recursive: true });
        writeFileSync(join(cwd, path), bytes);
        return readGolden(path, { ...goldenOptions(project, suite, reported), cwd });
      };
      const { head, base, judged = existsSync(file) ? readFileSync(file) : undefined } = await fetch(path);
      if (!judged)
        throw new PacegateError("the golden file does not exist. Commit it, or check its path.", { file: path });
      if (head && !(base && Buffer.from(head).equals(base))) {
        const found = goldenChanges(base && (await read(base)).run, (await read(head)).run);
        for (const change of found) changes.push({ ...change, benchmark: `${path}: ${change.benchmark}` });
      }
      const golden = await read(judged);
      baselines.push({ runs: [golden.run], label: path, golden, only });
    }
  } finally {
    removeTemporary(folder);
  }
  return { baselines, changes };
}

/** One patch that updates every golden file that can be patched. */
export function patchFor(policy: Policy, baselines: Baseline[], current: Run[]): Buffer {
  const patches = baselines.flatMap((baseline) => {
    const { golden, only } = baseline;
    if (!golden?.bytes || utf16Of(golden.bytes)) return [];
    const comparison = compareWith(baseline, current, policy);
    if (comparison.noVerdict) return [];
    const results = only ? current.map((run) => resultsOfCase(only, run)) : current;
    const edit = editGolden(golden, comparison, results);
    const [before, after] = [edit.before, Buffer.concat([...edit.after])];
    return before.equals(after) ? [] : patchOf(golden.path, before, after);
  });
  return Buffer.concat(patches);
}
