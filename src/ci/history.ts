// The store in CI, and the one place where CI records.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { git } from "../git/git.js";
import { recordResults } from "../history/results.js";
import { addWaiver } from "../history/waivers.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { shortCommit } from "../model/history.js";
import { isMeasured } from "../model/run.js";
import { isFolder, openStore } from "../stores/open.js";
import type { Store } from "../stores/store.js";
import type { Gathered } from "./results.js";
import { lineOf, rootOf, type Session } from "./session.js";
import type { Override } from "./types.js";

const CHOICES = "artifacts:NAME, git:BRANCH, s3://…, hf://datasets/… or a folder outside it";

export function storeSpecOf(session: Session): string | undefined {
  const { store } = session.config;
  return session.flags.store ?? (store !== undefined && isFolder(store) ? resolve(rootOf(session), store) : store);
}

export function outboxOf({ flags }: Session): string {
  return join(flags.output, "store");
}

function real(path: string): string {
  return existsSync(path) || dirname(path) === path ? realpathSync(path) : join(real(dirname(path)), basename(path));
}

export async function openCiStore(session: Session): Promise<Store> {
  const spec = storeSpecOf(session);
  if (spec === undefined)
    throw new PacegateError(`\`ci\` needs a store that outlives the checkout. Set \`store\` to ${CHOICES}.`);
  const top = real(await git(["rev-parse", "--show-toplevel"]));
  const inside = (path: string) => !/^\.\.($|[\\/])/.test(relative(top, path)) && !isAbsolute(relative(top, path));
  if (isFolder(spec) && (inside(resolve(spec)) || inside(real(resolve(spec))))) {
    throw new PacegateError(
      `the store ${spec} is inside the checkout, where a pull request could write its own baseline. Use ${CHOICES}.`,
    );
  }
  return openStore(spec, session.event.kind === "main" ? { writing: true, outbox: outboxOf(session) } : {});
}

/** Records the default branch's own commit, and nothing else. True if anything was stored. */
export async function recordMain(
  session: Session,
  store: Store,
  { shards }: Gathered,
  waiver?: Override,
): Promise<boolean> {
  const { event, tell } = session;
  const { commit } = event;
  const measured = shards.filter(({ role, run }) => role !== "base" && run.measurements.some(isMeasured));
  const claims = [await git(["rev-parse", "HEAD"]), ...measured.flatMap(({ run }) => (run.suite && run.commit) || [])];
  const other = claims.find((claim) => claim !== commit);
  if (other) {
    throw new PacegateError(
      `${shortCommit(other)} was checked out, but this run is for ${shortCommit(commit)}. Only the default branch's own commit is recorded: take \`ref\` out of the checkout step.`,
    );
  }
  // A shard whose cases all failed has still reported.
  const live = new Set(measured.map(({ suite }) => suite));
  for (const [suite, own] of groupBy(shards, (shard) =>
    shard.role !== "base" && live.has(shard.suite) ? shard.suite : undefined,
  )) {
    const runs = own.map(({ run }) => ({ ...run, date: undefined }));
    const { summary, warnings } = await recordResults(store, lineOf(session, suite), runs, { commit });
    for (const line of [...warnings.map((warning) => `warning: ${warning}`), summary]) tell(line);
  }
  if (waiver) await addWaiver(store, { commit, reason: waiver.reason, by: waiver.by, date: new Date().toISOString() });
  return live.size > 0;
}
