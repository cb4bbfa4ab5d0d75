/** Groups items by key, in order of first appearance. Items whose key is undefined are omitted. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K | undefined): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Like `filter`, but returns the list itself if all pass. Over a million rows, the copies add up. */
export function keep<T>(items: T[], holds: (item: T) => boolean): T[] {
  return items.every(holds) ? items : items.filter(holds);
}

/** Splits items into lists of `size`. The last may be shorter. */
export function chunksOf<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
