// Which columns identify a row, which are figures, and which are notes.

import type { ColumnRole } from "../../model/source.js";
import { bare } from "../../model/suggest.js";
import { parseUnit } from "../../model/units.js";
import { listed, quoted } from "../../model/words.js";
import { folded, namesIn } from "../overrides.js";
import { NoResults, type Results } from "../results.js";
import { durationIn, isNumeric } from "./cells.js";
import { findOfferedLoad, findUnnamedFigures, isNumericColumn, lendUnitToStatistics } from "./guesses.js";
import { type Header, parseHeader } from "./headers.js";
import { applyKnownLayout } from "./layouts.js";
import { isStatusColumn } from "./status.js";

export interface Column extends Header {
  index: number;
  header: string;
  /** What it is called as a parameter. */
  param: string;
  role: ColumnRole;
  side: boolean;
  /** Some of its distinct values. */
  sample: string[];
  /** Turns a figure from its writer's own spelling into the usual one. */
  respell?: (cell: string) => string;
}

const NAME = /^(name|benchmark|bench|benchmark_name)$/;
const NOTE =
  /^(kernel_?name_?\d+|notes?|comments?|remarks?|description|host(name)?|commit|git_(sha|commit)|sha|iterations|rounds|samples)$/;
/** These differ between two runs, or between the samples of one. */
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
  // A bare `time` such as 10:00:01 is when it ran.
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
  findOfferedLoad(columns, rows);
  applyKnownLayout(columns);
  applyFlags(columns, results);

  const figures = columns.filter(({ role }) => role === "figure");
  if (figures.length === 0) {
    const message = `no column holds figures: they are ${listed(headersOf(columns), 40)}. Name one with --metric.`;
    throw new NoResults(message, { file: results.file, line });
  }
  if (figures.some(({ spread }) => !spread)) for (const column of figures) column.side ||= column.spread;
  // A table of kernels by name, or of hosts, has nothing else to go by.
  const only = columns.find(({ param, role }) => role === "note" && /^(kernel|description|host)/.test(param));
  if (only && !results.options.note && !columns.some(({ role }) => role === "key")) only.role = "key";
  lendUnitToStatistics(figures);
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
    column.better =
      overrides.better.for(column.header) ??
      (ofUnit === "unknown" || column.unit === parseHeader(column.header).unit ? column.better : ofUnit);
  }
}
