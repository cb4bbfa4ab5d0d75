// The steps of choosing columns that only JSON and printed tables need, since they hold much besides results.

import { isNoFigure } from "../input/numbers.js";
import { isNumeric } from "./cells.js";
import { type Column, isAllRound, looksMeasured, tellsRowsApart } from "./column.js";
import { parseHeader } from "./headers.js";
import { isAmongSettings, NAMES, namesParameter, spelt } from "./vocabulary.js";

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

/**
 * Records carry much that is no part of their identity, and any of it that moved would rename the row. So a field that
 * follows the figures, or says where the record came from, stays a key only if it names a parameter or tells rows apart.
 */
export function trimIdentity(columns: Column[], rows: string[][]): void {
  const firstFigure = columns.findIndex(({ role }) => role === "figure");
  const isDoubtful = (column: Column) => {
    const { header, index, sample } = column;
    if (NAMES.provenance.test(spelt(header)) || sample.some((cell) => cell.length > 120)) return true;
    const hashed = column.param === "id" && sample.every((cell) => /^[\da-f-]{8,}$/.test(cell));
    if (hashed || NAMES.product.test(spelt(header))) return true;
    if (header.includes(".") && parseHeader(header.slice(0, header.indexOf("."))).figure) return true;
    // A size or a length that follows the figures may be that of the output.
    if (namesParameter(header))
      return index > firstFigure && sample.some(isNumeric) && !isAllRound(column) && !isAmongSettings(header);
    return (
      header !== "section" &&
      (index > firstFigure || header.includes(".") || (sample.some(isNumeric) && !isAllRound(column) && index > 0))
    );
  };
  const doubtful = columns.filter(
    (column) =>
      column.role === "key" &&
      (isDoubtful(column) ||
        (isAmongSettings(column.header) &&
          /(^|\.)(meta|env|system|machine|host|platform|hardware)/i.test(column.header))),
  );
  // Settings may hold anything, so they are not copied into notes.
  for (const column of doubtful) column.role = isAmongSettings(column.header) ? "ignored" : "note";
  const isMeasured = (column: Column) => Number(column.sample.some(isNumeric) && !isAllRound(column));
  for (const column of doubtful.toSorted((a, b) => isMeasured(a) - isMeasured(b))) {
    const perRun = /(id|uuid|url|link)$/.test(column.param) && NAMES.provenance.test(spelt(column.header));
    if (!perRun && tellsRowsApart(column, columns, rows)) column.role = "key";
  }
}
