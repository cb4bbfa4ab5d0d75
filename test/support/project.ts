import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { pacegate } from "./cli.js";
import { git, repository } from "./git.js";
import { scratch } from "./scratch.js";

/** A results file: milliseconds of "render", or by benchmark. */
export function results(ms: number | Record<string, number>): string {
  const rows = Object.entries(typeof ms === "number" ? { render: ms } : ms).map((row) => row.join(","));
  return join(scratch({ "results.csv": `name,ms\n${rows.join("\n")}\n` }), "results.csv");
}

/** A repository on main, with a folder store beside it. */
export function project() {
  const [dir, store] = [repository(), scratch()];
  let count = 0;
  const call = (...args: string[]) => pacegate([...args, "--store", store], dir);
  const record = (ms: number | Record<string, number>, ...flags: string[]) => {
    const recorded = call("record", results(ms), ...flags);
    expect(recorded.status, recorded.stderr).toBe(0);
    return recorded;
  };
  return {
    dir,
    store,
    call,
    record,
    /** A new commit, recorded if figures are given. */
    commit(ms?: number | Record<string, number>, ...flags: string[]) {
      git(dir, "commit", "-q", "--allow-empty", "-m", `change ${++count}`);
      if (ms !== undefined) record(ms, ...flags);
      return git(dir, "rev-parse", "HEAD");
    },
    check: (ms: number | Record<string, number>, ...flags: string[]) => call("check", results(ms), "--json", ...flags),
    /** The paths of the stored runs. */
    files: () =>
      (readdirSync(store, { recursive: true }) as string[])
        .filter((path) => path.endsWith(".gz"))
        .map((path) => join(store, path)),
    config: (text: string) => writeFileSync(join(dir, "pacegate.yml"), text),
  };
}
