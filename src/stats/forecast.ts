// Tracks a series' level through its shifts, and records the one-step forecast error of each value.

import { select } from "./quantiles.js";

/** The fewest past values that noise is learned from. */
export const MIN_HISTORY = 10;
/** The half-life, in runs, of an error's weight in the usual noise. It is short, since a runner's noise varies. */
export const HALF_LIFE = 10;
/** The level is the median of at most this many values: enough to be steady, and few enough to follow drift. */
const LEVEL_RUNS = 10;
/** Two values in a row on one side of the level, by over this many mean run-to-run differences, start a new level. */
const SHIFT_STEPS = 2.5;
/** Run-to-run differences are capped at this quantile, so that a few spikes do not hide a shift. */
const STEP_CAP = 0.9;

/** A new level that lasts this many runs was a real change, so the two errors that began it are discounted. */
const LASTING_RUNS = 5;

/** A series counts as exact only if its value changes in at most this share of its runs. */
const MAX_MOVES = 0.3;

export interface Forecast {
  /** Where the next value is expected. */
  level: number;
  last: number;
  /** Each value minus the level before it. It is NaN for a gap and for the first value. */
  errors: Float64Array;
}

/** Reused between calls, since allocating a typed array costs more than filling it. */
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

/** The median of the newest `LEVEL_RUNS` values, which are kept sorted. */
class RollingMedian {
  private readonly arrivals = new Float64Array(LEVEL_RUNS);
  private readonly sorted = new Float64Array(LEVEL_RUNS);
  count = 0;

  add(value: number): void {
    const { arrivals, sorted } = this;
    const size = Math.min(this.count + 1, LEVEL_RUNS);
    // The new value replaces the oldest, and then moves to its sorted position.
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

const recent = new RollingMedian();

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

/** The root mean square of the errors, with weights that halve every `halfLife` runs. Outliers count in full. */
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

/**
 * Whether a series changes only when the code does, as sizes and instruction counts do: it changes seldom, and never
 * returns to an earlier value. A coarse timer repeats its values too, but alternates between them.
 */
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
