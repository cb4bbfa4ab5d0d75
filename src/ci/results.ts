// Gathers a run's results. What comes from an artifact is bounded data, and is never unpacked by its own paths.

import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { HttpError } from "../forges/forge.js";
import { type Artifact, filesIn } from "../forges/github.js";
import { readResults, readUploaded } from "../gate/check.js";
import type { Project } from "../gate/project.js";
import { messageOf, PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { DEFAULT_NAMES } from "../model/history.js";
import { MOST_EXPLAINED, type Profiled } from "../model/profile.js";
import { endingOf, type Pairs, type Run } from "../model/run.js";
import { quoted } from "../model/text/words.js";
import { githubOf } from "./event.js";
import type { Job } from "./jobs.js";
import type { Target } from "./target.js";

const ARTIFACT = /^pacegate-results-(first|again|base)-(.+)-(\d+)$/;
/** The files that `run` saves for each suite: its results, and a race's two sides and causes. A job that measures twice has a folder for each role. */
const SUITE_FILE = /^(?:(first|again)\/)?[^/]+\/(?:results|race-(base|head|profiled))\.json$/;
const MOST_ARTIFACTS = 500;
/** An artifact also holds logs and the harness's own files, of which only this much is fetched. */
const MOST_DOWNLOAD = 256 * 2 ** 20;
const MOST_RESULTS = 128 * 2 ** 20;

export interface Gathered {
  shards: { suite: string; role: Job["role"]; run: Run }[];
  /** The sides of the races that jobs ran. */
  races: { suite: string; side: keyof Pairs; run: Run }[];
  /** What profiling the red ones found. */
  profiled?: (Profiled & { suite: string })[];
  warnings: string[];
  /** An artifact could not be read, so rows may be missing. */
  incomplete?: boolean;
  /** Why there can be no verdict: what could not be read may have been what fails the gate. */
  error?: string;
}

export function artifactName({ role, id }: Pick<Job, "role" | "id">, attempt: number): string {
  return `pacegate-results-${role}-${id}-${attempt}`;
}

export async function resultsInFiles(project: Project, paths: string[], jobsFailed: boolean): Promise<Gathered> {
  try {
    const { shards, warnings } = await readResults(project, paths);
    return { shards: shards.map((shard) => ({ ...shard, role: "first" })), races: [], warnings };
  } catch (error) {
    if (!(error instanceof PacegateError)) throw error;
    // The check must still be concluded, and say why.
    return { shards: [], races: [], warnings: [error.message], incomplete: jobsFailed };
  }
}

/** No verdict depends on this file, so one that cannot be read only loses its causes. */
async function addProfiled(gathered: Gathered, path: string, content: Uint8Array): Promise<void> {
  const found = (await import("../gate/running/profiled-file.js")).readProfiled(content);
  gathered.profiled ??= [];
  if (found) gathered.profiled.push(found);
  else gathered.warnings.push(`${quoted(path)} is damaged or too large, so its causes are not shown.`);
}

async function addFile(gathered: Gathered, path: string, content: Uint8Array, jobRole: Job["role"]): Promise<void> {
  const [, role = jobRole, side] = SUITE_FILE.exec(path) ?? [];
  if (side === "profiled") return addProfiled(gathered, path, content);
  const run = await readUploaded(content);
  const suite = run?.suite ?? DEFAULT_NAMES.suite;
  if (run && side) gathered.races.push({ suite, side: side as keyof Pairs, run });
  else if (run) gathered.shards.push({ suite, role: role as Job["role"], run });
}

/** What this job measured itself, read as the job that reports on a fork will read it once it is uploaded. */
export async function resultsInFolder(folder: string): Promise<Gathered> {
  const gathered: Gathered = { shards: [], races: [], warnings: [] };
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => path.replaceAll(sep, "/"));
  for (const path of paths.filter((one) => SUITE_FILE.test(one)).sort())
    await addFile(gathered, path, readFileSync(join(folder, path)), "first");
  return gathered;
}

const roleOf = (artifact: string) => ARTIFACT.exec(artifact)?.[1] as Job["role"];

/** A job that was run again replaces its own earlier attempt. */
function newestAttempts(artifacts: Artifact[]): Artifact[] {
  const attemptOf = ({ name }: Artifact) => Number(ARTIFACT.exec(name)?.[3]);
  const jobs = groupBy(artifacts, ({ name }) => ARTIFACT.exec(name)?.slice(1, 3).join());
  return [...jobs.values()].flatMap((same) =>
    same.sort((a, b) => attemptOf(b) - attemptOf(a) || b.id - a.id).slice(0, 1),
  );
}

export async function resultsInArtifacts(target: Target): Promise<Gathered> {
  const github = githubOf(target);
  const gathered: Gathered = { shards: [], races: [], warnings: [] };
  let room = MOST_RESULTS;
  const take = async ({ id, name, expired }: Artifact) => {
    const bytes = expired ? undefined : await github.download(id, MOST_DOWNLOAD);
    if (!bytes) throw new PacegateError("it has expired");
    const limits = { mostBytes: room, mostFiles: 100_000, wanted: (path: string) => SUITE_FILE.test(path) };
    for (const [path, content] of await filesIn(bytes, limits)) {
      room -= content.length;
      if (room < 0 || content[0] === 0x1f) throw new PacegateError("it holds more than plain results");
      await addFile(gathered, path, content, roleOf(name));
    }
  };
  for (const artifact of newestAttempts(await github.artifactsOf(target.resultsRun)).slice(0, MOST_ARTIFACTS)) {
    await take(artifact).catch((error) => {
      if (!(error instanceof PacegateError)) throw error;
      const cause = `the artifact ${artifact.name} cannot be read: ${messageOf(error)}`;
      gathered.warnings.push(cause);
      gathered.incomplete = true;
      // Marking the missing rows as failed is not enough here: a lost second run leaves no row missing, and the policy may allow failed rows.
      if (error instanceof HttpError || roleOf(artifact.name) === "again")
        gathered.error ??= `${cause}. Run the workflow again.`;
    });
  }
  return gathered;
}

export function runsOf({ shards }: Gathered, suite: string, ...roles: Job["role"][]): Run[] {
  return shards.filter((shard) => shard.suite === suite && roles.includes(shard.role)).map(({ run }) => run);
}

/** The races of a suite's shards as one. */
export function pairsOf({ races }: Gathered, name: string): Pairs | undefined {
  const sideOf = (wanted: keyof Pairs): Run => {
    const runs = races.filter(({ suite, side }) => suite === name && side === wanted).map(({ run }) => run);
    return {
      commit: runs[0]?.commit,
      measurements: runs.flatMap(({ measurements }) => measurements),
      ...endingOf(runs),
    };
  };
  const [base, head] = [sideOf("base"), sideOf("head")];
  return base.measurements.length > 0 ? { base, head } : undefined;
}

/** What a suite's shards profiled, as one. Each shard explains its own worst rows, and only so many are shown. */
export function profiledOf({ profiled = [] }: Gathered, name: string): Profiled {
  const own = profiled.filter(({ suite }) => suite === name);
  const all = new Map(own.flatMap(({ explanations }) => explanations).map((one) => [one.benchmark, one]));
  const explanations = [...all.values()].sort((a, b) => b.after / b.before - a.after / a.before);
  return { explanations: explanations.slice(0, MOST_EXPLAINED), failure: own.find(({ failure }) => failure)?.failure };
}
