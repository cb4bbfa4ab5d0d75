// A slow runner moves many series at once. This estimates the movement that each series shares with its peers, the
// series most correlated with it, so that it can be removed.

import { floats } from "./floats.js";
import { medianInPlace, select } from "./quantiles.js";

/** A series has half the suite as peers, within these bounds. More peers did not help on real histories. */
const [MIN_PEERS, MAX_PEERS] = [3, 9];
/** Peers are sought among this many adjacent series, which keeps the cost linear. Those tend to share a runner. */
const NEIGHBOURS = 96;
/** Errors are capped at this many times their mean size, so that one shared spike does not make two series peers. */
const ERROR_CAP = 2.5;

interface Member {
  /** The past values and then the new ones, with NaN for a gap. */
  values: Float64Array;
  /** The forecast error of each past value. */
  errors: Float64Array;
}

/** Caps the errors and scales them to unit length, so that the dot product of two such vectors is their correlation. */
function unitVector(errors: Float64Array): Float64Array {
  let sum = 0;
  for (let at = 0; at < errors.length; at++) sum += Math.abs(errors[at] as number) || 0;
  const cap = (ERROR_CAP * sum) / errors.length;
  const capped = floats(errors.length);
  for (let at = 0; at < errors.length; at++) capped[at] = Math.max(-cap, Math.min(cap, errors[at] as number)) || 0;
  const length = Math.sqrt(dot(capped, capped)) || 1;
  for (let at = 0; at < errors.length; at++) capped[at] = (capped[at] as number) / length;
  return capped;
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

/** Correlates two series, and keeps the result for when the other of the two asks. */
function correlator(directions: Float64Array[]): (index: number, peer: number) => number {
  const reach = NEIGHBOURS / 2;
  const known = new Float64Array(directions.length * reach);
  return (index, peer) => {
    const kept = peer < index && index - peer <= reach ? (known[peer * reach + index - peer - 1] as number) : 0;
    if (kept !== 0) return kept;
    const correlation = dot(directions[index] as Float64Array, directions[peer] as Float64Array);
    if (peer > index && peer - index <= reach) known[index * reach + peer - index - 1] = correlation;
    return correlation;
  };
}

function peersOf(index: number, directions: Float64Array[], correlationOf: ReturnType<typeof correlator>): number[] {
  const count = Math.max(MIN_PEERS, Math.min(MAX_PEERS, directions.length >> 1));
  const from = Math.max(0, Math.min(index - NEIGHBOURS / 2, directions.length - NEIGHBOURS - 1));
  const best: { peer: number; correlation: number }[] = [];
  for (let peer = from; peer < Math.min(directions.length, from + NEIGHBOURS + 1); peer++) {
    if (peer === index) continue;
    const correlation = correlationOf(index, peer);
    if (correlation <= (best[count - 1]?.correlation ?? Number.NEGATIVE_INFINITY)) continue;
    const place = best.findIndex((other) => other.correlation < correlation);
    best.splice(place < 0 ? best.length : place, 0, { peer, correlation });
    best.length = Math.min(best.length, count);
  }
  return best.map(({ peer }) => peer);
}

/** The peers' median in each run. NaN where most of them were not measured. */
function medianByRun(peers: Float64Array[]): Float64Array {
  const buffer = floats(peers.length);
  const medians = floats(peers[0]?.length ?? 0);
  for (let at = 0; at < medians.length; at++) {
    let count = 0;
    for (let peer = 0; peer < peers.length; peer++) {
      const value = (peers[peer] as Float64Array)[at] as number;
      if (!Number.isNaN(value)) buffer[count++] = value;
    }
    medians[at] = count * 2 > peers.length ? medianInPlace(buffer, count) : Number.NaN;
  }
  return medians;
}

/** Returns the values minus the median of the past ones. */
function centred({ values, errors }: Member): Float64Array {
  const result = floats(values.length);
  let count = 0;
  for (let at = 0; at < errors.length; at++) if (!Number.isNaN(values[at])) result[count++] = values[at] as number;
  const centre = select(result.subarray(0, count), count >> 1);
  for (let at = 0; at < values.length; at++) result[at] = (values[at] as number) - centre;
  return result;
}

/** Reused between calls, since allocating them costs more than filling them. */
let [ratios, weights] = [new Float64Array(128), new Float64Array(128)];

/** Regresses y's differences on x's through zero, by least absolute deviations: a weighted median of their ratios. */
function stepSlope(y: Float64Array, x: Float64Array, length: number): number {
  if (ratios.length < length) [ratios, weights] = [new Float64Array(length), new Float64Array(length)];
  let count = 0;
  let left = 0;
  for (let at = 1; at < length; at++) {
    const run = (x[at] as number) - (x[at - 1] as number);
    const ratio = ((y[at] as number) - (y[at - 1] as number)) / run;
    if (!Number.isFinite(ratio)) continue;
    ratios[count] = ratio;
    weights[count++] = Math.abs(run);
    left += Math.abs(run) / 2;
  }
  // Finds the weighted median by partitioning, which is several times quicker than sorting.
  while (count > 0) {
    const pivot = ratios[count >> 1] as number;
    let below = 0;
    let level = 0;
    for (let at = 0; at < count; at++) {
      if ((ratios[at] as number) < pivot) below += weights[at] as number;
      else if (ratios[at] === pivot) level += weights[at] as number;
    }
    if (below < left && left <= below + level) return pivot;
    const lower = left <= below;
    if (!lower) left -= below + level;
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const ratio = ratios[at] as number;
      if (lower ? ratio >= pivot : ratio <= pivot) continue;
      ratios[kept] = ratio;
      weights[kept++] = weights[at] as number;
    }
    count = kept;
  }
  return 0;
}

/** Returns each wanted series minus the movement that it shares with its peers, or undefined if it shares none. */
export function withoutCommonFactor(members: Member[], wanted: boolean[]): (Float64Array | undefined)[] {
  if (members.length <= MIN_PEERS || !wanted.includes(true)) return [];
  const directions = members.map(({ errors }) => unitVector(errors));
  const offsets = members.map(centred);
  const correlationOf = correlator(directions);
  return members.map(({ values, errors }, index) => {
    if (!wanted[index]) return undefined;
    const factor = medianByRun(peersOf(index, directions, correlationOf).map((peer) => offsets[peer] as Float64Array));
    const slope = stepSlope(values, factor, errors.length);
    if (slope <= 0) return undefined;
    for (let at = 0; at < values.length; at++) factor[at] = (values[at] as number) - slope * (factor[at] as number);
    return factor;
  });
}
