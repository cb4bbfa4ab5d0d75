// Result files and folders named `pacegate-results*`. Only pacegate reads them, so it removes those that a run creates.

import { rmSync } from "node:fs";
import { globSync } from "tinyglobby";
import { NOT_RESULTS } from "./fresh-files.js";

/** Matches a glob up to the end of its first segment that has such a name. */
const OWN = /^(?:[^/]*\/)*?pacegate-results[^/]*/;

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
