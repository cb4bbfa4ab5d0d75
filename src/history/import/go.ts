// The action has stored Go's figures as "BenchmarkX", "BenchmarkX - ns/op" and "BenchmarkX (pkg) - ns/op".

import { go } from "../../formats/readers/microbenchmarks/go.js";
import type { Results } from "../../formats/results.js";
import { type Bench, dropIfPartial, type Tool } from "./bench.js";

/**
 * The action stores Go's names as "BenchmarkX", "BenchmarkX - ns/op" or "BenchmarkX (pkg) - ns/op". Go itself replaces
 * spaces in names, so anything after a space was added by the action.
 */
const STORED = /^(\S+)(?: \((\S+)\))?( - \S+)?$/;

function partsOf(bench: Bench): { name: string; pkg?: string; split: boolean } {
  const [, name = bench.name, pkg, unit] = STORED.exec(bench.name) ?? [];
  return { name, pkg, split: unit !== undefined };
}

/** Maps each benchmark's name to its package, or to undefined if the name occurs in several packages. */
function packagesIn(history: Bench[][]): Map<string, string | undefined> {
  const packages = new Map<string, string | undefined>();
  for (const benches of history) {
    for (const { name, pkg } of benches.map(partsOf)) {
      if (pkg) packages.set(name, packages.has(name) && packages.get(name) !== pkg ? undefined : pkg);
    }
  }
  return packages;
}

/** Reconstructs the output of `go test`, and passes it to pacegate's Go reader. */
function read(benches: Bench[], packages: Map<string, string | undefined>, results: Results): void {
  const rows = benches.map((bench) => ({ ...bench, ...partsOf(bench) }));
  const split = new Set(rows.filter((row) => row.split).map(({ name, pkg }) => `${name} ${pkg}`));
  const lines = rows
    // The action may store a line twice: split by unit, and whole, with the other figures in `unit`. Prefer the split.
    .filter((row) => row.split || !/\s/.test(row.unit) || !split.has(`${row.name} ${row.pkg}`))
    .map(({ name, pkg, value, unit, extra }) => {
      const procs = /(?<!\d)(\d+) procs/.exec(extra)?.[1];
      return { pkg: pkg ?? packages.get(name), text: `${name}${procs ? `-${procs}` : ""}\t1\t${value} ${unit}` };
    });
  const reader = go.log?.start(results);
  // A "pkg:" line applies to all the lines after it, so rows without a package must come first.
  for (const { pkg, text } of [...lines.filter(({ pkg }) => !pkg), ...lines.filter(({ pkg }) => pkg)]) {
    if (pkg) reader?.line(`pkg: ${pkg}`, 0);
    reader?.line(text, 0);
  }
  reader?.end?.();
  // MB/s is derived from the time, so it is not gated. The reader detects that only if both are on one line.
  const timed = new Set(results.measurements.filter(({ metric }) => metric === "time").map((m) => m.benchmark));
  for (const measurement of results.measurements) {
    if (measurement.metric === "bandwidth" && timed.has(measurement.benchmark)) measurement.side = true;
  }
  dropIfPartial("pkg", results);
}

export const goTool: Tool = {
  start(history) {
    const packages = packagesIn(history);
    return (benches, results) => read(benches, packages, results);
  },
};
