// Follows a series' level through its shifts, and measures how far each next value fell from it.

import { middleOf } from "./quantiles.js";

/** The level is the median of this many values at most: enough to be steady, few enough to follow creep. */
const LEVEL_RUNS = 10;
/** Two values in a row that lie this many mean steps to one side start a new level. */
const SHIFT_STEPS = 2.5;
/** Steps are capped at this quantile, so that a few spikes do not hide a shift. */
const STEP_CAP = 0.9;

/** A new level that holds for this many runs was a real change, and its two errors are not noise. */
const LASTING_RUNS = 5;

/** An exact series moves in at most this share of its runs. */
const MOST_MOVES = 0.3;

export interface Forecast {
  /** Where the next value is expected. */
  level: number;
  last: number;
  /** For each value, how far it lay above the level before it. NaN for a gap, and for the first. */
  errors: Float64Array;
}

function meanStep(values: Float64Array): number {
  const steps = new Float64Array(Math.max(0, values.length - 1));
  for (let at = 0; at < steps.length; at++) steps[at] = Math.abs((values[at + 1] as number) - (values[at] as number));
  const cap = steps.sort()[Math.floor(STEP_CAP * (steps.length - 1))] ?? 0;
  let sum = 0;
  for (const step of steps) sum += Math.min(step, cap);
  return sum / steps.length;
}

const recent = new Float64Array(LEVEL_RUNS);

/** `series` is oldest first, with NaN for a gap. */
export function forecast(series: Float64Array): Forecast {
  const values = series.some(Number.isNaN) ? series.filter((value) => !Number.isNaN(value)) : series;
  const shift = SHIFT_STEPS * meanStep(values);
  const errors = new Float64Array(series.length).fill(Number.NaN);
  let [level, start, count, side] = [Number.NaN, 0, 0, 0];
  let [previous, opening] = [0, [] as number[]];
  for (let at = 0; at < series.length; at++) {
    if (Number.isNaN(series[at])) continue;
    const error = (series[at] as number) - level;
    errors[at] = error;
    const now = Math.abs(error) > shift ? Math.sign(error) : 0;
    if (now !== 0 && now === side) [start, side, opening] = [count - 1, 0, [previous, at]];
    else side = now;
    previous = at;
    if (++count - start === LASTING_RUNS)
      for (const place of opening) errors[place] = Math.sign(errors[place] as number) * shift;
    const size = Math.min(count - start, LEVEL_RUNS);
    for (let back = 0; back < size; back++) recent[back] = values[count - 1 - back] as number;
    level = middleOf(recent, size);
  }
  return { level, last: values.at(-1) ?? Number.NaN, errors };
}

/** The root mean square of errors, whose weights halve every `halfLife` runs. The tails are the noise, so it is not robust. */
export function recentRms(errors: Float64Array, halfLife: number): number {
  const decay = 0.5 ** (1 / halfLife);
  let [squares, weights] = [0, 0];
  for (const error of errors) {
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
    if (value !== last && (levels.has(value) || levels.size > series.length * MOST_MOVES)) return false;
    levels.add(value);
    [last, count] = [value, count + 1];
  }
  return levels.size - 1 <= count * MOST_MOVES;
}
