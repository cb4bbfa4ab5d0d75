// Segments of a series, and rank-based scores for splitting a segment in two at each position. The series is sorted
// only once, and segments are cached, because a search returns to the same ones often.

export interface Segment {
  /** The whole series. */
  values: readonly number[];
  start: number;
  end: number;
  /** The indexes in [start, end), sorted by ascending value. */
  order: readonly number[];
  scores?: readonly number[];
  known: Map<number, Segment>;
}

export function wholeSegment(values: readonly number[]): Segment {
  const order = values.map((_, at) => at).sort((a, b) => (values[a] ?? 0) - (values[b] ?? 0));
  return { values, start: 0, end: values.length, order, scores: undefined, known: new Map() };
}

export function subsegment({ values, order: outer, known }: Segment, start: number, end: number): Segment {
  const key = start * values.length + end;
  const found = known.get(key);
  if (found) return found;
  // A branch-free `filter`, several times faster: every index is written, then overwritten unless it is in range.
  const size = end - start;
  const order: number[] = new Array(size);
  for (let next = 0, kept = 0; kept < size && next < outer.length; next++) {
    const at = outer[next] as number;
    order[kept] = at;
    kept += Number((at - start) >>> 0 < size);
  }
  const segment = { values, start, end, order, scores: undefined, known };
  known.set(key, segment);
  return segment;
}

/** The log odds of a split before each of its values. */
export function scoresOf(segment: Segment): readonly number[] {
  segment.scores ??= splitScores(segment.values, segment.order, segment.start);
  return segment.scores;
}

/** The leaves of the Pólya tree, which halves the range of ranks five times. */
const BINS = 32;

// Reused between calls, since allocating an array costs more than scoring a short segment.
const counts = new Int32Array(2 * BINS);
let buffers = buffersFor(512);

function buffersFor(size: number) {
  return {
    ranks: new Float64Array(size),
    heads: new Float64Array(size + 1),
    tails: new Float64Array(size + 1),
    logs: Float64Array.from({ length: size + 2 }, (_, count) => Math.log(count)),
    shares: Float64Array.from({ length: size + 2 }, (_, count) => Math.log(count / (count + 1))),
  };
}

/** Fills `ranks` with each value's rank between 0 and 1, given the indexes sorted by value. Ties share a rank. */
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
  const { ranks, logs, shares } = buffers;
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
 * Returns the log odds of a split before each value, as the mean of two scores. Mann-Whitney's z²/2 detects a shift in
 * wide noise. A Bayes factor on the ranks' histogram detects a shift of a bimodal series whose old and new modes
 * interleave.
 */
function splitScores(values: readonly number[], order: readonly number[], start: number): number[] {
  const count = order.length;
  if (buffers.ranks.length < count) buffers = buffersFor(2 * count);
  const { ranks, heads, tails } = buffers;
  rank(values, order, start, ranks);
  fillLikelihoods(heads, count, false);
  fillLikelihoods(tails, count, true);
  const scores: number[] = new Array(count);
  // Storing negative zero makes V8 use an array of doubles from the start.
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
