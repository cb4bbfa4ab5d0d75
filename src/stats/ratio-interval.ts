import { ascending } from "./quantiles.js";
import { criticalU } from "./u-distribution.js";

/**
 * A 95% interval of current / baseline - 1 that assumes no distribution: Hodges-Lehmann on logarithms. Its ends are
 * two of the ratios of all pairs, ranked by the critical U. Ties only make it cover more often.
 * Undefined when the samples are too few for 95% (4 against 4 is enough), or a value is not positive and finite.
 */
export function changeInterval(baseline: readonly number[], current: readonly number[]): [number, number] | undefined {
  if (!hasLogarithms(baseline) || !hasLogarithms(current)) return undefined;
  const outside = criticalU(baseline.length, current.length);
  if (outside < 0) return undefined;
  const before = ascending(baseline);
  const after = ascending(current);
  const pairs = before.length * after.length;
  return [rankedRatio(before, after, outside + 1) - 1, rankedRatio(before, after, pairs - outside) - 1];
}

function hasLogarithms(values: readonly number[]): boolean {
  return values.length > 0 && values.every((value) => value > 0 && value < Infinity);
}

/** The `rank`th smallest ratio of all pairs, by bisection: there can be billions of them. */
function rankedRatio(before: Float64Array, after: Float64Array, rank: number): number {
  let low = (after[0] ?? 0) / (before.at(-1) ?? 0);
  let high = (after.at(-1) ?? 0) / (before[0] ?? 0);
  while (low < high) {
    const middle = Math.sqrt(low) * Math.sqrt(Math.min(high, Number.MAX_VALUE));
    const { count, below, above } = splitRatios(before, after, middle > low && middle < high ? middle : low);
    if (count >= rank) high = below;
    else low = above;
  }
  return low;
}

/** How many ratios are at most `limit`, and the nearest one on either side of it, in one pass. */
function splitRatios(
  before: Float64Array,
  after: Float64Array,
  limit: number,
): { count: number; below: number; above: number } {
  let count = 0;
  let below = 0;
  let above = Infinity;
  let within = 0;
  for (const base of before) {
    while (within < after.length && (after[within] ?? 0) / base <= limit) within++;
    count += within;
    if (within > 0) below = Math.max(below, (after[within - 1] ?? 0) / base);
    if (within < after.length) above = Math.min(above, (after[within] ?? 0) / base);
  }
  return { count, below, above };
}
