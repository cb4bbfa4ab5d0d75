// Listing and reading stored runs.

import { foldRepeats } from "../formats/repeats.js";
import { messageOf } from "../model/error.js";
import { chunksOf, groupBy } from "../model/group.js";
import { describeSuite, type StoredRun, type SuiteOnMachine } from "../model/history.js";
import { byIdentity, compareText } from "../model/names.js";
import { plural } from "../model/text/words.js";
import { type Store, storeError } from "../stores/store.js";
import { decodeRun, NewerVersion } from "./codec.js";
import { type Entry, entriesIn, folderOf } from "./keys.js";

const MAX_WARNINGS = 10;
/** How many commits' runs to move at once. Larger batches make fewer commits in a git store, but take more memory. */
const BATCH = 200;

export interface Loaded {
  runs: { entry: Entry; run: StoredRun }[];
  damaged: { entry: Entry; cause: string }[];
}

export const byTime = (a: Entry, b: Entry): number => a.time - b.time || compareText(a.key, b.key);

/** Lists the runs of a suite and machine, unsorted. An omitted suite or machine matches any. */
export async function listRuns(store: Store, chosen: Partial<SuiteOnMachine> = {}): Promise<Entry[]> {
  const entries = entriesIn(await store.list(folderOf(chosen)));
  const wanted = chosen.machine?.normalize();
  return wanted === undefined ? entries : entries.filter(({ machine }) => machine === wanted);
}

/** Every suite and machine that has runs, as messages name them. */
export async function describeStored(store: Store): Promise<string[]> {
  return [...new Set((await listRuns(store)).map(describeSuite))].sort();
}

/** Two writers may have stored the same results at once. If either copy is dropped, both are. */
export function withoutDropped(entries: Entry[]): Entry[] {
  const dropped = new Set(entries.filter((entry) => entry.dropped).map(({ id }) => id));
  return dropped.size === 0 ? entries : entries.filter(({ id }) => !dropped.has(id));
}

/** A batch holds whole commits, so that an interruption between two leaves none with only some of its shards. */
export function batchesOf(entries: Entry[]): Entry[][] {
  const commits = groupBy(entries, ({ suite, machine, commit }) => JSON.stringify([suite, machine, commit]));
  return chunksOf([...commits.values()], BATCH).map((batch) => batch.flat());
}

/** Reads runs oldest first, skipping duplicates. A run is reported as damaged only if it has no readable copy. */
export async function loadRuns(store: Pick<Store, "location" | "get">, entries: Entry[]): Promise<Loaded> {
  const objects = await store.get(entries.map(({ key }) => key));
  const loaded: Loaded = { runs: [], damaged: [] };
  const readable = new Set<string>();
  for (const entry of entries.toSorted(byTime)) {
    const bytes = objects.get(entry.key);
    // A missing object was pruned after the listing.
    if (!bytes || readable.has(entry.id)) continue;
    try {
      const run = decodeRun(bytes);
      if (run.commit !== entry.commit) throw new Error("it holds a different commit from the one in its name");
      loaded.runs.push({ entry, run });
      readable.add(entry.id);
    } catch (error) {
      if (error instanceof NewerVersion) {
        throw storeError(
          store.location,
          `has runs in ${error.message} of the format (${entry.key}). Upgrade pacegate.`,
        );
      }
      loaded.damaged.push({ entry, cause: messageOf(error) });
    }
  }
  return { runs: loaded.runs, damaged: loaded.damaged.filter(({ entry }) => !readable.has(entry.id)) };
}

/** Returns warnings about the damaged runs. Throws if no run at all is readable. */
export function reportDamage(store: Store, { runs, damaged }: Loaded, othersAreReadable = false): string[] {
  const [first] = damaged;
  if (first && runs.length === 0 && !othersAreReadable) {
    throw storeError(
      store.location,
      `is damaged: of ${plural(damaged.length, "run")}, none can be read (${first.entry.key}: ${first.cause}). ` +
        "Restore it from a copy, or record the results again.",
    );
  }
  const named = damaged
    .slice(0, MAX_WARNINGS)
    .map(
      ({ entry, cause }) =>
        `skipped a damaged run in ${store.location}: ${entry.key} (${cause}). ` +
        `Record it again, or silence this with \`pacegate history drop ${entry.id}\`.`,
    );
  const more = damaged.length - named.length;
  return more > 0 ? [...named, `skipped ${plural(more, "more damaged run")}.`] : named;
}

/** Merges a commit's shards and repeats into one run. A failure is discarded if another run measured that figure. */
export function mergeCommit(runs: StoredRun[]): StoredRun {
  const newest = runs.at(-1) as StoredRun;
  if (runs.length === 1) return newest;
  const measured = byIdentity(runs.flatMap((run) => run.measurements.filter((m) => !m.failure && !m.unfinished)));
  const kept = runs.map((run) => ({
    ...run,
    measurements: run.measurements.filter((m) => !(m.failure || m.unfinished) || !measured.get(m)),
  }));
  const { commit, date, suite, machine, reading } = newest;
  return { ...foldRepeats(kept), commit, date, suite, machine, reading };
}

export function byCommit({ runs }: Pick<Loaded, "runs">): Map<string, StoredRun[]> {
  return groupBy(
    runs.map(({ run }) => run),
    ({ commit }) => commit,
  );
}
