// Finds lasting changes of level in a series of logarithms. Candidates are proposed generously, and the weakest are
// removed until each remaining one is significant between its neighbours. The cut-offs are empirical, not p-values.

import { gapBetween, median, quantile, successiveDistances } from "./quantiles.js";
import { type Segment, scoresOf, subsegment, wholeSegment } from "./segments.js";

/** A level must last this many runs, because two slow runs in a row are common on shared runners. */
const SHORTEST_LEVEL = 3;
/** The log odds that a split needs to become a candidate, and to be kept in the end. */
const MIN_PROPOSAL = 3;
const MIN_EVIDENCE = 9;
/** A longer segment is split whatever its odds, since a regression and its revert can cancel out within it. */
const LONGEST_UNSPLIT = 60;
/** The most values on each side that a step is judged by. Values further away may have a different noise and level. */
const MAX_CONTEXT = 100;
/** Ranks have little power on few values, so a step of this many standard errors is accepted without them. */
const OBVIOUS_STEP = 10;
/** A step that is not the newest needs this many instead, since a brief shift that reverts is usually a slow runner. */
const OBVIOUS_PAST_STEP = 50;
/** The fewest values from which a standard error is estimated, and so the shortest series that is searched. */
export const MIN_SERIES_LENGTH = 10;
/** The smallest step: 2%, less a little for rounding. Twice the noise is added to it, up to a total of about 4%. */
const MIN_STEP = Math.log(1.0199);
/** In placing a step, the weight of how well the values fit their levels, relative to the rank score. */
const LEVEL_FIT_WEIGHT = 0.4;
/** A cliff is a move between two runs of at least 15%, and this many times the usual distance from one run to the next. */
const CLIFF = { size: Math.log(1.15), noises: 20 };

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

/** Returns the position of the highest score, among those that leave `SHORTEST_LEVEL` values on each side. */
function peakOf(scores: Values): number {
  let peak = SHORTEST_LEVEL;
  for (let at = peak; at <= scores.length - SHORTEST_LEVEL; at++)
    if ((scores[at] ?? 0) > (scores[peak] ?? 0)) peak = at;
  return peak;
}

/** Proposes change points by binary segmentation. */
function candidatesIn(segment: Segment): number[] {
  const { values, start, end, order } = segment;
  if (end - start < 2 * SHORTEST_LEVEL) return [];
  if ((values[order.at(-1) ?? 0] ?? 0) - (values[order[0] ?? 0] ?? 0) < MIN_STEP) return [];
  const scores = scoresOf(segment);
  const peak = peakOf(scores);
  const likely = (scores[peak] ?? 0) >= MIN_PROPOSAL;
  if (!likely && end - start <= LONGEST_UNSPLIT) return [];
  const split = likely ? start + peak : (start + end) >> 1;
  return [...candidatesIn(subsegment(segment, start, split)), split, ...candidatesIn(subsegment(segment, split, end))];
}

/** The log odds of a step at `split`. One too small to matter scores lowest, and an obvious one scores infinity. */
function evidence(segment: Segment, split: number): number {
  const { start, end } = segment;
  const { before, after, noise, deviation } = levelsAround(segment, split);
  const step = Math.abs(after - before);
  if (step < MIN_STEP + Math.min(MIN_STEP, 2 * noise)) return step - 100;
  const error = deviation * Math.sqrt(1 / (split - start) + 1 / (end - split));
  const obvious = end === segment.values.length ? OBVIOUS_STEP : OBVIOUS_PAST_STEP;
  if (end - start >= MIN_SERIES_LENGTH && step > obvious * error) return Infinity;
  return scoresOf(segment)[split - start] ?? 0;
}

/** Places a step by the rank scores and by which level each value is nearer. A spike gets no extra weight. */
function bestSplit(segment: Segment, split: number): number {
  const { before, after, noise } = levelsAround(segment, split);
  const scores = [...scoresOf(segment)];
  let nearer = 0;
  for (let at = 1; at < scores.length; at++) {
    const value = segment.values[segment.start + at - 1] ?? 0;
    nearer += Math.abs(value - after) - Math.abs(value - before);
    scores[at] = (scores[at] ?? 0) + (LEVEL_FIT_WEIGHT * nearer) / noise;
  }
  return segment.start + peakOf(scores);
}

/** The range that a change point is judged on: up to its neighbours, and at most `MAX_CONTEXT` values each side. */
export function surroundings(points: Values, index: number, length: number): [start: number, end: number] {
  const at = points[index] ?? 0;
  return [Math.max(points[index - 1] ?? 0, at - MAX_CONTEXT), Math.min(points[index + 1] ?? length, at + MAX_CONTEXT)];
}

function withoutWeak(whole: Segment, candidates: Values): number[] {
  const points = [...candidates];
  const scoreOf = (index: number) =>
    evidence(subsegment(whole, ...surroundings(points, index, whole.end)), points[index] ?? 0);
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
    points[index] = bestSplit(subsegment(whole, ...surroundings(points, index, whole.end)), at);
  });
  return points;
}

/**
 * The search misses a slowdown that was fixed and came back, since each episode looks like noise around the other.
 * Returns the sudden large moves after `from`, if the series ends far from the level that it had there.
 */
function cliffsAfter(values: Values, from: number): number[] {
  const start = Math.max(from, values.length - MAX_CONTEXT);
  const height = Math.max(CLIFF.size, CLIFF.noises * median(successiveDistances(values.slice(start))));
  const levelAt = (at: number) => values.slice(at, at + SHORTEST_LEVEL);
  const areApart = (a: number, b: number) => gapBetween(levelAt(a), levelAt(b)) > height;
  const newest = values.length - SHORTEST_LEVEL;
  if (!areApart(start, newest)) return [];
  const cliffs: number[] = [];
  for (let at = start + SHORTEST_LEVEL; at <= newest; at++) if (areApart(at - SHORTEST_LEVEL, at)) cliffs.push(at);
  return cliffs;
}

/** The index of the first value at each new level. A ramp comes out as several steps, which `driftsIn` recognises. */
export function changePoints(values: Values): number[] {
  if (values.length < MIN_SERIES_LENGTH) return [];
  const whole = wholeSegment(values);
  const candidates = candidatesIn(whole);
  // A step in the newest runs matters most, but has too few values to be proposed, so it is always a candidate.
  const newest = values.length - SHORTEST_LEVEL;
  if (newest - (candidates.at(-1) ?? 0) >= SHORTEST_LEVEL) candidates.push(newest);
  const rough = withoutWeak(whole, refined(whole, candidates));
  const points = withoutWeak(whole, refined(whole, rough));
  return [...points, ...cliffsAfter(values, points.at(-1) ?? 0)];
}

/** The logarithms and their inverse. With zero or negative values it uses asinh, which is similar away from zero. */
export function logScale(values: Values): { logs: number[]; restore(log: number): number } {
  if (values.every((value) => value > 0)) return { logs: values.map(Math.log), restore: Math.exp };
  const nearZero = (median(values.filter(Boolean).map(Math.abs)) || 1) / 20;
  return { logs: values.map((value) => Math.asinh(value / nearZero)), restore: (log) => Math.sinh(log) * nearZero };
}
