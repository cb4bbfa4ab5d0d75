// Waivers in a store: one immutable object each.

import { createHash } from "node:crypto";
import { PacegateError } from "../model/error.js";
import { withoutSecrets } from "../model/secrets.js";
import type { Waiver } from "../model/timeline.js";
import type { Store } from "../stores/store.js";

const VERSION = 1;
const WAIVERS = "waivers/";
const KEY = /^waivers\/([0-9a-f]{40}|[0-9a-f]{64})-[0-9a-f]{16}\.json$/;

export interface StoredWaiver extends Waiver {
  key: string;
}

async function waiverKeys(store: Store): Promise<string[]> {
  return (await store.list(WAIVERS)).filter((key) => KEY.test(key));
}

/** The date is no part of the key, so a job that runs twice leaves one waiver. */
export async function addWaiver(store: Store, { commit, date, suite, benchmark, ...words }: Waiver): Promise<void> {
  const reason = withoutSecrets(words.reason.trim());
  if (reason === "") throw new PacegateError("a waiver needs a reason. Say why the change is accepted.");
  const waiver = { version: VERSION, commit, reason, by: words.by && withoutSecrets(words.by), suite, benchmark };
  const key = `${WAIVERS}${commit}-${createHash("sha256").update(JSON.stringify(waiver)).digest("hex").slice(0, 16)}.json`;
  if (!KEY.test(key))
    throw new PacegateError(
      `"${commit}" is not a whole commit hash, which a waiver needs. Pass what \`git rev-parse\` prints for it.`,
    );
  await store.put(new Map([[key, Buffer.from(`${JSON.stringify({ ...waiver, date })}\n`)]]));
}

function decode(key: string, bytes: Uint8Array): StoredWaiver | undefined {
  try {
    const { version, commit, reason, by, date, suite, benchmark } = JSON.parse(Buffer.from(bytes).toString());
    const texts = [commit, reason, date, by ?? "", suite ?? "", benchmark ?? ""];
    if (version !== VERSION || texts.some((text) => typeof text !== "string")) return undefined;
    if (commit !== KEY.exec(key)?.[1]) return undefined;
    return {
      key,
      commit,
      reason,
      by: by ?? undefined,
      date,
      suite: suite ?? undefined,
      benchmark: benchmark ?? undefined,
    };
  } catch {
    return undefined;
  }
}

/** Oldest first. One that cannot be read waives nothing, and is named in `warnings`. */
export async function listWaivers(store: Store, warnings: string[] = []): Promise<StoredWaiver[]> {
  const keys = await waiverKeys(store);
  const waivers: StoredWaiver[] = [];
  for (const [key, bytes] of keys.length > 0 ? await store.get(keys) : []) {
    const waiver = decode(key, bytes);
    if (waiver) waivers.push(waiver);
    else warnings.push(`${key} in ${store.location} is damaged or of a newer version, so it waives nothing.`);
  }
  return waivers.sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
}

/** Byte for byte. Gives the number that were not there yet. */
export async function copyWaivers(from: Store, to: Store): Promise<number> {
  const held = new Set(await waiverKeys(to));
  const wanted = (await waiverKeys(from)).filter((key) => !held.has(key));
  if (wanted.length > 0) await to.put(await from.get(wanted));
  return wanted.length;
}
