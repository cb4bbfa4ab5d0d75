// Google Benchmark's JSON, CSV and console table all list the same rows: repetitions, then their statistics.

import type { Figure } from "../figure.js";
import type { Results } from "../results.js";

export interface Row {
  name: string;
  /** "mean", "median" or "cv" in a row of statistics, whose name is then the benchmark's. */
  statistic?: string;
  iterations: number | null;
  unit: string;
  /** `real_time`, `cpu_time` and the counters. */
  figures: Map<string, number | null>;
  label?: string;
  failure?: string;
}

/** Counters carry no unit, so only the library's own are known. */
const COUNTERS = new Map([
  ["bytes_per_second", { metric: "bandwidth", unit: "B/s" }],
  ["items_per_second", { metric: "items/s", unit: "items/s" }],
  ["allocs_per_iter", { metric: "allocs", unit: "allocs" }],
  ["max_bytes_used", { metric: "memory", unit: "B" }],
]);
const OWN_METRICS = new Set(["time", ...[...COUNTERS.values()].map(({ metric }) => metric)]);

export function failureOf(message: string | undefined): string {
  return message ? `the benchmark reported an error: ${message}` : "the benchmark reported an error";
}

/** The fit of a family of benchmarks to a curve, which is no time. */
export function isComplexity({ name, iterations }: Pick<Row, "name" | "iterations">): boolean {
  return !iterations && /_(BigO|RMS)$/.test(name);
}

/** The benchmark whose statistics start at this row. A benchmark may itself be called `BM_mean`. */
function summarised(rows: Row[], at: number, { name, iterations }: Row): string | undefined {
  if (!name.endsWith("_mean")) return undefined;
  const stem = name.slice(0, -"_mean".length);
  const followsRepetitions = rows[at - 1]?.name === stem && rows[at - 2]?.name === stem;
  const hasSpread = rows
    .slice(at + 1, at + 3)
    .some((row) => row.name === `${stem}_stddev` && (row.iterations === iterations || row.iterations === 0));
  return followsRepetitions || hasSpread ? stem : undefined;
}

/** Finds the rows of statistics by their names, for outputs that do not mark them. */
export function withStatistics(rows: Row[]): Row[] {
  let open: { stem: string; iterations: number | null } | undefined;
  return rows.map((row, at) => {
    const stem = summarised(rows, at, row);
    if (stem !== undefined) open = { stem, iterations: row.iterations };
    if (open && row.name.startsWith(`${open.stem}_`) && (row.iterations === open.iterations || row.iterations === 0)) {
      return { ...row, name: open.stem, statistic: row.name.slice(open.stem.length + 1) };
    }
    open = undefined;
    return row;
  });
}

function sideFigure(key: string, timeUnit: string): Pick<Figure, "metric" | "unit" | "minChange"> {
  // A benchmark that waits on a GPU may use no CPU time that the clock can see.
  if (key === "cpu_time") return { metric: key, unit: timeUnit, minChange: 0 };
  return COUNTERS.get(key) ?? { metric: OWN_METRICS.has(key) ? `counter.${key}` : key, unit: "" };
}

function addRow({ name, unit, figures, label, failure }: Row, results: Results): void {
  // An errored run has a time of 0.
  const time = failure ? null : (figures.get("real_time") ?? null);
  const problem = failure ?? (time === null ? "it has no time" : undefined);
  results.add({ name, metric: "time", unit, value: time, failure: problem, notes: { label } });
  if (problem) return;
  for (const [key, value] of figures) {
    if (key !== "real_time" && value !== null) results.add({ name, ...sideFigure(key, unit), value, side: true });
  }
}

/** Repetitions become samples. A benchmark that reported only statistics takes its median, or else its mean. */
export function addRows(rows: Row[], results: Results): void {
  const repeated = new Set<string>();
  const withMedian = new Set<string>();
  for (const { name, statistic, failure } of rows) {
    if (statistic === undefined && !failure) repeated.add(name);
    if (statistic === "median") withMedian.add(name);
  }
  for (const row of rows) {
    const standsIn = !repeated.has(row.name) && row.statistic === (withMedian.has(row.name) ? "median" : "mean");
    if (row.statistic === undefined || standsIn) addRow(row, results);
  }
}
