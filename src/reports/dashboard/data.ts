// The data that the dashboard embeds, and what its browser script derives from it.

import {
  type Change,
  type ChangeGroup,
  type HistoryReport,
  isAlarm,
  type Track,
} from "../../model/analyses/timeline.js";
import type { Difference } from "../../model/comparison.js";
import type { CommitLinks } from "../../model/history.js";
import { formatChange } from "../../model/text/words.js";
import { forecast, HALF_LIFE, isExact, MIN_HISTORY, recentRms } from "../../stats/forecast.js";
import { sum } from "../../stats/quantiles.js";

/** A step or a drift. `from` and `to` are indexes into its suite's commits. */
export interface Move
  extends Pick<Change, "kind" | "verdict" | "change" | "before" | "now" | "exact" | "unconfirmed" | "follows"> {
  from: number;
  to: number;
  waived?: { reason: string; by?: string };
  /** The series has since come back to its old level. */
  undone?: true;
  /** The index of its context in the suite. Series that moved together share one. */
  context: number;
}

/** What is known about a change that one or more series made together. */
export interface Context
  extends Pick<
    ChangeGroup,
    "machine" | "kind" | "exact" | "unconfirmed" | "recovered" | "commits" | "commitCount" | "environment"
  > {
  from: number;
  to: number;
  /** How many commits ago it was. */
  age: number;
  /** Each changed note once, with the benchmark that has it, or how many do. */
  notes: (Difference & { where: string })[];
  /** The sentence on what the benchmarks that moved share. */
  shared?: string;
}

/** Values as comma-separated text, which is compact and is parsed only when the series is drawn. */
interface Packed {
  /** The index of the commit that has the first value. */
  start: number;
  /** Each stored number must be multiplied by ten to this power. */
  exponent: number;
  figures: string;
}

/** A series on one machine. */
export interface Trace extends Packed {
  machine: string;
  moves: Move[];
  /** The usual change from run to run: 0.03 is 3%. Absent while there are too few runs. */
  noise?: number;
  /** The smallest slowdown that the gate would flag. Absent unless learned noise judges the series. */
  detectable?: number;
  /** A stopped series is no longer measured, and a constant one has had the same value in every run. */
  state?: "stopped" | "constant";
}

export interface Series extends Pick<Track, "benchmark" | "metric" | "unit" | "better"> {
  traces: Trace[];
}

export interface Suite {
  name: string;
  /** The commits measured on any of the suite's machines, oldest first. */
  commits: { commit: string; date: string }[];
  series: Series[];
  contexts: Context[];
}

export interface Dashboard {
  suites: Suite[];
  machines: string[];
  /** How many runs the judge learns noise from. */
  window: number;
  /** The benchmarks that failed in the newest run of their suite and machine. A chart cannot show a failure. */
  failing: string[];
  stopped: HistoryReport["stopped"];
  links?: CommitLinks;
}

/** The significant digits that are stored: one more than the page displays. */
const DIGITS = 5;

/** Packs values as text. Whole numbers, such as counts and sizes, stay exact if that costs only a few more digits. */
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

/** Unpacks to one value for each commit, with NaN for a gap. */
export function unpacked({ start, exponent, figures }: Packed, length: number): Float64Array {
  const values = new Float64Array(length).fill(Number.NaN);
  figures.split(",").forEach((figure, at) => {
    if (figure !== "") values[start + at] = Number(figure) * 10 ** exponent;
  });
  return values;
}

/** Regressions first, and then by size. */
export function bySeverity(a: Move, b: Move): number {
  const weight = ({ change }: Move) => Math.abs(Math.log(Math.abs(1 + (change ?? 1e9)) || 1e-9));
  return Number(isAlarm(b)) - Number(isAlarm(a)) || weight(b) - weight(a);
}

export function toneOf(move: Move): "worse" | "doubt" | "better" | "muted" {
  if (move.unconfirmed && isAlarm(move)) return "doubt";
  return isAlarm(move) ? "worse" : move.verdict === "improved" ? "better" : "muted";
}

const sizeOf = ({ change }: Move): string => (change === null ? "left zero," : formatChange(change));

/** For example "+12.0% worse". The word is there so that the meaning does not depend on colour. */
export function moveText(move: Move): string {
  const verdict = { regressed: "worse", improved: "better", ungated: "ungated" }[move.verdict];
  return `${sizeOf(move)} ${verdict}${move.waived ? ", waived" : move.unconfirmed ? ", unconfirmed" : ""}`;
}

export interface Band {
  level: number;
  low: number;
  high: number;
  /** The usual noise as a fraction: 0.03 is 3%. */
  noise: number;
}

/** Returns a function that gives the band expected of the run after the first `count` of these values. */
function forecaster(known: Float64Array, window: number): (count: number) => Band | undefined {
  const relative = known.every((value) => value > 0);
  const size = sum(known.map(Math.abs)) / known.length || 1;
  const scaled = known.map((value) => (relative ? Math.log(value) : value / size));
  const restore = (value: number) => (relative ? Math.exp(value) : value * size);
  return (count) => {
    const past = scaled.subarray(Math.max(0, count - window), count);
    if (past.length < MIN_HISTORY) return undefined;
    const { level, last, errors } = forecast(past);
    const [centre, spread] = isExact(past) ? [last, 0] : [level, recentRms(errors, HALF_LIFE)];
    const [low, high] = [restore(centre - spread), restore(centre + spread)];
    return { level: restore(centre), low, high, noise: Math.expm1(spread) };
  };
}

/**
 * Returns the level and noise that the judge would have expected at each value, learned from up to `window` earlier
 * values. An entry is undefined for a gap (NaN), and where too few runs come before it.
 */
export function bandOf(values: Float64Array, window: number): (Band | undefined)[] {
  const after = forecaster(values.filter(Number.isFinite), window);
  let seen = 0;
  return Array.from(values, (value) => (Number.isNaN(value) ? undefined : after(seen++)));
}

/** The band's noise after the last of these values. */
export function noiseAfter(values: number[], window: number): number | undefined {
  const past = Float64Array.from(values.slice(-window));
  return forecaster(past, window)(past.length)?.noise;
}
