// A column, and what its values show about it.

import type { ColumnRole } from "../../../model/reading.js";
import type { Quality } from "../../../model/units.js";
import { isNoFigure } from "../../input/numbers.js";
import { isNumeric, isRound, looseNumber } from "../cells.js";
import type { Header } from "../headers.js";

export interface Column extends Header {
  index: number;
  header: string;
  /** Its name as a benchmark parameter. */
  param: string;
  role: ColumnRole;
  side: boolean;
  quality?: Quality;
  minChange?: number;
  /** The distinct values in a sample of its rows. */
  sample: string[];
  /** It is a key only because nothing shows that it was measured. */
  guessed?: boolean;
  /** Rewrites a cell from the notation of one tool to the usual one. */
  respell?: (cell: string) => string;
}

export function isNumericColumn({ sample }: Column): boolean {
  const filled = sample.filter((cell) => !isNoFigure(cell));
  return filled.filter(isNumeric).length * 2 >= filled.length;
}

/** Measured values have many significant digits. Settings are whole, short like 0.1, or binary like 0.125. */
export function looksMeasured({ sample }: Column): boolean {
  // 2.048 and 4,000 are taken for round settings with a thousands separator, but 1.234 is not.
  const ungrouped = (cell: string) =>
    Number(/^[1-9]\d{0,2}[.,]\d{3}$/.test(cell) && cell.replace(/\D/, "")) || undefined;
  const isGrouped = (cell: string) => [64, 100].some((step) => (ungrouped(cell) ?? 1) % step === 0);
  const numbers = sample.flatMap((cell) => (isGrouped(cell) ? 0 : (looseNumber(cell) ?? [])));
  const measured = numbers.filter((n) => !Number.isInteger(n * 64) && Number(n.toPrecision(2)) !== n);
  return measured.length * 2 > numbers.length;
}

function distinctRows(rows: string[][], columns: Column[]): number {
  return new Set(rows.map((cells) => columns.map(({ index }) => cells[index]).join("\n"))).size;
}

export function isAllRound({ sample }: Column): boolean {
  return sample.every((cell) => isRound(looseNumber(cell) ?? Number.NaN));
}

/** Whether some rows that the other keys leave alike differ in this column. */
export function tellsRowsApart(column: Column, columns: Column[], rows: string[][]): boolean {
  if (column.sample.length === 0) return false;
  const keys = columns.filter((other) => other.role === "key" && other !== column);
  return distinctRows(rows, [...keys, column]) > distinctRows(rows, keys);
}
