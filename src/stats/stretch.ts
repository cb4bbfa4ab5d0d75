// Parts of a series, which is sorted only once. A search comes back to the same parts often, so they are kept.

import { splitScores } from "./split-scores.js";

export interface Stretch {
  /** The whole series. */
  values: readonly number[];
  start: number;
  end: number;
  /** The places from `start` up to `end`, by ascending value. */
  order: readonly number[];
  scores?: readonly number[];
  known: Map<number, Stretch>;
}

export function stretchOf(values: readonly number[]): Stretch {
  const order = values.map((_, at) => at).sort((a, b) => (values[a] ?? 0) - (values[b] ?? 0));
  return { values, start: 0, end: values.length, order, scores: undefined, known: new Map() };
}

export function part({ values, order: outer, known }: Stretch, start: number, end: number): Stretch {
  const key = start * values.length + end;
  const found = known.get(key);
  if (found) return found;
  // Several times faster than `filter`: each place is written, and only one within the part is not written over.
  const size = end - start;
  const order: number[] = new Array(size);
  for (let next = 0, kept = 0; kept < size && next < outer.length; next++) {
    const at = outer[next] as number;
    order[kept] = at;
    kept += Number((at - start) >>> 0 < size);
  }
  const stretch = { values, start, end, order, scores: undefined, known };
  known.set(key, stretch);
  return stretch;
}

/** The log odds of a split before each of its values. */
export function scoresOf(stretch: Stretch): readonly number[] {
  stretch.scores ??= splitScores(stretch.values, stretch.order, stretch.start);
  return stretch.scores;
}
