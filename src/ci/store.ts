// The store as `ci` uses it: one that no pull request can write, in which only the default branch is recorded.

import { isAbsolute, join, relative } from "node:path";
import { realPath } from "../disk/paths.js";
import { recordSuite } from "../gate/check.js";
import { waive } from "../gate/history/upkeep.js";
import { keepWaivers } from "../gate/judging/trailers.js";
import type { Project } from "../gate/project.js";
import { PacegateError } from "../model/error.js";
import { shortCommit } from "../model/history.js";
import { isMeasured } from "../model/run.js";
import { isFolder } from "../model/store-address.js";
import { type Gathered, runsOf } from "./results.js";
import type { Target } from "./target.js";

const LASTING_STORES = "artifacts:NAME, git:BRANCH, s3://…, hf://datasets/…, postgres://… or a folder outside it";

/** Where an `artifacts:` store leaves what the workflow is to upload. */
export const outboxIn = (output: string) => join(output, "store");

/** Opens the project's store, unless a pull request could have written it. */
export async function openTrustedStore(project: Project, { kind }: Target, output: string): Promise<void> {
  const address = project.storeAddress;
  if (address === undefined)
    throw new PacegateError(`\`ci\` needs a store that outlives the checkout. Set \`store\` to ${LASTING_STORES}.`);
  const top = realPath(await project.git.topLevel());
  const inside = (path: string) => !/^\.\.($|[\\/])/.test(relative(top, path)) && !isAbsolute(relative(top, path));
  if (isFolder(address) && [project.path(address), realPath(project.path(address))].some(inside)) {
    throw new PacegateError(
      `the store ${address} is inside the checkout, where a pull request could write its own baseline. Use ${LASTING_STORES}.`,
    );
  }
  await project.store(kind === "main" ? { writing: true, outbox: outboxIn(output) } : {});
}

/** Records the default branch's own commit, and nothing else. Returns true if anything was stored. */
export async function recordMain(
  project: Project,
  target: Target,
  gathered: Gathered,
  output: string,
): Promise<boolean> {
  const { commit, override } = target;
  await openTrustedStore(project, target, output);
  const measured = gathered.shards.filter(({ role, run }) => role !== "base" && run.measurements.some(isMeasured));
  const claims = [
    await project.git.output(["rev-parse", "HEAD"]),
    ...measured.flatMap(({ run }) => (run.suite && run.commit) || []),
  ];
  const other = claims.find((claim) => claim !== commit);
  if (other) {
    throw new PacegateError(
      `${shortCommit(other)} was checked out, but this run is for ${shortCommit(commit)}. Only the default branch's own commit is recorded: take \`ref\` out of the checkout step.`,
    );
  }
  for (const suite of new Set(measured.map(({ suite }) => suite))) {
    // A shard whose cases all failed is recorded too, since it has still reported.
    const runs = runsOf(gathered, suite, "first", "again").map((run) => ({ ...run, date: undefined }));
    const { summary, warnings } = await recordSuite(project, project.suite(suite), runs, { commit });
    project.warn(warnings);
    project.report({ type: "recorded", summary });
  }
  if (override) await waive(project, { commit, reason: override.reason, by: override.by });
  const kept = await keepWaivers(project, commit, target.messages ?? []);
  return measured.length + kept > 0;
}
