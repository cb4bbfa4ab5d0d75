// Lasting changes of level in a series of logarithms. Candidates are proposed freely, and the weakest are taken away
// until each of the rest stands out between its neighbours. The cut-offs are empirical, not p-values.

import { ascending, mean, median } from "./quantiles.js";

/** Two slow runs in a row are common on shared runners. */
const SHORTEST_LEVEL = 3;
/** The values on each side that propose a candidate, and the rank score that they need. */
const NEAR = 10;
const LEAST_PROPOSAL = 1.9;
/** The most values on each side that judge it. Further off, noise and level are another time's. */
const REACH = 30;
const LEAST_EVIDENCE = 4.5;
/** 2%, less a little for rounding. */
const LEAST_STEP = Math.log(1.0199);

type Values = readonly number[];

/** How far the values just after `at` outrank those just before, in standard deviations. */
function rankScore(values: Values, at: number): number {
  const [start, end] = [Math.max(0, at - NEAR), Math.min(values.length, at + NEAR)];
  let lead = 0;
  for (let i = start; i < at; i++) {
    const before = values[i] ?? 0;
    for (let j = at; j < end; j++) lead += Number((values[j] ?? 0) > before) - Number((values[j] ?? 0) < before);
  }
  return Math.abs(lead) / Math.sqrt(((at - start) * (end - at) * (end - start + 1)) / 3);
}

function candidatesIn(values: Values): number[] {
  const scores = values.map((_, at) =>
    at < SHORTEST_LEVEL || at > values.length - SHORTEST_LEVEL ? 0 : rankScore(values, at),
  );
  const found: number[] = [];
  scores.forEach((score, at) => {
    if (score < LEAST_PROPOSAL || at < (found.at(-1) ?? 0) + SHORTEST_LEVEL) return;
    if (score >= Math.max(...scores.slice(at - SHORTEST_LEVEL + 1, at + SHORTEST_LEVEL))) found.push(at);
  });
  return found;
}

/** How many of the sorted values are below `value`, with half of those that equal it. */
function rankIn(sorted: Float64Array, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? 0) < value) low = middle + 1;
    else high = middle;
  }
  while (sorted[high] === value) high++;
  return (low + high) / 2;
}

/** How many values tell as much as one independent value would, from their lag-one autocorrelation. */
export function redundancy(residuals: Values): number {
  let [lagged, squares] = [0, 0];
  residuals.forEach((residual, at) => {
    lagged += residual * (residuals[at - 1] ?? 0);
    squares += residual * residual;
  });
  const correlation = lagged > 0 ? lagged / squares : 0;
  return (1 + correlation) / (1 - correlation);
}

function residualsOf(values: Values, split: number, before: number, after: number): number[] {
  return values.map((value, at) => value - (at < split ? before : after));
}

/** The step between two samples over their noise, measured in ranks and in size: the geometric mean of the two. */
function evidence(values: Values, split: number): number {
  const [before, after] = [median(values.slice(0, split)), median(values.slice(split))];
  const step = Math.abs(after - before);
  if (step < LEAST_STEP) return step - LEAST_STEP;
  const noise = mean(residualsOf(values, split, before, after).map(Math.abs));
  const sorted = ascending(values);
  const ranks = values.map((value) => rankIn(sorted, value));
  const [rankBefore, rankAfter] = [mean(ranks.slice(0, split)), mean(ranks.slice(split))];
  const residuals = residualsOf(ranks, split, rankBefore, rankAfter);
  const rankNoise = Math.sqrt(mean(residuals.map((residual) => residual * residual)));
  const weight = (split * (values.length - split)) / values.length / redundancy(residuals);
  return Math.sqrt((weight * step * Math.abs(rankAfter - rankBefore)) / (noise * rankNoise + 1e-12));
}

/** The split that leaves the values nearest to their side's level. A spike counts no more than any other value. */
function bestSplit(values: Values, split: number): number {
  const [before, after] = [median(values.slice(0, split)), median(values.slice(split))];
  let [best, least, cost] = [split, Infinity, 0];
  for (let at = 1; at <= values.length - SHORTEST_LEVEL; at++) {
    const value = values[at - 1] ?? 0;
    cost += Math.abs(value - before) - Math.abs(value - after);
    if (at >= SHORTEST_LEVEL && cost < least) [best, least] = [at, cost];
  }
  return best;
}

/** The stretch that judges a point: as far as its neighbours, within reach. */
export function surroundings(points: Values, index: number, length: number): [start: number, end: number] {
  const at = points[index] ?? 0;
  return [Math.max(points[index - 1] ?? 0, at - REACH), Math.min(points[index + 1] ?? length, at + REACH)];
}

function withoutWeak(values: Values, candidates: Values): number[] {
  const points = [...candidates];
  const scoreOf = (index: number) => {
    const [start, end] = surroundings(points, index, values.length);
    return evidence(values.slice(start, end), (points[index] ?? 0) - start);
  };
  const scores = points.map((_, index) => scoreOf(index));
  for (;;) {
    const least = Math.min(...scores);
    if (!(least < LEAST_EVIDENCE)) return points;
    const weakest = scores.indexOf(least);
    points.splice(weakest, 1);
    scores.splice(weakest, 1);
    for (const index of [weakest - 1, weakest]) if (index in points) scores[index] = scoreOf(index);
  }
}

function refined(values: Values, rough: Values): number[] {
  const points = [...rough];
  points.forEach((at, index) => {
    const [start, end] = surroundings(points, index, values.length);
    points[index] = start + bestSplit(values.slice(start, end), at - start);
  });
  return points;
}

/** The index of the first value at each new level. A ramp comes out as a staircase: `driftsIn` tells them apart. */
export function changePoints(values: Values): number[] {
  return withoutWeak(values, refined(values, withoutWeak(values, candidatesIn(values))));
}

/** Logarithms, or where there are zeros or negatives, a curve that is like them away from zero. With its inverse. */
export function logScale(values: Values): { logs: number[]; restore(log: number): number } {
  if (values.every((value) => value > 0)) return { logs: values.map(Math.log), restore: Math.exp };
  const nearZero = (median(values.filter(Boolean).map(Math.abs)) || 1) / 20;
  return { logs: values.map((value) => Math.asinh(value / nearZero)), restore: (log) => Math.sinh(log) * nearZero };
}
