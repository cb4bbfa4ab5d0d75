// Finds a jump in a track's newest runs, which are too few to make a step.

import type { Step, Track } from "../../model/analyses/timeline.js";
import { logScale, MIN_SERIES_LENGTH } from "../../stats/change-points.js";
import { maxOf, median, minOf } from "../../stats/quantiles.js";
import { MARGIN, type Shifts, withoutGaps } from "../steps.js";

/** A jump's third run usually makes it a step. Where noise delays that, it stays a jump for up to this many runs. */
const LONGEST = 5;
/** With this many values before it, a jump has enough to become a step at its third run. */
const LEAST_PAST = MIN_SERIES_LENGTH - 3;
/** How many values give the noise, and how many of the newest of them give the level. */
const [NOISE_RUNS, LEVEL_RUNS] = [100, 10];
/** A jump is at least this many times the usual distance from the level. */
const LEAST_NOISES = 10;
/** It is also this large, and this many times any past spike. One slow run is common, so it takes more than two do. */
const ONE_RUN = { size: Math.log(1.2), spikes: 3 };
const MORE_RUNS = { size: Math.log(1.1), spikes: 2 };

/** How far the values all lie to one side of zero, or 0 if they lie on both. */
const leastDistance = (values: number[]) => Math.max(0, minOf(values), -maxOf(values));

/** The jump that a track ends with, if it has one. `shifts` are the track's own steps and drifts. */
export function jumpOf(track: Pick<Track, "values">, shifts: Shifts): Step | undefined {
  const { values, places } = withoutGaps(track);
  if ((places.at(-1) ?? 0) < track.values.length - MARGIN) return undefined;
  const { logs } = logScale(values);
  const starts = [0, ...shifts.step.map(({ at }) => places.indexOf(at))];
  const newest = starts.at(-1) ?? 0;
  for (let at = Math.max(values.length - LONGEST, LEAST_PAST, newest + 3); at < values.length; at++) {
    const from = Math.max(newest, at - LEVEL_RUNS);
    const level = median(logs.slice(from, at));
    const distances = logs.slice(at).map((log) => log - level);
    const size = leastDistance(distances);
    const least = distances.length === 1 ? ONE_RUN : MORE_RUNS;
    if (size < least.size) continue;
    const residuals = starts.flatMap((start, index) => {
      const own = logs.slice(Math.max(start, at - NOISE_RUNS), starts[index + 1] ?? at);
      const middle = median(own);
      return own.map((log) => log - middle);
    });
    // Two runs are compared with past spikes of two runs, so that one bad run long ago does not hide them.
    const length = Math.min(distances.length, 2);
    const spike = maxOf(
      residuals.slice(length - 1).map((_, first) => leastDistance(residuals.slice(first, first + length))),
    );
    if (size < LEAST_NOISES * median(residuals.map(Math.abs)) || size < least.spikes * spike) continue;
    const [before, now] = [median(values.slice(from, at)), median(values.slice(at))];
    const change = before === 0 ? null : now / before - 1;
    return { at: places[at] ?? 0, after: places[at - 1] ?? 0, change, before, now, exact: true };
  }
  return undefined;
}
