// How strongly the ranks of a stretch say that it is two stretches, at each place where it could be split.

/** The ranks are halved this many times, into 32 bins. */
const DEPTH = 5;
const BINS = 1 << DEPTH;

// A new typed array costs more than the sums on a short stretch do, so there is one, and the rest are plain.
const counted = new Int32Array(2 * BINS);
// Negative zero makes it an array of floats from the start.
const zeros = (length: number): number[] => new Array(length).fill(-0);

/** Ranks between 0 and 1 of the values from `start`, given their places in ascending order. Ties share a rank. */
export function ranksOf(values: readonly number[], order: readonly number[], start: number): number[] {
  const ranks = zeros(order.length);
  for (let low = 0, high = 1; low < order.length; low = high++) {
    const value = values[order[low] ?? 0];
    while (high < order.length && values[order[high] ?? 0] === value) high++;
    for (let tied = low; tied < high; tied++) ranks[(order[tied] ?? 0) - start] = (low + high) / 2 / order.length;
  }
  return ranks;
}

/** The log likelihood of each prefix, or suffix, under a Pólya tree: a histogram that learns its shape, coarse and fine at once. */
function prefixLikelihoods(ranks: number[], backwards = false): number[] {
  const counts = counted.fill(0);
  const likelihoods = zeros(ranks.length + 1);
  for (let at = 0; at < ranks.length; at++) {
    let [seen, among] = [1, 1];
    for (let node = BINS + (((ranks[backwards ? ranks.length - 1 - at : at] ?? 0) * BINS) | 0); node > 1; node >>= 1) {
      const count = (counts[node] ?? 0) + 1;
      seen *= count;
      among *= count + (counts[node ^ 1] ?? 0) + 1;
      counts[node] = count;
    }
    likelihoods[at + 1] = (likelihoods[at] ?? 0) + Math.log(seen / among);
  }
  return likelihoods;
}

/**
 * The log odds of a split before each value: the mean of Mann-Whitney's z²/2, which sees a shift in wide noise, and a
 * Bayes factor on the ranks' histogram, which sees a shift of two narrow levels that interleave with the old two.
 */
export function splitScores(ranks: number[]): number[] {
  const count = ranks.length;
  const [heads, tails] = [prefixLikelihoods(ranks), prefixLikelihoods(ranks, true)];
  const scores = zeros(count);
  let lead = 0;
  for (let at = 1; at < count; at++) {
    lead += (ranks[at - 1] ?? 0) - 0.5;
    const shift = (6 * count * lead * lead) / (at * (count - at));
    const shape = (heads[at] ?? 0) + (tails[count - at] ?? 0) - (heads[count] ?? 0);
    scores[at] = (shift + shape) / 2;
  }
  return scores;
}
