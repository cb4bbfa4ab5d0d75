// Quantiles, means and other summaries of a list of numbers. The quantiles and the mean of an empty list are NaN.

/** A sorted copy. A typed array sorts by value, and several times faster than with a comparator. */
export function ascending(values: ArrayLike<number>): Float64Array {
  return new Float64Array(values).sort();
}

/** The `q` quantile (0 to 1) of values in ascending order, interpolated linearly as NumPy does. */
export function quantile(sorted: ArrayLike<number>, q: number): number {
  const position = (sorted.length - 1) * q;
  const share = position - Math.floor(position);
  const below = sorted[Math.floor(position)] ?? Number.NaN;
  const above = sorted[Math.ceil(position)] ?? Number.NaN;
  return below === above ? below : below * (1 - share) + above * share;
}

export function median(values: ArrayLike<number>): number {
  if (values.length === 1) return values[0] ?? Number.NaN;
  // The median of two values does not depend on their order, so they are not sorted.
  if (values.length < 16) return quantile(values.length === 2 ? values : ascending(values), 0.5);
  const copy = new Float64Array(values);
  const above = select(copy, copy.length >> 1);
  return quantile([copy.length % 2 === 1 ? above : select(copy, (copy.length >> 1) - 1), above], 0.5);
}

/** The median distance from the median. */
export function medianDeviation(values: number[]): number {
  const centre = median(values);
  return median(values.map((value) => Math.abs(value - centre)));
}

/** A normal distribution's standard deviation is this many of its median deviations. */
export const MAD_TO_SD = 1.48;

/** How far each value lies from the one before it. */
export function successiveDistances(values: readonly number[]): number[] {
  return values.slice(1).map((value, at) => Math.abs(value - (values[at] as number)));
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export const mean = (values: readonly number[]): number => sum(values) / values.length;

/** The median of the first `count` values of a buffer, which it reorders. It allocates nothing, for inner loops. */
export function medianInPlace(buffer: Float64Array, count: number): number {
  for (let next = 1; next < count; next++) {
    const value = buffer[next] as number;
    let at = next;
    for (; at > 0 && (buffer[at - 1] as number) > value; at--) buffer[at] = buffer[at - 1] as number;
    buffer[at] = value;
  }
  return count === 0 ? Number.NaN : ((buffer[(count - 1) >> 1] as number) + (buffer[count >> 1] as number)) / 2;
}

/** Quickselect: returns the value of this rank, counted from 0, in linear time. It reorders the values. */
export function select(values: Float64Array, rank: number): number {
  let [low, high] = [0, values.length - 1];
  while (low < high) {
    const pivot = values[(low + high) >> 1] as number;
    let left = low;
    let right = high;
    while (left <= right) {
      while ((values[left] as number) < pivot) left++;
      while ((values[right] as number) > pivot) right--;
      if (left > right) break;
      const swapped = values[left] as number;
      values[left++] = values[right] as number;
      values[right--] = swapped;
    }
    if (rank <= right) high = right;
    else if (rank >= left) low = left;
    else break;
  }
  return values[rank] ?? Number.NaN;
}

/** Unlike `Math.min(...values)` and `Math.max(...values)`, these take a list of any length. */
export const minOf = (values: readonly number[]): number => values.reduce((a, b) => Math.min(a, b), Infinity);
export const maxOf = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), -Infinity);

/** The distance between the ranges of two samples. It is negative if they overlap. */
export function gapBetween(a: readonly number[], b: readonly number[]): number {
  return Math.max(minOf(a) - maxOf(b), minOf(b) - maxOf(a));
}

/** The index of the first greatest value, or 0 for an empty list. */
export function argMax(values: number[]): number {
  return values.reduce((most, value, at) => (value > (values[most] ?? value) ? at : most), 0);
}

/** Divides each load by the mean load. If the mean is zero, so is every ratio. */
export function relativeToMean(loads: number[]): number[] {
  const average = mean(loads);
  return loads.map((load) => (average > 0 ? load / average : 0));
}
