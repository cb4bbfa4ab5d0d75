// Parses one cell as a key or as a figure.

import { quoted } from "../../model/text/words.js";
import { parseUnit, toBase, type Unit } from "../../model/units.js";
import { type DecimalMark, isNoFigure, parseNumber, splitUnit } from "../input/numbers.js";
import { NAMES } from "./vocabulary.js";

/** Drops what people write around a figure: `~12`, `1.8x`, `43.05 (43.58)`, `90 GB/s (RDMA)`. */
function withoutRemark(cell: string): string {
  const text = cell.trim().replace(/^[~≈] ?/, "");
  const end = text.search(/ [([]|[x×]$|[*†✓✅❌⚠⚡🚀🏆]/u);
  return end > 0 && !/^\*./.test(text.slice(end)) ? text.slice(0, end).trim() : text;
}

/** Whether a person would choose this number: 250, 0.5 or 4096. */
export function isRound(number: number): boolean {
  return Number(number.toPrecision(2)) === number || Number.isInteger(Math.log2(number));
}

/** The number in a cell under either decimal mark. */
export function looseNumber(written: string): number | undefined {
  if (!/^\s*[-+−~≈.,\d\uff10-\uff19]/.test(written)) return undefined;
  const plain = Number(written);
  if (Number.isFinite(plain) && !written.includes("x")) return plain;
  const cell = withoutRemark(written);
  const { digits, unit } = splitUnit(cell);
  if (unit !== undefined && unit !== "%" && parseUnit(unit).better === "unknown") return undefined;
  return parseNumber(digits, "point") ?? parseNumber(digits, "comma");
}

export function isNumeric(cell: string): boolean {
  return looseNumber(cell) !== undefined;
}

/** Trims the text, and normalises its accents, which macOS stores as separate characters. */
export function cleanText(cell: string): string {
  const text = cell.trim();
  return /[^ -~]/.test(text) ? text.replace(/[\0\u200b\ufeff]/g, "").normalize() : text;
}

/** Normalises a key's value, so that 32.0 equals 32, and Excel's TRUE equals Python's True. */
export function keyText(cell: string, marks: DecimalMark[]): string {
  // Most keys are sizes, which are normal as they stand.
  if (/^[1-9]\d*$/.test(cell)) return cell;
  const text = cleanText(cell);
  if (/^(true|false)$/i.test(text)) return text.toLowerCase();
  // These are kept as text: a code with leading zeros, and a hash that looks like a number, such as 1234e56.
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

/** Parses a figure. Undefined for a cell that has digits, but is not a number in this column's unit. */
export function figureIn(cell: string, unit: Unit, mark: DecimalMark): FigureCell | undefined {
  const plain = parseNumber(cell, mark);
  if (plain !== undefined) return converted(plain, unit);
  if (isNoFigure(cell) || NAMES.reference.test(cell.trim())) return { value: null, unit };
  // A word in place of a figure, such as OOM, error or timeout, reports a failure.
  if (!/[\d\uff10-\uff19]/.test(cell) || /error|fail|crash|timeout|timed out/i.test(cell)) {
    return { value: null, unit, failure: `the cell says ${quoted(cell.trim())}` };
  }
  const duration = durationIn(cell);
  if (duration !== undefined && ["", "s"].includes(unit.base)) return converted(duration, parseUnit("s"));
  const { digits, unit: written } = splitUnit(withoutRemark(cell));
  const number = parseNumber(digits, mark);
  const power = ["k", "M", "G"].indexOf(written?.replace("K", "k") ?? "") + 1;
  if (number !== undefined && power > 0 && unit.better === "higher") return converted(number * 1000 ** power, unit);
  const own = written === undefined ? unit : parseUnit(written);
  const fits = own.base === unit.base || (unit.base === "" && isNumeric(cell));
  return number !== undefined && fits ? converted(number, own) : undefined;
}

const MAX_CACHED = 4096;

/** V8 keeps a longer cell as a view of the file's text, which `===` is slow to compare. */
const MAX_COPIED = 12;

/** As a property's name, a long cell becomes the one shared copy of its text, which is compared by its address. */
function interned(cell: string): string {
  return cell.length > MAX_COPIED ? (Object.keys({ [cell]: true })[0] ?? cell) : cell;
}

function isSame(cell: string, other: string): boolean {
  return cell.length === other.length && (cell.length > MAX_COPIED ? cell.endsWith(other) : cell === other);
}

interface Entry<T> {
  cell: string;
  value: T;
  /** The entry that followed this one last time. */
  next: Entry<T> | undefined;
}

/** Caches a conversion by cell text. Most cells repeat an earlier one, so this saves both time and memory. */
export class Memo<T> {
  private readonly seen = new Map<string, Entry<T>>();
  private last: Entry<T>;

  constructor(private readonly convert: (cell: string) => T) {
    this.last = this.entryFor("");
  }

  of(cell: string): T {
    const { last } = this;
    // A sweep repeats a value or goes round in a cycle, and comparing a cell is quicker than looking it up.
    if (isSame(cell, last.cell)) return last.value;
    this.last = last.next && isSame(cell, last.next.cell) ? last.next : this.entryFor(cell);
    // Entries past the limit are not linked, or the chain would keep them all.
    if (this.seen.size < MAX_CACHED) last.next = this.last;
    return this.last.value;
  }

  private entryFor(written: string): Entry<T> {
    const known = this.seen.get(written);
    if (known) return known;
    if (this.seen.size >= MAX_CACHED) return { cell: written, value: this.convert(written), next: undefined };
    const cell = interned(written);
    const entry = { cell, value: this.convert(cell), next: undefined };
    this.seen.set(cell, entry);
    return entry;
  }
}
