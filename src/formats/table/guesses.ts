// Roles that no header gives away, told from the values.

import { parseUnit } from "../../model/units.js";
import { isNoFigure, splitUnit } from "../input/numbers.js";
import { isNumeric, looseNumber } from "./cells.js";
import type { Column } from "./columns.js";

export function isNumericColumn({ sample }: Column): boolean {
  const filled = sample.filter((cell) => !isNoFigure(cell));
  return filled.filter(isNumeric).length * 2 >= filled.length;
}

/** Measured values have digits to spare. Settings are whole, short like 0.1, or binary like 0.125. */
function looksMeasured({ sample }: Column): boolean {
  // 2.048 and 4,000 are round settings with a thousands mark, where 1.234 is not.
  const ungrouped = (cell: string) =>
    Number(/^[1-9]\d{0,2}[.,]\d{3}$/.test(cell) && cell.replace(/\D/, "")) || undefined;
  const isGrouped = (cell: string) => [64, 100].some((step) => (ungrouped(cell) ?? 1) % step === 0);
  const numbers = sample.flatMap((cell) => (isGrouped(cell) ? 0 : (looseNumber(cell) ?? [])));
  const measured = numbers.filter((n) => !Number.isInteger(n * 64) && Number(n.toPrecision(2)) !== n);
  return measured.length * 2 > numbers.length;
}

/**
 * Where the figures start in a sweep whose every number has six decimals, as Triton saves it. There 0.100000 is a
 * setting, and a column without one figure is an implementation that failed throughout.
 */
function firstOfPaddedSweep(columns: Column[]): number | undefined {
  const isPadded = ({ sample }: Column) => sample.every((cell) => /\.\d{6}$|e-\d/.test(cell) || isNoFigure(cell));
  const tail = columns.slice(columns.findLastIndex((column) => !isPadded(column)) + 1);
  if (!tail.some(looksMeasured)) return undefined;
  const isSetting = (column: Column) =>
    !looksMeasured(column) && column.sample.some(isNumeric) && column.sample.every((cell) => !/[1-9]\d?$/.test(cell));
  return tail.find((column) => column.index > 0 && !isSetting(column))?.index;
}

/** Figures that look measured, or without which there would be none at all. */
export function findUnnamedFigures(columns: Column[]): void {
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
  // As in a sweep: the settings come first, and then a column for each implementation.
  const hasUnit = (cell: string) => splitUnit(cell).unit !== undefined;
  const hasFraction = (cell: string) => !Number.isInteger(looseNumber(cell) ?? 0);
  const first = numeric.findIndex((c) => c.index > 0 && c.sample.some((cell) => hasFraction(cell) || hasUnit(cell)));
  if (first >= 0) promote(numeric.slice(first));
  else if (!hasFigure()) promote(numeric.filter(({ index }) => index > 0).slice(-1));
}

function distinctRows(rows: string[][], columns: Column[]): number {
  return new Set(rows.map((cells) => columns.map(({ index }) => cells[index]).join("\n"))).size;
}

/** In a load sweep `qps` is what was asked for: its values are round, and nothing else tells the rows apart. */
export function findOfferedLoad(columns: Column[], rows: string[][]): void {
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
export function lendUnitToStatistics(figures: Column[]): void {
  const [unit, ...others] = new Set(figures.map((column) => column.unit).filter(Boolean));
  if (unit === undefined || others.length > 0 || parseUnit(unit).better === "unknown") return;
  for (const column of figures)
    if (column.statistic && !column.param.startsWith("err") && !column.sample.some((cell) => splitUnit(cell).unit))
      column.unit = unit;
}
