import type { Format } from "../format.js";
import { asArray, asNumber, asObject, asObjects, asText, has, type JsonObject } from "../input/json.js";
import { parseNumber } from "../input/numbers.js";
import type { Results } from "../results.js";
import { decimalMarkOf } from "../table/decimal.js";
import { dataRows, hasColumns, type Table } from "../table/table.js";
import { consoleTable } from "./google-benchmark-console.js";
import { addRows, failureOf, isComplexity, type Row, withStatistics } from "./google-benchmark-rows.js";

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
    failure: entry.error_occurred === true ? failureOf(asText(entry.error_message)) : undefined,
  };
}

function addEntries(entries: JsonObject[], results: Results): void {
  const rows = entries.flatMap((entry, index) => {
    const name = asText(entry.name ?? entry.run_name);
    if (name === undefined) results.warn(`benchmark ${index + 1} has no name, and is passed over.`);
    if (name === undefined || entry.skipped === true) return [];
    const row = rowOf(entry, name);
    return isComplexity({ name, iterations: row.iterations }) ? [] : [row];
  });
  const marked = entries.some((entry) => has(entry, "run_type", "run_name"));
  addRows(marked ? rows : withStatistics(rows.map((row) => ({ ...row, statistic: undefined }))), results);
}

function readJson(document: unknown, results: Results): void {
  const { context, benchmarks } = asObject(document);
  const { num_cpus, library_build_type, library_version } = asObject(context);
  const version = asText(library_version);
  results.describe({
    cpu_count: num_cpus,
    build: library_build_type,
    framework: version && `Google Benchmark ${version}`,
  });
  addEntries(asObjects(benchmarks), results);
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
  log: consoleTable,
  table: { recognises: (table) => hasColumns(table, "name", "iterations", "real_time", "cpu_time"), read: readCsv },
};
