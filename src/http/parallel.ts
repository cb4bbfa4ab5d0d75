export interface ParallelOptions {
  /** How many at once. */
  width?: number;
  progress?(done: number, total: number): void;
}

/** Results keep the order of the items. After a failure nothing more starts, and it is thrown once the rest has ended. */
export async function mapInParallel<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
  { width = 8, progress }: ParallelOptions = {},
): Promise<Result[]> {
  const results = new Array<Result>(items.length);
  const failures: unknown[] = [];
  const queue = items.entries();
  let done = 0;

  async function worker(): Promise<void> {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      results[index] = await work(item);
      done++;
      progress?.(done, items.length);
    }
  }

  await Promise.all(Array.from({ length: width }, () => worker().catch((error) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
