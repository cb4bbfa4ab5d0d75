// A step that was undone after a few runs looks like a spike in the whole history, and is no longer found there. People
// were told of it at the time, so it is looked for again as the history stood then.

import type { Step, Track } from "../../model/analyses/timeline.js";
import { maxOf, minOf } from "../../stats/quantiles.js";
import { LOOK_BACK, MARGIN, type Shifts, stepsOf, withoutGaps } from "../steps.js";

/** A brief level lies beyond each of this many values before it, by this share. */
const [PAST_RUNS, CLEAR] = [7, 0.015];
/** How many runs it lasts. A longer one stays a step. */
const LENGTH = { least: 3, most: 12 };

/** The steps that were found while they were new, and that `shifts` lacks. `end` is the last run at each one's level. */
export function briefStepsOf(track: Pick<Track, "values">, shifts: Shifts): { step: Step; end: number }[] {
  const { values, places } = withoutGaps(track);
  const known = [...shifts.step, ...shifts.drift];
  const found: { step: Step; end: number }[] = [];
  for (let first = PAST_RUNS; first + LENGTH.least < values.length; first++) {
    const past = values.slice(first - PAST_RUNS, first);
    const [least, most] = [minOf(past), maxOf(past)];
    const [low, high] = [least - CLEAR * Math.abs(least), most + CLEAR * Math.abs(most)];
    const sideOf = (value = low) => Number(value > high) - Number(value < low);
    const side = sideOf(values[first]);
    let length = 0;
    while (side !== 0 && length <= LENGTH.most && sideOf(values[first + length]) === side) length++;
    if (length < LENGTH.least || length > LENGTH.most) continue;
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
