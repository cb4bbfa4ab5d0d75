// Google Benchmark's JSON, CSV and console table all list the same rows: repetitions, then their statistics.

import { parseUnit } from "../../../model/units.js";
import type { Figure } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { occurrences } from "../../identity.js";
import { asArray, asNumber, asObject, asObjects, asText, has, type JsonObject } from "../../input/json.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { decimalMarkOf } from "../../table/decimal.js";
import { dataRows, hasColumns, type Table } from "../../table/table.js";

export interface Row {
  name: string;
  /** "mean", "median" or "cv" in a row of statistics. `name` is then that of the benchmark, without the suffix. */
  statistic?: string;
  iterations: number | null;
  unit: string;
  /** `real_time`, `cpu_time` and the counters. */
  figures: Map<string, number | null>;
  label?: string;
  failure?: string;
  /** Tells two registrations of one name apart, where the output does. */
  instance?: string;
}

/** Counters carry no unit, so only the library's own are known. */
const COUNTERS = new Map([
  ["bytes_per_second", { metric: "bandwidth", unit: "B/s" }],
  ["items_per_second", { metric: "items/s", unit: "items/s" }],
  ["allocs_per_iter", { metric: "allocs", unit: "allocs" }],
  ["max_bytes_used", { metric: "memory", unit: "B" }],
]);
const OWN_METRICS = new Set(["time", ...[...COUNTERS.values()].map(({ metric }) => metric)]);

function failureOf(message: string | undefined): string {
  return message ? `the benchmark reported an error: ${message}` : "the benchmark reported an error";
}

/** Whether a row holds the complexity fit of a family of benchmarks, rather than a time. */
export function isComplexity({ name, iterations }: Pick<Row, "name" | "iterations">): boolean {
  return !iterations && /_(BigO|RMS)$/.test(name);
}

/** The benchmark whose statistics start at this row, if any. A benchmark may itself be called `BM_mean`. */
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

/**
 * The work of one iteration. A rate is over the CPU time, unless the name says otherwise. A benchmark that forgets to
 * multiply by its iterations would seem to do more work whenever it is slower, so only whole amounts are believed.
 */
function workOf({ name, unit, figures }: Row): Figure["work"] {
  const time = figures.get(/\/(real|manual)_time(\/|$)/.test(name) ? "real_time" : "cpu_time");
  const amountOf = (key: string) => {
    const amount = (figures.get(key) ?? 0) * (time ?? 0) * parseUnit(unit).scale;
    return Math.abs(amount - Math.round(amount)) <= 2e-5 * amount ? Math.round(amount) : undefined;
  };
  return { bytes: amountOf("bytes_per_second"), items: amountOf("items_per_second") };
}

function addRow(row: Row, origin: Figure["origin"], results: Results): void {
  const { name, unit, figures, label, failure } = row;
  // An errored run has a time of 0.
  const time = failure ? null : (figures.get("real_time") ?? null);
  const problem = failure ?? (time === null ? "it has no time" : undefined);
  results.add({
    name,
    origin,
    metric: "time",
    unit,
    value: time,
    failure: problem,
    notes: { label },
    work: workOf(row),
  });
  if (problem) return;
  for (const [key, value] of figures) {
    if (key !== "real_time" && value !== null)
      results.add({ name, origin, ...sideFigure(key, unit), value, side: true });
  }
}

/** Splits rows that carry no index into benchmarks. Repetitions stand together, and their statistics follow them. */
function withInstances(rows: Row[]): Row[] {
  const blocks: Row[][] = [];
  for (const row of rows) {
    const last = blocks.at(-1)?.at(-1);
    if (last?.name === row.name && (last.statistic === undefined || (row.statistic ?? "mean") !== "mean"))
      blocks.at(-1)?.push(row);
    else blocks.push([row]);
  }
  // If no benchmark has a single row, the run had repetitions, and the statistics were cut off.
  const unrepeated = blocks.some(([row, second]) => !second && row?.statistic === undefined && !row?.failure);
  return blocks.flatMap((block, at) => {
    const apart = unrepeated && block.every(({ statistic, failure }) => statistic === undefined && !failure);
    return block.map((row, within) => ({ ...row, instance: apart ? `${at}.${within}` : `${at}` }));
  });
}

/** Repetitions become samples. A benchmark that reported only statistics takes its median, or else its mean. */
export function addRows(found: Row[], results: Results, executable?: string): void {
  const rows = found.every(({ instance }) => instance) ? found : withInstances(found);
  const idOf = ({ name, instance }: Row) => `${instance} ${name}`;
  const repeated = new Set<string>();
  const withMedian = new Set<string>();
  for (const row of rows) {
    if (row.statistic === undefined && !row.failure) repeated.add(idOf(row));
    if (row.statistic === "median") withMedian.add(idOf(row));
  }
  const number = occurrences();
  const binary = executable?.split(/[\\/]/).at(-1);
  for (const row of rows) {
    const standsIn = !repeated.has(idOf(row)) && row.statistic === (withMedian.has(idOf(row)) ? "median" : "mean");
    if (row.statistic === undefined || standsIn)
      addRow(row, { binary, occurrence: number(row.name, row.instance) }, results);
  }
}

const HEADER = /(?:^| )Benchmark {1,4096}Time {1,20}CPU {1,3}Iterations/;
const TIMES = / ([\d.][\d.e+-]{0,24}) (ns|us|ms|s|%) {1,20}([\d.][\d.e+-]{0,24}) \2 {1,20}(\d{1,20})(?: |$)/;
const ERROR = " ERROR OCCURRED: '";
const TIME_WIDTH = 13;

function parseRow(text: string): Row | undefined {
  const errorAt = text.indexOf(ERROR);
  if (errorAt > 0) {
    const failure = failureOf(text.slice(errorAt + ERROR.length).replace(/' ?$/, ""));
    return { name: text.slice(0, errorAt).trim(), iterations: null, unit: "ns", figures: new Map(), failure };
  }
  const match = text.includes("s ") || text.includes(" % ") ? TIMES.exec(text) : null;
  if (!match) return undefined;
  const [, real, unit = "", cpu, iterations] = match;
  const figures = new Map([
    ["real_time", asNumber(real)],
    ["cpu_time", asNumber(cpu)],
  ]);
  return { name: text.slice(0, match.index).trim(), iterations: asNumber(iterations), unit, figures };
}

/** Whether there is a figure under the heading "Time", which ends at column `timeEnd`. */
function looksLikeRow(text: string, timeEnd: number): boolean {
  const nameEnd = Math.max(0, timeEnd - TIME_WIDTH);
  if (!/^ +\d[\d.]*( [a-z]{0,2})?$/.test(text.slice(nameEnd, timeEnd))) return false;
  return !isComplexity({ name: text.slice(0, nameEnd).trim(), iterations: null });
}

function startConsole(results: Results): LineReader {
  let rows: Row[] = [];
  let timeEnd: number | undefined;
  /** The binary that printed the open table, and the one that was started last. */
  let executable: string | undefined;
  let started: string | undefined;
  let above = "";

  function closeTable(): void {
    // A row in per cent is the coefficient of variation of the rows above it.
    const times = withStatistics(rows).filter((row) => row.unit !== "%" && !isComplexity(row));
    addRows(times, results, executable);
    rows = [];
  }

  return {
    line(text, line) {
      if (text.startsWith("Run on (") && above.startsWith("Running ")) started = above.slice("Running ".length).trim();
      above = text;
      if (text.includes(" Iterations") && HEADER.test(text)) {
        closeTable();
        [executable, started] = [started ?? executable, undefined];
        timeEnd = text.indexOf(" Time ") + " Time".length;
        return;
      }
      if (timeEnd === undefined) return;
      const row = parseRow(text);
      if (row?.name) rows.push(row);
      else if (row || looksLikeRow(text, timeEnd)) results.unreadable(text, line);
    },
    end() {
      if (timeEnd !== undefined && rows.length === 0) results.sign = "is a header without rows";
      closeTable();
    },
  };
}

/** Numbers that describe the run. Any other number in a row is a time or a counter. */
const BOOKKEEPING = new Set([
  "family_index",
  "per_family_instance_index",
  "repetitions",
  "repetition_index",
  "threads",
  "iterations",
]);
const TEXT_COLUMNS = new Set(["name", "time_unit", "label", "error_occurred", "error_message"]);
const OWN_COLUMN = /^(name|iterations|label|\w+_(time|unit|per_second|occurred|message))$/i;

function rowOf(entry: JsonObject, name: string): Row {
  const numbers = Object.entries(entry).filter(([key, value]) => typeof value === "number" && !BOOKKEEPING.has(key));
  const statistic = entry.run_type === "aggregate" ? (asText(entry.aggregate_name) ?? "") : undefined;
  return {
    name: asText(entry.run_name) ?? name,
    statistic,
    iterations: asNumber(entry.iterations),
    unit: asText(entry.time_unit) ?? "ns",
    figures: new Map(numbers.map(([key, value]) => [key, asNumber(value)])),
    label: asText(entry.label),
    instance: has(entry, "family_index") ? `${entry.family_index}/${entry.per_family_instance_index}` : undefined,
    failure: entry.error_occurred === true ? failureOf(asText(entry.error_message)) : undefined,
  };
}

function addEntries(entries: JsonObject[], results: Results, executable?: string): void {
  const rows = entries.flatMap((entry, index) => {
    const name = asText(entry.name ?? entry.run_name);
    if (name === undefined) results.warn(`benchmark ${index + 1} has no name, and is skipped.`);
    if (name === undefined || entry.skipped === true) return [];
    const row = rowOf(entry, name);
    return isComplexity({ name, iterations: row.iterations }) ? [] : [row];
  });
  const marked = entries.some((entry) => has(entry, "run_type", "run_name"));
  addRows(marked ? rows : withStatistics(rows.map((row) => ({ ...row, statistic: undefined }))), results, executable);
}

function readJson(document: unknown, results: Results): void {
  const { context, benchmarks } = asObject(document);
  const { num_cpus, library_build_type, library_version, executable } = asObject(context);
  const version = asText(library_version);
  results.describe({
    cpu_count: num_cpus,
    build: library_build_type,
    framework: version && `Google Benchmark ${version}`,
  });
  // Random interleaving shuffles the entries, and namesakes are numbered in the order of their registration.
  const family = (entry: JsonObject) => asNumber(entry.family_index) ?? 0;
  const entries = asObjects(benchmarks).sort((a, b) => family(a) - family(b));
  addEntries(entries, results, asText(executable));
}

function readCsv(table: Table, results: Results): void {
  const header = table.header.map((column) => (OWN_COLUMN.test(column) ? column.toLowerCase() : column));
  const errorAt = header.indexOf("error_occurred");
  // The row of a failed or skipped benchmark ends before the counters.
  const rows = Array.from(table.rows, (cells) =>
    cells[errorAt] && cells.length > errorAt + 1 ? header.map((_, at) => cells[at] ?? "") : cells,
  );
  const padded = { ...table, rows };
  const filled = dataRows(padded, results.file);
  const figureColumns = header.flatMap((column, at) => (TEXT_COLUMNS.has(column) ? [] : [at]));
  const mark = decimalMarkOf(padded, filled, figureColumns, results);
  const entries = filled.map((row) => {
    const cells = header.map((column, at): [string, unknown] => {
      const cell = rows[row]?.[at]?.trim() ?? "";
      return [column, TEXT_COLUMNS.has(column) ? cell : parseNumber(cell, mark)];
    });
    const entry: JsonObject = Object.fromEntries(cells);
    const error = asText(entry.error_occurred)?.toLowerCase();
    return { ...entry, error_occurred: error === "true", skipped: error === "false" && !entry.real_time };
  });
  addEntries(entries, results);
}

export const googleBenchmark: Format = {
  name: "google-benchmark",
  aliases: ["googlecpp", "gbench"],
  title: "Google Benchmark: JSON, CSV and the console table",
  gated: "time",
  json: {
    recognises: (document) =>
      has(document, "benchmarks") &&
      (has(document.context, "num_cpus") || has(asArray(document.benchmarks)[0], "real_time", "cpu_time")),
    read: readJson,
  },
  log: { markers: ["CPU   Iterations", "CPU Iterations"], start: startConsole },
  table: { recognises: (table) => hasColumns(table, "name", "iterations", "real_time", "cpu_time"), read: readCsv },
};
