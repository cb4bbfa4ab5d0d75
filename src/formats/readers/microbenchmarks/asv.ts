import { basename, dirname } from "node:path";
import type { Figure } from "../../figure.js";
import type { Format } from "../../format.js";
import { occurrences } from "../../identity.js";
import { asArray, asNumber, asNumbers, asObject, asText, has, isObject, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";

/** The file has no units, but the prefix of a benchmark's function tells its kind. Only times have statistics. */
function kindOf(name: string, entry: JsonObject): Pick<Figure, "metric" | "unit"> {
  const method = name.slice(name.lastIndexOf(".") + 1);
  if (/^(?:peak)?mem_|^(?:Peak)?Mem[A-Z_]/.test(method)) return { metric: "memory", unit: "B" };
  const hasStatistics = asArray(entry.stats_number ?? entry.stats).some(Boolean);
  return { unit: /^time(?:raw)?_|^Time(?:raw)?[A-Z_]/.test(method) || hasStatistics ? "s" : "" };
}

/** Version 2 has a row of columns for each benchmark. Version 1 has an object, or only the result. */
function entryOf(written: unknown, columns: unknown[]): JsonObject {
  if (columns.length > 0) return Object.fromEntries(asArray(written).map((value, at) => [columns[at], value]));
  return isObject(written) ? written : { result: written };
}

/** The combination of parameters at an index, in the order of Python's `itertools.product`. */
function combinationAt(index: number, axes: unknown[][]): string[] {
  let rest = index;
  const values = axes.toReversed().map((axis) => {
    const value = asText(axis[rest % axis.length]) ?? "";
    rest = Math.floor(rest / axis.length);
    // An object's default `repr` holds its address.
    return value.replace(/ at 0x[\da-f]+/gi, "");
  });
  return values.reverse();
}

function read(document: unknown, results: Results): void {
  const { results: benchmarks, result_columns, params, commit_hash } = asObject(document);
  const { cpu, num_cpu, arch, os, python } = asObject(params);
  results.describe({ cpu, cpu_count: num_cpu, arch, os, runtime: python && `Python ${asText(python)}` });
  results.describeCommit(commit_hash);
  const number = occurrences();
  for (const [stem, written] of Object.entries(asObject(benchmarks))) {
    const entry = entryOf(written, asArray(result_columns));
    const axes = asArray(entry.params).map(asArray);
    const kind = kindOf(stem, entry);
    const values = [entry.result].flat();
    for (const [index, result] of values.entries()) {
      const whole = axes.length > 0 && Array.isArray(entry.result);
      const name = whole ? `${stem}(${combinationAt(index, axes).join(", ")})` : stem;
      const value = asNumber(result);
      const samples = asNumbers(asArray(entry.samples)[index]);
      // asv writes null for a failure and NaN for a skip, and both are parsed as null.
      const failure = value === null ? "it failed, or was skipped" : undefined;
      results.add({ name, origin: { occurrence: number(name) }, ...kind, value, samples, failure });
    }
  }
}

/** Each machine's folder has a `machine.json`, and the folder above it a `benchmarks.json`. */
function companions(paths: string[]): string[] {
  const folders = new Set(paths.filter((path) => /^[\da-f]{8}-.+\.json$/.test(basename(path))).map(dirname));
  const machines = paths.filter((path) => basename(path) === "machine.json" && folders.has(dirname(path)));
  const roots = new Set(machines.map((path) => dirname(dirname(path))));
  return [...machines, ...paths.filter((path) => basename(path) === "benchmarks.json" && roots.has(dirname(path)))];
}

export const asv: Format = {
  name: "asv",
  title: "airspeed velocity: a commit's file in `.asv/results`",
  gated: "time and memory",
  json: {
    recognises: (document) => has(document, "commit_hash", "params", "requirements") && isObject(document.results),
    read,
  },
  companions,
};
