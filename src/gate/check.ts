// Results that were measured elsewhere: which suite they belong to, judging them, and recording them.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeTemporary, temporaryFolder } from "../disk/temporary.js";
import { readShards, repeatsOf, sameRunWarning } from "../formats/read.js";
import { mergeFiles } from "../formats/repeats.js";
import type { GoldenChange } from "../golden/changes.js";
import { type Recorded, type RecordOptions, recordResults } from "../history/record.js";
import { noticesOf } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import type { SuiteOnMachine } from "../model/history.js";
import type { SourceSummary } from "../model/reading.js";
import type { Run } from "../model/run.js";
import { missingShards } from "../model/shard.js";
import { listed, quoted } from "../model/text/words.js";
import {
  type FetchGolden,
  fetchedGoldenBaselines,
  goldenBaselines,
  goldenFilesOf,
  historyBaseline,
  type Position,
  patchFor,
} from "./judging/baselines.js";
import { combine, type Evidence, isSubset, type Judgement, judge } from "./judging/judge.js";
import type { Project, ResolvedSuite } from "./project.js";

/** Paths of files, folders and globs, or runs that have been read already. */
export type Results = string[] | Run[];

export interface CheckOptions extends Pick<Position, "commit" | "shard"> {
  /** Second runs of the same commit, to settle rows in doubt. */
  rerun?: Results;
  /** Results of the branch's merge base, so that the branch is judged only by what it adds. */
  baseResults?: Results;
}

interface ResultsRead {
  /** One for each file, with the suite that it belongs to. */
  shards: { suite: string; run: Run }[];
  /** What messages call them. */
  names: string[];
  sources: SourceSummary[];
  warnings: string[];
}

const runsIn = (shards: ResultsRead["shards"]) => shards.map(({ run }) => run);
const arePaths = (results: Results): results is string[] => !Array.isArray(results) || typeof results[0] !== "object";

/** `run` saves results with the reading settings applied, so a format or a column's name must not be applied again. */
async function readSavedByRun(project: Project, paths: string[]) {
  if (paths.includes("-")) return undefined;
  const options = project.readOptions();
  for (const metric of new Set([options.metric, undefined])) {
    const read = await readShards(paths, { ...options, metric, format: "pacegate", side: "current" }).catch(
      () => undefined,
    );
    if (read?.warnings.length !== 0 || !read.shards.every(({ suite }) => suite)) continue;
    if (metric !== options.metric)
      read.warnings.push(
        `the saved results have no metric ${listed([options.metric ?? []].flat())}, so all of their metrics are used.`,
      );
    return read;
  }
  return undefined;
}

/** Reads the results.json that a job uploaded. No other format is tried, since the job may have run anyone's code. */
export async function readUploaded(bytes: Uint8Array): Promise<Run | undefined> {
  const cwd = temporaryFolder("pacegate-results-");
  try {
    writeFileSync(join(cwd, "results.json"), bytes);
    const [run] = (await readShards(["results.json"], { cwd, format: "pacegate", side: "current" })).shards;
    // A job is due to run all of its cases, and may not excuse itself from some.
    return run && { ...run, subset: undefined };
  } finally {
    removeTemporary(cwd);
  }
}

/** Reads results. Their suite is the one in the settings, or else the one that they name, or else the project's default. */
export async function readResults(project: Project, results: Results): Promise<ResultsRead> {
  if (!Array.isArray(results))
    throw new PacegateError('results must be a list of paths or of runs, as in ["results.csv"].');
  const { suite: fallback, definition, read } = project.suite(project.defaultSuite);
  const options = { ...read, side: "current" } as const;
  const { shards, sources, warnings } = arePaths(results)
    ? ((definition?.read ?? read.format ?? read.metric) && (await readSavedByRun(project, results))) ||
      (await readShards(results, options))
    : { shards: results, sources: [], warnings: [] };
  return {
    shards: shards.map((run) => ({ run, suite: project.settings.suite ?? run.suite ?? fallback })),
    names: arePaths(results) ? results : ["the results"],
    sources,
    warnings,
  };
}

function bySuite(project: Project, { shards }: ResultsRead): [ResolvedSuite, Run[]][] {
  return [...groupBy(shards, ({ suite }) => suite)].map(([name, own]) => [project.suite(name), runsIn(own)]);
}

interface SuiteResults
  extends Pick<Evidence, "label" | "repeats" | "base" | "pairs" | "profiled" | "notices" | "redBefore"> {
  /** The files of the first run. */
  shards: Run[];
  /** What messages call them. */
  names: string[];
  /** Why some may be missing, such as a crashed job. */
  lost?: string;
  /** Given the runs that the shards make up, returns the earlier attempts that count as repeats of them. */
  earlier?(runs: Run[]): Run[];
}

export interface SuiteJudgement extends Judgement {
  /** Updates the golden files that a forge supplied. */
  patch?: Buffer;
  /** What the pull request itself changed in those files. */
  changes?: GoldenChange[];
}

/** Judges one suite's results against its golden files, or else its history. `golden` is a file to use in their place. */
export async function checkSuite(
  project: Project,
  suite: ResolvedSuite,
  { shards, names, lost, earlier, notices = [], ...rest }: SuiteResults,
  options: Position & { golden?: string; fetchGolden?: FetchGolden },
): Promise<SuiteJudgement> {
  const partial = project.policy.partial || Boolean(lost ?? options.shard);
  const { runs, warnings } = repeatsOf({ shards, sources: [], warnings: [] }, names, { partial });
  const repeats = runs.length > 0 ? mergeFiles(rest.repeats ?? []) : [];
  const evidence: Evidence = {
    ...rest,
    repeats,
    earlier: earlier?.([...runs, ...repeats]),
    suite: suite.suite,
    subset: isSubset(shards),
    loose: !options.shard && !shards.some((run) => run.suite ?? run.shard),
    runs: runs.length > 0 ? runs : [{ measurements: [] }],
    notices: [...notices, ...noticesOf("input", warnings)],
    lost:
      lost === undefined
        ? undefined
        : { cause: lost, certain: shards.length === 0 || missingShards(shards).length > 0 },
  };
  const files =
    options.golden === undefined ? goldenFilesOf(project, suite) : new Map([[project.path(options.golden), undefined]]);
  if (files.size === 0) return judge(project, [await historyBaseline(project, suite, options, runs)], evidence);

  evidence.subset ||= options.shard !== undefined;
  const reported = runs[0]?.machine;
  if (options.fetchGolden) {
    const { baselines, changes } = await fetchedGoldenBaselines(project, suite, files, options.fetchGolden, reported);
    const judgement = judge(project, baselines, evidence);
    return { ...judgement, changes, patch: patchFor(project.policyFor(suite.suite), baselines, judgement.current) };
  }
  return judge(project, await goldenBaselines(project, suite, files, reported), evidence);
}

/** Judges results, each suite by itself. */
export async function check(project: Project, results: Results, options: CheckOptions = {}): Promise<Judgement> {
  const read = await readResults(project, results);
  const [again, base] = [
    await readFurther(project, options.rerun, read),
    await readFurther(project, options.baseResults),
  ];
  const groups = bySuite(project, read);
  const stray = [...again.shards, ...base.shards].find(
    ({ run, suite }) => run.suite && !read.shards.some((first) => first.suite === suite),
  );
  if (stray)
    throw new PacegateError(
      `the repeat's results are for the suite ${quoted(stray.suite)}, which is not being judged. Check their path.`,
    );
  const judgements: Judgement[] = [];
  for (const [suite, shards] of groups) {
    const own = (further: ResultsRead["shards"]) =>
      runsIn(further.filter((one) => one.suite === suite.suite || (groups.length === 1 && !one.run.suite)));
    const results = {
      shards,
      names: read.names,
      repeats: own(again.shards),
      base: own(base.shards),
      label: listed([...read.names, ...again.names], 3),
      notices:
        judgements.length === 0 ? noticesOf("input", [...read.warnings, ...again.warnings, ...base.warnings]) : [],
    };
    judgements.push(await checkSuite(project, suite, results, options));
  }
  return combine(judgements);
}

/** Reads each of some further runs by itself. `first` is the run that they repeat. */
async function readFurther(
  project: Project,
  results: Results = [],
  first?: ResultsRead,
): Promise<Omit<ResultsRead, "sources">> {
  const further: Omit<ResultsRead, "sources"> = { shards: [], names: [], warnings: [] };
  for (const one of results) {
    const { shards, names, sources, warnings } = await readResults(project, [one] as Results);
    further.shards.push(...shards);
    further.warnings.push(...warnings);
    if (typeof one !== "string") continue;
    further.names.push(...names);
    if (first) further.warnings.push(...sameRunWarning(one, sources, first.sources));
  }
  return further;
}

export interface RecordedSuite extends SuiteOnMachine, Recorded {
  commit: string;
  /** One sentence for the user. */
  summary: string;
}

export async function recordSuite(
  project: Project,
  { suite, machine }: SuiteOnMachine,
  runs: Run[],
  options: RecordOptions,
): Promise<RecordedSuite> {
  const store = await project.store({ writing: true });
  return { suite, machine, ...(await recordResults(project.git, store, { suite, machine }, runs, options)) };
}

/** Stores results in the history of each suite that they belong to. */
export async function record(
  project: Project,
  results: Results,
  options: RecordOptions = {},
): Promise<RecordedSuite[]> {
  const read = await readResults(project, results);
  const recorded: RecordedSuite[] = [];
  // One file may be one shard of many, since each job can record its own.
  const partial = project.policy.partial || results.length === 1;
  for (const [suite, shards] of bySuite(project, read)) {
    const { runs, warnings } = repeatsOf({ shards, sources: [], warnings: read.warnings.splice(0) }, read.names, {
      partial,
    });
    const stored = await recordSuite(project, suite, runs, options);
    recorded.push({ ...stored, warnings: [...warnings, ...stored.warnings] });
  }
  return recorded;
}
