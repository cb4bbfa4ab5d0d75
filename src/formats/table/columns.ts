// Which columns identify a row, which are figures, and which are notes.

import type { ColumnRole } from "../../model/source.js";
import { parseUnit } from "../../model/units.js";
import { listed, quoted } from "../../model/words.js";
import { isNoFigure, splitUnit } from "../input/numbers.js";
import { folded, namesIn } from "../overrides.js";
import { NoResults, type Results } from "../results.js";
import { isNumeric, looseNumber } from "./cells.js";
import { type Header, parseHeader } from "./headers.js";

export interface Column extends Header {
  index: number;
  header: string;
  /** What it is called as a parameter. */
  param: string;
  role: ColumnRole;
  side: boolean;
  /** Some of its distinct values. */
  sample: string[];
}

const NAME = /^(name|benchmark|bench|benchmark_name)$/;
const NOTE =
  /^(kernel_?name_?\d+|notes?|comments?|remarks?|description|host(name)?|commit|git_(sha|commit)|sha|iterations|rounds)$/;
/** These differ between two runs, or between the samples of one. */
const PER_RUN =
  /^(date|datetime|.*timestamp|created(_at)?|run(_id)?|rep|repeat|repetition|trial|sample|iter|iteration|round)$/;
const DESCRIBING: [RegExp, ColumnRole][] = [
  [/^(units?|time_unit)$/, "unit"],
  [/^(better|direction)$/, "direction"],
];
const STATUS = /^(status|state|result|outcome)$/;
const STATUS_WORD = /^(ok|pass|succe|valid|done|complete|skip)/i;
export const FAILURE_WORD = /^(fail|error|crash|timeout|timed.out|oom|invalid|abort|killed)/i;
/** What aiter's tuner chose for a shape. A retuned row must still meet its old self. */
const TUNER_CHOICE = /^(kernel_?name|kernel_?id|block_m|ksplit|split_?k|run_1stage|libtype|solidx)$/;

function isNumericColumn({ sample }: Column): boolean {
  const filled = sample.filter((cell) => !isNoFigure(cell));
  return filled.filter(isNumeric).length * 2 >= filled.length;
}

/** Measured values have digits to spare. Settings are whole, short like 0.1, or binary like 0.125. */
function looksMeasured({ sample }: Column): boolean {
  const numbers = sample.flatMap(
    (cell) => looseNumber(cell.replace(/[.,](?=\d{3}\b(?![.,]))(?<=^[1-9]\d{0,2}.)/, "")) ?? [],
  );
  const measured = numbers.filter((n) => !Number.isInteger(n * 64) && Number(n.toPrecision(2)) !== n);
  return measured.length * 2 > numbers.length;
}

function roleOf(column: Column): ColumnRole {
  const { param, header, sample } = column;
  const numbered = sample.every((cell) => /^\d+$/.test(cell));
  if (/^(|unnamed: ?\d+|index|#)$/i.test(header)) return numbered ? "ignored" : "key";
  if (PER_RUN.test(param) && (numbered || /date|stamp|created|_id/.test(param))) return "ignored";
  if (NOTE.test(param)) return "note";
  const describing = DESCRIBING.find(([pattern]) => pattern.test(param))?.[1];
  if (describing === "unit") return describing;
  if (describing && sample.every((cell) => /^(lower|higher|smaller|bigger|unknown)/i.test(cell))) return describing;
  if (STATUS.test(param) && sample.every((cell) => STATUS_WORD.test(cell) || FAILURE_WORD.test(cell))) return "status";
  if (column.figure === true && (column.unit !== "" || isNumericColumn(column))) return "figure";
  if (column.figure === true && sample.every((cell) => /\d:\d\d/.test(cell))) return "ignored";
  if (column.figure === true && column.spread) return "note";
  return /^(value|score|result)$/.test(param) && isNumericColumn(column) ? "figure" : "key";
}

/** Figures that no header gives away: they look measured, or else there would be none at all. */
function findUnnamedFigures(columns: Column[]): void {
  const numeric = columns.filter((c) => c.role === "key" && c.sample.length > 0 && isNumericColumn(c));
  const hasFigure = () => columns.some(({ role, spread }) => role === "figure" && !spread);
  const promote = (chosen: Column[]) => {
    for (const column of chosen) column.role = "figure";
  };
  const named = hasFigure();
  if (!named) promote(numeric.filter(({ figure }) => figure === "maybe"));
  promote(numeric.filter((column) => column.index > 0 && column.unit === "" && looksMeasured(column)));
  if (named) return;
  // As in a sweep: the settings come first, and then a column for each implementation.
  const hasUnit = (cell: string) => splitUnit(cell).unit !== undefined;
  const hasFraction = (cell: string) => !Number.isInteger(looseNumber(cell) ?? 0);
  const first = numeric.findIndex((c) => c.index > 0 && c.sample.some((cell) => hasFraction(cell) || hasUnit(cell)));
  if (first >= 0) promote(numeric.slice(first));
  else if (!hasFigure()) promote(numeric.filter(({ index }) => index > 0).slice(-1));
}

/** In a tuner's file `us` is the result. The stages and rates follow from it, and the rest is how it got there. */
function applyTunerLayout(columns: Column[]): void {
  const has = (pattern: RegExp) => columns.some(({ param }) => pattern.test(param));
  if (!has(/^us$/) || !has(/^kernel_?name\d*$/) || !has(/^(us1|bw|tflops)$/) || !has(/^(cu_num|us1|kernel_?id)$/))
    return;
  for (const column of columns) {
    if (TUNER_CHOICE.test(column.param)) column.role = "note";
    else if (column.role === "figure") column.side = column.param !== "us";
    if (column.param === "bw") column.unit = "GB/s";
  }
}

function applyFlags(columns: Column[], results: Results): void {
  const named = (flag: "key" | "metric" | "note") =>
    namesIn(results.options[flag]).flatMap((name) => {
      const byHeader = columns.filter(({ header }) => folded(header) === folded(name));
      const found = byHeader.length > 0 ? byHeader : columns.filter(({ metric }) => metric === folded(name));
      if (found.length > 0 || (flag === "metric" && columns.some(({ role }) => role === "metric"))) return found;
      const complaint = `--${flag} names ${quoted(name)}, but the columns are ${listed(headersOf(columns), 40)}.`;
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

function headersOf(columns: Column[]): string[] {
  return columns.map(({ header }) => header).filter(Boolean);
}

/** Two columns must not share a name. `N` and `n` keep their case; two figures keep their units. */
function keepApart(columns: Column[], results: Results, line: number): void {
  for (const [role, field] of [
    ["key", "param"],
    ["figure", "metric"],
  ] as const) {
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
  applyTunerLayout(columns);
  applyFlags(columns, results);

  const figures = columns.filter(({ role }) => role === "figure");
  if (figures.length === 0) {
    const message = `no column holds figures: they are ${listed(headersOf(columns), 40)}. Name one with --metric.`;
    throw new NoResults(message, { file: results.file, line });
  }
  if (figures.some(({ spread }) => !spread)) for (const column of figures) column.side ||= column.spread;
  // A table of kernels by name has nothing else to go by.
  const kernel = columns.find(({ param, role }) => role === "note" && param.startsWith("kernel"));
  if (kernel && !results.options.note && !columns.some(({ role }) => role === "key")) kernel.role = "key";
  keepApart(columns, results, line);
  applyUnits(figures, results);
  return columns;
}

/** `--unit ms` is for the figures that have none, if there are any. `--unit COLUMN=ms` is for that one. */
function applyUnits(figures: Column[], { overrides }: Results): void {
  const someLackOne = figures.some(({ unit, side }) => unit === "" && !side);
  for (const column of figures) {
    const general = someLackOne && column.unit !== "" ? undefined : overrides.unit.general;
    column.unit = overrides.unit.for(column.header, column.metric) ?? general ?? column.unit;
    const ofUnit = parseUnit(column.unit).better;
    column.better = overrides.better.for(column.header) ?? (ofUnit === "unknown" ? column.better : ofUnit);
  }
}
