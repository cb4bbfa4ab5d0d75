// Quantiles, means and other summaries of a list of numbers. Unless noted, an empty list gives NaN.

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
  // The middle of two does not depend on their order.
  if (values.length < 16) return quantile(values.length === 2 ? values : ascending(values), 0.5);
  const copy = new Float64Array(values);
  const above = select(copy, copy.length >> 1);
  return quantile([copy.length % 2 === 1 ? above : select(copy, (copy.length >> 1) - 1), above], 0.5);
}

export function mean(values: readonly number[]): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum / values.length;
}

/** The median of the first few values of a buffer, which it reorders. It allocates nothing, for inner loops. */
export function medianInPlace(buffer: Float64Array, count: number): number {
  for (let next = 1; next < count; next++) {
    const value = buffer[next] as number;
    let at = next;
    for (; at > 0 && (buffer[at - 1] as number) > value; at--) buffer[at] = buffer[at - 1] as number;
    buffer[at] = value;
  }
  return count === 0 ? Number.NaN : ((buffer[(count - 1) >> 1] as number) + (buffer[count >> 1] as number)) / 2;
}

/** The value of that rank, from 0, in linear time. It reorders the values. */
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

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
export const average = (values: number[]) => sum(values) / Math.max(1, values.length);

export function argMax(values: number[]): number {
  return values.reduce((most, value, at) => (value > (values[most] ?? value) ? at : most), 0);
}

/** Each load over the mean load. */
export function relativeToMean(loads: number[]): number[] {
  const mean = average(loads);
  return loads.map((load) => (mean > 0 ? load / mean : 0));
}
