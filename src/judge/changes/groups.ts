// Describes a cluster of moves as one change: its verdict, and what else differs between the runs around it.

import { type Change, type ChangeGroup, isAlarm, type Timeline } from "../../model/analyses/timeline.js";
import { type Difference, type Pattern, worseBy } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import type { Run } from "../../model/run.js";
import { differences } from "../environment.js";
import { findPattern, MIN_REGRESSED } from "../pattern/find.js";
import { changesBetween } from "../row.js";
import { type Move, rises } from "./moves.js";
import { MARGIN } from "./steps.js";
import type { Cluster } from "./together.js";

const WORST_FIRST: Change["verdict"][] = ["regressed", "improved", "ungated"];
/** A fact that differed between each of this many runs before a change, such as a runner's name, does not explain it. */
const VOLATILE_RUNS = 4;

function worstFirst({ change: a }: Move, { change: b }: Move): number {
  const size = (one: Change) =>
    Math.min(Number.MAX_VALUE, worseBy(one.before, one.now, rises(one) ? "lower" : "higher"));
  const rank = (one: Change) => (isAlarm(one) ? -1 : WORST_FIRST.indexOf(one.verdict));
  return rank(a) - rank(b) || size(b) - size(a);
}

/** What differs across a change. If its position is not certain, that includes what changed once in the runs beside it. */
function changedAcross<T>(
  items: (T | undefined)[],
  { after, at, exact }: Pick<Cluster, "after" | "at"> & { exact?: boolean },
  compare: (before: T, after: T) => Difference[] | undefined,
): Difference[] {
  const held = (start: number, end: number) => items.slice(Math.max(0, start), end).flatMap((item) => item ?? []);
  const byName = (some: T[]) =>
    groupBy(
      some.slice(1).flatMap((item, index) => compare(some[index] ?? item, item) ?? []),
      ({ name }) => name,
    );
  const margin = exact ? 0 : MARGIN;
  const across = byName([...held(after, after + 1), ...held(at, at + 1)]);
  const nearby = [...byName(held(after - margin, at + margin + 1))].filter(([, own]) => own.length === 1);
  const before = byName(held(after + 1 - VOLATILE_RUNS, after + 1));
  return [...new Map([...nearby, ...across]).values()]
    .map(([difference]) => difference)
    .filter(({ name }) => before.get(name)?.length !== VOLATILE_RUNS - 1);
}

function notesOf(moves: Move[]): ChangeGroup["notes"] {
  const notes = moves.flatMap(({ measurements, after, at, change: { benchmark, exact } }) =>
    changedAcross(measurements, { after, at, exact }, changesBetween).map((note) => ({ benchmark, ...note })),
  );
  return [...groupBy(notes, ({ benchmark, name }) => JSON.stringify([benchmark, name])).values()].map(([note]) => note);
}

function patternOf({ tracks }: Timeline, { after, at }: Cluster, moves: Move[]): Pattern | undefined {
  if (moves.length < MIN_REGRESSED) return undefined;
  const moved = new Set(moves.map(({ track }) => track));
  return findPattern(
    tracks
      .filter((track) => moved.has(track) || (track.values[after] !== null && track.values[at] !== null))
      .map((track) => {
        const { benchmark, metric, params } = track;
        return { benchmark, metric, params, verdict: moved.has(track) ? "regressed" : "unchanged" };
      }),
  );
}

/** All of a group but its identity and what git knows. `runs` has one run for each of the timeline's commits. */
export function groupOf(timeline: Timeline, runs: Run[], cluster: Cluster): Omit<ChangeGroup, "id" | "commits"> {
  const { suite, machine, commits } = timeline;
  const moves = cluster.moves.filter(({ change }) => !change.follows).sort(worstFirst);
  const { kind = "step", verdict = "ungated" } = moves[0]?.change ?? {};
  const leading = moves.filter(({ change }) => change.verdict === verdict);
  const alarms = leading.filter(({ change }) => isAlarm(change));
  const waived = alarms.length === 0 ? leading[0]?.change.waived : undefined;
  const deciding = alarms.length > 0 ? alarms : leading;
  const recovered = commits[deciding.reduce((last, { back = Infinity }) => Math.max(last, back), 0)]?.commit;
  // A jump's position says nothing about that of a confirmed step which has joined it.
  const confirmed = moves.filter(({ change }) => !change.unconfirmed);
  const exact = (confirmed.length > 0 ? confirmed : moves).some(({ change, at }) => change.exact && at === cluster.at);
  const pattern = patternOf(timeline, cluster, leading);
  return {
    suite,
    machine,
    kind,
    verdict,
    from: commits[cluster.after]?.commit ?? "",
    commit: commits[cluster.at]?.commit ?? "",
    date: commits[cluster.at]?.date ?? "",
    ...(exact && { exact }),
    ...(deciding.every(({ change }) => change.unconfirmed) && { unconfirmed: true }),
    ...(waived && { waived }),
    ...(recovered && { recovered }),
    changes: moves.map(({ change, back }) => (back ? { ...change, recovered: commits[back]?.commit } : change)),
    environment: changedAcross(runs, { ...cluster, exact }, (a, b) => differences(a.environment, b.environment)),
    notes: notesOf(moves),
    ...(pattern && { pattern }),
  };
}
