// Builds the dashboard's data from a history's timelines. All machines of a suite share one axis of commits.

import type { Change, ChangeGroup, HistoryReport, Track } from "../../model/analyses/timeline.js";
import { groupBy } from "../../model/group.js";
import { isSameSuite, type SuiteOnMachine } from "../../model/history.js";
import { byIdentity } from "../../model/names.js";
import { MIN_HISTORY } from "../../stats/forecast.js";
import { notesOf, sharedText } from "../history/wording.js";
import {
  type Context,
  type Dashboard,
  type Move,
  noiseAfter,
  packed,
  type Series,
  type Suite,
  type Trace,
} from "./data.js";

type JudgedTimeline = HistoryReport["timelines"][number];

const keyOf = ({ benchmark, metric, unit }: Pick<Track, "benchmark" | "metric" | "unit">) =>
  JSON.stringify([benchmark, metric, unit]);

/** A series has stopped once its suite has run without it for this many times its usual interval. */
const MISSED_INTERVALS = 3;

const short = (value: number) => Number(value.toPrecision(7));

const stopOf = ({ stopped }: HistoryReport, line: SuiteOnMachine) => stopped.find((each) => isSameSuite(each, line));

function moveOf(found: Change, places: Map<string, number>): Omit<Move, "context"> {
  const { kind, verdict, change, before, now, exact, unconfirmed, follows, recovered, waived } = found;
  const [from = 0, to = 0] = [places.get(found.from), places.get(found.commit)];
  const size = { change: change && short(change), before: short(before), now: short(now) };
  const undone = recovered === undefined ? undefined : true;
  const waiver = waived && { reason: waived.reason, by: waived.by };
  return { kind, verdict, ...size, exact, unconfirmed, follows, undone, from, to, waived: waiver };
}

/**
 * A change's age is in its own suite's commits, so that a busy suite does not make a nightly suite's changes look old.
 * For a stopped suite it also includes the commits that the suite has missed.
 */
function contextOf(group: ChangeGroup, places: Map<string, number>, history: HistoryReport): Context {
  const { machine, kind, exact, unconfirmed, recovered, commits, commitCount, environment } = group;
  const [from = 0, to = 0] = [places.get(group.from), places.get(group.commit)];
  const stop = stopOf(history, group);
  const age = stop ? (places.get(stop.commit) ?? to) - to + stop.commitsSince : places.size - 1 - to;
  const found = { commits, commitCount, environment, notes: notesOf(group, String), shared: sharedText(group, String) };
  return { machine, kind, exact, unconfirmed, recovered, from, to, age, ...found };
}

function stateOf({ values }: Track, known: number[]): Trace["state"] {
  const [first, last] = [values.findIndex(Number.isFinite), values.findLastIndex(Number.isFinite)];
  const interval = known.length > 1 ? (last - first) / (known.length - 1) : 1;
  if (values.length - 1 - last >= Math.round(MISSED_INTERVALS * interval)) return "stopped";
  return known.length >= MIN_HISTORY && known.every((value) => value === known[0]) ? "constant" : undefined;
}

/** Returns a function that tells how far a track of this timeline can be trusted. */
function healthIn(line: JudgedTimeline, history: HistoryReport) {
  const [learned, stop] = [byIdentity(line.noise), stopOf(history, line)];
  return (track: Track): Pick<Trace, "noise" | "detectable" | "state"> => {
    const known = track.values.filter((value): value is number => Number.isFinite(value));
    // The judge learns nothing of a series that it does not gate, or that the newest run lacks.
    const { noise = noiseAfter(known, history.window), detectable } = learned.get(track) ?? {};
    const state = stop ? "stopped" : stateOf(track, known);
    return { noise: noise && short(noise), detectable: detectable && short(detectable), state };
  };
}

/** A timeline's changes, each with its group's index. A rate that repeats its time is in no group, and takes the time's. */
function changesOf(line: JudgedTimeline, groups: ChangeGroup[]): { change: Change; context: number }[] {
  const listed = groups.flatMap(({ machine, changes }, context) =>
    machine === line.machine ? changes.map((change) => ({ change, context })) : [],
  );
  const byBenchmark = groupBy(listed, ({ change }) => change.benchmark);
  const rates = line.changes.flatMap((rate) => {
    const time = byBenchmark
      .get(rate.benchmark)
      ?.find(({ change }) => change.metric === rate.follows && change.commit === rate.commit);
    return time ? { change: { ...rate, recovered: time.change.recovered }, context: time.context } : [];
  });
  return [...listed, ...rates];
}

function suiteOf(name: string, lines: JudgedTimeline[], history: HistoryReport): Suite {
  const held = new Map(lines.flatMap((line) => line.commits.map((entry) => [entry.commit, entry])));
  const commits = history.commits.flatMap((commit) => held.get(commit) ?? []);
  const places = new Map(commits.map(({ commit }, at) => [commit, at]));
  const series = new Map<string, Series>();
  const groups = history.groups.filter(({ suite }) => suite === name);
  for (const line of lines) {
    const { machine, tracks, commits: own } = line;
    const healthOf = healthIn(line, history);
    const ownPlaces = new Map(own.map(({ commit }, at) => [commit, at]));
    const sources = commits.map(({ commit }) => ownPlaces.get(commit));
    const changed = groupBy(changesOf(line, groups), ({ change }) => keyOf(change));
    for (const track of tracks) {
      const { benchmark, metric, unit, better, values } = track;
      const key = keyOf(track);
      const entry = series.get(key) ?? { benchmark, metric, unit, better, traces: [] };
      const moves = (changed.get(key) ?? [])
        .map(({ change, context }) => ({ ...moveOf(change, places), context }))
        .sort((a, b) => a.to - b.to);
      const spread = sources.map((at) => (at === undefined ? null : (values[at] ?? null)));
      entry.traces.push({ machine, moves, ...healthOf(track), ...packed(spread) });
      series.set(key, entry);
    }
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  const byName = (a: Series, b: Series) => compare(a.benchmark, b.benchmark) || compare(a.metric, b.metric);
  const contexts = groups.map((group) => contextOf(group, places, history));
  return { name, commits, contexts, series: [...series.values()].sort(byName) };
}

export function dashboardOf(history: HistoryReport): Dashboard {
  const { timelines, runs, window, stopped } = history;
  const newest = new Map(runs.map((run) => [JSON.stringify([run.suite, run.machine]), run]));
  return {
    suites: [...groupBy(timelines, ({ suite }) => suite)].map(([name, own]) => suiteOf(name, own, history)),
    machines: [...new Set(timelines.map(({ machine }) => machine))].sort(),
    failing: [...newest.values()].flatMap(({ measurements, machine }) =>
      measurements.flatMap(({ benchmark, failure }) =>
        failure ? `${benchmark}${newest.size > 1 ? ` on ${machine}` : ""}` : [],
      ),
    ),
    stopped,
    window,
  };
}
