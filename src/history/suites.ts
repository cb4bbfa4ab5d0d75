// Renames or deletes a suite in a store. No store can do that in one step, so the steps are in an order that loses
// nothing if they stop half-way, and that the same command finishes.

import { PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { describeSuite, shortCommit } from "../model/history.js";
import { listed, quoted } from "../model/text/words.js";
import { namesSuite } from "../model/waiver.js";
import type { Objects, Store } from "../stores/store.js";
import { encodeRun } from "./codec.js";
import { dropMarkerOf, type Entry, entriesIn, folderOf, keyOf } from "./keys.js";
import { batchesOf, describeStored, type Loaded, listRuns, loadRuns, reportDamage } from "./load.js";
import { putRuns } from "./record.js";
import { addRename } from "./renames.js";
import { addWaiver, listWaivers } from "./waivers.js";

/** A suite on one machine, or on all of them. */
interface Chosen {
  suite: string;
  machine?: string;
}

const placeOf = ({ machine, commit }: Entry) => `${commit} ${machine}`;

/** The waivers of this suite alone. One with a pattern may also be for others. */
async function ownWaivers(store: Store, name: string): Promise<string[]> {
  const waivers = await listWaivers(store);
  return waivers.filter(({ suite }) => suite?.normalize() === name.normalize()).map(({ key }) => key);
}

/** Throws if there is nothing of the suite, not even what an interrupted command left. */
async function runsOf(store: Store, chosen: Chosen): Promise<Entry[]> {
  const keys = await store.list(folderOf(chosen));
  if (keys.length > 0 || (chosen.machine === undefined && (await ownWaivers(store, chosen.suite)).length > 0))
    return entriesIn(keys);
  const stored = await describeStored(store);
  const machine = chosen.machine === undefined ? "" : ` on the machine ${quoted(chosen.machine)}`;
  const held = stored.length > 0 ? `It holds ${listed(stored, 20)}.` : "It is empty. Check --store.";
  throw new PacegateError(`${store.location} has no suite ${quoted(chosen.suite)}${machine}. ${held}`);
}

/** Removes runs, then the markers of runs that are gone, and then the waivers, unless the suite still has runs. */
async function remove(store: Store, chosen: Chosen, entries: Entry[]): Promise<void> {
  const unlessEmpty = (keys: string[]) => (keys.length > 0 ? store.remove(keys) : undefined);
  // A dropped run goes last, since it also keeps any other copy of its results out of use.
  for (const last of [false, true])
    await unlessEmpty(entries.filter(({ dropped }) => dropped === last).map(({ key }) => key));
  const keys = await store.list(folderOf({ suite: chosen.suite }));
  const left = entriesIn(keys);
  const inUse = new Set(left.flatMap((entry) => [entry.key, dropMarkerOf(entry)]));
  await unlessEmpty(keys.filter((key) => key.startsWith(folderOf(chosen)) && !inUse.has(key)));
  if (left.length === 0) await unlessEmpty(await ownWaivers(store, chosen.suite));
}

export async function deleteRuns(store: Store, chosen: Chosen, dryRun = false): Promise<Entry[]> {
  const entries = await runsOf(store, chosen);
  if (!dryRun) await remove(store, chosen, entries);
  return entries;
}

/** The readable runs as they are under another name. A run's new key follows from its old one, so a repeat adds nothing. */
async function underName(store: Store, entries: Entry[], suite: string) {
  const loaded = await loadRuns(store, entries);
  const encoded = new Map(loaded.runs.map(({ entry, run }) => [entry.id, encodeRun({ ...run, suite })]));
  const moves = entries.flatMap((old) => {
    const found = encoded.get(old.id);
    return found ? { old, ...found, key: keyOf({ ...old, suite, id: found.id }) } : [];
  });
  return { moves, damaged: loaded.damaged };
}

/** A suite may join the runs that its new name has had since, but two suites that ran side by side are not one history. */
async function checkApart(store: Store, entries: Entry[], name: string): Promise<void> {
  const taken = groupBy(await listRuns(store, { suite: name }), placeOf);
  for (const batch of batchesOf(entries.filter((entry) => taken.has(placeOf(entry))))) {
    const { moves } = await underName(store, batch, name);
    for (const [place, own] of groupBy(moves, ({ old }) => placeOf(old))) {
      const [there = [], ids] = [taken.get(place), new Set(own.map(({ id }) => id))];
      if (!there[0] || there.some(({ id }) => ids.has(id))) continue;
      throw new PacegateError(
        `${describeSuite(there[0])} has its own run of ${shortCommit(there[0].commit)}, so the two suites would be mixed. ` +
          "Choose another name, or delete that suite first.",
      );
    }
  }
}

export async function renameRuns(store: Store, chosen: Chosen, name: string) {
  if (folderOf({ suite: name }) === folderOf({ suite: chosen.suite }))
    throw new PacegateError(`the suite is called ${quoted(name)} already. Give another name.`);
  const entries = await runsOf(store, chosen);
  await checkApart(store, entries, name);
  for (const waiver of await listWaivers(store))
    if (waiver.suite === chosen.suite || (namesSuite(waiver, chosen.suite) && !namesSuite(waiver, name)))
      await addWaiver(store, { ...waiver, suite: name });

  const [moved, damaged]: [Entry[], Loaded["damaged"]] = [[], []];
  for (const batch of batchesOf(entries)) {
    const { moves, damaged: unreadable } = await underName(store, batch, name);
    const dropped = moves.filter(({ old }) => old.dropped);
    const stored = await store.get(dropped.map(({ old }) => dropMarkerOf(old)));
    const markers: Objects = new Map();
    for (const move of dropped) {
      const marker = stored.get(dropMarkerOf(move.old));
      if (marker) markers.set(dropMarkerOf(move), marker);
    }
    if (markers.size > 0) await store.put(markers);
    if (moves.length > 0) await putRuns(store, new Map(moves.map(({ key, bytes }) => [key, bytes])));
    moved.push(...moves.map(({ old }) => old));
    damaged.push(...unreadable);
  }
  if (moved.length > 0) await addRename(store, { from: chosen.suite, to: name, machine: chosen.machine });
  // The old name is whole until the new one is.
  await remove(store, chosen, moved);
  const warnings = reportDamage(store, { runs: [], damaged }, true);
  if (damaged.length > 0) warnings.push("damaged runs keep the old name. `pacegate history delete` removes them.");
  return { renamed: moved.length, warnings };
}
