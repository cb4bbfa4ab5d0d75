import type { Random } from "../support/random.js";
import { times } from "../support/random.js";

/** In Python, [offset + i * 7 % period for i in range(count)]. */
export function stepped(count: number, offset: number, period: number): number[] {
  return times(count, (i) => offset + ((i * 7) % period));
}

/** Timings near 100, with about 5% of noise. */
export const NOISES: [string, (source: Random) => number][] = [
  ["normal", (source) => source.normal(100, 5)],
  ["heavy-tailed", (source) => 100 * Math.exp(0.03 * source.heavyTailed())],
  ["heavily tied", (source) => 5 * Math.round(source.normal(20, 0.8))],
];
