// The steps of choosing columns that only JSON and printed tables need, since they hold much besides results.

import { parseUnit } from "../../../model/units.js";
import { isNoFigure, splitUnit } from "../../input/numbers.js";
import { isNumeric, isRound, looseNumber } from "../cells.js";
import { parseHeader } from "../headers.js";
import { isAmongSettings, NAMES, namesParameter, spelt, WORDS } from "../vocabulary.js";
import { type Column, isAllRound, looksMeasured, tellsRowsApart } from "./column.js";

/** Corrects what the names alone get wrong in records, which mix their figures with much else. */
export function findRecordFigures(columns: Column[]): void {
  const isClockTime = (cell: string) => /^\d{4}-\d\d-\d\d|^1[5-9]\d{8}(\d{3})?(\.\d+)?$/.test(cell);
  for (const column of columns) {
    const { role, sample, param, label, unit } = column;
    const dated = sample.length > 0 && sample.every(isClockTime) && unit === "" && column.better !== "higher";
    if (dated || NAMES.moment.test(spelt(column.header))) column.role = "ignored";
    else if (role === "figure" && !sample.some(isNumeric) && !sample.every(isNoFigure) && unit === "")
      column.role = "key";
    else if (param === "total" && sample.every((cell) => /^\d+$/.test(cell))) column.role = "note";
    else if (role === "note" && param === "samples" && looksMeasured(column)) column.role = "figure";
    else if (role === "key" && NAMES.value.test(label) && sample.some(isNumeric)) column.role = "figure";
  }
  const size = columns.find(({ param, role }) => param === "size" && role === "key");
  const files = columns.some(
    ({ param, sample }) =>
      /^(name|file|path)$/.test(param) && sample.some((cell) => /\.(m?js|css|wasm|html)$/.test(cell)),
  );
  if (!size || !files || columns.some(({ role }) => role === "figure")) return;
  for (const column of columns.filter(({ label }) => /(^|_)size$/.test(label)))
    Object.assign(column, { role: "figure", better: "lower" });
}

function measuresPerformance(column: Column, columns: Column[]): boolean {
  const { label, sample, spread } = column;
  const numbers = sample.flatMap((cell) => looseNumber(cell) ?? []);
  if (spread || numbers.length === 0) return false;
  const cellsOf = (role: string) =>
    ((role === "unit" || NAMES.value.test(label)) && columns.find((c) => c.role === role)?.sample) || [];
  const words = [label, ...cellsOf("metric")].flatMap((name) => name.toLowerCase().split(/[\s_]/));
  const written = [column.unit, ...cellsOf("unit"), ...sample.map((cell) => splitUnit(cell).unit ?? "")];
  const units = written.map(parseUnit);
  const says = (kind: Set<string>) => words.some((word) => kind.has(word));
  if (says(WORDS.space) && !says(WORDS.rate)) {
    const ofMachine = says(WORDS.spare) || words.includes("total") || words.includes("used");
    return says(WORDS.footprint) || (sample.length > 1 && !ofMachine);
  }
  const timed = says(WORDS.time) || units.some(({ base }) => base === "s");
  if (!timed && !says(WORDS.rate) && !units.some(({ better }) => better === "higher")) {
    // A list of files with their sizes is a report on a bundle, and a list of means is a summary of samples.
    return sample.length > 1 && (NAMES.average.test(label) || (label === "size" && column.better === "lower"));
  }
  const tested = columns.some(({ param, sample: [cell] }) => param === "failed" && /^(true|false)$/.test(cell ?? ""));
  if (tested && label === "duration") return false;
  if (sample.length > 1) return true;
  const named = columns.some(({ param, role }) => role === "key" && (param === "name" || param === "model"));
  const dated = columns.some(({ param }) => NAMES.provenance.test(param) || NAMES.moment.test(param));
  if (timed && label !== "" && NAMES.wholeRun.test(label) && dated && !named) return false;
  // One round number is most likely a setting.
  return !numbers.every(isRound) || says(WORDS.centre) || (named && columns.length <= 3) || words.includes("latency");
}

/** Tells benchmark results from the other JSON and text that lie around: configs, manifests, test reports and logs. */
export function holdsResults(columns: Column[]): boolean {
  const has = (...params: string[]) => params.every((name) => columns.some(({ param }) => param === name));
  const isLog = has("level", "msg") || has("level", "message") || has("action", "package") || has("pid", "command");
  if (isLog || columns.some(({ param }) => NAMES.otherOutput.test(param))) return false;
  return columns.some((column) => column.role === "figure" && measuresPerformance(column, columns));
}

/**
 * Records carry much that is no part of their identity, and any of it that moved would rename the row. So a field that
 * follows the figures, or says where the record came from, stays a key only if it names a parameter or tells rows apart.
 */
export function trimIdentity(columns: Column[], rows: string[][]): void {
  const firstFigure = columns.findIndex(({ role }) => role === "figure");
  const isUnround = (column: Column) => column.sample.some(isNumeric) && !isAllRound(column);
  const isDoubtful = (column: Column) => {
    const { header, index, sample } = column;
    if (NAMES.provenance.test(spelt(header)) || sample.some((cell) => cell.length > 120)) return true;
    const hashed = column.param === "id" && sample.every((cell) => /^[\da-f-]{8,}$/.test(cell));
    if (hashed || NAMES.product.test(spelt(header))) return true;
    if (isAmongSettings(header) && /(^|\.)(meta|env|system|machine|host|platform|hardware)/i.test(header)) return true;
    if (header.includes(".") && parseHeader(header.slice(0, header.indexOf("."))).figure) return true;
    // A size or a length that follows the figures may be that of the output.
    if (namesParameter(header)) return index > firstFigure && isUnround(column) && !isAmongSettings(header);
    return header !== "section" && (index > firstFigure || header.includes(".") || (isUnround(column) && index > 0));
  };
  const doubtful = columns.filter((column) => column.role === "key" && isDoubtful(column));
  // Settings may hold anything, so they are not copied into notes.
  for (const column of doubtful) column.role = isAmongSettings(column.header) ? "ignored" : "note";
  for (const column of doubtful.toSorted((a, b) => Number(isUnround(a)) - Number(isUnround(b)))) {
    const perRun = /(id|uuid|url|link)$/.test(column.param) && NAMES.provenance.test(spelt(column.header));
    if (!perRun && tellsRowsApart(column, columns, rows)) column.role = "key";
  }
}
