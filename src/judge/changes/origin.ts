// More runs can move a change's estimated position, but cannot alter where it was first seen. So that is its identity,
// and it is found by searching the history again as it stood after each run.

import type { Step } from "../../model/analyses/timeline.js";
import { MARGIN, shiftsOf, verdictOn } from "../steps.js";
import { type Move, rises } from "./moves.js";
import { jumpOf } from "./recent.js";
import type { Cluster } from "./together.js";

/** How many runs a step's estimated position may have moved since it was first seen. */
const REACH = 5;
/** How many runs each search looks back, and how many after a change it may first have been seen. */
const [LOOK_BACK, LONGEST_WAIT] = [200, 100];

/** Where a move began, if it could be seen when the history had `length` runs. */
function sighting({ track, settings, change, at, after }: Move, length: number): number | undefined {
  const start = Math.max(0, length - LOOK_BACK);
  const then = { values: track.values.slice(start, length) };
  const shifts = shiftsOf(then);
  const jump = jumpOf(then, shifts);
  const isSame = (reach: number) => (shift: Step) =>
    rises(shift) === rises(change) &&
    start + shift.at > after - reach &&
    start + shift.after < at + reach &&
    verdictOn(shift, track, settings);
  const seen =
    shifts.step.findLast(isSame(change.exact ? MARGIN : REACH)) ??
    [jump ?? []].flat().find(isSame(MARGIN)) ??
    shifts.drift.find(isSame(0));
  return seen && start + seen.after + 1;
}

/** The index of the run at which a cluster's change began, as it was first seen. */
export function originOf({ moves, at, after }: Cluster): number {
  const end = Math.min(moves[0]?.track.values.length ?? 0, at + LONGEST_WAIT);
  for (let length = Math.max(1, after + 2 - MARGIN); length <= end; length++) {
    const seen = moves.flatMap((move) => sighting(move, length) ?? []);
    if (seen.length > 0) return seen.reduce((a, b) => Math.min(a, b));
  }
  return after + 1;
}
