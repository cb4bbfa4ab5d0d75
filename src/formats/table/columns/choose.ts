// Decides which columns identify a row, which are figures, and which are notes.

import type { ColumnRole } from "../../../model/reading.js";
import { bare } from "../../../model/text/suggest.js";
import { listed, quoted } from "../../../model/text/words.js";
import { parseUnit } from "../../../model/units.js";
import { isNoFigure, splitUnit } from "../../input/numbers.js";
import { folded, namesIn } from "../../overrides.js";
import { NoResults, type Results } from "../../results.js";
import { durationIn, isNumeric, looseNumber } from "../cells.js";
import { parseHeader } from "../headers.js";
import type { Body, Table } from "../table.js";
import { hasWord, isAmongSettings, NAMES, namesParameter, spelt, WORDS } from "../vocabulary.js";
import { type Column, isAllRound, isNumericColumn, looksMeasured, tellsRowsApart } from "./column.js";
import { applyKnownLayout } from "./known-layouts.js";
import { findQualityFigures } from "./quality.js";
import { findRecordFigures, holdsResults, trimIdentity } from "./record-fields.js";
import { isStatusColumn } from "./status.js";

/** The columns' roles are guessed from about this many rows, spread over the table. */
const SAMPLE_ROWS = 200;
/** Whether a column tells rows apart shows only if neighbouring rows are both in the sample. */
const MANY_ROWS = 20_000;

function roleOf(column: Column): ColumnRole {
  const { param, header, sample } = column;
  const numbered = sample.every((cell) => /^\d+$/.test(cell));
  if (NAMES.rowNumber.test(header)) return numbered ? "ignored" : "key";
  if (NAMES.moment.test(param) || (numbered && NAMES.repeatNumber.test(param))) return "ignored";
  if (NAMES.note.test(param)) return "note";
  if (NAMES.unit.test(param)) return "unit";
  if (NAMES.direction.test(param) && sample.every((cell) => /^(lower|higher|smaller|bigger|unknown)/i.test(cell)))
    return "direction";
  if (isAmongSettings(header)) return "key";
  if (isStatusColumn(param, sample)) return "status";
  if (column.figure === true && (column.unit !== "" || isNumericColumn(column))) return "figure";
  // A column called just `time` with values such as 10:00:01 holds times of day, not durations.
  const lasts = (cell: string) =>
    isNumeric(cell) || (durationIn(cell) !== undefined && (param !== "time" || !/^\d\d:\d\d:/.test(cell)));
  if (column.better === "lower" && column.figure === true && sample.some(lasts)) return "figure";
  if (column.figure === true && sample.every((cell) => /\d:\d\d/.test(cell))) return "ignored";
  if (column.figure === true && column.spread) return "note";
  if (sample.length > 0 && sample.every((cell) => /^(±|\+\/-) ?\d/.test(cell))) return "note";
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
  const param = NAMES.benchmark.test(name) || /^(|unnamed:_?\d+)$/.test(name) ? "name" : name;
  return { ...parseHeader(header), index, header, param, sample, role: "key", side: false };
}

/** Gives each column its role, from its header, some of the rows, and the flags. */
export function chooseColumns(table: Table, header: string[], body: Body, results: Results): Column[] {
  const sample = (count: number) => body.sample(count).map((row) => table.rows.at(row) ?? []);
  // A field that few records have would be missed by a small sample.
  const rows = sample(table.doubtful ? MANY_ROWS : SAMPLE_ROWS);
  const line = table.lineOf(-1);
  const columns = header.map((name, index) => describe(name, index, rows));
  for (const column of columns) column.role = roleOf(column);
  const values = columns.filter(({ label }) => NAMES.value.test(label));
  const metric = columns.find(({ param }) => NAMES.metric.test(param));
  if (metric && values.length > 0) {
    metric.role = "metric";
    for (const value of values) value.role = "figure";
  }
  const { format } = results.options;
  const wanted = namesIn(results.options.metric).map(bare);
  if (table.doubtful) findRecordFigures(columns);
  if (table.doubtful || wanted.length === 0) findUnnamedFigures(columns, table.doubtful);
  findOfferedLoad(columns, rows);
  findCounts(columns, () => sample(MANY_ROWS));
  findModelCost(columns);
  applyKnownLayout(columns);
  if (table.doubtful) {
    const asked = format === "records" || format === "printed" || columns.some((c) => wanted.includes(bare(c.header)));
    if (!asked && !holdsResults(columns))
      throw new NoResults("it holds no measured values.", { file: results.file, line });
    trimIdentity(columns, rows);
  }
  findQualityFigures(columns, rows, results);
  applyFlags(columns, results);

  const figures = columns.filter(({ role }) => role === "figure");
  if (figures.length === 0) {
    const message = `no column holds measured values. The columns are ${listHeaders(columns)}. Name one with --metric (\`metric\` in pacegate.yml).`;
    throw new NoResults(message, { file: results.file, line });
  }
  if (figures.some(({ spread, quality }) => !spread && !quality))
    for (const column of figures) column.side ||= column.spread;
  // If no other column identifies a row, a column of kernels, descriptions or hosts does.
  const only = columns.find(({ param, role }) => role === "note" && NAMES.spareIdentity.test(param));
  if (only && !results.options.note && !columns.some(({ role }) => role === "key")) only.role = "key";
  if (namesIn(results.options.key).length === 0) markGuessedKeys(columns, rows);
  inferStatisticUnits(figures);
  resolveNameClashes(columns, results, line);
  applyUnits(figures, results, line);
  return columns;
}

/** `--unit ms` applies to the figures without a unit, or to all if each has one. `--unit COLUMN=ms` applies to one. */
function applyUnits(figures: Column[], results: Results, line: number): void {
  const { overrides } = results;
  const someLackOne = figures.some(({ unit, side, quality }) => unit === "" && !side && !quality);
  for (const column of figures) {
    const general = column.quality || (someLackOne && column.unit !== "") ? undefined : overrides.unit.general;
    column.unit = overrides.unit.for(column.header, column.metric) ?? general ?? column.unit;
    const ofUnit = parseUnit(column.unit).better;
    column.better =
      overrides.better.for(column.header) ??
      (ofUnit === "unknown" || column.unit === parseHeader(column.header).unit ? column.better : ofUnit);
    if (column.better !== "unknown") continue;
    if (!column.conflict) column.better = column.unit === "%" ? "unknown" : column.hint;
    else if (!overrides.better.general && !overrides.better.for(column.metric)) {
      const advice = `Say which is better with --better "${column.header}=higher" or =lower (\`better\` in pacegate.yml).`;
      results.warn(`${quoted(column.header)} is not gated: ${column.conflict}. ${advice}`, line);
    }
  }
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
function findUnnamedFigures(columns: Column[], anyOrder = false): void {
  const isSet = ({ header, label }: Column) => isAmongSettings(header) || (anyOrder && hasWord(label, WORDS.setting));
  const numeric = columns.filter(
    (c) => c.role === "key" && c.sample.some(isNumeric) && isNumericColumn(c) && !isSet(c),
  );
  const hasFigure = () => columns.some(({ role, spread }) => role === "figure" && !spread);
  const promote = (chosen: Column[]) => {
    for (const column of chosen) column.role = "figure";
  };
  const named = hasFigure();
  if (!named) promote(numeric.filter(({ figure }) => figure === "maybe"));
  promote(
    numeric.filter((c) => (anyOrder || c.index > 0) && (c.unit === "" || c.figure === "maybe") && looksMeasured(c)),
  );
  if (named || (anyOrder && hasFigure())) return;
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

/** In a load sweep `qps` is a setting: its values are round, and the other keys do not tell rows apart. */
function findOfferedLoad(columns: Column[], rows: string[][]): void {
  const figures = columns.filter(({ role }) => role === "figure");
  const load = figures.find((c) => NAMES.offeredLoad.test(c.param) && isAllRound(c));
  if (!load || figures.length < 2) return;
  if (tellsRowsApart(load, columns, rows)) load.role = "key";
}

/** A count of work done moves with the speed, and so is a note, unless a sweep sets it to round numbers. */
function findCounts(columns: Column[], rows: () => string[][]): void {
  const counts = columns.filter((c) => c.role === "key" && NAMES.count.test(spelt(c.header)) && isNumericColumn(c));
  for (const count of counts) count.role = "note";
  for (const count of counts) if (isAllRound(count) && tellsRowsApart(count, columns, rows())) count.role = "key";
}

/** No vocabulary is complete, so the judge is told which keys might be counts that it does not know. */
function markGuessedKeys(columns: Column[], rows: string[][]): void {
  const firstFigure = columns.findIndex(({ role }) => role === "figure");
  const mayBeResult = (label: string, index: number) =>
    hasWord(label, WORDS.tallied) || (index > firstFigure && hasWord(label, WORDS.setOrMeasured));
  const isKnown = ({ header, param, label, index }: Column) =>
    param.length < 3 ||
    namesParameter(header) ||
    isAmongSettings(header) ||
    NAMES.verbatim.test(param) ||
    hasWord(label, WORDS.setting) ||
    (hasWord(label, WORDS.dimension) && !mayBeResult(label, index));
  for (const column of columns)
    if (column.role === "key" && column.index > 0 && !isKnown(column) && column.sample.some(isNumeric))
      column.guessed = isNumericColumn(column) && !tellsRowsApart(column, columns, rows);
}

/** Beside the size of a model, `GFLOPs` is most likely what one pass costs. */
function findModelCost(columns: Column[]): void {
  const sized = columns.some(
    (c) => hasWord(c.label, WORDS.modelSize) && !c.header.includes(".") && c.sample.some(isNumeric),
  );
  const models = columns.some(({ param }) => param === "model");
  for (const column of columns) {
    if (!/^[kmg]?flops$/i.test(column.unit) || !(sized || (models && column.unit.endsWith("FLOPs")))) continue;
    Object.assign(column, { better: "unknown", hint: "unknown", conflict: "it may be a model's cost, or a rate" });
  }
}

/** A bare `p99` beside `mean_ms` is in milliseconds too. */
function inferStatisticUnits(figures: Column[]): void {
  const [unit, ...others] = new Set(figures.map((column) => (column.quality ? "" : column.unit)).filter(Boolean));
  if (unit === undefined || others.length > 0 || parseUnit(unit).better === "unknown") return;
  for (const column of figures)
    if (column.statistic && !column.param.startsWith("err") && !column.sample.some((cell) => splitUnit(cell).unit))
      column.unit = unit;
}
