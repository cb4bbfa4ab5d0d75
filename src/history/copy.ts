// Copies a history from one store to another, byte for byte.

import { PacegateError } from "../model/error.js";
import type { SuiteOnMachine } from "../model/history.js";
import { plural } from "../model/text/words.js";
import type { Store } from "../stores/store.js";
import { dropMarkerOf, RUNS } from "./keys.js";
import { batchesOf, type Loaded, loadRuns, reportDamage, withoutDropped } from "./load.js";
import { listChosen } from "./overview.js";
import { putRuns } from "./record.js";
import { isWaiverKey } from "./waivers.js";

/** A folder may hold other files, and a database any text. Only these are keys that every store can take. */
const KEY = /^[\w~-][\w.~-]*(\/[\w~-][\w.~-]*)*$/;

/**
 * Copies the chosen runs, and all that is not a run. It adds only what is missing, and skips damaged runs. `lost` counts
 * the damaged runs that were in use and have no readable copy.
 */
export async function copyHistory(from: Store, to: Store, chosen: Partial<SuiteOnMachine>) {
  const entries = await listChosen(from, chosen);
  if (entries.length === 0) throw new PacegateError(`${from.location} holds no runs. Check --store.`);
  const there = new Set(await to.list(""));
  const isNew = (key: string) => !there.has(key);
  const markers = entries.filter(({ dropped }) => dropped).map(dropMarkerOf);
  const rest = (await from.list("")).filter((key) => !key.startsWith(RUNS) && KEY.test(key) && isNew(key));
  // These go first, so that a copy that is cut short never has a dropped run in use.
  const first = await from.get([...markers.filter(isNew), ...rest]);
  if (first.size > 0) await to.put(first);

  const wanted = entries.filter(({ key }) => isNew(key));
  const waivers = rest.filter(isWaiverKey).length;
  const result = { copied: 0, known: entries.length - wanted.length };
  const damaged: Loaded["damaged"] = [];
  for (const batch of batchesOf(wanted)) {
    const objects = await from.get(batch.map(({ key }) => key));
    // Each is read by itself, since of two copies of one run the second may be the one that has the drop marker.
    for (const entry of batch) {
      const loaded = await loadRuns({ location: from.location, get: async () => objects }, [entry]);
      if (loaded.runs.length === 0) objects.delete(entry.key);
      damaged.push(...loaded.damaged);
    }
    if (objects.size > 0) await putRuns(to, objects);
    result.copied += objects.size;
  }
  // A damaged run is no loss if it was dropped, or if its results were recorded again.
  const skipped = new Set(damaged.map(({ entry }) => entry.key));
  const arrived = new Set(entries.filter(({ key }) => !skipped.has(key)).map(({ id }) => id));
  const inUse = new Set(withoutDropped(entries));
  const lost = damaged.filter(({ entry }) => inUse.has(entry) && !arrived.has(entry.id));
  const warnings = reportDamage(from, { runs: [], damaged: lost }, result.copied + result.known > 0);
  const dropped = damaged.filter(({ entry }) => !inUse.has(entry)).length;
  if (dropped > 0) warnings.push(`left out ${plural(dropped, "damaged run")} that had been dropped.`);
  return { ...result, lost: lost.length, waivers, others: rest.length - waivers, warnings };
}
