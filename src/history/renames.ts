// A store's record of renamed suites, by which triage's issues follow their suite.

import type { Rename } from "../model/history.js";
import { sha256 } from "../model/text/digest.js";
import type { Store } from "../stores/store.js";

const RENAMES = "renames/";
const KEY = /^renames\/(\d+)-[0-9a-f]{16}\.json$/;

function decode(key: string, bytes: Uint8Array): Rename[] {
  try {
    const { from, to, machine } = JSON.parse(Buffer.from(bytes).toString());
    if ([from, to, machine ?? ""].some((text) => typeof text !== "string")) return [];
    return [{ number: Number(KEY.exec(key)?.[1]), from, to, machine: machine ?? undefined }];
  } catch {
    return [];
  }
}

/** Oldest first. */
export async function listRenames(store: Store): Promise<Rename[]> {
  const keys = (await store.list(RENAMES)).filter((key) => KEY.test(key));
  const objects = keys.length > 0 ? [...(await store.get(keys))] : [];
  return objects.flatMap(([key, bytes]) => decode(key, bytes)).sort((a, b) => a.number - b.number);
}

/** A rename that is repeated after an interruption is stored once. */
export async function addRename(store: Store, given: Omit<Rename, "number">): Promise<void> {
  const [from, to, machine] = [given.from, given.to, given.machine].map((name) => name?.normalize());
  const last = (await listRenames(store)).at(-1);
  if (last && last.from === from && last.to === to && last.machine === machine) return;
  const text = `${JSON.stringify({ from, to, machine })}\n`;
  const id = sha256(text).slice(0, 16);
  await store.put(new Map([[`${RENAMES}${(last?.number ?? 0) + 1}-${id}.json`, Buffer.from(text)]]));
}
