// The keys of stored runs. A key holds enough to choose, prune and drop a run without reading it.

import { PacegateError } from "../model/error.js";
import type { SuiteOnMachine } from "../model/history.js";

export const RUNS = "runs/";
const RUN = ".json.gz";
const DROPPED = ".dropped";
const KEY = /^runs\/([^/]+)\/([^/]+)\/[0-9a-f]{2}\/([0-9a-f]{40}|[0-9a-f]{64})-([0-9a-z]+)-([0-9a-f]{16})\.json\.gz$/;
const MAX_SEGMENT_LENGTH = 200;

/** What a stored run's key says about it. */
export interface Entry extends SuiteOnMachine {
  key: string;
  commit: string;
  /** Milliseconds since 1970. */
  time: number;
  /** A hash of the results: the same results have the same id whenever they are recorded. */
  id: string;
  dropped: boolean;
}

/** Encodes a name as one path segment. Unsafe bytes, and a leading or trailing dot, become `~` and two hex digits. */
function segment(name: string): string {
  const hex = (text: string) => Buffer.from(text).toString("hex").replace(/../g, "~$&");
  const encoded = name.normalize().replace(/[^\w.-]|^\.|\.$/gu, hex);
  if (encoded !== "" && encoded.length <= MAX_SEGMENT_LENGTH) return encoded;
  throw new PacegateError(`the name of a suite or machine is ${encoded ? "too long" : "empty"}. Give it a short one.`);
}

function nameIn(encoded: string): string {
  const text = (run: string) => Buffer.from(run.replaceAll("~", ""), "hex").toString();
  return encoded.includes("~") ? encoded.replace(/(~[0-9a-f]{2})+/g, text) : encoded;
}

/** The folder that holds the runs of a suite on a machine, of a suite on all machines, or of all suites. */
export function folderOf({ suite, machine }: Partial<SuiteOnMachine>): string {
  if (suite === undefined) return RUNS;
  return `${RUNS}${segment(suite)}/${machine === undefined ? "" : `${segment(machine)}/`}`;
}

/** Runs are spread over subfolders by commit hash. That keeps git's trees small, and so each write to a git store. */
export function keyOf(entry: Omit<Entry, "key" | "dropped">): string {
  const { commit, time, id } = entry;
  return `${prefixOf(entry, commit)}${time.toString(36)}-${id}${RUN}`;
}

/** How the keys of a commit's runs, and of their drop markers, start. */
export function prefixOf(history: SuiteOnMachine, commit: string): string {
  return `${folderOf(history)}${commit.slice(0, 2)}/${commit}-`;
}

export function dropMarkerOf({ key }: Pick<Entry, "key">): string {
  return key.slice(0, -RUN.length) + DROPPED;
}

/** Parses the keys of runs, and ignores other keys. */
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
