// Fits a noise model to each series: picks the runs to learn from, and puts the values on a common scale for scoring.

import { worseBy } from "../../model/comparison.js";
import type { Measurement, Run } from "../../model/run.js";
import { namesRow, type WaiverScope } from "../../model/waiver.js";
import type { Creep } from "../../stats/creep.js";
import { floats } from "../../stats/floats.js";
import { MIN_HISTORY } from "../../stats/forecast.js";
import { mean, median } from "../../stats/quantiles.js";
import { hardwareMismatch } from "../environment.js";
import type { PreparedSeries } from "../series.js";
import { exceeds } from "./finding.js";
import { learnNoise, type Noise } from "./noise-scores.js";

/** The noise and level learned from one series' history. */
export interface NoiseModel {
  noise: Noise;
  /** The level, in the series' own unit. */
  level: number;
  /** The value of the newest baseline run that was learned from. A row shows this one. */
  baseline: number;
  /** The level that the series has crept from, and how many runs ago it left it. */
  creep?: Creep;
  /** The newest baseline value, or the newest on this hardware if that is worse. */
  newest: number;
  /** What main's newest run would have measured on this hardware, if it ran on another. */
  latest?: number;
}

/** Scales values so that larger is worse: as logarithms or, if the series reaches zero, as multiples of its size. */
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

/** The series' scaled values, with one slot for each baseline run and then each repeat. NaN is a gap. */
function scaled(
  series: PreparedSeries,
  sameHardware: boolean[],
  likeNewest: boolean[],
  repeatOf: (m: Measurement, at: number) => number,
  repeats: number,
) {
  const { relative, scale, unscale } = scaleOf(series);
  const values = floats(sameHardware.length + repeats).fill(Number.NaN);
  // Finds the run of each usable measurement. `series.past` is `series.pastByRun` without its gaps and failures.
  const places: number[] = [];
  series.pastByRun.forEach((measurement, at) => {
    if (measurement && measurement === series.past[places.length]) places.push(at);
  });
  const enoughOnHardware = places.filter((at) => sameHardware[at]).length >= MIN_HISTORY;
  let newest = Number.NaN;
  places.forEach((at, index) => {
    if (enoughOnHardware && !sameHardware[at]) return;
    newest = series.pastValues[index] as number;
    values[at] = scale(newest);
  });
  series.current.forEach((measurement, at) => {
    values[sameHardware.length + repeatOf(measurement, at)] = scale(measurement.value as number);
  });
  const baseline = newest;
  // Even a few runs on this hardware can show that it is slower, so its newest value is used if that is worse.
  const onThisHardware = series.pastValues[places.findLastIndex((at) => sameHardware[at])] ?? newest;
  if (scale(onThisHardware) > scale(newest)) newest = onThisHardware;
  // Main may have moved since this hardware last ran. Its newest run shows how far, against that hardware's own past.
  const lastUsed = places.findLast((at) => !Number.isNaN(values[at])) ?? 0;
  let latest = lastUsed === places.at(-1) ? undefined : series.pastValues.at(-1);
  const earlier = series.pastValues[places.findLastIndex((at) => at < lastUsed && likeNewest[at])];
  if (latest !== undefined && earlier && relative) {
    latest *= baseline / earlier;
    if (scale(latest) > scale(newest)) newest = latest;
  } else if (latest !== undefined && scale(latest) > scale(newest)) latest = newest;
  return { series, values, baseline, newest, latest, relative, scale, unscale };
}

/** Finds which repeat a measurement came from. A repeat may hold only some benchmarks, so position does not tell. */
function repeatFinder(current: Run[]): (measurement: Measurement, at: number) => number {
  if (current.length === 1) return () => 0;
  const held = current.map(({ measurements }) => new Set(measurements));
  return (measurement, at) => held.findIndex((run, repeat) => repeat >= at && run.has(measurement));
}

/** Whether a waiver covers a series' step at the baseline run `at`. */
function coversStep(scope: WaiverScope, { pastByRun, subject, better }: PreparedSeries, at: number): boolean {
  // A waiver names the benchmark as it was called at the time.
  if (!namesRow(scope, pastByRun[at] ?? subject)) return false;
  if (scope.size === undefined) return true;
  const [before, after] = [pastByRun.slice(0, at).findLast(Boolean)?.value, pastByRun.slice(at).find(Boolean)?.value];
  return Boolean(before && after && !exceeds(worseBy(before, after, better), scope.size));
}

/** Returns each series' model, the suite's noise, and how this machine differs if the history has none like it. */
export function fitNoiseModels(learnable: PreparedSeries[], baseline: Run[], current: Run[], least?: number) {
  const sameHardware = baseline.map(({ environment }) => !hardwareMismatch(environment, current[0]?.environment));
  const likeNewest = baseline.map(({ environment }) => !hardwareMismatch(environment, baseline.at(-1)?.environment));
  const repeatOf = repeatFinder(current);
  const waivers = baseline.flatMap(({ waived = [] }, at) =>
    waived.map((one) => ({ scope: typeof one === "string" ? { benchmark: one } : one, at })),
  );
  const all = learnable.map((series) => {
    const covering = waivers.filter(({ scope, at }) => coversStep(scope, series, at));
    return Object.assign(scaled(series, sameHardware, likeNewest, repeatOf, current.length), {
      accepted: covering.map(({ at }) => at),
    });
  });
  const { each, suite } = learnNoise(all, baseline.length, least && Math.log1p(least));
  const noiseModels = new Map<PreparedSeries, NoiseModel>();
  const newestMoves: number[] = [];
  all.forEach(({ series, baseline, newest, latest, relative, scale, unscale }, at) => {
    const noise = each[at];
    if (!noise) return;
    if (relative) newestMoves.push(scale(newest) - noise.level);
    const creep = noise.creep && { ...noise.creep, from: unscale(noise.creep.from) };
    noiseModels.set(series, { noise, baseline, newest, latest, level: unscale(noise.level), creep });
  });
  const unseen = sameHardware.includes(true)
    ? undefined
    : hardwareMismatch(baseline.at(-1)?.environment, current[0]?.environment);
  return { noiseModels, suite: suite && { ...suite, last: Math.max(suite.last, median(newestMoves)) }, unseen };
}
