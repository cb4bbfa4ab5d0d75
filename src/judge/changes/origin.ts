// More runs can move a change's estimated position, but cannot alter where it was first seen. So that is its identity,
// and it is found by searching the history again as it stood after each run.

import type { Step, Timeline } from "../../model/analyses/timeline.js";
import { groupBy } from "../../model/group.js";
import { minOf } from "../../stats/quantiles.js";
import { type Move, rises } from "./moves.js";
import { REACH } from "./position.js";
import { jumpOf } from "./recent.js";
import { LOOK_BACK, MARGIN, shiftsOf, verdictOn } from "./steps.js";
import type { Cluster } from "./together.js";

/** How many runs after a change it may first have been seen. */
const LONGEST_WAIT = 100;

/** Where a move began, if it could be seen when the history had `length` runs. */
function sighting({ track, settings, change, at, after, span }: Move, length: number): number | undefined {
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
    shifts.step.findLast(isSame(span[0] > after && span[1] === at ? MARGIN : REACH)) ??
    [jump ?? []].flat().find(isSame(MARGIN)) ??
    shifts.drift.find(isSame(0));
  return seen && start + seen.after + 1;
}

/** The index of the run at which a cluster's change began, as it was first seen. */
function originOf({ moves, at, after }: Cluster): number {
  const end = Math.min(moves[0]?.track.values.length ?? 0, at + LONGEST_WAIT);
  for (let length = Math.max(1, after + 2 - REACH); length <= end; length++) {
    const seen = moves.flatMap((move) => sighting(move, length) ?? []);
    if (seen.length > 0) return minOf(seen);
  }
  return after + 1;
}

/** A lasting name for each of a timeline's clusters. */
export function originsOf({ commits }: Timeline, clusters: Cluster[]): string[] {
  const names = new Map<Cluster, string>();
  for (const [origin, own] of groupBy(clusters, originOf)) {
    // What was first seen as one change may turn out to be several. The largest, or else the nearest, keeps the name.
    own.sort((a, b) => b.moves.length - a.moves.length || Math.abs(a.at - origin) - Math.abs(b.at - origin));
    for (const [rank, cluster] of own.entries()) names.set(cluster, `${commits[origin]?.commit}/${rank}`);
  }
  return clusters.map((cluster) => names.get(cluster) ?? "");
}
