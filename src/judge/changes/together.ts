// Decides which of a timeline's moves are one change.

import type { Step } from "../../model/analyses/timeline.js";
import { groupBy } from "../../model/group.js";
import { byIdentity } from "../../model/names.js";
import { isRate, isSameWork, timeOf } from "../rates.js";
import type { Move } from "./moves.js";

/** Moves that happened together, and where in the timeline. No track is in it twice. */
export interface Cluster extends Pick<Step, "at" | "after"> {
  moves: Move[];
}

const mayBeAt = ({ span: [first, last] }: Move, run: number) => run >= first && run <= last;
const isCertain = ({ span: [first, last], after, at }: Move) => first === after + 1 && last === at;

const onePerTrack = (moves: Move[]) => [...groupBy(moves, ({ track }) => track).values()].map(([first]) => first);

/** The steps that may have happened at the run where `own` did. */
function stepsAt(at: number, own: Move[], steps: Move[]): Cluster {
  const near = onePerTrack([...own, ...steps.filter((move) => mayBeAt(move, at))]);
  // A jump must not make a regression of a confirmed change that is none.
  const confirmed = new Set(near.flatMap(({ change }) => (change.unconfirmed ? [] : change.verdict)));
  const fits = ({ change }: Move) =>
    confirmed.size === 0 || confirmed.has(change.verdict) || confirmed.has("regressed");
  return { at, after: own.reduce((last, { after }) => Math.max(last, after), 0), moves: near.filter(fits) };
}

/** Runs with a step whose position is certain go first, and then those that explain the most steps. */
function stepClusters(steps: Move[]): Cluster[] {
  const clusters: Cluster[] = [];
  for (let left = steps; left.length > 0; ) {
    const candidates = [...groupBy(left, ({ at }) => at)].map(([at, own]) => {
      const cluster = stepsAt(at, own, left);
      const held = new Set(cluster.moves);
      const here = own.filter((move) => held.has(move));
      return { cluster, certain: here.filter(isCertain).length, here: here.length };
    });
    const [best] = candidates.sort(
      (a, b) => b.certain - a.certain || b.cluster.moves.length - a.cluster.moves.length || b.here - a.here,
    );
    if (!best) break;
    const taken = new Set(best.cluster.moves);
    clusters.push(best.cluster);
    left = left.filter((move) => !taken.has(move));
  }
  return clusters;
}

/** Splits steps wherever no run could hold those on both sides. This keeps the search small. */
function stretchesOf(steps: Move[]): Move[][] {
  const stretches: Move[][] = [];
  let end = -Infinity;
  for (const move of steps.toSorted((a, b) => a.span[0] - b.span[0])) {
    if (move.span[0] > end) stretches.push([]);
    stretches.at(-1)?.push(move);
    end = Math.max(end, move.span[1]);
  }
  return stretches;
}

/** A drift joins the longest one that holds more than half of it. */
function driftClusters(drifts: Move[]): Cluster[] {
  const clusters: Cluster[] = [];
  for (const move of drifts.toSorted((a, b) => b.at - b.after - (a.at - a.after))) {
    const home = clusters.find(
      ({ at, after, moves }) =>
        Math.min(at, move.at) - Math.max(after, move.after) > (move.at - move.after) / 2 &&
        moves.every(({ track }) => track !== move.track),
    );
    if (home) home.moves.push(move);
    else clusters.push({ at: move.at, after: move.after, moves: [move] });
  }
  return clusters;
}

/** Sets `follows` on each rate that only repeats its time. One that is an alarm of its own stays in sight. */
function markRepeats(moves: Move[]): void {
  const times = byIdentity(moves.map(({ change }) => change).filter(({ unit }) => unit === "s"));
  for (const { track, change: rate } of moves) {
    const time = isRate(track) ? times.get(timeOf(rate)) : undefined;
    if (!time || !isSameWork(rate, time) || (time.unconfirmed && !rate.unconfirmed)) continue;
    if (rate.verdict === "ungated" || (rate.verdict === time.verdict && (rate.waived || !time.waived)))
      rate.follows = time.metric;
  }
}

/** Oldest first. */
export function clustersOf(moves: Move[]): Cluster[] {
  const kinds = groupBy(moves, ({ change }) => change.kind);
  const clusters = [
    ...stretchesOf(kinds.get("step") ?? []).flatMap(stepClusters),
    ...driftClusters(kinds.get("drift") ?? []),
  ];
  for (const cluster of clusters) markRepeats(cluster.moves);
  return clusters.sort((a, b) => a.at - b.at);
}
