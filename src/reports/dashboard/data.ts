// What the dashboard's page is given. Its script imports this too.

import type { Change, Track } from "../../model/timeline.js";

/** A step or a drift. `from` and `to` are places in its suite's commits. */
export interface Move extends Pick<Change, "kind" | "verdict" | "change" | "before" | "now" | "exact"> {
  from: number;
  to: number;
  waived?: { reason: string; by?: string };
}

/** Figures as text, which is short, and is parsed only when it is drawn. */
export interface Packed {
  /** The place of the first figure. */
  start: number;
  /** Every figure is to be multiplied by ten to this power. */
  exponent: number;
  figures: string;
}

/** A series on one machine. */
export interface Trace extends Packed {
  machine: string;
  moves: Move[];
}

export interface Series extends Pick<Track, "benchmark" | "metric" | "unit" | "better"> {
  traces: Trace[];
}

export interface Suite {
  name: string;
  /** Of all its machines, oldest first. */
  commits: { commit: string; date: string }[];
  series: Series[];
}

/** The start of an http(s) address. A hash completes the first, and `OLD...NEW` the second. */
export interface CommitLinks {
  commit: string;
  range: string;
}

export interface Dashboard {
  suites: Suite[];
  machines: string[];
  /** How many runs the judge learns noise from. */
  window: number;
  /** The benchmarks that failed in their line's newest run, which a chart cannot show. */
  failing: string[];
  links?: CommitLinks;
}

/** One more than is ever shown. */
const DIGITS = 5;

/** Whole numbers, such as counts and sizes, are kept exactly while that takes no more than a few digits more. */
export function packed(values: (number | null)[]): Packed {
  const known = values.filter((value): value is number => Number.isFinite(value));
  const least = known.reduce((low, value) => (value === 0 ? low : Math.min(low, Math.abs(value))), Infinity);
  const size = least === Infinity ? 0 : Math.floor(Math.log10(least));
  const wanted = known.every(Number.isInteger) ? Math.max(0, size - DIGITS - 1) : size - DIGITS + 1;
  const exponent = Math.max(-300, wanted);
  const [start, scale] = [Math.max(0, values.findIndex(Number.isFinite)), 10 ** exponent];
  const held = values.slice(start, values.findLastIndex(Number.isFinite) + 1);
  const figures = held.map((value) => (value === null || !Number.isFinite(value) ? "" : Math.round(value / scale)));
  return { start, exponent, figures: figures.join() };
}

/** NaN for a gap. */
export function unpacked({ start, exponent, figures }: Packed, length: number): Float64Array {
  const values = new Float64Array(length).fill(Number.NaN);
  figures.split(",").forEach((figure, at) => {
    if (figure !== "") values[start + at] = Number(figure) * 10 ** exponent;
  });
  return values;
}
