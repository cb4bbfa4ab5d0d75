import { PacegateError } from "./error.js";
import { listed } from "./text/words.js";

/** Part `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

export function parseShard(written: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(written.trim())?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new PacegateError(`"${written}" is not a shard. Write 2/8 for the second of eight.`);
}

/** The declared shards that did not report. If runs differ in shard count, the most complete split is used. */
export function missingShards(runs: { shard?: Shard }[]): Shard[] {
  const shards = runs.flatMap(({ shard }) => shard ?? []);
  const gaps = [...new Set(shards.map(({ count }) => count))].map((count) =>
    Array.from({ length: count }, (_, at) => ({ index: at + 1, count })).filter(
      ({ index }) => !shards.some((shard) => shard.count === count && shard.index === index),
    ),
  );
  return gaps.sort((a, b) => a.length - b.length)[0] ?? [];
}

/** "shards 2/8 and 5/8" */
export function describeShards(shards: Shard[]): string {
  const names = shards.map(({ index, count }) => `${index}/${count}`);
  return `${shards.length === 1 ? "shard" : "shards"} ${listed(names, 8)}`;
}
