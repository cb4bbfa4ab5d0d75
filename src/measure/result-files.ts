// A case's result files: which of them a run wrote, and which it leaves behind. Nothing of the user's is moved or deleted.

import { appendFileSync, type BigIntStats, copyFileSync, mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { escapePath, globSync } from "tinyglobby";
import { slashed } from "../disk/paths.js";
import { type Case, fill } from "../model/suite.js";
import { readFrom } from "./files.js";

const EDGE = 65_536;
const PIECE = 2 ** 24;
/** Where result files are never looked for. */
const NOT_RESULTS = ["**/node_modules/**", "**/.git/**", "**/.pacegate/**"];

/** The case's `results`, in which a parameter matches only its own text. */
export function resultGlobs({ suite, params }: Case): string[] {
  return [suite.results ?? []].flat().map((glob) => fill(slashed(glob), params, (text) => escapePath(slashed(text))));
}

export function findResults(globs: string[], cwd: string): string[] {
  return globSync(globs, { cwd, absolute: true, ignore: NOT_RESULTS }).sort();
}

interface Seen {
  stamp: string;
  size: number;
  /** Its first and last bytes, which show whether it was appended to. */
  edges: Buffer;
}

const stampOf = ({ ino, size, mtimeNs, ctimeNs }: BigIntStats) => [ino, size, mtimeNs, ctimeNs].join();

function edgesOf(file: string, size: number): Buffer {
  const length = Math.min(size, EDGE);
  return Buffer.concat([readFrom(file, 0, length), readFrom(file, size - length, length)]);
}

/** Only what was added, under the table's header if it has one. */
function copyAppended(file: string, from: number, copy: string): void {
  const header = /\.[ct]sv$/i.test(file)
    ? /^.*\n/.exec(readFrom(file, 0, EDGE).toString("latin1").replace(/\r/g, ""))?.[0]
    : "";
  const repeated = readFrom(file, from, EDGE)
    .toString("latin1")
    .replace(/\r/g, "")
    .startsWith(header ?? "");
  appendFileSync(copy, repeated ? "" : (header ?? ""), "latin1");
  for (let at = from; at < statSync(file).size; at += PIECE) appendFileSync(copy, readFrom(file, at, PIECE));
}

export class FreshFiles {
  private readonly before = new Map<string, Seen>();

  private constructor(
    private readonly patterns: string[],
    private readonly cwd: string,
  ) {}

  static async watch(patterns: string[], cwd: string): Promise<FreshFiles> {
    const files = new FreshFiles(patterns, cwd);
    let wait = 0;
    for (const file of findResults(patterns, cwd)) {
      const stats = statSync(file, { bigint: true });
      files.before.set(file, {
        stamp: stampOf(stats),
        size: Number(stats.size),
        edges: edgesOf(file, Number(stats.size)),
      });
      // A file written again within one tick of the file system's clock would look untouched.
      const tick = stats.ctimeNs % 1_000_000_000n === 0n ? 2000 : 12;
      wait = Math.max(wait, Math.min(tick, Number(stats.ctimeMs) + tick - Date.now()));
    }
    if (wait > 0) await sleep(wait);
    return files;
  }

  get stale(): number {
    return this.before.size;
  }

  /** Copies what is new into a folder, each file at its own path below it, and gives the copies. */
  keep(folder: string): string[] {
    return findResults(this.patterns, this.cwd).flatMap((file) => {
      const [stats, seen] = [statSync(file, { bigint: true }), this.before.get(file)];
      if (seen?.stamp === stampOf(stats)) return [];
      const copy = join(folder, relative(this.cwd, file).replace(/\.\.(?=[\\/])|:/g, "_"));
      mkdirSync(dirname(copy), { recursive: true });
      if (seen?.size && stats.size > seen.size && edgesOf(file, seen.size).equals(seen.edges))
        copyAppended(file, seen.size, copy);
      else copyFileSync(file, copy);
      return copy;
    });
  }
}

/** Matches a glob up to the end of its first segment that is named `pacegate-results*`. */
const OWN = /^(?:[^/]*\/)*?pacegate-results[^/]*/;

/** Only pacegate reads files and folders of that name, so it removes those that a run creates. */
export class Leftovers {
  private readonly paths = new Set<string>();

  /** Notes what `work` creates where the globs point. Anything that was there before it is the user's. */
  async of<T>(globs: string[], cwd: string, work: () => Promise<T>): Promise<T> {
    const patterns = globs.flatMap((glob) => OWN.exec(glob)?.[0] ?? []);
    if (patterns.length === 0) return work();
    const options = { cwd, ignore: NOT_RESULTS, absolute: true, onlyFiles: false, expandDirectories: false };
    const list = () => globSync(patterns, options);
    const before = new Set(list());
    try {
      return await work();
    } finally {
      for (const path of list()) if (!before.has(path)) this.paths.add(path);
    }
  }

  remove(): void {
    for (const path of this.paths) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    this.paths.clear();
  }
}
