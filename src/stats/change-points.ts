// Lasting changes of level in a series of logarithms. Candidates are proposed freely, and the weakest are taken away
// until each of the rest stands out between its neighbours. The cut-offs are empirical, not p-values.

import { median, quantile } from "./quantiles.js";
import { part, type Segment, scoresOf, wholeSegment } from "./segments.js";

/** Two slow runs in a row are common on shared runners. */
const SHORTEST_LEVEL = 3;
/** The log odds that make a candidate, and that keep it. */
const MIN_PROPOSAL = 3;
const MIN_EVIDENCE = 9;
/** A longer stretch is split whatever its odds, since a regression and its revert hide each other in it. */
const LONGEST_UNSPLIT = 60;
/** The most values on each side that judge a step. Further off, noise and level are another time's. */
const REACH = 100;
/** A few values have little to say in ranks. A step of this many standard errors stands without them. */
const PLAIN_STEP = 10;
/** A short level that is over is most often a runner's bad day, so it takes more. */
const PLAIN_PAST_STEP = 50;
/** The fewest values that give such a standard error. */
export const MIN_SERIES_LENGTH = 10;
/** 2%, less a little for rounding. Twice the noise is added, up to as much again. */
const MIN_STEP = Math.log(1.0199);
/** What nearness to a level counts for beside the ranks, in placing a step. */
const NEARNESS = 0.4;

type Values = readonly number[];

/** The median on each side of a split, and the mean and root mean square distance from them. */
function levelsAround({ values, start, end, order }: Segment, split: number) {
  const [left, right]: [number[], number[]] = [[], []];
  for (const at of order) (at < split ? left : right).push(values[at] ?? 0);
  const [before, after] = [quantile(left, 0.5), quantile(right, 0.5)];
  let [distances, squares] = [0, 0];
  for (let at = start; at < end; at++) {
    const residual = (values[at] ?? 0) - (at < split ? before : after);
    distances += Math.abs(residual);
    squares += residual * residual;
  }
  return { before, after, noise: distances / (end - start) + 1e-12, deviation: Math.sqrt(squares / (end - start)) };
}

/** Where the score is highest, among the places that leave a level on each side. */
function peakOf(scores: Values): number {
  let peak = SHORTEST_LEVEL;
  for (let at = peak; at <= scores.length - SHORTEST_LEVEL; at++)
    if ((scores[at] ?? 0) > (scores[peak] ?? 0)) peak = at;
  return peak;
}

/** Binary segmentation. */
function candidatesIn(stretch: Segment): number[] {
  const { values, start, end, order } = stretch;
  if (end - start < 2 * SHORTEST_LEVEL) return [];
  if ((values[order.at(-1) ?? 0] ?? 0) - (values[order[0] ?? 0] ?? 0) < MIN_STEP) return [];
  const scores = scoresOf(stretch);
  const peak = peakOf(scores);
  const likely = (scores[peak] ?? 0) >= MIN_PROPOSAL;
  if (!likely && end - start <= LONGEST_UNSPLIT) return [];
  const split = likely ? start + peak : (start + end) >> 1;
  return [...candidatesIn(part(stretch, start, split)), split, ...candidatesIn(part(stretch, split, end))];
}

/** Log odds. A step that is too small to matter has less than any other, and a plain one has enough. */
function evidence(stretch: Segment, split: number): number {
  const { start, end } = stretch;
  const { before, after, noise, deviation } = levelsAround(stretch, split);
  const step = Math.abs(after - before);
  if (step < MIN_STEP + Math.min(MIN_STEP, 2 * noise)) return step - 100;
  const error = deviation * Math.sqrt(1 / (split - start) + 1 / (end - split));
  const plain = end === stretch.values.length ? PLAIN_STEP : PLAIN_PAST_STEP;
  if (end - start >= MIN_SERIES_LENGTH && step > plain * error) return Infinity;
  return scoresOf(stretch)[split - start] ?? 0;
}

/** The best place for a step, by ranks and by which level each value is nearer. A spike counts as any other value. */
function bestSplit(stretch: Segment, split: number): number {
  const { before, after, noise } = levelsAround(stretch, split);
  const scores = [...scoresOf(stretch)];
  let nearer = 0;
  for (let at = 1; at < scores.length; at++) {
    const value = stretch.values[stretch.start + at - 1] ?? 0;
    nearer += Math.abs(value - after) - Math.abs(value - before);
    scores[at] = (scores[at] ?? 0) + (NEARNESS * nearer) / noise;
  }
  return stretch.start + peakOf(scores);
}

/** The stretch that judges a point: as far as its neighbours, within reach. */
export function surroundings(points: Values, index: number, length: number): [start: number, end: number] {
  const at = points[index] ?? 0;
  return [Math.max(points[index - 1] ?? 0, at - REACH), Math.min(points[index + 1] ?? length, at + REACH)];
}

function withoutWeak(whole: Segment, candidates: Values): number[] {
  const points = [...candidates];
  const scoreOf = (index: number) =>
    evidence(part(whole, ...surroundings(points, index, whole.end)), points[index] ?? 0);
  const scores = points.map((_, index) => scoreOf(index));
  for (;;) {
    const least = Math.min(...scores);
    if (!(least < MIN_EVIDENCE)) return points;
    const weakest = scores.indexOf(least);
    points.splice(weakest, 1);
    scores.splice(weakest, 1);
    for (const index of [weakest - 1, weakest]) if (index in points) scores[index] = scoreOf(index);
  }
}

function refined(whole: Segment, rough: Values): number[] {
  const points = [...rough];
  points.forEach((at, index) => {
    points[index] = bestSplit(part(whole, ...surroundings(points, index, whole.end)), at);
  });
  return points;
}

/** The index of the first value at each new level. A ramp comes out as a staircase: `driftsIn` tells them apart. */
export function changePoints(values: Values): number[] {
  if (values.length < MIN_SERIES_LENGTH) return [];
  const whole = wholeSegment(values);
  const candidates = candidatesIn(whole);
  // The newest runs matter most, and are too few to propose themselves.
  const newest = values.length - SHORTEST_LEVEL;
  if (newest - (candidates.at(-1) ?? 0) >= SHORTEST_LEVEL) candidates.push(newest);
  const rough = withoutWeak(whole, refined(whole, candidates));
  return withoutWeak(whole, refined(whole, rough));
}

/** Logarithms, or where there are zeros or negatives, a curve that is like them away from zero. With its inverse. */
export function logScale(values: Values): { logs: number[]; restore(log: number): number } {
  if (values.every((value) => value > 0)) return { logs: values.map(Math.log), restore: Math.exp };
  const nearZero = (median(values.filter(Boolean).map(Math.abs)) || 1) / 20;
  return { logs: values.map((value) => Math.asinh(value / nearZero)), restore: (log) => Math.sinh(log) * nearZero };
}
