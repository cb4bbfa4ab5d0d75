// Each of these gives NaN for no values.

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
  return quantile(values.length === 2 ? values : ascending(values), 0.5);
}

export function mean(values: readonly number[]): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum / values.length;
}

/** The median of the first few values of a buffer, which it reorders. It allocates nothing, for inner loops. */
export function middleOf(buffer: Float64Array, count: number): number {
  for (let next = 1; next < count; next++) {
    const value = buffer[next] as number;
    let at = next;
    for (; at > 0 && (buffer[at - 1] as number) > value; at--) buffer[at] = buffer[at - 1] as number;
    buffer[at] = value;
  }
  return count === 0 ? Number.NaN : ((buffer[(count - 1) >> 1] as number) + (buffer[count >> 1] as number)) / 2;
}
