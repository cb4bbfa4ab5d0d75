// A step that was undone after a few runs looks like a spike in the whole history, and is no longer found there. People
// were told of it at the time, so it is looked for again as the history stood then.

import type { Step, Track } from "../../model/analyses/timeline.js";
import { median, successiveDistances } from "../../stats/quantiles.js";
import { LOOK_BACK, MARGIN, type Shifts, stepsOf, withoutGaps } from "./steps.js";

/** A brief level lies beyond each of this many values before it, by this share. */
const [PAST_RUNS, CLEAR] = [7, 0.015];
/** How many runs it lasts. A longer one stays a step. */
const LENGTH = { least: 3, most: 12 };

/** A level of up to this many runs is never a step unless it is this many times the usual change between recent runs. */
const SHORT = { runs: 4, changes: 3, past: 20 };

/** A cheap test that rules out most chance streaks before the costly search. */
function mayBeStep(values: number[], first: number, length: number): boolean {
  if (length > SHORT.runs) return true;
  const past = values.slice(Math.max(0, first - SHORT.past), first);
  const usual = median(successiveDistances(past));
  const size = median(values.slice(first, first + length)) - median(past.slice(-PAST_RUNS));
  return Math.abs(size) >= SHORT.changes * usual;
}

/**
 * The steps that were found while they were new, and that `shifts` lacks. They go up if `side` is 1, and down if it is -1.
 * `end` is the last run at each one's level.
 */
export function briefStepsOf(
  track: Pick<Track, "values">,
  shifts: Shifts,
  side: 1 | -1,
): { step: Step; end: number }[] {
  const { values, places } = withoutGaps(track);
  const known = [...shifts.step, ...shifts.drift];
  const found: { step: Step; end: number }[] = [];
  for (let first = PAST_RUNS; first + LENGTH.least < values.length; first++) {
    let most = -Infinity;
    for (let at = first - PAST_RUNS; at < first; at++) most = Math.max(most, side * (values[at] ?? 0));
    const limit = most + CLEAR * Math.abs(most);
    let length = 0;
    while (length <= LENGTH.most && side * (values[first + length] ?? Number.NaN) > limit) length++;
    if (length < LENGTH.least || length > LENGTH.most || !mayBeStep(values, first, length)) continue;
    const [at = 0, end = 0] = [places[first], places[first + length - 1]];
    const isHere = (step: Step) =>
      Math.sign(step.now - step.before) === side && step.after < at + MARGIN && step.at >= at - MARGIN;
    if (known.some(isHere)) continue;
    // Blanking the older values keeps each search short, and the indexes as they are.
    const until = (last = 0) => track.values.slice(0, last + 1).fill(null, 0, Math.max(0, last + 1 - LOOK_BACK));
    const step =
      stepsOf({ values: until(end) }).find(isHere) ??
      stepsOf({ values: until(places[first + LENGTH.least - 1]) }).find(isHere);
    if (!step) continue;
    found.push({ step, end });
    first += length;
  }
  return found;
}
