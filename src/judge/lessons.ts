// Chooses the series and the runs to learn from, and puts them on one scale.

import type { Measurement, Run } from "../model/run.js";
import { LEAST_HISTORY } from "../stats/forecast.js";
import { mean, median } from "../stats/quantiles.js";
import type { Facts } from "./facts.js";
import { unlikeness } from "./hardware.js";
import type { Lesson } from "./learned.js";
import { learnNoise } from "./noise.js";
import type { Series } from "./series.js";

export interface Candidate {
  series: Series;
  facts: Facts;
}

interface Scaled {
  facts: Facts;
  values: Float64Array;
  newest: number;
  /** The values are logarithms. */
  relative: boolean;
  scale(value: number): number;
  unscale(level: number): number;
}

/** Logarithms, or for a series that reaches zero, multiples of its mean size. */
function scaleOf({ pastValues, values, better }: Facts) {
  const sign = better === "higher" ? -1 : 1;
  if (pastValues.every((value) => value > 0) && values.every((value) => value > 0)) {
    return {
      relative: true,
      scale: (value: number) => sign * Math.log(value),
      unscale: (level: number) => Math.exp(sign * level),
    };
  }
  const size = mean(pastValues.map(Math.abs)) || 1;
  return {
    relative: false,
    scale: (value: number) => (sign * value) / size,
    unscale: (level: number) => sign * level * size,
  };
}

function scaled(
  { series, facts }: Candidate,
  alike: boolean[],
  repeatOf: (m: Measurement, at: number) => number,
  repeats: number,
): Scaled {
  const { relative, scale, unscale } = scaleOf(facts);
  const values = new Float64Array(alike.length + repeats).fill(Number.NaN);
  // `facts.past` is `series.past` without its gaps and failures.
  const places: number[] = [];
  series.past.forEach((measurement, at) => {
    if (measurement && measurement === facts.past[places.length]) places.push(at);
  });
  const enoughAlike = places.filter((at) => alike[at]).length >= LEAST_HISTORY;
  let newest = Number.NaN;
  places.forEach((at, index) => {
    if (enoughAlike && !alike[at]) return;
    newest = facts.pastValues[index] as number;
    values[at] = scale(newest);
  });
  facts.current.forEach((measurement, at) => {
    values[alike.length + repeatOf(measurement, at)] = scale(measurement.value as number);
  });
  // Too few runs on this hardware to learn from can still show that it is simply slower.
  const onThisHardware = facts.pastValues[places.findLastIndex((at) => alike[at])] ?? newest;
  if (scale(onThisHardware) > scale(newest)) newest = onThisHardware;
  return { facts, values, newest, relative, scale, unscale };
}

/** A second run may hold only some of the benchmarks, so a series' second value need not be from the second run. */
function repeatFinder(current: Run[]): (measurement: Measurement, at: number) => number {
  if (current.length === 1) return () => 0;
  const held = current.map(({ measurements }) => new Set(measurements));
  return (measurement, at) => held.findIndex((run, repeat) => repeat >= at && run.has(measurement));
}

export function learnFrom(candidates: Candidate[], baseline: Run[], current: Run[]) {
  const alike = baseline.map(({ environment }) => !unlikeness(environment, current[0]?.environment));
  const repeatOf = repeatFinder(current);
  const all = candidates.map((candidate) => scaled(candidate, alike, repeatOf, current.length));
  const { each, suite } = learnNoise(all, baseline.length);
  const lessons = new Map<Facts, Lesson>();
  const newestMoves: number[] = [];
  all.forEach(({ facts, newest, relative, scale, unscale }, at) => {
    const noise = each[at];
    if (noise && relative) newestMoves.push(scale(newest) - noise.level);
    // The way through logarithms would turn 100 into 100.00000000000004.
    if (noise)
      lessons.set(facts, {
        noise,
        newest,
        baseline: noise.level === scale(newest) ? newest : Number(unscale(noise.level).toPrecision(13)),
      });
  });
  const unseen = alike.includes(true) ? undefined : unlikeness(baseline.at(-1)?.environment, current[0]?.environment);
  return { lessons, suite: suite && { ...suite, last: Math.max(suite.last, median(newestMoves)) }, unseen };
}
