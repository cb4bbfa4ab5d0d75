// Where a run lies in a store. The key says enough to choose, prune and drop runs without reading them.

import { PacegateError } from "../model/error.js";
import type { SuiteOnMachine } from "../model/history.js";

export const RUNS = "runs/";
const RUN = ".json.gz";
const DROPPED = ".dropped";
const KEY = /^runs\/([^/]+)\/([^/]+)\/[0-9a-f]{2}\/([0-9a-f]{40}|[0-9a-f]{64})-([0-9a-z]+)-([0-9a-f]{16})\.json\.gz$/;
const LONGEST_SEGMENT = 200;

/** A stored run, as a listing knows it. */
export interface Entry extends SuiteOnMachine {
  key: string;
  commit: string;
  /** Milliseconds since 1970. */
  time: number;
  /** A hash of the results: the same results have the same id whenever they are recorded. */
  id: string;
  dropped: boolean;
}

/** Any name as one safe path segment: other bytes, and a dot at either end, become `~` and two hex digits. */
function segment(name: string): string {
  const hex = (text: string) => Buffer.from(text).toString("hex").replace(/../g, "~$&");
  const encoded = name.normalize().replace(/[^\w.-]|^\.|\.$/gu, hex);
  if (encoded !== "" && encoded.length <= LONGEST_SEGMENT) return encoded;
  throw new PacegateError(`the name of a suite or machine is ${encoded ? "too long" : "empty"}. Give it a short one.`);
}

function nameIn(encoded: string): string {
  const text = (run: string) => Buffer.from(run.replaceAll("~", ""), "hex").toString();
  return encoded.includes("~") ? encoded.replace(/(~[0-9a-f]{2})+/g, text) : encoded;
}

/** The narrowest folder that holds every run of a line, or of a suite. */
export function folderOf({ suite, machine }: Partial<SuiteOnMachine>): string {
  if (suite === undefined) return RUNS;
  return `${RUNS}${segment(suite)}/${machine === undefined ? "" : `${segment(machine)}/`}`;
}

/** Fanning out by commit keeps each of git's trees small, and so each new commit. */
export function keyOf(entry: Omit<Entry, "key" | "dropped">): string {
  const { commit, time, id } = entry;
  return `${folderOf(entry)}${commit.slice(0, 2)}/${commit}-${time.toString(36)}-${id}${RUN}`;
}

export function dropMarkerOf({ key }: Pick<Entry, "key">): string {
  return key.slice(0, -RUN.length) + DROPPED;
}

/** The runs among some keys, in no order. */
export function entriesIn(keys: string[]): Entry[] {
  const markers = new Set(keys.filter((key) => key.endsWith(DROPPED)));
  const entries: Entry[] = [];
  for (const key of keys) {
    const [, suite = "", machine = "", commit = "", time = "", id] = KEY.exec(key) ?? [];
    if (id === undefined) continue;
    const dropped = markers.size > 0 && markers.has(dropMarkerOf({ key }));
    entries.push({
      key,
      suite: nameIn(suite),
      machine: nameIn(machine),
      commit,
      time: Number.parseInt(time, 36),
      id,
      dropped,
    });
  }
  return entries;
}
