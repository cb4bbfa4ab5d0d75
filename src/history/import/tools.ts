// Converts the figures of each of github-action-benchmark's tools. Where pacegate's reader for a tool does more than
// copy names and values, the tool's output is reconstructed and passed to that reader.

import { asNumber } from "../../formats/input/json.js";
import { benchmarkDotNet } from "../../formats/readers/microbenchmarks/benchmarkdotnet.js";
import { go } from "../../formats/readers/microbenchmarks/go.js";
import {
  addRows,
  isComplexity,
  type Row,
  withStatistics,
} from "../../formats/readers/microbenchmarks/google-benchmark.js";
import { jmh } from "../../formats/readers/microbenchmarks/jmh.js";
import { julia } from "../../formats/readers/microbenchmarks/julia.js";
import { resolutionOf } from "../../formats/readers/microbenchmarks/libtest.js";
import type { Results } from "../../formats/results.js";
import { groupBy } from "../../model/group.js";
import { quoted } from "../../model/text/words.js";
import { parseUnit, toBase } from "../../model/units.js";

/** One figure as github-action-benchmark stores it. */
export interface Bench {
  name: string;
  value: number;
  unit: string;
  extra: string;
}

/** Converts the stored figures of one of the action's `tool`s into what pacegate would read from that tool's output. */
interface Tool {
  /** Returns the converter. It gets all runs, since a later run may have details that an earlier one lacks. */
  start(history: Bench[][]): (benches: Bench[], results: Results) => void;
  /** Set if the action stores the mean of the samples, whereas pacegate's reader takes their median. */
  keepsMean?: true;
}

/** The text after `label` on a line of `extra`. */
function extraField({ extra }: Bench, label: string): string | undefined {
  return extra
    .split(/\r?\n/)
    .find((line) => line.startsWith(label))
    ?.slice(label.length);
}

function groupsOf(benches: Bench[], keyOf: (bench: Bench) => string): Bench[][] {
  return [...groupBy(benches, keyOf).values()];
}

/**
 * Removes a parameter that only some measurements have. It stays in their names, which are then matched exactly.
 * The judge can ignore a parameter while matching only if a whole run lacks it.
 */
function dropIfPartial(param: string, { measurements }: Results): void {
  if (measurements.every(({ params }) => params?.[param] !== undefined)) return;
  for (const { params } of measurements) delete params?.[param];
}

/** Omits, with a warning, benchmarks that share a name because the action did not store the `part` that differs. */
function withoutAmbiguous(groups: Bench[][], part: string, results: Results): Bench[] {
  for (const [first, second] of groups) {
    if (!first || !second) continue;
    results.warn(
      `several benchmarks are stored as ${quoted(first.name)}, without their ${part}. Their history starts again.`,
    );
  }
  return groups.filter((group) => group.length === 1).flat();
}

/**
 * The action stores Go's names as "BenchmarkX", "BenchmarkX - ns/op" or "BenchmarkX (pkg) - ns/op". Go itself replaces
 * spaces in names, so anything after a space was added by the action.
 */
const GO_NAME = /^(\S+)(?: \((\S+)\))?( - \S+)?$/;

function parseGoName(bench: Bench): { name: string; pkg?: string; split: boolean } {
  const [, name = bench.name, pkg, unit] = GO_NAME.exec(bench.name) ?? [];
  return { name, pkg, split: unit !== undefined };
}

/** Maps each benchmark's name to its package, or to undefined if the name occurs in several packages. */
function packagesIn(history: Bench[][]): Map<string, string | undefined> {
  const packages = new Map<string, string | undefined>();
  for (const benches of history) {
    for (const { name, pkg } of benches.map(parseGoName)) {
      if (pkg) packages.set(name, packages.has(name) && packages.get(name) !== pkg ? undefined : pkg);
    }
  }
  return packages;
}

/** Reconstructs the output of `go test`, and passes it to pacegate's Go reader. */
function readGo(benches: Bench[], packages: Map<string, string | undefined>, results: Results): void {
  const rows = benches.map((bench) => ({ ...bench, ...parseGoName(bench) }));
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

const startGo: Tool["start"] = (history) => {
  const packages = packagesIn(history);
  return (benches, results) => readGo(benches, packages, results);
};

/** JMH's modes that measure time, in the order that it reports them. */
const JMH_TIMED_MODES = ["avgt", "sample", "ss"];

function isRate({ unit }: Bench): boolean {
  return parseUnit(unit).better === "higher";
}

/** Parses a stored JMH name, which has the form `benchmark ( {"param":"value"} )`. */
function parseJmhName(name: string): { benchmark: string; params?: unknown } {
  const at = name.indexOf(" ( {");
  try {
    if (at > 0)
      return { benchmark: name.slice(0, at), params: JSON.parse(name.slice(at + " ( ".length, -" )".length)) };
  } catch {
    // The suffix is not JSON, so it is part of the name.
  }
  return { benchmark: name };
}

function jmhEntry(bench: Bench, mode: string | undefined): unknown {
  const primaryMetric = { score: bench.value, scoreUnit: bench.unit };
  return { ...parseJmhName(bench.name), mode, threads: extraField(bench, "threads: "), primaryMetric };
}

/** The action does not store JMH's mode, so it is inferred from the unit and the order of the figures. */
function readJmh(benches: Bench[], results: Results): void {
  const timed = groupsOf(
    benches.filter((bench) => !isRate(bench)),
    (bench) => `${bench.name} ${extraField(bench, "threads: ")}`,
  );
  const inEveryMode = timed.filter((group) => group.length === JMH_TIMED_MODES.length);
  const others = timed.filter((group) => group.length !== JMH_TIMED_MODES.length);
  const entries = [
    ...benches.filter(isRate).map((bench) => jmhEntry(bench, "thrpt")),
    ...inEveryMode.flatMap((group) => group.map((bench, at) => jmhEntry(bench, JMH_TIMED_MODES[at]))),
    ...withoutAmbiguous(others, "mode", results).map((bench) => jmhEntry(bench, undefined)),
  ];
  jmh.json?.read(entries, results);
  dropIfPartial("mode", results);
}

type Read = ReturnType<Tool["start"]>;

function nanoseconds({ value, unit }: Bench): number {
  return unit === "ns" ? value : toBase(value, parseUnit(unit)) * 1e9;
}

function distinct(benches: Bench[], part: string, results: Results): Bench[] {
  const groups = groupsOf(benches, ({ name }) => name);
  return withoutAmbiguous(groups, part, results);
}

const plain: Read = (benches, results) => {
  for (const { name, unit, value } of benches) results.add({ name, unit, value });
};

const cargo: Read = (benches, results) => {
  for (const { name, unit, value } of benches) results.add({ name, unit, value, minChange: resolutionOf(value, unit) });
};

/** The stored rate is the inverse of the mean time. */
const pytest: Read = (benches, results) => {
  for (const { name, unit, value } of benches) {
    if (value > 0) results.add({ name, unit: "s", value: 1 / toBase(value, parseUnit(unit)) });
  }
};

function googleRow(bench: Bench): Row {
  const unit = bench.unit.replace(/\/iter$/, "");
  const [cpu, cpuUnit = unit] = extraField(bench, "cpu: ")?.split(" ") ?? [];
  // The action may convert the time to the previous run's unit without converting the CPU time in `extra`.
  const cpuTime = asNumber(cpu);
  const figures = new Map([
    ["real_time", bench.value],
    ["cpu_time", cpuTime && (cpuTime * parseUnit(cpuUnit).scale) / parseUnit(unit).scale],
  ]);
  return { name: bench.name, iterations: asNumber(extraField(bench, "iterations: ")), unit, figures };
}

const googlecpp: Read = (benches, results) => {
  const rows = withStatistics(benches.map(googleRow));
  // A benchmark that reported an error is stored with a time of 0.
  const times = rows.filter((row) => !isComplexity(row) && row.figures.get("real_time") !== 0);
  addRows(times, results);
};

const benchmarkTools: Read = (benches, results) => {
  const groups = benches.map((bench) => {
    const [memory, allocs] = [extraField(bench, "memory="), extraField(bench, "allocs=")];
    return [bench.name, ["TrialEstimate", { time: nanoseconds(bench), memory, allocs }]];
  });
  julia.json?.read([{}, [["BenchmarkGroup", { data: Object.fromEntries(groups) }]]], results);
};

const dotnet: Read = (benches, results) => {
  const entries = distinct(benches, "job", results).map((bench) => ({
    FullName: bench.name,
    Statistics: { Mean: nanoseconds(bench) },
  }));
  benchmarkDotNet.json?.read({ Benchmarks: entries }, results);
};

const luau: Read = (benches, results) => {
  for (const { name, unit, value, extra } of benches) {
    // The action leaves the first digit of "5.041ms" in the unit.
    results.add({ name, params: { vm: extra }, unit: unit.replace(/^[\d.]+/, ""), value });
  }
};

function custom(better: "lower" | "higher"): Read {
  return (benches, results) => {
    for (const { name, unit, value } of benches) results.add({ name, unit, value, better });
    const ambiguous = new Set(benches.map(({ unit }) => unit).filter((unit) => parseUnit(unit).better !== better));
    for (const unit of ambiguous) {
      results.warn(`the unit ${quoted(unit)} does not say that ${better} is better. Pass --better ${better} to check.`);
    }
  };
}

export const TOOLS = new Map<string, Tool>([
  ["cargo", { start: () => cargo }],
  ["go", { start: startGo }],
  ["benchmarkjs", { start: () => plain }],
  ["benchmarkluau", { start: () => luau }],
  ["pytest", { start: () => pytest, keepsMean: true }],
  ["googlecpp", { start: () => googlecpp }],
  ["catch2", { start: () => (benches, results) => plain(distinct(benches, "test case", results), results) }],
  ["julia", { start: () => benchmarkTools }],
  ["jmh", { start: () => readJmh, keepsMean: true }],
  ["benchmarkdotnet", { start: () => dotnet, keepsMean: true }],
  ["customBiggerIsBetter", { start: () => custom("higher") }],
  ["customSmallerIsBetter", { start: () => custom("lower") }],
]);
