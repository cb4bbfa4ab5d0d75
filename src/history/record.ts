// Putting results into a store.

import type { Git } from "../git/git.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { describeSuite, READING, type StoredRun, type SuiteOnMachine, shortCommit } from "../model/history.js";
import { endingOf, flawOf, isMeasured, type Run } from "../model/run.js";
import { describeShards, type Shard } from "../model/shard.js";
import { plural } from "../model/text/words.js";
import type { Objects, RunRow, Store } from "../stores/store.js";
import { decodeRun, encodeRun } from "./codec.js";
import { dropMarkerOf, entriesIn, folderOf, keyOf } from "./keys.js";
import { listRuns, loadRuns } from "./load.js";

export interface Recorded {
  added: number;
  /** The number of runs that were already in the store. */
  known: number;
  warnings: string[];
}

export function isCommitHash(text: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

function encoded(run: StoredRun) {
  const { suite, machine, commit } = run;
  const time = Date.parse(run.date);
  if (!isCommitHash(commit))
    throw new PacegateError(`"${commit}" is not a whole commit hash. Pass what \`git rev-parse\` prints for it.`);
  if (!(time >= 0)) throw new PacegateError(`"${run.date}" is not a date. Write one such as 2026-03-01T12:00:00Z.`);
  return { suite, machine, commit, time, ...encodeRun(run) };
}

function rowOf(key: string, bytes: Uint8Array): RunRow | undefined {
  const [entry] = entriesIn([key]);
  return entry && { run: decodeRun(bytes), id: entry.id, time: entry.time, dropMarker: dropMarkerOf(entry) };
}

/** Writes encoded runs, all of which must be readable. Every run goes through here, so that a database gets its rows. */
export function putRuns(store: Store, objects: Objects): Promise<void> {
  return store.put(objects, rowOf);
}

/** Stores the runs whose results are not there yet. */
export async function recordRuns(store: Store, runs: StoredRun[]): Promise<Recorded> {
  const objects: Objects = new Map();
  const warnings: string[] = [];
  for (const group of groupBy(runs.map(encoded), folderOf).values()) {
    const stored = await listRuns(store, group[0]);
    const ids = new Set(group.map(({ id }) => id));
    // Also read the newest run: that throws if a newer version of pacegate writes to this store.
    const newest = stored.reduce((latest, entry) => Math.max(latest, entry.time), 0);
    const probe = stored.find(({ time }) => time === newest);
    const loaded = await loadRuns(
      store,
      stored.filter((entry) => ids.has(entry.id) || entry === probe),
    );
    const readable = new Set(loaded.runs.map(({ entry }) => entry.id));
    const taken = new Set(stored.map(({ key }) => key));
    for (const { entry, cause } of loaded.damaged.filter(({ entry }) => ids.has(entry.id))) {
      warnings.push(`${entry.key} is damaged (${cause}). It is left as it is, and the results are stored beside it.`);
    }
    for (const { id } of stored.filter((entry) => entry.dropped && ids.has(entry.id))) {
      warnings.push(
        `these results were dropped, and are still left out. \`pacegate history restore ${id}\` takes them back.`,
      );
    }
    for (const run of group) {
      if (readable.has(run.id)) continue;
      readable.add(run.id);
      while (taken.has(keyOf(run))) run.time++;
      objects.set(keyOf(run), run.bytes);
    }
  }
  if (objects.size > 0) await putRuns(store, objects);
  return { added: objects.size, known: runs.length - objects.size, warnings };
}

export interface RecordOptions {
  /** The default is HEAD. */
  commit?: string;
  /** The default is the results' own date, or else now. */
  date?: string;
  shard?: Shard;
}

export async function commitOf(git: Git, ref: string | undefined): Promise<string> {
  if (ref !== undefined && isCommitHash(ref.toLowerCase())) return ref.toLowerCase();
  if (!(await git.inRepository())) {
    throw new PacegateError("this is not a git repository. Pass --commit with the whole hash of the measured commit.");
  }
  const commit = await git.resolveCommit(ref ?? "HEAD");
  if (commit) return commit;
  throw new PacegateError(`${ref ?? "HEAD"} is not a commit in this repository. Pass --commit with a whole hash.`);
}

function dateOf(written: string | undefined): string | undefined {
  const time = /^\d{4}-\d\d-\d\d/.test(written ?? "") ? Date.parse(written ?? "") : Number.NaN;
  return time >= 0 ? new Date(time).toISOString() : undefined;
}

/** Stores one run, or repeats of it, and returns a summary for the user. */
export async function recordResults(
  git: Git,
  store: Store,
  suite: SuiteOnMachine,
  results: Run[],
  options: RecordOptions,
): Promise<Recorded & { commit: string; summary: string }> {
  if (!results.some((run) => run.measurements.some(isMeasured))) {
    const failure = results[0]?.measurements.find((measurement) => measurement.failure)?.failure;
    const cause = failure ? `every measurement failed: ${failure}` : "nothing was measured";
    throw new PacegateError(`${cause}, so nothing is recorded. Check that the benchmark ran to its end.`);
  }
  if (options.date !== undefined && !dateOf(options.date)) {
    throw new PacegateError(`"${options.date}" is not a date. Write one such as 2026-03-01T12:00:00Z.`);
  }
  const commit = await commitOf(git, options.commit);
  const runs = results.map(({ measurements, environment, date, shard, seconds, ...rest }): StoredRun => {
    const when = dateOf(options.date) ?? dateOf(date) ?? new Date().toISOString();
    return {
      ...suite,
      commit,
      date: when,
      reading: READING,
      seconds,
      shard: options.shard ?? shard,
      environment,
      measurements,
      ...endingOf([rest]),
    };
  });
  const recorded = await recordRuns(store, runs);
  const flaw = flawOf(results);
  if (flaw)
    recorded.warnings.push(
      `${flaw}. If it should not be a baseline, run \`pacegate history drop ${shortCommit(commit)}\`.`,
    );
  const named = results[0]?.commit?.toLowerCase();
  if (named && /^[0-9a-f]{7,}$/.test(named) && !commit.startsWith(named) && options.commit === undefined) {
    recorded.warnings.push(
      `the results name the commit ${shortCommit(named)}, but are recorded for HEAD. If that is wrong, pass --commit.`,
    );
  }
  const count = plural(runs[0]?.measurements.length ?? 0, "measurement");
  const what = `${count}${runs[0]?.shard ? ` (${describeShards([runs[0].shard])})` : ""} of ${shortCommit(commit)}`;
  const summary = `${recorded.added > 0 ? "Recorded" : "Already recorded:"} ${what}, ${describeSuite(suite)}, in ${store.location}.`;
  return { ...recorded, commit, summary };
}
