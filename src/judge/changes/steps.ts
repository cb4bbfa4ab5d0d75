// Turns a history into one track for each series, and finds each track's lasting changes: steps and drift.

import type { Change, Step, Timeline, Track } from "../../model/analyses/timeline.js";
import { worseBy } from "../../model/comparison.js";
import type { Policy } from "../../model/policy.js";
import type { Measurement, Run } from "../../model/run.js";
import { changePoints, logScale, surroundings } from "../../stats/change-points.js";
import { driftsIn } from "../../stats/drift.js";
import { median } from "../../stats/quantiles.js";
import { matchSeries } from "../matching/match.js";
import { exceeds } from "../methods/finding.js";
import { severityOf } from "../methods/quality.js";
import { Rules, type Settings } from "../rules.js";
import { figureOf } from "../series.js";
import { withSloFigures } from "../slo.js";

/** A track, and the measurement behind each of its values. */
export interface MeasuredTrack {
  track: Track;
  measurements: (Measurement | undefined)[];
}

/** A track for every series of a history, under its newest name. Names are matched as `compare` matches them. */
export function tracksOf(stored: Run[], policy: Policy = {}): Track[] {
  return measuredTracksOf(stored, policy).map(({ track }) => track);
}

export function measuredTracksOf(stored: Run[], policy: Policy = {}): MeasuredTrack[] {
  const runs = stored.map((run) => withSloFigures(run, policy.slo));
  const rules = new Rules(policy);
  return matchSeries(runs.slice(0, -1), runs.slice(-1), rules, [], { keepRetired: true }).flatMap(
    ({ subject, past, current }) => {
      const { ignore, gate = !subject.side, better = subject.better } = rules.settingsFor(subject);
      const { benchmark, metric, unit, params, minChange, quality, standardError } = subject;
      if (ignore) return [];
      const measurements = [...past, current[0]];
      const track: Track = {
        benchmark,
        metric,
        unit,
        better,
        params,
        minChange,
        ...(quality && { quality, standardError }),
        ...(!gate && { side: true as const }),
        values: measurements.map((m) => (m?.unit === unit ? (figureOf(m) ?? null) : null)),
      };
      return { track, measurements };
    },
  );
}

/** With noisy data, a step may be detected this many runs away from the commit that caused it. */
export const MARGIN = 2;

/** How many runs are searched to tell what a history showed at an earlier time. */
export const LOOK_BACK = 200;

export type Shifts = Record<Change["kind"], Step[]>;

/** A track's values without its gaps, and the index that each came from. */
export function withoutGaps(track: Pick<Track, "values">): { values: number[]; places: number[] } {
  const [values, places]: [number[], number[]] = [[], []];
  track.values.forEach((value, at) => {
    if (value === null || !Number.isFinite(value)) return;
    values.push(value);
    places.push(at);
  });
  return { values, places };
}

export function stepBetween(after: number | undefined, at: number | undefined, before: number, now: number): Step {
  return { at: at ?? 0, after: after ?? 0, change: before === 0 ? null : now / before - 1, before, now };
}

/** A track's steps and its drifts, each oldest first. */
export function shiftsOf(track: Pick<Track, "values">): Shifts {
  const { values, places } = withoutGaps(track);
  const { logs, restore } = logScale(values);
  const points = changePoints(logs);
  const { ramps, steps } = driftsIn(logs, points);
  return {
    step: steps.flatMap((at) => {
      const [start, end] = surroundings(points, points.indexOf(at), values.length);
      const [before, now] = [median(values.slice(start, at)), median(values.slice(at, end))];
      const near = (level: number) => (value: number) => Math.abs(value - level) < Math.abs(now - before) / 4;
      // Two changed values at the end can produce a split one run too early, so wait for a third.
      if (at === values.length - 3 && near(before)(values[at] ?? now)) return [];
      const exact = values.slice(at - 3, at).every(near(before)) && values.slice(at, at + 3).every(near(now));
      return { ...stepBetween(places[at - 1], places[at], before, now), exact };
    }),
    drift: ramps.map(({ start, end, before, after }) =>
      stepBetween(places[start], places[end], restore(before), restore(after)),
    ),
  };
}

export function stepsOf(track: Pick<Track, "values">): Step[] {
  return shiftsOf(track).step;
}

/** Returns the verdict on a step or drift, or undefined if it is below the user's limits and so not worth listing. */
export function verdictOn(
  { before, now }: Pick<Step, "before" | "now">,
  track: Track,
  settings: Settings,
): Change["verdict"] | undefined {
  const { fail = 0, warn = 0, minChange = track.minChange ?? 0, gate = !track.side, better = track.better } = settings;
  const worse = worseBy(before, now, better);
  if (!exceeds(Math.abs(now - before), minChange)) return undefined;
  if (track.quality && better !== "unknown") {
    const error = Math.SQRT2 * (track.standardError ?? 0);
    const scale = { ...track, quality: track.quality, better, settings, minChange: minChange || undefined, error };
    const severity = worse > 0 ? severityOf(before, now, scale) : severityOf(now, before, scale);
    if (severity === 0) return undefined;
    return !gate || severity === 1 ? "ungated" : worse > 0 ? "regressed" : "improved";
  }
  if (!exceeds(Math.abs(worse), Math.min(warn, settings.fail ?? warn))) return undefined;
  if (!gate || better === "unknown") return "ungated";
  if (worse < 0) return "improved";
  return exceeds(worse, fail) ? "regressed" : "ungated";
}

/** A track's step or drift as a change, or undefined if it is below the user's limits. */
export function changeOf(
  { suite, machine, commits }: Timeline,
  track: Track,
  settings: Settings,
  kind: Change["kind"],
  { at, after, ...size }: Step,
): Change | undefined {
  const { benchmark, metric, unit } = track;
  const [first, from, verdict] = [commits[at], commits[after]?.commit, verdictOn(size, track, settings)];
  if (!verdict || !first || !from) return undefined;
  return { suite, machine, benchmark, metric, unit, kind, ...first, from, ...size, verdict };
}

/** Every step and drift of a timeline, oldest first. */
export function changesOf(timeline: Timeline, policy: Policy = {}): Change[] {
  const rules = new Rules(policy);
  const found = timeline.tracks.flatMap((track) => {
    const settings = rules.settingsFor({ ...track, value: null });
    if (settings.ignore) return [];
    const shifts = shiftsOf(track);
    return (["step", "drift"] as const).flatMap((kind) =>
      shifts[kind].map((shift) => ({ at: shift.at, change: changeOf(timeline, track, settings, kind, shift) })),
    );
  });
  return found.sort((a, b) => a.at - b.at).flatMap(({ change }) => change ?? []);
}
