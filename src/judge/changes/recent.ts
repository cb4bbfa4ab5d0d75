// Finds a jump in a track's newest runs, which are too few to make a step.

import type { Step, Track } from "../../model/analyses/timeline.js";
import { logScale, MIN_SERIES_LENGTH } from "../../stats/change-points.js";
import { gapBetween, maxOf, median, minOf } from "../../stats/quantiles.js";
import { MARGIN, type Shifts, stepBetween, withoutGaps } from "./steps.js";

/** A jump's third run usually makes it a step. Where noise delays that, it stays a jump for up to this many runs. */
const LONGEST = { clear: 5, large: 20 };
/** With this many values before it, a jump has enough to become a step at its third run. */
const LEAST_PAST = MIN_SERIES_LENGTH - 3;
/** How many values give the noise, and how many of the newest of them give the level. */
const [NOISE_RUNS, LEVEL_RUNS] = [100, 10];
/** A clear jump is at least this many times the usual distance from the level. */
const LEAST_NOISES = 10;
/** A clear jump is also this large, and this many times any past spike. A single slow run is common, so its limits are higher. */
const ONE_RUN = { size: Math.log(1.2), spikes: 3 };
const MORE_RUNS = { size: Math.log(1.1), spikes: 2 };
/** A large jump doubles or halves the level for two runs or more, or lies this far beyond the range of the past. */
const DOUBLING = Math.log(2);
const BEYOND = { size: Math.log(1.5), leastRuns: 3 };

/** How far the values all lie to one side of zero, or 0 if they lie on both. */
const leastDistance = (values: number[]) => Math.max(0, minOf(values), -maxOf(values));

/** Whether the newest runs stand out of the noise. `distances` are from their level, and `levels` are the past's. */
function isClear(distances: number[], levels: number[][]): boolean {
  const size = leastDistance(distances);
  const least = distances.length === 1 ? ONE_RUN : MORE_RUNS;
  if (size < least.size || distances.length > LONGEST.clear) return false;
  const residuals = levels.flatMap((own) => {
    const middle = median(own);
    return own.map((log) => log - middle);
  });
  if (residuals.length < LEAST_PAST || size < LEAST_NOISES * median(residuals.map(Math.abs))) return false;
  // Two runs are compared with past spikes of two runs, so that one bad run long ago does not hide them.
  const length = Math.min(distances.length, 2);
  const spikes = residuals.slice(length - 1).map((_, first) => leastDistance(residuals.slice(first, first + length)));
  return size >= least.spikes * maxOf(spikes);
}

/** Whether they are too far off to pass over, however noisy or young the series. `past` has distances from the level too. */
function isLarge(distances: number[], past: number[]): boolean {
  const size = Math.abs(median(distances));
  // Each run must be nearer to the new level than to the old one, or the jump did not begin with the first of them.
  if (distances.length > 1 && size >= DOUBLING && leastDistance(distances) >= size / 2) return true;
  return past.length >= BEYOND.leastRuns && gapBetween(distances, past) > BEYOND.size;
}

/** The jump that a track ends with, if it has one. `shifts` are the track's own steps and drifts. */
export function jumpOf(track: Pick<Track, "values">, shifts: Shifts): Step | undefined {
  const { values, places } = withoutGaps(track);
  if ((places.at(-1) ?? 0) < track.values.length - MARGIN) return undefined;
  const { logs } = logScale(values);
  const starts = [0, ...shifts.step.map(({ at }) => places.indexOf(at))];
  const newest = starts.at(-1) ?? 0;
  // The runs of a drift are reported already, so only the last few of them can be a jump.
  const drifted = Math.min(places.indexOf(shifts.drift.at(-1)?.at ?? -1), values.length - LONGEST.clear);
  for (
    let at = Math.max(values.length - LONGEST.large, newest > 0 ? newest + 3 : 1, drifted);
    at < values.length;
    at++
  ) {
    const from = Math.max(newest, at - LEVEL_RUNS);
    const level = median(logs.slice(from, at));
    const fromLevel = (start: number, end?: number) => logs.slice(start, end).map((log) => log - level);
    const distances = fromLevel(at);
    if (leastDistance(distances) < MORE_RUNS.size) continue;
    const levels = starts.map((start, index) => logs.slice(Math.max(start, at - NOISE_RUNS), starts[index + 1] ?? at));
    const [before, now] = [median(values.slice(from, at)), median(values.slice(at))];
    const clear = isClear(distances, levels);
    // A ratio means nothing at zero or below it.
    const hasRatio = before > 0 && now > 0;
    if (!clear && !(hasRatio && isLarge(distances, fromLevel(Math.max(0, at - NOISE_RUNS), at)))) continue;
    return { ...stepBetween(places[at - 1], places[at], before, now), exact: true };
  }
  return undefined;
}
