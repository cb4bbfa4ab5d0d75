// Decides which columns identify a row, which are figures, and which are notes.

import type { ColumnRole } from "../../model/reading.js";
import { bare } from "../../model/suggest.js";
import { parseUnit } from "../../model/units.js";
import { listed, quoted } from "../../model/words.js";
import { isNoFigure, splitUnit } from "../input/numbers.js";
import { folded, namesIn } from "../overrides.js";
import { NoResults, type Results } from "../results.js";
import { durationIn, isNumeric, looseNumber } from "./cells.js";
import { type Header, parseHeader } from "./headers.js";
import { isStatusColumn } from "./status.js";

export interface Column extends Header {
  index: number;
  header: string;
  /** Its name as a benchmark parameter. */
  param: string;
  role: ColumnRole;
  side: boolean;
  /** The distinct values in a sample of its rows. */
  sample: string[];
  /** Rewrites a cell from the notation of one tool to the usual one. */
  respell?: (cell: string) => string;
}

const NAME = /^(name|benchmark|bench|benchmark_name)$/;
const NOTE =
  /^(kernel_?name_?\d+|notes?|comments?|remarks?|description|host(name)?|commit|git_(sha|commit)|sha|iterations|rounds|samples)$/;
/** Columns that differ between two runs, or between the samples of one, and so cannot identify a row. */
const PER_RUN =
  /^(date|datetime|.*timestamp|(created|start|started|end|finish|finished)_(at|time)|created|run(_id)?|rep|repeat|repetition|trial|sample|iter|iteration|round)$/;
const DESCRIBING: [RegExp, ColumnRole][] = [
  [/^(units?|time_unit)$/, "unit"],
  [/^(better|direction)$/, "direction"],
];

function roleOf(column: Column): ColumnRole {
  const { param, header, sample } = column;
  const numbered = sample.every((cell) => /^\d+$/.test(cell));
  if (/^(|unnamed: ?\d+|index|#)$/i.test(header)) return numbered ? "ignored" : "key";
  if (PER_RUN.test(param) && (numbered || /date|stamp|created|_id|_at|_time/.test(param))) return "ignored";
  if (NOTE.test(param)) return "note";
  const describing = DESCRIBING.find(([pattern]) => pattern.test(param))?.[1];
  if (describing === "unit") return describing;
  if (describing && sample.every((cell) => /^(lower|higher|smaller|bigger|unknown)/i.test(cell))) return describing;
  if (isStatusColumn(param, sample)) return "status";
  if (column.figure === true && (column.unit !== "" || isNumericColumn(column))) return "figure";
  // A column called just `time` with values such as 10:00:01 holds times of day, not durations.
  const lasts = (cell: string) =>
    isNumeric(cell) || (durationIn(cell) !== undefined && (param !== "time" || !/^\d\d:\d\d:/.test(cell)));
  if (column.better === "lower" && column.figure === true && sample.some(lasts)) return "figure";
  if (column.figure === true && sample.every((cell) => /\d:\d\d/.test(cell))) return "ignored";
  if (column.figure === true && column.spread) return "note";
  return /^(value|score|result)$/.test(param) && isNumericColumn(column) ? "figure" : "key";
}

function applyFlags(columns: Column[], results: Results): void {
  const named = (flag: "key" | "metric" | "note") =>
    namesIn(results.options[flag]).flatMap((name) => {
      const byHeader = columns.filter(({ header }) => folded(header) === folded(name));
      const byMetric = columns.filter(({ metric }) => metric === folded(name));
      const bySpelling = columns.filter(({ header }) => bare(header) === bare(name));
      const found = [byHeader, byMetric].find(({ length }) => length > 0) ?? bySpelling;
      if (found.length > 0 || (flag === "metric" && columns.some(({ role }) => role === "metric"))) return found;
      const complaint = `--${flag} names ${quoted(name)}, but the columns are ${listHeaders(columns)}.`;
      if (flag !== "note") throw results.error(complaint);
      results.warn(complaint);
      return [];
    });
  const [keys, figures, notes] = [named("key"), named("metric"), named("note")];
  for (const column of columns) {
    if (figures.includes(column)) Object.assign(column, { role: "figure", side: false, spread: false });
    else if (keys.includes(column)) column.role = "key";
    else if (notes.includes(column)) column.role = "note";
    else if (column.role === "key" && keys.length > 0) column.role = "note";
    else if (column.role === "figure" && figures.length > 0) column.role = "ignored";
  }
}

function listHeaders(columns: Column[]): string {
  return listed(columns.map(({ header }) => header).filter(Boolean), 40);
}

/** Columns whose names would clash use their headers as written: `N` and `n`, or `time (ms)` and `time (us)`. */
function resolveNameClashes(columns: Column[], results: Results, line: number): void {
  for (const role of ["key", "figure"]) {
    const field = role === "key" ? "param" : "metric";
    const peers = columns.filter((column) => column.role === role);
    const shared = (column: Column) => peers.some((peer) => peer !== column && peer[field] === column[field]);
    for (const column of peers.filter(shared)) column[field] = column.header;
    const twice = peers.find(shared);
    if (twice) throw results.error(`two columns are called ${quoted(twice.header)}. Rename one.`, line);
  }
}

function describe(header: string, index: number, rows: string[][]): Column {
  const sample = [...new Set(rows.map((cells) => cells[index]?.trim() ?? ""))].filter(Boolean);
  const name = folded(header).replace(/\s+/g, "_");
  const param = NAME.test(name) || /^(|unnamed:_?\d+)$/.test(name) ? "name" : name;
  return { ...parseHeader(header), index, header, param, sample, role: "key", side: false };
}

/** Gives each column its role, from its header, some of the rows, and the flags. */
export function chooseColumns(header: string[], rows: string[][], results: Results, line: number): Column[] {
  const columns = header.map((name, index) => describe(name, index, rows));
  for (const column of columns) column.role = roleOf(column);
  const value = columns.find(({ label }) => /^(value|result|score)$/.test(label));
  const metric = columns.find(({ param }) => /^(metric|metric_name|measure|variable)$/.test(param));
  if (value && metric) [value.role, metric.role] = ["figure", "metric"];
  if (namesIn(results.options.metric).length === 0) findUnnamedFigures(columns);
  findOfferedLoad(columns, rows);
  applyKnownLayout(columns);
  applyFlags(columns, results);

  const figures = columns.filter(({ role }) => role === "figure");
  if (figures.length === 0) {
    const message = `no column holds figures: they are ${listHeaders(columns)}. Name one with --metric.`;
    throw new NoResults(message, { file: results.file, line });
  }
  if (figures.some(({ spread }) => !spread)) for (const column of figures) column.side ||= column.spread;
  // If no other column identifies a row, a column of kernels, descriptions or hosts does.
  const only = columns.find(({ param, role }) => role === "note" && /^(kernel|description|host)/.test(param));
  if (only && !results.options.note && !columns.some(({ role }) => role === "key")) only.role = "key";
  inferStatisticUnits(figures);
  resolveNameClashes(columns, results, line);
  applyUnits(figures, results);
  return columns;
}

/** `--unit ms` applies to the figures without a unit, or to all if each has one. `--unit COLUMN=ms` applies to one. */
function applyUnits(figures: Column[], { overrides }: Results): void {
  const someLackOne = figures.some(({ unit, side }) => unit === "" && !side);
  for (const column of figures) {
    const general = someLackOne && column.unit !== "" ? undefined : overrides.unit.general;
    column.unit = overrides.unit.for(column.header, column.metric) ?? general ?? column.unit;
    const ofUnit = parseUnit(column.unit).better;
    column.better =
      overrides.better.for(column.header) ??
      (ofUnit === "unknown" || column.unit === parseHeader(column.header).unit ? column.better : ofUnit);
  }
}

function isNumericColumn({ sample }: Column): boolean {
  const filled = sample.filter((cell) => !isNoFigure(cell));
  return filled.filter(isNumeric).length * 2 >= filled.length;
}

/** Measured values have many significant digits. Settings are whole, short like 0.1, or binary like 0.125. */
function looksMeasured({ sample }: Column): boolean {
  // 2.048 and 4,000 are taken for round settings with a thousands separator, but 1.234 is not.
  const ungrouped = (cell: string) =>
    Number(/^[1-9]\d{0,2}[.,]\d{3}$/.test(cell) && cell.replace(/\D/, "")) || undefined;
  const isGrouped = (cell: string) => [64, 100].some((step) => (ungrouped(cell) ?? 1) % step === 0);
  const numbers = sample.flatMap((cell) => (isGrouped(cell) ? 0 : (looseNumber(cell) ?? [])));
  const measured = numbers.filter((n) => !Number.isInteger(n * 64) && Number(n.toPrecision(2)) !== n);
  return measured.length * 2 > numbers.length;
}

/**
 * The first column of figures in a sweep that pads every number to six decimals, as Triton does. There 0.100000
 * is a setting, and a column with no numbers is an implementation that failed in every row.
 */
function firstOfPaddedSweep(columns: Column[]): number | undefined {
  const isPadded = ({ sample }: Column) => sample.every((cell) => /\.\d{6}$|e-\d/.test(cell) || isNoFigure(cell));
  const tail = columns.slice(columns.findLastIndex((column) => !isPadded(column)) + 1);
  if (!tail.some(looksMeasured)) return undefined;
  const isSetting = (column: Column) =>
    !looksMeasured(column) && column.sample.some(isNumeric) && column.sample.every((cell) => !/[1-9]\d?$/.test(cell));
  return tail.find((column) => column.index > 0 && !isSetting(column))?.index;
}

/** Makes figures of the columns whose values look measured. If there are none, it guesses from their position. */
function findUnnamedFigures(columns: Column[]): void {
  const numeric = columns.filter((c) => c.role === "key" && c.sample.length > 0 && isNumericColumn(c));
  const hasFigure = () => columns.some(({ role, spread }) => role === "figure" && !spread);
  const promote = (chosen: Column[]) => {
    for (const column of chosen) column.role = "figure";
  };
  const named = hasFigure();
  if (!named) promote(numeric.filter(({ figure }) => figure === "maybe"));
  promote(numeric.filter((c) => c.index > 0 && (c.unit === "" || c.figure === "maybe") && looksMeasured(c)));
  if (named) return;
  const padded = firstOfPaddedSweep(columns);
  if (padded !== undefined) {
    promote(columns.slice(padded).filter(({ role }) => role === "key"));
    return;
  }
  // Assume a sweep: the settings come first, and then a column for each implementation.
  const hasUnit = (cell: string) => splitUnit(cell).unit !== undefined;
  const hasFraction = (cell: string) => !Number.isInteger(looseNumber(cell) ?? 0);
  const first = numeric.findIndex((c) => c.index > 0 && c.sample.some((cell) => hasFraction(cell) || hasUnit(cell)));
  if (first >= 0) promote(numeric.slice(first));
  else if (!hasFigure()) promote(numeric.filter(({ index }) => index > 0).slice(-1));
}

function distinctRows(rows: string[][], columns: Column[]): number {
  return new Set(rows.map((cells) => columns.map(({ index }) => cells[index]).join("\n"))).size;
}

/** In a load sweep `qps` is a setting: its values are round, and the other keys do not tell rows apart. */
function findOfferedLoad(columns: Column[], rows: string[][]): void {
  const isRound = (n = 0.123) => Number(n.toPrecision(2)) === n || Number.isInteger(Math.log2(n));
  const figures = columns.filter(({ role }) => role === "figure");
  const load = figures.find(
    (c) => /^(qps|rps|tps)$/.test(c.param) && c.sample.every((cell) => isRound(looseNumber(cell))),
  );
  if (!load || figures.length < 2) return;
  const keys = columns.filter(({ role }) => role === "key");
  if (distinctRows(rows, [...keys, load]) > distinctRows(rows, keys)) load.role = "key";
}

/** A bare `p99` beside `mean_ms` is in milliseconds too. */
function inferStatisticUnits(figures: Column[]): void {
  const [unit, ...others] = new Set(figures.map((column) => column.unit).filter(Boolean));
  if (unit === undefined || others.length > 0 || parseUnit(unit).better === "unknown") return;
  for (const column of figures)
    if (column.statistic && !column.param.startsWith("err") && !column.sample.some((cell) => splitUnit(cell).unit))
      column.unit = unit;
}

/** What aiter's tuner chose for a shape. These are notes, so that a retuned row still matches its baseline. */
const TUNER_CHOICE = /^(kernel_?name|kernel_?id|block_m|ksplit|split_?k|run_1stage|libtype|solidx)$/;
const HYPERFINE_TIMES = ["mean", "stddev", "median", "user", "system", "min", "max"];

/** In the tuner's file only `us` is gated. The stage times and rates follow from it, and so are side figures. */
function aiterTuner(columns: Column[]): void {
  for (const column of columns) {
    if (TUNER_CHOICE.test(column.param)) column.role = "note";
    else if (column.role === "figure") column.side = column.param !== "us";
    if (column.param === "bw") column.unit = "GB/s";
  }
}

function hyperfine(columns: Column[]): void {
  for (const column of columns.filter(({ param }) => HYPERFINE_TIMES.includes(param))) {
    const gated = column.param === "median";
    Object.assign(column, { role: "figure", unit: "s", side: !gated, metric: gated ? "time" : `time.${column.param}` });
  }
}

/** `Relative` depends on the other commands, and the unit in the header changes from run to run. */
function hyperfineMarkdown(columns: Column[]): void {
  for (const column of columns) {
    if (column.param === "command") column.param = "name";
    else if (column.param === "relative") column.role = "ignored";
    else if (column.role === "figure") column.metric = column.label === "mean" ? "time" : `time.${column.label}`;
  }
}

/** The columns left of `Mean` are keys. Those right of it are derived, and are ignored except for `Allocated`. */
function benchmarkDotNet(columns: Column[]): void {
  const mean = columns.findIndex(({ param }) => param === "mean");
  const figure = { role: "figure", better: "lower" } as const;
  for (const column of columns) {
    column.role = column.index < mean ? "key" : "ignored";
    if (column.param === "method") column.param = "name";
    else if (column.index === mean) {
      const respell = (cell: string) => (cell.trim() === "NA" ? "NA (failed)" : cell);
      Object.assign(column, figure, { metric: "time", unit: "ns", respell });
    } else if (column.index > mean && column.param === "allocated") {
      const respell = (cell: string) => (cell.trim() === "-" ? "0" : cell.replace(/([KMG])B/, "$1iB"));
      Object.assign(column, figure, { metric: "memory", unit: "B", respell });
    }
  }
}

/** Corrects the roles in the tables of known tools, whose headers alone would mislead. */
function applyKnownLayout(columns: Column[]): void {
  const has = (...patterns: RegExp[]) => patterns.every((pattern) => columns.some(({ param }) => pattern.test(param)));
  if (has(/^us$/, /^kernel_?name\d*$/, /^(us1|bw|tflops)$/, /^(cu_num|us1|kernel_?id)$/)) aiterTuner(columns);
  if (has(/^command$/, /^median$/, /^user$/, /^system$/)) hyperfine(columns);
  if (has(/^command$/, /^mean_\[/, /^min_\[/, /^max_\[/)) hyperfineMarkdown(columns);
  const timed = (cell: string) => /\d\s[nuµμm]?s$|^NA$/.test(cell);
  const means = columns.find(({ param }) => param === "mean")?.sample;
  if (has(/^method$/, /^(error|stddev|ratio|allocated)$/) && means?.every(timed)) benchmarkDotNet(columns);
}
