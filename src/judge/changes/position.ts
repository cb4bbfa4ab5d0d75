// Noise makes the position of a step uncertain. This finds the runs at which it may have happened.

import type { Step, Track } from "../../model/analyses/timeline.js";
import { MAD_TO_SD, median } from "../../stats/quantiles.js";
import { MARGIN } from "./steps.js";

/** The first and the last run that may be the first at the new level. */
export type Span = [first: number, last: number];

/** The furthest that a step is taken to be from where it was found. */
export const REACH = 8;
/** A position is ruled out by these log odds against it. */
const RULED_OUT = 8;

export function spanOf({ values }: Pick<Track, "values">, { after, at, before, now, exact }: Step): Span {
  const distances = (start: number, end: number, level: number) =>
    values.slice(Math.max(0, start), end).flatMap((value) => (value === null ? [] : Math.abs(value - level)));
  const noise = MAD_TO_SD * median([...distances(at - 3 * REACH, at, before), ...distances(at, at + REACH, now)]);
  /** How many runs, going one way from `start`, could be at the other level. */
  const doubtful = (start: number, way: number, own: number, other: number) => {
    let [odds, count] = [0, 0];
    for (let runs = 1; runs <= REACH; runs++) {
      const value = values[start + way * (runs - 1)];
      if (value === undefined) break;
      if (value !== null) odds += ((value - other) ** 2 - (value - own) ** 2) / (2 * noise ** 2);
      if (odds < RULED_OUT) count = runs;
    }
    return count;
  };
  const margin = exact ? 0 : MARGIN;
  // A step lasts at least three runs, so the margin stops short of the newest two, whose commits may belong to a jump.
  const later = Math.min(margin, values.length - 3 - at);
  return [
    after + 1 - Math.max(margin, doubtful(after, -1, before, now)),
    at + Math.max(later, doubtful(at, 1, now, before)),
  ];
}
