// Converts the figures of each of github-action-benchmark's tools. Where pacegate's reader for a tool does more than
// copy names and values, the tool's output is reconstructed and passed to that reader.

import { asNumber } from "../../formats/input/json.js";
import { benchmarkDotNet } from "../../formats/readers/microbenchmarks/benchmarkdotnet.js";
import {
  addRows,
  isComplexity,
  type Row,
  withStatistics,
} from "../../formats/readers/microbenchmarks/google-benchmark.js";
import { julia } from "../../formats/readers/microbenchmarks/julia.js";
import { resolutionOf } from "../../formats/readers/microbenchmarks/libtest.js";
import type { Results } from "../../formats/results.js";
import { parseUnit, toBase } from "../../model/units.js";
import { quoted } from "../../model/words.js";
import { type Bench, extraField, groupsOf, type Tool, withoutAmbiguous } from "./bench.js";
import { goTool } from "./go.js";
import { jmhTool } from "./jmh.js";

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
  ["go", goTool],
  ["benchmarkjs", { start: () => plain }],
  ["benchmarkluau", { start: () => luau }],
  ["pytest", { start: () => pytest, keepsMean: true }],
  ["googlecpp", { start: () => googlecpp }],
  ["catch2", { start: () => (benches, results) => plain(distinct(benches, "test case", results), results) }],
  ["julia", { start: () => benchmarkTools }],
  ["jmh", jmhTool],
  ["benchmarkdotnet", { start: () => dotnet, keepsMean: true }],
  ["customBiggerIsBetter", { start: () => custom("higher") }],
  ["customSmallerIsBetter", { start: () => custom("lower") }],
]);
