// TensorRT-LLM's base_perf.csv and perf_script_test_results.csv. The editor of golden files uses the same rows.

import { PacegateError } from "../../model/error.js";
import type { Golden, Limit } from "../../model/golden.js";
import type { Direction } from "../../model/run.js";
import { withoutSecrets } from "../../model/text/secrets.js";
import { listed, plural, quoted } from "../../model/text/words.js";
import type { Figure } from "../figure.js";
import type { Format } from "../format.js";
import { isNoFigure, parseNumber } from "../input/numbers.js";
import type { Results } from "../results.js";
import { decimalMarkOf } from "../table/decimal.js";
import { hasColumns, recordsOf, type Table } from "../table/table.js";

interface PerfRow {
  row: number;
  cells: Record<string, string>;
  benchmark: string;
  metric: string;
  /** The device subtype, or "" for a row that applies to all devices. */
  device: string;
}

/** The unit and direction that a metric's name implies. Sizes have no fixed unit, and a KV cache no fixed direction. */
const METRIC_TYPES: [RegExp, unit: string, better: Direction][] = [
  [/^build_time$/, "s", "lower"],
  [/(time|latency|ttft|tpot|itl|e2el)$/, "ms", "lower"],
  [/token_throughput$/, "tokens/s", "higher"],
  [/seq_throughput$/, "seq/s", "higher"],
  [/throughput/, "", "higher"],
  [/memory|engine_size/, "", "lower"],
];

export function kindOf(metric: string): { unit: string; better: Direction } {
  const [, unit = "", better = "unknown"] = METRIC_TYPES.find(([pattern]) => pattern.test(metric)) ?? [];
  return { unit, better };
}

function keyOf({ benchmark, metric }: PerfRow): string {
  return `${benchmark}\n${metric}`;
}

function perfRows(table: Table, file: string): PerfRow[] {
  return recordsOf(table, file).map(({ row, cells }) => {
    const benchmark = cells.perf_case_name?.normalize();
    if (!benchmark)
      throw new PacegateError("this row has no perf_case_name. Give it one.", { file, line: table.lineOf(row) });
    const metric = (cells.metric_type || "perf_metric").toLowerCase();
    return { row, cells, benchmark, metric, device: cells.device_subtype ?? "" };
  });
}

/** The baseline's rows for a device. A row for that device overrides a row that applies to all devices. */
export function rowsForDevice(table: Table, file: string, device: string | undefined): PerfRow[] {
  const rows = perfRows(table, file);
  const chosen = new Map<string, PerfRow>();
  for (const row of rows) {
    if (device && row.device && row.device !== device) continue;
    const key = keyOf(row);
    const earlier = chosen.get(key);
    if (earlier && (earlier.device === row.device || !device)) {
      const devices = listed([...new Set(rows.map((one) => one.device).filter(Boolean))], 50);
      const advice = earlier.device === row.device ? "Take one out." : `Pass --machine with one of ${devices}.`;
      const message = `${quoted(row.benchmark)} is on line ${table.lineOf(earlier.row)} too. ${advice}`;
      throw new PacegateError(message, { file, line: table.lineOf(row.row) });
    }
    if (!earlier?.device) chosen.set(key, row);
  }
  return [...chosen.values()];
}

const GOLDEN: Golden = { failOn: ["regressed", "improved", "added", "removed", "failed"], lists: "everything" };
const NUMBERS = ["perf_metric", "threshold", "absolute_threshold"];
/** The columns that are copied from the results when a row is added to the baseline. */
const CARRIED = ["network_name", "test_name", "metric_type", "threshold", "absolute_threshold", "device_subtype"];

type NumberIn = (row: PerfRow, column: string) => number | undefined;

function numberReader(table: Table, results: Results): NumberIn {
  const missing = ["perf_case_name", "perf_metric"].find((column) => !hasColumns(table, column));
  if (missing) throw results.error(`there is no column ${missing}. Add it, or pass --format table.`, table.lineOf(-1));
  const columns = table.header.flatMap((name, at) => (NUMBERS.includes(name.toLowerCase()) ? at : []));
  const mark = decimalMarkOf(table, Array(table.rows.length).keys(), columns, results);
  return ({ row, cells }, column) => {
    const cell = cells[column] ?? "";
    const number = parseNumber(cell, mark);
    if (number !== undefined || isNoFigure(cell)) return number;
    throw results.error(
      `${quoted(cell)} in the column ${column} is not a number. Correct the cell.`,
      table.lineOf(row),
    );
  };
}

/** `-maxbs:512-input_output_len:128,128`, where a key or a value may hold an underscore. */
const HYPHENATED = /(?<=^|[-[]|\]_)([a-z]\w*):([^-:[\]]+)(?=[-\]]|$)/gi;
/** The disaggregated tests write `_bs:32_ccbackend:NIXL]_con:16`, where a value may hold a hyphen. */
const UNDERSCORED = /(?<=^|[_[])([a-z][a-z\d]*):([^_:[\]]+)(?=[_\]]|$)/gi;
/** They give the input and output lengths no key: `_8k1k_`. */
const LENGTHS = /_(\d+k\d+k)_/;

function paramsIn(name: string): Record<string, string> {
  const style = /[^:]:[^-_:[\]]+_[a-z][a-z\d]*:/i.test(name) ? UNDERSCORED : HYPHENATED;
  const params = Object.fromEntries(
    [...withoutSecrets(name).matchAll(style)].map(([, param, value]) => [param, value]),
  );
  const lengths = style === UNDERSCORED && LENGTHS.exec(name)?.[1];
  return lengths ? { input_output_len: lengths, ...params } : params;
}

function clocksOf({ sm_clk = "", mem_clk = "" }: PerfRow["cells"]): Figure["gpu"] {
  const [clock, memoryClock] = [sm_clk, mem_clk].map((cell) => Math.max(0, parseNumber(cell) ?? 0) || undefined);
  return clock || memoryClock ? { clock, memoryClock } : undefined;
}

function figureOf({ benchmark, metric, cells }: PerfRow): Figure {
  return {
    name: benchmark,
    spelled: paramsIn(benchmark),
    metric,
    ...kindOf(metric),
    gpu: clocksOf(cells),
    side: metric === "build_time",
  };
}

/** A positive threshold means that lower is better. Zero or a negative one means that higher is. */
const directionOf = (threshold: number) => (threshold > 0 ? "lower" : "higher");

function readResults(table: Table, results: Results): void {
  const numberIn = numberReader(table, results);
  const rows = perfRows(table, results.file);
  const device = results.options.machine ?? rows.find((row) => row.device)?.device;
  results.machine = device;
  const own = new Set(rows.filter((row) => row.device === device).map(keyOf));
  const hasDevices = rows.some((row) => row.device);
  const seen = new Set<string>();
  for (const row of rows) {
    const warn = (message: string) => results.warn(message, table.lineOf(row.row));
    if (row.device && row.device !== device && (results.options.machine || own.has(keyOf(row)))) {
      warn(
        `this row is for ${row.device}, and only ${device} is compared. --machine (\`machine\` in pacegate.yml) picks the device.`,
      );
      continue;
    }
    if (seen.size === seen.add(keyOf(row)).size) warn(`${quoted(row.benchmark)} is given again. Its median counts.`);
    const { state, network_name: network = "" } = row.cells;
    if (hasDevices && !row.device && network.includes("_autodeploy")) {
      warn("this AutoDeploy row has no device_subtype, and is skipped.");
      continue;
    }
    const failure = state && !/^(valid|passed)$/i.test(state) ? `its state is ${quoted(state)}` : undefined;
    const figure = figureOf(row);
    const threshold = numberIn(row, "threshold");
    if (figure.better === "unknown" && threshold !== undefined) figure.better = directionOf(threshold);
    const numbers = { threshold, absolute_threshold: numberIn(row, "absolute_threshold") };
    const notes = { ...Object.fromEntries(CARRIED.map((column) => [column, row.cells[column]])), ...numbers };
    const value = failure ? parseNumber(row.cells.perf_metric ?? "") : numberIn(row, "perf_metric");
    results.add({ ...figure, value, failure, notes });
  }
}

const THRESHOLD_PROBLEMS = {
  blank: "no threshold, so pacegate's own limits apply",
  sign: "a threshold whose sign contradicts the metric's name, so a slowdown is called an improvement",
  zero: "an allowance that would let the value fall to zero and pass",
};

function readBaseline(table: Table, results: Results): void {
  const numberIn = numberReader(table, results);
  const problemRows: Record<keyof typeof THRESHOLD_PROBLEMS, number[]> = { blank: [], sign: [], zero: [] };
  results.golden = GOLDEN;
  const { machine } = results.options;
  const devices = [...new Set(perfRows(table, results.file).flatMap(({ device }) => device || []))];
  if (machine && devices.length > 0 && !devices.includes(machine)) {
    results.warn(`no row is for the device ${quoted(machine)}. There are ${listed(devices, 50)}.`);
  }
  for (const row of rowsForDevice(table, results.file, machine)) {
    const figure = { ...figureOf(row), value: numberIn(row, "perf_metric") };
    const threshold = numberIn(row, "threshold");
    if (threshold === undefined) {
      problemRows.blank.push(row.row);
      results.add(figure);
      continue;
    }
    const [allowance, absolute] = [Math.abs(threshold), Math.abs(numberIn(row, "absolute_threshold") ?? 0)];
    const limit: Limit = { worse: allowance, better: allowance, absolute, scale: "current" };
    const better = directionOf(threshold);
    if (figure.better !== "unknown" && figure.better !== better) problemRows.sign.push(row.row);
    if (better === "higher" && figure.value && figure.value <= absolute) problemRows.zero.push(row.row);
    results.add({ ...figure, better, limit });
  }
  for (const [problem, text] of Object.entries(THRESHOLD_PROBLEMS)) {
    const lines = problemRows[problem as keyof typeof THRESHOLD_PROBLEMS].map((row) => table.lineOf(row));
    const subject =
      lines.length === 1 ? "this row has" : `${plural(lines.length, "row")} (lines ${listed(lines.map(String))}) have`;
    if (lines.length > 0) results.warn(`${subject} ${text}.`, lines[0]);
  }
}

const isPerfTable = (table: Table) =>
  hasColumns(table, "perf_case_name") || hasColumns(table, "perf_metric", "absolute_threshold");

export const tensorrtLlmResults: Format = {
  name: "tensorrt-llm-results",
  title: "TensorRT-LLM: perf_script_test_results.csv",
  gated: "all but BUILD_TIME",
  table: {
    recognises: (table) =>
      isPerfTable(table) && ["state", "network_hash", "start_timestamp"].some((name) => hasColumns(table, name)),
    read: readResults,
  },
};

export const tensorrtLlm: Format = {
  name: "tensorrt-llm",
  title: "TensorRT-LLM: base_perf.csv",
  gated: "all but BUILD_TIME, by [its own limits](golden.md)",
  table: {
    recognises: isPerfTable,
    read: (table, results) => (results.options.side === "current" ? readResults : readBaseline)(table, results),
  },
};
