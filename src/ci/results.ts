// Gathers a run's results. What comes from an artifact is bounded data, and is never unpacked by its own paths.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeTemporary, temporaryFolder } from "../disk/temporary.js";
import type { Artifact } from "../forges/github-types.js";
import { readShards } from "../formats/read.js";
import { HttpError } from "../http/reply.js";
import { isZip, unzip } from "../http/zip.js";
import { messageOf, PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { DEFAULT_LINE } from "../model/history.js";
import type { Run } from "../model/run.js";
import { missingShards } from "../model/shard.js";
import { githubOf } from "./event.js";
import { type Session, suiteOf } from "./session.js";
import type { Target } from "./target.js";
import type { Job } from "./types.js";

const ARTIFACT = /^pacegate-results-(first|again|base)-(.+)-(\d+)$/;
const SUITE_FILE = /^[^/]+\/results\.json$/;
const MOST_ARTIFACTS = 500;
/** An artifact also holds logs and the harness's own files, of which only this much is fetched. */
const MOST_DOWNLOAD = 256 * 2 ** 20;
const MOST_RESULTS = 128 * 2 ** 20;

export interface Gathered {
  shards: { suite: string; role: Job["role"]; run: Run }[];
  warnings: string[];
  /** An artifact could not be read, so rows may be missing. */
  incomplete?: boolean;
  /** Why there can be no verdict: what could not be read may have been what fails the gate. */
  error?: string;
}

export function artifactName({ role, id }: Job, attempt: number): string {
  return `pacegate-results-${role}-${id}-${attempt}`;
}

export function loneSuite({ flags, config }: Session): string {
  const declared = Object.keys(config.suites ?? {});
  return flags.suite ?? config.suite ?? (declared.length === 1 ? declared[0] : undefined) ?? DEFAULT_LINE.suite;
}

export async function resultsInFiles(session: Session, paths: string[], jobsFailed: boolean): Promise<Gathered> {
  const suite = loneSuite(session);
  try {
    const { shards, warnings } = await readShards(paths, {
      ...session.options,
      ...suiteOf(session, suite)?.read,
      side: "current",
    });
    return {
      shards: shards.map((run) => ({ suite: session.flags.suite ?? run.suite ?? suite, role: "first", run })),
      warnings,
    };
  } catch (error) {
    if (!(error instanceof PacegateError)) throw error;
    // The check must still be concluded, and say why.
    return { shards: [], warnings: [error.message], incomplete: jobsFailed };
  }
}

/** A job that fails leaves a suite or a shard missing, or a failed case. */
export function showsFailure({ shards }: Gathered, suites: string[]): boolean {
  return suites.some((suite) => {
    const runs = shards.filter((shard) => shard.suite === suite && shard.role === "first").map(({ run }) => run);
    const failed = runs.some(({ measurements }) => measurements.some(({ failure }) => failure));
    return runs.length === 0 || missingShards(runs).length > 0 || failed;
  });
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

export async function resultsInArtifacts({ event }: Session, { run }: Target): Promise<Gathered> {
  const github = githubOf(event);
  const gathered: Gathered = { shards: [], warnings: [] };
  const folder = temporaryFolder("pacegate-results-");
  let room = MOST_RESULTS;
  const take = async ({ id, name, expired }: Artifact) => {
    const bytes = expired ? undefined : await github.download(id, MOST_DOWNLOAD);
    if (!bytes) throw new PacegateError("it has expired");
    const limits = { mostBytes: room, mostFiles: 100_000, wanted: (path: string) => SUITE_FILE.test(path) };
    for (const content of isZip(bytes) ? (await unzip(bytes, limits)).values() : [bytes]) {
      room -= content.length;
      if (room < 0 || content[0] === 0x1f) throw new PacegateError("it holds more than plain results");
      const file = join(folder, "results.json");
      writeFileSync(file, content);
      const [found] = (await readShards([file], { format: "pacegate", side: "current" })).shards;
      if (found) gathered.shards.push({ suite: found.suite ?? DEFAULT_LINE.suite, role: roleOf(name), run: found });
    }
  };
  try {
    for (const artifact of newestAttempts(await github.artifactsOf(run)).slice(0, MOST_ARTIFACTS)) {
      await take(artifact).catch((error) => {
        if (!(error instanceof PacegateError)) throw error;
        const cause = `the artifact ${artifact.name} cannot be read: ${messageOf(error).replace(folder, "")}`;
        gathered.warnings.push(cause);
        gathered.incomplete = true;
        // Failed rows cannot speak for these: a second run leaves none missing, and the policy may let them pass.
        if (error instanceof HttpError || roleOf(artifact.name) === "again")
          gathered.error ??= `${cause}. Run the workflow again.`;
      });
    }
  } finally {
    removeTemporary(folder);
  }
  return gathered;
}
