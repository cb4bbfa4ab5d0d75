// One cell as a key or as a figure.

import { parseUnit, toBase, type Unit } from "../../model/units.js";
import { quoted } from "../../model/words.js";
import { type DecimalMark, isNoFigure, parseNumber, splitUnit } from "../input/numbers.js";

/** The number in a cell under either decimal mark. */
export function looseNumber(cell: string): number | undefined {
  if (!/^\s*[-+−.,\d\uff10-\uff19]/.test(cell)) return undefined;
  const plain = Number(cell);
  if (Number.isFinite(plain) && !cell.includes("x")) return plain;
  const { digits, unit } = splitUnit(cell);
  if (unit !== undefined && unit !== "%" && parseUnit(unit).better === "unknown") return undefined;
  return parseNumber(digits, "point") ?? parseNumber(digits, "comma");
}

export function isNumeric(cell: string): boolean {
  return looseNumber(cell) !== undefined;
}

/** Text without padding, with accents in one form: macOS stores them apart. */
export function cleanText(cell: string): string {
  const text = cell.trim();
  return /[^ -~]/.test(text) ? text.replace(/[\0\u200b\ufeff]/g, "").normalize() : text;
}

/** One spelling for each value of a key: 32.0 is 32, and Excel's TRUE is Python's True. */
export function keyText(cell: string, marks: DecimalMark[]): string {
  const text = cleanText(cell);
  if (/^(true|false)$/i.test(text)) return text.toLowerCase();
  // Leading zeros mark a code, and a hash can look like 1234e56.
  if (!/^[-+\d.,\uff10-\uff19]/.test(text) || /^0\d|^\d{2,}e\d/.test(text)) return text;
  const number = marks.map((mark) => parseNumber(text, mark)).find((found) => found !== undefined);
  return number !== undefined && Math.abs(number) <= Number.MAX_SAFE_INTEGER ? String(number) : text;
}

const CLOCK = /^(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)$/;
const SPELT = /^(?:(\d+)h ?)?(\d+)m(?:in)? ?(\d+(?:\.\d+)?)s$/;

/** The seconds in 0:01:30, 1:30.5 or 1m30s. */
export function durationIn(cell: string): number | undefined {
  const [whole, hours = 0, minutes, seconds] = CLOCK.exec(cell.trim()) ?? SPELT.exec(cell.trim()) ?? [];
  return whole === undefined ? undefined : Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
}

export interface FigureCell {
  value: number | null;
  /** The unit typed beside the number, else the column's. */
  unit: Unit;
  failure?: string;
}

function converted(number: number, unit: Unit): FigureCell {
  const value = toBase(number, unit);
  return { value: Number.isFinite(value) ? value : null, unit };
}

/** Undefined for a cell that has digits, but is no number in this column's unit. */
export function figureIn(cell: string, unit: Unit, mark: DecimalMark): FigureCell | undefined {
  const plain = parseNumber(cell, mark);
  if (plain !== undefined) return converted(plain, unit);
  if (isNoFigure(cell)) return { value: null, unit };
  // OOM, error, timeout: the harness's word in place of a figure.
  if (!/[\d\uff10-\uff19]/.test(cell) || /error|fail|crash|timeout|timed out/i.test(cell)) {
    return { value: null, unit, failure: `the cell says ${quoted(cell.trim())}` };
  }
  const duration = durationIn(cell);
  if (duration !== undefined && ["", "s"].includes(unit.base)) return converted(duration, parseUnit("s"));
  const { digits, unit: written } = splitUnit(cell);
  const number = parseNumber(digits, mark);
  const power = ["k", "M", "G"].indexOf(written?.replace("K", "k") ?? "") + 1;
  if (number !== undefined && power > 0 && unit.better === "higher") return converted(number * 1000 ** power, unit);
  const own = written === undefined ? unit : parseUnit(written);
  const fits = own.base === unit.base || (unit.base === "" && isNumeric(cell));
  return number !== undefined && fits ? converted(number, own) : undefined;
}
