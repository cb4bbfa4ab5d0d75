import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import type { StoredRun } from "../model/history.js";
import type { Objects, Store } from "../stores/store.js";
import { encodeRun } from "./codec.js";
import { folderOf, keyOf } from "./keys.js";
import { listRuns, loadRuns } from "./load.js";

export interface Recorded {
  added: number;
  /** Those that the store held already. */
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

/** Stores the runs whose results are not there yet. */
export async function recordRuns(store: Store, runs: StoredRun[]): Promise<Recorded> {
  const objects: Objects = new Map();
  const warnings: string[] = [];
  for (const line of groupBy(runs.map(encoded), folderOf).values()) {
    const held = await listRuns(store, line[0]);
    const ids = new Set(line.map(({ id }) => id));
    // The newest run is read too, so as not to write into a store of a later version.
    const newest = held.reduce((latest, entry) => Math.max(latest, entry.time), 0);
    const probe = held.find(({ time }) => time === newest);
    const loaded = await loadRuns(
      store,
      held.filter((entry) => ids.has(entry.id) || entry === probe),
    );
    const sound = new Set(loaded.runs.map(({ entry }) => entry.id));
    const taken = new Set(held.map(({ key }) => key));
    for (const { entry, cause } of loaded.damaged.filter(({ entry }) => ids.has(entry.id))) {
      warnings.push(`${entry.key} is damaged (${cause}). It is left as it is, and the results are stored beside it.`);
    }
    for (const { id } of held.filter((entry) => entry.dropped && ids.has(entry.id))) {
      warnings.push(`these results were dropped, and stay so. \`pacegate history restore ${id}\` takes them back.`);
    }
    for (const run of line) {
      if (sound.has(run.id)) continue;
      sound.add(run.id);
      while (taken.has(keyOf(run))) run.time++;
      objects.set(keyOf(run), run.bytes);
    }
  }
  if (objects.size > 0) await store.put(objects);
  return { added: objects.size, known: runs.length - objects.size, warnings };
}
