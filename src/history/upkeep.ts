// Dropping, restoring, pruning and copying stored runs.

import type { Git } from "../git/git.js";
import { alongMainline } from "../git/mainline.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { DEFAULT_WINDOW, type SuiteOnMachine, shortCommit } from "../model/history.js";
import { listed } from "../model/words.js";
import type { Store } from "../stores/store.js";
import { dropMarkerOf, type Entry, folderOf } from "./keys.js";
import { byTime, listRuns, loadRuns, reportDamage, withoutDropped } from "./load.js";
import { listChosen } from "./overview.js";
import { putRuns, recordRuns } from "./record.js";

/** How many runs to copy at once. Larger batches make fewer commits in a git store, but take more memory. */
const BATCH = 1000;

/** Finds runs by a prefix of their commit's hash, or of a run's id. Throws unless exactly one commit or id matches. */
export async function runsNamed(store: Store, chosen: Partial<SuiteOnMachine>, name: string): Promise<Entry[]> {
  const prefix = name.toLowerCase();
  if (!/^[0-9a-f]{4,}$/.test(prefix)) {
    throw new PacegateError(`"${name}" is not a commit or a run's id. \`pacegate history\` lists both.`);
  }
  const nameOf = ({ id, commit }: Entry) => [id, commit].find((hash) => hash.startsWith(prefix));
  const found = groupBy(await listChosen(store, chosen), nameOf);
  const [only, second] = found.values();
  if (only && !second) return only.sort(byTime);
  const fits = second ? `fits ${listed([...found.keys()].map(shortCommit))}. Give more of it` : "names no run";
  throw new PacegateError(`in ${store.location}, ${name} ${fits}. \`pacegate history\` lists the runs.`);
}

export function dropRuns(store: Store, entries: Entry[], reason?: string): Promise<void> {
  const marker = Buffer.from(`${JSON.stringify({ version: 1, date: new Date().toISOString(), reason })}\n`);
  return store.put(new Map(entries.map((entry) => [dropMarkerOf(entry), marker])));
}

export function restoreRuns(store: Store, entries: Entry[]): Promise<void> {
  return store.remove(entries.map(dropMarkerOf));
}

/**
 * Chooses the runs to prune. A commit's runs are pruned together, so that no commit is left with only some of its
 * shards. The base branch's newest `keep` commits are always kept.
 */
export async function runsOlderThan(
  git: Git,
  store: Store,
  chosen: Partial<SuiteOnMachine>,
  { olderThan, keep, base }: { olderThan: number; keep: number; base?: string },
): Promise<Entry[]> {
  const expired: Entry[][] = [];
  for (const entries of groupBy((await listChosen(store, chosen)).sort(byTime), folderOf).values()) {
    const commits = [...new Set(withoutDropped(entries).map(({ commit }) => commit))];
    const { ordered, unplaced } = await alongMainline(git, commits, base);
    const placed = ordered.filter((commit) => !unplaced.has(commit));
    const kept = new Set([...ordered.slice(-keep), ...placed.slice(-keep)]);
    for (const entry of entries) if (entry.time >= olderThan) kept.add(entry.commit);
    expired.push(entries.filter(({ commit }) => !kept.has(commit)));
  }
  return expired.flat().sort(byTime);
}

/** Removes runs before their drop markers, so that an interrupted prune cannot restore a dropped run. */
export function removeRuns(store: Store, entries: Entry[]): Promise<void> {
  return store.remove([
    ...entries.map(({ key }) => key),
    ...entries.filter(({ dropped }) => dropped).map(dropMarkerOf),
  ]);
}

/**
 * Stores each run again for the commit that `successors` gives for its own, unless that has runs already.
 * Returns the runs that were carried over.
 */
export async function carryRuns(store: Store, entries: Entry[], successors: Map<string, string>) {
  const [carried, warnings]: [Entry[], string[]] = [[], []];
  for (const own of groupBy(entries, folderOf).values()) {
    const recorded = new Set(own.map(({ commit }) => commit));
    const due = own.filter(({ commit }) => !recorded.has(successors.get(commit) ?? commit));
    const commits = [...groupBy(due, ({ commit }) => commit).values()];
    // A batch holds whole commits, so that an interruption leaves none with only some of its shards.
    for (let at = 0; at < commits.length; at += DEFAULT_WINDOW) {
      const loaded = await loadRuns(store, commits.slice(at, at + DEFAULT_WINDOW).flat());
      warnings.push(...reportDamage(store, loaded, true));
      const runs = loaded.runs.map(({ run }) => ({ ...run, commit: successors.get(run.commit) ?? run.commit }));
      warnings.push(...(await recordRuns(store, runs)).warnings);
      carried.push(...loaded.runs.map(({ entry }) => entry));
    }
  }
  return { carried, warnings };
}

/** Copies runs byte for byte. A damaged run is skipped with a warning. */
export async function copyRuns(from: Store, to: Store, chosen: Partial<SuiteOnMachine>) {
  const [entries, there] = await Promise.all([listChosen(from, chosen), listRuns(to, chosen)]);
  if (entries.length === 0) throw new PacegateError(`${from.location} holds no runs. Check --store.`);
  const existing = new Set(there.map(({ key }) => key));
  const wanted = entries.filter(({ key }) => !existing.has(key));
  const markers = await from.get(entries.filter(({ dropped }) => dropped).map(dropMarkerOf));
  if (markers.size > 0) await to.put(markers);
  const result = { copied: 0, known: entries.length - wanted.length, warnings: [] as string[] };
  for (let at = 0; at < wanted.length; at += BATCH) {
    const batch = wanted.slice(at, at + BATCH);
    const objects = await from.get(batch.map(({ key }) => key));
    const loaded = await loadRuns({ location: from.location, get: async () => objects }, batch);
    result.warnings.push(...reportDamage(from, loaded, result.copied + result.known > 0));
    const readable = new Set(loaded.runs.map(({ entry }) => entry.key));
    if (readable.size > 0) await putRuns(to, new Map([...objects].filter(([key]) => readable.has(key))));
    result.copied += readable.size;
  }
  return result;
}
