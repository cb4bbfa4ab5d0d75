// Chooses the series and the runs to learn from, and puts them on one scale.

import type { Measurement, Run } from "../../model/run.js";
import { MIN_HISTORY } from "../../stats/forecast.js";
import { mean, median } from "../../stats/quantiles.js";
import { hardwareMismatch } from "../environment.js";
import type { PreparedSeries } from "../series.js";
import { learnNoise, type Noise } from "./noise-scores.js";

/** What was learned of one series. */
export interface NoiseModel {
  noise: Noise;
  /** The level, in the series' own unit. */
  baseline: number;
  /** The newest value that was learned from. */
  newest: number;
}

interface Scaled {
  series: PreparedSeries;
  values: Float64Array;
  newest: number;
  /** The values are logarithms. */
  relative: boolean;
  scale(value: number): number;
  unscale(level: number): number;
}

/** Logarithms, or for a series that reaches zero, multiples of its mean size. */
function scaleOf({ pastValues, values, better }: PreparedSeries) {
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
  series: PreparedSeries,
  alike: boolean[],
  repeatOf: (m: Measurement, at: number) => number,
  repeats: number,
): Scaled {
  const { relative, scale, unscale } = scaleOf(series);
  const values = new Float64Array(alike.length + repeats).fill(Number.NaN);
  // `series.past` is `series.pastByRun` without its gaps and failures.
  const places: number[] = [];
  series.pastByRun.forEach((measurement, at) => {
    if (measurement && measurement === series.past[places.length]) places.push(at);
  });
  const enoughAlike = places.filter((at) => alike[at]).length >= MIN_HISTORY;
  let newest = Number.NaN;
  places.forEach((at, index) => {
    if (enoughAlike && !alike[at]) return;
    newest = series.pastValues[index] as number;
    values[at] = scale(newest);
  });
  series.current.forEach((measurement, at) => {
    values[alike.length + repeatOf(measurement, at)] = scale(measurement.value as number);
  });
  // Too few runs on this hardware to learn from can still show that it is simply slower.
  const onThisHardware = series.pastValues[places.findLastIndex((at) => alike[at])] ?? newest;
  if (scale(onThisHardware) > scale(newest)) newest = onThisHardware;
  return { series, values, newest, relative, scale, unscale };
}

/** A second run may hold only some of the benchmarks, so a series' second value need not be from the second run. */
function repeatFinder(current: Run[]): (measurement: Measurement, at: number) => number {
  if (current.length === 1) return () => 0;
  const held = current.map(({ measurements }) => new Set(measurements));
  return (measurement, at) => held.findIndex((run, repeat) => repeat >= at && run.has(measurement));
}

export function fitNoiseModels(candidates: PreparedSeries[], baseline: Run[], current: Run[]) {
  const alike = baseline.map(({ environment }) => !hardwareMismatch(environment, current[0]?.environment));
  const repeatOf = repeatFinder(current);
  const all = candidates.map((candidate) => scaled(candidate, alike, repeatOf, current.length));
  const { each, suite } = learnNoise(all, baseline.length);
  const noiseModels = new Map<PreparedSeries, NoiseModel>();
  const newestMoves: number[] = [];
  all.forEach(({ series, newest, relative, scale, unscale }, at) => {
    const noise = each[at];
    if (noise && relative) newestMoves.push(scale(newest) - noise.level);
    // The way through logarithms would turn 100 into 100.00000000000004.
    if (noise)
      noiseModels.set(series, {
        noise,
        newest,
        baseline: noise.level === scale(newest) ? newest : Number(unscale(noise.level).toPrecision(13)),
      });
  });
  const unseen = alike.includes(true)
    ? undefined
    : hardwareMismatch(baseline.at(-1)?.environment, current[0]?.environment);
  return { noiseModels, suite: suite && { ...suite, last: Math.max(suite.last, median(newestMoves)) }, unseen };
}
