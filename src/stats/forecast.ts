// Tracks a series' level through its shifts, and records the one-step forecast error of each value. Steps, creep
// and rare outliers are events, not noise, so their errors are discounted.

import { floats } from "./floats.js";
import { median, select } from "./quantiles.js";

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
/** In a short series too, the cap leaves out this many differences: those of two spikes. */
const MIN_CAPPED = 4;

/** A shift is a real step if the series does not come back for this many runs, or has not yet after the fewest. */
const [LASTING_RUNS, FEWEST_LASTING_RUNS] = [5, 3];
/** This many errors in a row on one side show that the level lags behind a creeping series. */
const CREEP_RUNS = 5;
/** On each side, one outlier is rare, and one more for each so many runs, up to the most. Any more are noise. */
const [RUNS_PER_OUTLIER, MOST_OUTLIERS] = [20, 2];
/** A rare outlier is an event if it is this many times the largest of the rest. Nearer ones are the noise's own tail. */
const FAR = 3;

/** A series counts as exact only if its value changes in at most this share of its runs. */
const MAX_MOVES = 0.3;

export interface Forecast {
  /** Where the next value is expected. */
  level: number;
  last: number;
  /** Each value minus the level before it, with events discounted. It is NaN for a gap and for the first value. */
  errors: Float64Array;
  /** The level after each value. A gap keeps the level before it. */
  levels: Float64Array;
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
  const cap = select(
    scratch.subarray(0, count),
    Math.max(0, Math.min(Math.floor(STEP_CAP * (count - 1)), count - 1 - MIN_CAPPED)),
  );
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

/** Whether the values from `start` on stay beyond `bound`, on the given side, for long enough to be a real step. */
function lasts(series: Float64Array, start: number, bound: number, side: number): boolean {
  let count = 0;
  for (let at = start; at < series.length && count < LASTING_RUNS; at++) {
    const beyond = side * ((series[at] as number) - bound);
    if (beyond <= 0) return false;
    if (beyond > 0) count++;
  }
  return count >= FEWEST_LASTING_RUNS;
}

/** Replaces the errors from `start` to `end` by how far each run-to-run difference lies from the usual one there. */
function detrend(series: Float64Array, errors: Float64Array, start: number, end: number, shift: number): void {
  const places: number[] = [];
  for (let at = start; at < end; at++) if (!Number.isNaN(series[at])) places.push(at);
  let before = start - 1;
  while (Number.isNaN(series[before])) before--;
  const moves = places.map((at, index) => (series[at] as number) - (series[places[index - 1] ?? before] as number));
  const slope = median(moves);
  places.forEach((at, index) => {
    // The error of a step has been discounted already, and must not come back.
    const most = Math.max(Math.abs(errors[at] as number), shift);
    errors[at] = Math.max(-most, Math.min(most, (moves[index] as number) - slope));
  });
}

function discountCreep(series: Float64Array, errors: Float64Array, shift: number): void {
  let [start, count, side] = [0, 0, 0];
  for (let at = 0; at <= errors.length; at++) {
    const now = at < errors.length ? Math.sign(errors[at] as number) : 0;
    if (Number.isNaN(now)) continue;
    if (now !== side) {
      if (count >= CREEP_RUNS && side !== 0) detrend(series, errors, start, at, shift);
      start = at;
      count = 0;
      side = now;
    }
    count++;
  }
}

/**
 * Discounts the few largest outliers on one side, if they lie far beyond the rest. Errors in a row beyond `shift` are one
 * outlier, so a change that was soon reverted counts once on each side.
 */
function discountOutliers(errors: Float64Array, shift: number, side: number): void {
  let [outliers, runs, within] = [0, 0, false];
  for (let at = 0; at < errors.length; at++) {
    const error = side * (errors[at] as number);
    if (Number.isNaN(error)) continue;
    runs++;
    if (error > shift && within) scratch[outliers - 1] = Math.max(scratch[outliers - 1] as number, error);
    else if (error > shift) scratch[outliers++] = error;
    within = error > shift;
  }
  if (outliers === 0) return;
  const rare = Math.min(MOST_OUTLIERS, 1 + Math.floor(runs / RUNS_PER_OUTLIER));
  const rest = outliers > rare ? select(scratch.subarray(0, outliers), outliers - rare - 1) : shift;
  for (let at = 0; at < errors.length; at++) if (side * (errors[at] as number) > FAR * rest) errors[at] = side * shift;
}

/** `series` is oldest first, with NaN for a gap. A rise at one of the places in `accepted` is known to be a real step. */
export function forecast(series: Float64Array, accepted: readonly number[] = []): Forecast {
  const shift = SHIFT_STEPS * meanStep(series);
  const [errors, levels] = [floats(series.length).fill(Number.NaN), floats(series.length)];
  let level = Number.NaN;
  let previous = -1;
  let side = 0;
  recent.count = 0;
  for (let at = 0; at < series.length; at++) {
    const value = series[at] as number;
    levels[at] = level;
    if (Number.isNaN(value)) continue;
    errors[at] = value - level;
    const now = Math.abs(value - level) > shift ? Math.sign(value - level) : 0;
    if (now > 0 && accepted.some((place) => place > previous && place <= at)) {
      errors[at] = recent.count = side = 0;
    } else if (now !== 0 && now === side) {
      if (lasts(series, previous, level + now * shift, now)) errors[previous] = errors[at] = now * shift;
      recent.count = side = 0;
      recent.add(series[previous] as number);
    } else side = now;
    recent.add(value);
    levels[at] = level = recent.median();
    previous = at;
  }
  discountCreep(series, errors, shift);
  discountOutliers(errors, shift, 1);
  discountOutliers(errors, shift, -1);
  return { level, last: series[previous] ?? Number.NaN, errors, levels };
}

/** The root mean square of the errors, with weights that halve every `halfLife` runs. */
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
