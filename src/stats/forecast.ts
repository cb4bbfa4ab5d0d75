// Follows a series' level through its shifts, and measures how far each next value fell from it.

import { middleOf } from "./quantiles.js";

/** The level is the median of this many values at most: enough to be steady, few enough to follow creep. */
const LEVEL_RUNS = 10;
/** Two values in a row that lie this many mean steps to one side start a new level. */
const SHIFT_STEPS = 2.5;
/** Steps are capped at this quantile, so that a few spikes do not hide a shift. */
const STEP_CAP = 0.9;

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
  for (let at = 0; at < series.length; at++) {
    const error = (series[at] as number) - level;
    if (Number.isNaN(series[at])) continue;
    errors[at] = error;
    const now = Math.abs(error) > shift ? Math.sign(error) : 0;
    if (now !== 0 && now === side) [start, side] = [count - 1, 0];
    else side = now;
    count++;
    const size = Math.min(count - start, LEVEL_RUNS);
    for (let back = 0; back < size; back++) recent[back] = values[count - 1 - back] as number;
    level = middleOf(recent, size);
  }
  return { level, last: values.at(-1) ?? Number.NaN, errors };
}
