// Dropping, restoring, pruning and carrying over stored runs.

import type { Git } from "../git/git.js";
import { alongMainline } from "../git/mainline.js";
import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { type SuiteOnMachine, shortCommit } from "../model/history.js";
import { listed } from "../model/text/words.js";
import type { Store } from "../stores/store.js";
import { dropMarkerOf, type Entry, folderOf } from "./keys.js";
import { batchesOf, byTime, loadRuns, reportDamage, withoutDropped } from "./load.js";
import { listChosen } from "./overview.js";
import { recordRuns } from "./record.js";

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
  const fits = second ? `matches ${listed([...found.keys()].map(shortCommit))}. Give more of it` : "names no run";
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

/**
 * Removes runs before their drop markers, so that an interruption cannot restore a dropped run. A store may remove the
 * keys of one call in any order, so the markers get a call of their own.
 */
export async function removeRuns(store: Store, entries: Entry[]): Promise<void> {
  await store.remove(entries.map(({ key }) => key));
  const markers = entries.filter(({ dropped }) => dropped).map(dropMarkerOf);
  if (markers.length > 0) await store.remove(markers);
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
    for (const batch of batchesOf(due)) {
      const loaded = await loadRuns(store, batch);
      warnings.push(...reportDamage(store, loaded, true));
      const runs = loaded.runs.map(({ run }) => ({ ...run, commit: successors.get(run.commit) ?? run.commit }));
      warnings.push(...(await recordRuns(store, runs)).warnings);
      carried.push(...loaded.runs.map(({ entry }) => entry));
    }
  }
  return { carried, warnings };
}
