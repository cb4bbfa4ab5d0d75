// The level and the usual noise that the judge would have held each run against.

import { forecast, HALF_LIFE, isExact, LEAST_HISTORY, recentRms } from "../../stats/forecast.js";

export interface Band {
  level: number;
  low: number;
  high: number;
  /** As a fraction. */
  noise: number;
}

/** One for each value that has enough runs before it, of which the last `window` count. NaN is a gap. */
export function bandOf(values: Float64Array, window: number): (Band | undefined)[] {
  const known = values.filter(Number.isFinite);
  const relative = known.every((value) => value > 0);
  const size = known.reduce((sum, value) => sum + Math.abs(value), 0) / known.length || 1;
  const scaled = known.map((value) => (relative ? Math.log(value) : value / size));
  const restore = (value: number) => (relative ? Math.exp(value) : value * size);
  let seen = 0;
  return Array.from(values, (value) => {
    if (Number.isNaN(value)) return undefined;
    const past = scaled.subarray(Math.max(0, seen - window), seen++);
    if (past.length < LEAST_HISTORY) return undefined;
    const { level, last, errors } = forecast(past);
    const [centre, spread] = isExact(past) ? [last, 0] : [level, recentRms(errors, HALF_LIFE)];
    const [low, high] = [restore(centre - spread), restore(centre + spread)];
    return { level: restore(centre), low, high, noise: Math.expm1(spread) };
  });
}
