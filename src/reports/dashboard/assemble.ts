// Builds the dashboard's data from a history's timelines. All machines of a suite share one axis of commits.

import type { Change, HistoryReport, Track } from "../../model/analyses/timeline.js";
import { groupBy } from "../../model/group.js";
import { type Dashboard, type Move, packed, type Series, type Suite } from "./data.js";

type JudgedTimeline = HistoryReport["timelines"][number];

const keyOf = ({ benchmark, metric, unit }: Pick<Track, "benchmark" | "metric" | "unit">) =>
  JSON.stringify([benchmark, metric, unit]);

function moveOf(found: Change, places: Map<string, number>): Move {
  const { kind, verdict, change, before, now, exact, waived } = found;
  const [from = 0, to = 0] = [places.get(found.from), places.get(found.commit)];
  const short = (value: number) => Number(value.toPrecision(7));
  const size = { change: change && short(change), before: short(before), now: short(now) };
  return { kind, verdict, ...size, exact, from, to, waived: waived && { reason: waived.reason, by: waived.by } };
}

function suiteOf(name: string, lines: JudgedTimeline[], order: string[]): Suite {
  const held = new Map(lines.flatMap((line) => line.commits.map((entry) => [entry.commit, entry])));
  const commits = order.flatMap((commit) => held.get(commit) ?? []);
  const places = new Map(commits.map(({ commit }, at) => [commit, at]));
  const series = new Map<string, Series>();
  for (const { machine, tracks, changes, commits: own } of lines) {
    const ownPlaces = new Map(own.map(({ commit }, at) => [commit, at]));
    const sources = commits.map(({ commit }) => ownPlaces.get(commit));
    const changed = groupBy(changes, keyOf);
    for (const track of tracks) {
      const { benchmark, metric, unit, better, values } = track;
      const key = keyOf(track);
      const entry = series.get(key) ?? { benchmark, metric, unit, better, traces: [] };
      const moves = (changed.get(key) ?? []).map((change) => moveOf(change, places));
      const spread = sources.map((at) => (at === undefined ? null : (values[at] ?? null)));
      entry.traces.push({ machine, moves, ...packed(spread) });
      series.set(key, entry);
    }
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  const byName = (a: Series, b: Series) => compare(a.benchmark, b.benchmark) || compare(a.metric, b.metric);
  return { name, commits, series: [...series.values()].sort(byName) };
}

export function dashboardOf({ timelines, commits, runs, window }: HistoryReport): Dashboard {
  const newest = new Map(runs.map((run) => [JSON.stringify([run.suite, run.machine]), run]));
  return {
    suites: [...groupBy(timelines, ({ suite }) => suite)].map(([name, own]) => suiteOf(name, own, commits)),
    machines: [...new Set(timelines.map(({ machine }) => machine))].sort(),
    failing: [...newest.values()].flatMap(({ measurements, machine }) =>
      measurements.flatMap(({ benchmark, failure }) =>
        failure ? `${benchmark}${newest.size > 1 ? ` on ${machine}` : ""}` : [],
      ),
    ),
    window,
  };
}
