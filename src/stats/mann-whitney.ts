// The Mann-Whitney test, and the distribution of its U for samples of n and m values from one population.
// Throughout, `ties` is the size of each group of equal values in the pooled sample, in ascending order of value.

import { ascending, maxOf, minOf, sum } from "./quantiles.js";

/**
 * The two-sided Mann-Whitney test. `u` counts the pairs in which the value from `a` is the larger, and a tie as a half.
 * `p` is exact, ties included, up to 400 pairs; past that it is the normal approximation, corrected for ties and
 * continuity. An empty side is no evidence, and gives 1. A NaN has no rank, and gives NaN.
 */
export function mannWhitney(a: readonly number[], b: readonly number[]): { u: number; p: number } {
  if (a.length === 0 || b.length === 0) return { u: 0, p: 1 };
  if (a.includes(Number.NaN) || b.includes(Number.NaN)) return { u: Number.NaN, p: Number.NaN };
  const { u, ties } = rank(ascending(a), ascending(b));
  return { u, p: pValue(u, a.length, b.length, ties) };
}

/** Whether the ranges of two samples touch or cross. */
export function overlap(a: readonly number[], b: readonly number[]): boolean {
  return minOf(a) <= maxOf(b) && minOf(b) <= maxOf(a);
}

/** Walks two sorted samples together, one group of equal values at a time. */
function rank(a: Float64Array, b: Float64Array): { u: number; ties: number[] } {
  const ties: number[] = [];
  let u = 0;
  let i = 0;
  let j = 0;
  while (i < a.length || j < b.length) {
    const value = Math.min(a[i] ?? Infinity, b[j] ?? Infinity);
    const belowInA = i;
    const belowInB = j;
    while (a[i] === value) i++;
    while (b[j] === value) j++;
    u += ((i - belowInA) * (belowInB + j)) / 2;
    ties.push(i - belowInA + j - belowInB);
  }
  return { u, ties };
}

/** Exact counting takes time proportional to (n * m)². Past 20 against 20, the normal approximation is close enough. */
const MAX_EXACT_PAIRS = 400;

/** The two-sided p-value of `u`: twice the smaller tail. */
function pValue(u: number, n: number, m: number, ties: readonly number[]): number {
  // U of the other sample is n * m - u, and gives the same answer with less counting.
  if (n > m) return pValue(n * m - u, m, n, ties);
  if (!isExact(n, m)) {
    const distance = Math.abs(u - (n * m) / 2) - 0.5;
    return distance > 0 ? 2 * normalTail(distance / deviation(n, m, ties)) : 1;
  }
  const chances = ties.length === n + m ? untiedChances(n, m) : exactChances(n, m, ties);
  const below = sum(chances.subarray(0, 2 * u + 1));
  const above = sum(chances.subarray(2 * u));
  return Math.min(1, 2 * below, 2 * above);
}

/** The largest U that is significant at 5%, two-sided, without ties. Negative when none is. */
export function criticalU(n: number, m: number): number {
  if (n > m) return criticalU(m, n);
  if (!isExact(n, m)) return Math.floor((n * m) / 2 - 0.5 - Z_95 * deviation(n, m, []));
  let tail = 0;
  const firstPast = untiedChances(n, m).findIndex((chance) => {
    tail += chance;
    // A tail of exactly 2.5% is significant, whichever way it was rounded.
    return tail > 0.025 + 1e-12;
  });
  return firstPast / 2 - 1;
}

/** Whether U is counted exactly. It always is for a single value, whose rank is uniform and never close to normal. */
function isExact(n: number, m: number): boolean {
  return n === 1 || n * m <= MAX_EXACT_PAIRS;
}

function deviation(n: number, m: number, ties: readonly number[]): number {
  const total = n + m;
  const tied = ties.reduce((found, size) => found + size ** 3 - size, 0);
  return Math.sqrt(((n * m) / 12) * (total + 1 - tied / (total * (total - 1))));
}

const untied = new Map<string, Float64Array>();

function untiedChances(n: number, m: number): Float64Array {
  const key = `${n} ${m}`;
  const chances = untied.get(key) ?? exactChances(n, m, new Array(n + m).fill(1));
  if (n * m <= MAX_EXACT_PAIRS) untied.set(key, chances);
  return chances;
}

/** The chance of each U, indexed by 2U because a tied pair counts a half. */
function exactChances(n: number, m: number, ties: readonly number[]): Float64Array {
  const ways = n === 1 ? waysForOne(m, ties) : waysForMany(n, m, ties);
  const total = sum(ways);
  return ways.map((count) => count / total);
}

function waysForOne(m: number, ties: readonly number[]): Float64Array {
  const ways = new Float64Array(2 * m + 1);
  let seen = 0;
  for (const size of ties) {
    ways[2 * seen + size - 1] = size;
    seen += size;
  }
  return ways;
}

/** Counts the ways to reach each 2U, by dealing the pooled values to the two samples one tie group at a time. */
function waysForMany(n: number, m: number, ties: readonly number[]): Float64Array {
  const width = 2 * n * m + 1;
  // One row of the table for each number of values that the first sample holds so far.
  const ways = new Float64Array((n + 1) * width);
  ways[0] = 1;
  let seen = 0;
  for (const size of ties) {
    // Goes through the rows downwards, so that each is read before this group adds to it.
    for (let held = Math.min(seen, n - 1); held >= Math.max(0, seen - m); held--) {
      const lower = seen - held;
      let choices = 1;
      for (let taken = 1; taken <= Math.min(size, n - held); taken++) {
        choices = (choices * (size - taken + 1)) / taken;
        if (lower + size - taken > m) continue;
        const from = held * width;
        const to = (held + taken) * width + taken * (2 * lower + size - taken);
        for (let i = 0; i <= 2 * held * lower; i++) {
          ways[to + i] = (ways[to + i] ?? 0) + choices * (ways[from + i] ?? 0);
        }
      }
    }
    seen += size;
  }
  return ways.subarray(n * width);
}

/** 95% of a standard normal distribution lies within this distance of zero. */
export const Z_95 = 1.959963984540054;

/** Enough terms for both expansions below to converge, each on its own side of `SERIES_END`. */
const TERMS = 60;
const SERIES_END = 3;

/** The chance that a standard normal value exceeds `z`, to 12 significant digits even far into the tail. */
export function normalTail(z: number): number {
  if (z < 0) return 1 - normalTail(-z);
  const density = Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
  return z < SERIES_END ? 0.5 - density * centralSeries(z) : density / tailFraction(z);
}

/** z + z^3/3 + z^5/(3*5) + ... */
function centralSeries(z: number): number {
  let sum = 0;
  let term = z;
  for (let i = 1; i <= TERMS; i++) {
    sum += term;
    term *= (z * z) / (2 * i + 1);
  }
  return sum;
}

/** Laplace's continued fraction, z + 1/(z + 2/(z + ...)). For large z, the series would lose precision. */
function tailFraction(z: number): number {
  let fraction = z;
  for (let i = TERMS; i > 0; i--) fraction = z + i / fraction;
  return fraction;
}
