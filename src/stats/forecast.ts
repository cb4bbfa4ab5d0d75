// Follows a series' level through its shifts, and measures how far each next value fell from it.

import { select } from "./quantiles.js";

/** The fewest past values that noise is learned from. */
export const MIN_HISTORY = 10;
/** Of the usual noise, in runs. A short memory follows a runner's moods. */
export const HALF_LIFE = 10;
/** The level is the median of this many values at most: enough to be steady, few enough to follow creep. */
const LEVEL_RUNS = 10;
/** Two values in a row that lie this many mean steps to one side start a new level. */
const SHIFT_STEPS = 2.5;
/** Steps are capped at this quantile, so that a few spikes do not hide a shift. */
const STEP_CAP = 0.9;

/** A new level that holds for this many runs was a real change, and its two errors are not noise. */
const LASTING_RUNS = 5;

/** An exact series moves in at most this share of its runs. */
const MAX_MOVES = 0.3;

export interface Forecast {
  /** Where the next value is expected. */
  level: number;
  last: number;
  /** For each value, how far it lay above the level before it. NaN for a gap, and for the first. */
  errors: Float64Array;
}

/** Allocating a typed array costs more than filling it, so this one is used again. */
let scratch = new Float64Array(128);

function meanStep(series: Float64Array): number {
  if (scratch.length < series.length) scratch = new Float64Array(series.length);
  let [count, last, sum] = [0, Number.NaN, 0];
  for (let at = 0; at < series.length; at++) {
    const value = series[at] as number;
    if (Number.isNaN(value)) continue;
    if (!Number.isNaN(last)) scratch[count++] = Math.abs(value - last);
    last = value;
  }
  const cap = select(scratch.subarray(0, count), Math.floor(STEP_CAP * (count - 1)));
  for (let at = 0; at < count; at++) sum += Math.min(scratch[at] as number, cap);
  return sum / count;
}

/** The newest few values, kept in order of size. */
class Recent {
  private readonly arrivals = new Float64Array(LEVEL_RUNS);
  private readonly sorted = new Float64Array(LEVEL_RUNS);
  count = 0;

  add(value: number): void {
    const { arrivals, sorted } = this;
    const size = Math.min(this.count + 1, LEVEL_RUNS);
    // The newcomer takes the oldest's place, and slides to its own.
    let at = 0;
    if (this.count < LEVEL_RUNS) at = this.count;
    else while (sorted[at] !== arrivals[this.count % LEVEL_RUNS]) at++;
    for (; at > 0 && (sorted[at - 1] as number) > value; at--) sorted[at] = sorted[at - 1] as number;
    for (; at < size - 1 && (sorted[at + 1] as number) < value; at++) sorted[at] = sorted[at + 1] as number;
    sorted[at] = value;
    arrivals[this.count++ % LEVEL_RUNS] = value;
  }

  median(): number {
    const size = Math.min(this.count, LEVEL_RUNS);
    return ((this.sorted[(size - 1) >> 1] as number) + (this.sorted[size >> 1] as number)) / 2;
  }
}

const recent = new Recent();

/** `series` is oldest first, with NaN for a gap. */
export function forecast(series: Float64Array): Forecast {
  const shift = SHIFT_STEPS * meanStep(series);
  const errors = new Float64Array(series.length).fill(Number.NaN);
  let level = Number.NaN;
  let previous = -1;
  let side = 0;
  let opening: number[] = [];
  recent.count = 0;
  for (let at = 0; at < series.length; at++) {
    const value = series[at] as number;
    if (Number.isNaN(value)) continue;
    errors[at] = value - level;
    const now = Math.abs(value - level) > shift ? Math.sign(value - level) : 0;
    const shifted = now !== 0 && now === side;
    side = shifted ? 0 : now;
    if (shifted) {
      opening = [previous, at];
      recent.count = 0;
      recent.add(series[previous] as number);
    }
    recent.add(value);
    if (recent.count === LASTING_RUNS)
      for (const place of opening) errors[place] = Math.sign(errors[place] as number) * shift;
    level = recent.median();
    previous = at;
  }
  return { level, last: series[previous] ?? Number.NaN, errors };
}

/** The root mean square of errors, whose weights halve every `halfLife` runs. The tails are the noise, so it is not robust. */
export function recentRms(errors: Float64Array, halfLife: number): number {
  const decay = 0.5 ** (1 / halfLife);
  let squares = 0;
  let weights = 0;
  for (let at = 0; at < errors.length; at++) {
    const error = errors[at] as number;
    if (Number.isNaN(error)) continue;
    squares = squares * decay + error * error;
    weights = weights * decay + 1;
  }
  return weights > 0 ? Math.sqrt(squares / weights) : 0;
}

/** Sizes and instruction counts move only when the code does. A coarse timer also repeats itself, but it flickers. */
export function isExact(series: Float64Array): boolean {
  const levels = new Set<number>();
  let [last, count] = [Number.NaN, 0];
  for (const value of series) {
    if (Number.isNaN(value)) continue;
    if (value !== last && (levels.has(value) || levels.size > series.length * MAX_MOVES)) return false;
    levels.add(value);
    [last, count] = [value, count + 1];
  }
  return levels.size - 1 <= count * MAX_MOVES;
}
