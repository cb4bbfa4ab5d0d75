import { ascending } from "./quantiles.js";
import { pValue } from "./u-distribution.js";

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
  return least(a) <= greatest(b) && least(b) <= greatest(a);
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

function least(values: readonly number[]): number {
  return values.reduce((found, value) => Math.min(found, value), Infinity);
}

function greatest(values: readonly number[]): number {
  return values.reduce((found, value) => Math.max(found, value), -Infinity);
}
