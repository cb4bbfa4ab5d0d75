// The jobs that a `strategy.matrix` stands for.

import { isDeepStrictEqual } from "node:util";

type Entry = Record<string, unknown>;
export type Matrix = { include?: Entry[]; exclude?: Entry[] } & Record<string, unknown[]>;

export function combinations({ include = [], exclude = [], ...axes }: Matrix): Entry[] {
  let product: Entry[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [axis, values] of Object.entries(axes)) {
    product = product.flatMap((entry) => values.map((value) => ({ ...entry, [axis]: value })));
  }
  const agrees = (entry: Entry, other: Entry) =>
    Object.keys(other).every((key) => !(key in axes) || isDeepStrictEqual(entry[key], other[key]));
  const kept = product.filter((entry) => !exclude.some((other) => agrees(entry, other)));
  const added: Entry[] = [];
  for (const other of include) {
    const extended = kept.filter((entry) => agrees(entry, other));
    for (const entry of extended) Object.assign(entry, other);
    if (extended.length === 0) added.push(other);
  }
  return [...kept, ...added];
}
