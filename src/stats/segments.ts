// Segments of a series, and rank-based scores of splitting a segment in two at each position.

export interface Segment {
  /** The whole series. */
  values: readonly number[];
  start: number;
  end: number;
  /** The places from `start` up to `end`, by ascending value. */
  order: readonly number[];
  scores?: readonly number[];
  known: Map<number, Segment>;
}

export function wholeSegment(values: readonly number[]): Segment {
  const order = values.map((_, at) => at).sort((a, b) => (values[a] ?? 0) - (values[b] ?? 0));
  return { values, start: 0, end: values.length, order, scores: undefined, known: new Map() };
}

export function part({ values, order: outer, known }: Segment, start: number, end: number): Segment {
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
export function scoresOf(stretch: Segment): readonly number[] {
  stretch.scores ??= splitScores(stretch.values, stretch.order, stretch.start);
  return stretch.scores;
}

/** The ranks are halved five times. */
const BINS = 32;

// A new array costs more than the sums on a short stretch do, so these are used again.
const counts = new Int32Array(2 * BINS);
let room = roomFor(512);

function roomFor(size: number) {
  return {
    ranks: new Float64Array(size),
    heads: new Float64Array(size + 1),
    tails: new Float64Array(size + 1),
    logs: Float64Array.from({ length: size + 2 }, (_, count) => Math.log(count)),
    shares: Float64Array.from({ length: size + 2 }, (_, count) => Math.log(count / (count + 1))),
  };
}

/** Ranks between 0 and 1 of the values from `start`, given their places in ascending order. Ties share a rank. */
function rank(values: readonly number[], order: readonly number[], start: number, ranks: Float64Array): void {
  for (let low = 0, high = 1; low < order.length; low = high++) {
    const value = values[order[low] as number];
    while (high < order.length && values[order[high] as number] === value) high++;
    const shared = (low + high) / 2 / order.length;
    for (let tied = low; tied < high; tied++) ranks[(order[tied] as number) - start] = shared;
  }
}

/** Counts one more value in a node of the tree. */
const counted = (node: number): number => ++(counts[node] as number);

/**
 * The log likelihood of each prefix, or suffix, under a Pólya tree: a histogram that learns its shape, coarse and fine at
 * once. A value's chance is a product of count / (parent's count + 1) down the tree, here regrouped by node.
 */
function fillLikelihoods(likelihoods: Float64Array, count: number, backwards: boolean): void {
  const { ranks, logs, shares } = room;
  counts.fill(0);
  let sum = 0;
  for (let at = 0; at < count; at++) {
    const leaf = BINS + (((ranks[backwards ? count - 1 - at : at] as number) * BINS) | 0);
    const fine = (shares[counted(leaf >> 1)] as number) + (shares[counted(leaf >> 2)] as number);
    const coarse = (shares[counted(leaf >> 3)] as number) + (shares[counted(leaf >> 4)] as number);
    sum += (logs[counted(leaf)] as number) + fine + coarse - (logs[at + 2] as number);
    likelihoods[at + 1] = sum;
  }
}

/**
 * The log odds of a split before each value: the mean of Mann-Whitney's z²/2, which sees a shift in wide noise, and a
 * Bayes factor on the ranks' histogram, which sees a shift of two narrow levels that interleave with the old two.
 */
export function splitScores(values: readonly number[], order: readonly number[], start: number): number[] {
  const count = order.length;
  if (room.ranks.length < count) room = roomFor(2 * count);
  const { ranks, heads, tails } = room;
  rank(values, order, start, ranks);
  fillLikelihoods(heads, count, false);
  fillLikelihoods(tails, count, true);
  const scores: number[] = new Array(count);
  // Negative zero makes it an array of floats from the start.
  scores[0] = -0;
  let lead = 0;
  for (let at = 1; at < count; at++) {
    lead += (ranks[at - 1] as number) - 0.5;
    const shift = (6 * count * lead * lead) / (at * (count - at));
    const shape = (heads[at] as number) + (tails[count - at] as number) - (heads[count] as number);
    scores[at] = (shift + shape) / 2;
  }
  return scores;
}
