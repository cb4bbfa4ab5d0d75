// What the history says today of an issue. As runs are added, a step's estimated commit may shift, and its group may
// split or merge. So an issue follows its series, and not a commit.

import {
  type Change,
  type ChangeGroup,
  type HistoryReport,
  isAlarm,
  type StoppedSuite,
} from "../model/analyses/timeline.js";
import { groupBy } from "../model/group.js";
import { isSameSuite, type SuiteOnMachine } from "../model/history.js";
import type { Identity } from "../model/names.js";
import { type Closing, digest, type OwnIssue, type State } from "./state.js";

/** How many runs a step's estimate may move by. */
const MOST_SHIFT = 10;
/** The share of their levels that two estimates of one step have in common. A further step has none. */
const LEAST_OVERLAP = 1 / 3;
/** How many runs in a row show a level that the history has no change for. */
const LASTING_RUNS = 3;
/** For how many runs after a recovery the series are watched for a relapse. */
const WATCHED_RUNS = 30;
/** More would not fit into an issue. */
const MOST_SERIES = 400;

type Series = State["series"][number];

export interface Finding {
  /** The changes that the issue is about, unsettled ones first. Empty if the history no longer shows them. */
  groups: ChangeGroup[];
  stopped?: StoppedSuite;
  /** The series recovered and are slow again, though the history shows no new change. */
  relapsed?: boolean;
  /** Why the issue is settled, if it is. */
  closing?: Closing;
}

const digestOf = ({ benchmark, metric }: Identity) => digest(benchmark, metric);

export const regressionsIn = ({ changes }: ChangeGroup) => changes.filter(({ verdict }) => verdict === "regressed");
export const isUnsettled = (group: ChangeGroup) => isAlarm(group) && group.recovered === undefined;

export function timelineOf({ timelines }: HistoryReport, line: SuiteOnMachine) {
  return timelines.find((timeline) => isSameSuite(timeline, line));
}

export function seriesOf(groups: ChangeGroup[]): Series[] {
  const rounded = (level: number) => Number(level.toPrecision(5));
  const changes = groups.flatMap(regressionsIn).slice(0, MOST_SERIES);
  return changes.map((change) => [digestOf(change), rounded(change.before), rounded(change.now)]);
}

function overlap([, before, now]: Series, change: Change): number {
  const [low, high] = [Math.min(before, now), Math.max(before, now)];
  const [otherLow, otherHigh] = [Math.min(change.before, change.now), Math.max(change.before, change.now)];
  return (Math.min(high, otherHigh) - Math.max(low, otherLow)) / (Math.max(high, otherHigh) - Math.min(low, otherLow));
}

/** Runs in a row that are all back at the old level, or all not. `start` is an index in the timeline. */
interface Stretch {
  start: number;
  runs: number;
  back: boolean;
}

/** A value is back if less than the share `left` of the step remains. */
function stretchesOf([, before, now]: Series, values: (number | null)[], start: number, left: number): Stretch[] {
  const stretches: Stretch[] = [];
  for (const [at, value] of values.entries()) {
    if (at < start || value === null) continue;
    const [last, back] = [stretches.at(-1), (value - before) / (now - before) < left];
    if (last?.back === back) last.runs++;
    else stretches.push({ start: at, runs: 1, back });
  }
  return stretches;
}

export class Findings {
  /** The confirmed regressions, by the digest of their series' name. */
  private readonly regressions: Map<string, { change: Change; group: ChangeGroup }[]>;

  constructor(private readonly report: HistoryReport) {
    const confirmed = report.groups.filter(({ unconfirmed }) => !unconfirmed);
    const all = confirmed.flatMap((group) => regressionsIn(group).map((change) => ({ change, group })));
    this.regressions = groupBy(all, ({ change }) => digestOf(change));
  }

  of({ state }: OwnIssue): Finding {
    const timeline = timelineOf(this.report, state);
    if (!timeline) return { groups: [] };
    const places = new Map(timeline.commits.map(({ commit }, at) => [commit, at]));
    // A run that was dropped or pruned is placed by its date.
    const place = places.get(state.commit) ?? timeline.commits.filter(({ date }) => date < state.date).length;
    if (state.kind === "stopped") {
      const next = timeline.commits[places.has(state.commit) ? place + 1 : place];
      if (next) return { groups: [], closing: { why: "resumed", commit: next.commit } };
      return { groups: [], stopped: this.report.stopped.find((stopped) => isSameSuite(stopped, state)) };
    }
    const groups = this.groupsOf(state, place, places);
    if (groups.some(isUnsettled)) return { groups };
    if (groups.some(({ recovered }) => recovered === undefined)) return { groups, closing: { why: "waived" } };

    const values = new Map(timeline.tracks.map((track) => [digestOf(track), track.values]));
    const stretches = (series: Series, left: number) => stretchesOf(series, values.get(series[0]) ?? [], place, left);
    // The history may take a slowdown that returns soon after its recovery for noise. It then gets no issue of its own.
    const hasRelapsed = (series: Series) => {
      const [pause, last] = stretches(series, 3 / 4)
        .filter(({ runs }) => runs >= LASTING_RUNS)
        .slice(-2);
      if (!pause?.back || !last || last.back || pause.runs > WATCHED_RUNS) return false;
      const isLater = (change: Change) => isSameSuite(change, state) && (places.get(change.commit) ?? 0) > pause.start;
      return !this.regressions.get(series[0])?.some(({ change }) => isLater(change));
    };
    if (state.series.some(hasRelapsed)) return { groups, relapsed: true };
    if (groups[0]) return { groups, closing: { why: "recovered", commit: groups[0].recovered } };

    // A change may vanish from the history. Only the values can then show a recovery.
    const lasts = state.series.map((series) => stretches(series, 1 / 4).at(-1));
    if (!lasts.every((last) => last?.back && last.runs >= LASTING_RUNS)) return { groups };
    const commit = timeline.commits[Math.max(...lasts.map((last) => last?.start ?? 0))]?.commit;
    return { groups, closing: { why: "recovered", commit } };
  }

  /** For each of the issue's series, the nearest regression between about the same levels. */
  private groupsOf(state: State, place: number, places: Map<string, number>): ChangeGroup[] {
    const placeOf = (commit = "") => places.get(commit) ?? Number.POSITIVE_INFINITY;
    const distance = ({ from, commit }: Change) => Math.max(placeOf(from) + 1 - place, place - placeOf(commit), 0);
    // What comes back after its recovery is another regression, with another cause.
    const recovery = placeOf(state.closed?.commit);
    const groups = state.series.flatMap((series) => {
      const [nearest] = (this.regressions.get(series[0]) ?? [])
        .filter(({ change }) => isSameSuite(change, state) && placeOf(change.from) < recovery)
        .filter(({ change }) => distance(change) <= MOST_SHIFT && overlap(series, change) >= LEAST_OVERLAP)
        .sort((a, b) => distance(a.change) - distance(b.change));
      return nearest?.group ?? [];
    });
    return [...new Set(groups)].sort((a, b) => Number(isUnsettled(b)) - Number(isUnsettled(a)));
  }
}
