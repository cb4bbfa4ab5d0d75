// A slow runner moves many series at once. This estimates, for each series, the part that it shares with its peers.

import { median, middleOf } from "./quantiles.js";

/** Half the suite, within these bounds. More peers added nothing on real histories. */
const [LEAST_PEERS, MOST_PEERS] = [3, 9];
/** Peers are sought among this many neighbours, which keeps a large suite linear. Neighbours tend to share a runner. */
const NEIGHBOURS = 128;
/** Errors are capped at this many times their mean size, so that one shared spike does not make two series peers. */
const ERROR_CAP = 2.5;

export interface Member {
  /** The past values and then the new ones, with NaN for a gap. */
  values: Float64Array;
  /** One for each past value. */
  errors: Float64Array;
}

/** A unit vector, so that a dot product is a correlation. */
function direction(errors: Float64Array): Float64Array {
  let [sum, squares] = [0, 0];
  for (const error of errors) sum += Math.abs(error) || 0;
  const cap = (ERROR_CAP * sum) / errors.length;
  const capped = errors.map((error) => Math.max(-cap, Math.min(cap, error)) || 0);
  for (const error of capped) squares += error * error;
  const length = Math.sqrt(squares) || 1;
  return capped.map((error) => error / length);
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

function peersOf(index: number, directions: Float64Array[]): number[] {
  const count = Math.max(LEAST_PEERS, Math.min(MOST_PEERS, directions.length >> 1));
  const from = Math.max(0, Math.min(index - NEIGHBOURS / 2, directions.length - NEIGHBOURS - 1));
  const best: { peer: number; correlation: number }[] = [];
  for (let peer = from; peer < Math.min(directions.length, from + NEIGHBOURS + 1); peer++) {
    if (peer === index) continue;
    const correlation = dot(directions[index] as Float64Array, directions[peer] as Float64Array);
    if (correlation <= (best[count - 1]?.correlation ?? Number.NEGATIVE_INFINITY)) continue;
    const place = best.findIndex((other) => other.correlation < correlation);
    best.splice(place < 0 ? best.length : place, 0, { peer, correlation });
    best.length = Math.min(best.length, count);
  }
  return best.map(({ peer }) => peer);
}

/** The peers' median in each run. NaN where most of them were not measured. */
function medianByRun(peers: Float64Array[]): Float64Array {
  const buffer = new Float64Array(peers.length);
  return (peers[0] as Float64Array).map((_, at) => {
    let count = 0;
    for (const peer of peers) if (!Number.isNaN(peer[at])) buffer[count++] = peer[at] as number;
    return count * 2 > peers.length ? middleOf(buffer, count) : Number.NaN;
  });
}

/** The slope through zero of y's steps on x's, by least absolute deviations: a weighted median of their ratios. */
export function stepSlope(y: Float64Array, x: Float64Array, length: number): number {
  const points: { ratio: number; weight: number }[] = [];
  let left = 0;
  for (let at = 1; at < length; at++) {
    const run = (x[at] as number) - (x[at - 1] as number);
    const ratio = ((y[at] as number) - (y[at - 1] as number)) / run;
    if (!Number.isFinite(ratio)) continue;
    points.push({ ratio, weight: Math.abs(run) });
    left += Math.abs(run) / 2;
  }
  for (const { ratio, weight } of points.sort((a, b) => a.ratio - b.ratio)) {
    left -= weight;
    if (left <= 0) return ratio;
  }
  return 0;
}

/** Each series less what it shares with its peers. Undefined for one that shares nothing. */
export function withoutCommonFactor(members: Member[]): (Float64Array | undefined)[] {
  if (members.length <= LEAST_PEERS) return [];
  const directions = members.map(({ errors }) => direction(errors));
  const centred = members.map(({ values, errors }) => {
    const centre = median(values.subarray(0, errors.length).filter((value) => !Number.isNaN(value)));
    return values.map((value) => value - centre);
  });
  return members.map(({ values, errors }, index) => {
    const factor = medianByRun(peersOf(index, directions).map((peer) => centred[peer] as Float64Array));
    const slope = stepSlope(values, factor, errors.length);
    return slope > 0 ? values.map((value, at) => value - slope * (factor[at] as number)) : undefined;
  });
}
