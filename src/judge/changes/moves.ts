// Lists all that happened to each track of a timeline: its steps and drifts, a jump at its end, and its recoveries.

import type { Change, Step, Timeline, Track } from "../../model/analyses/timeline.js";
import type { Policy } from "../../model/policy.js";
import { median } from "../../stats/quantiles.js";
import { Rules, type Settings } from "../rules.js";
import { briefStepsOf } from "./brief.js";
import { type Span, spanOf } from "./position.js";
import { jumpOf } from "./recent.js";
import { changeOf, MARGIN, type MeasuredTrack, type Shifts, shiftsOf, verdictOn, withoutGaps } from "./steps.js";

/** One series' change, with its place in the timeline. */
export interface Move extends MeasuredTrack, Pick<Step, "at" | "after"> {
  change: Change;
  settings: Settings;
  span: Span;
  /** It is one of the steps and drifts that the whole history shows. */
  lasting: boolean;
  /** The index of the first run back at the old level. */
  back?: number;
}

/** What may be left of a regression that has recovered: this share of the old level, unless the noise is larger. */
const LEFT_OVER = 0.04;

/** A recovery, like a step, takes this many runs. */
const RECOVERY_RUNS = 3;

export const rises = ({ before, now }: Pick<Step, "before" | "now">) => now > before;

/** Returns a test of whether a level is as good as the one before a regression. */
function isBackFrom(shift: Step, track: Track, settings: Settings): (level: number) => boolean {
  const { before, now, after } = shift;
  const { values } = withoutGaps({ values: track.values.slice(Math.max(0, after - 20), after + 1) });
  const noise = median(values.map((value) => Math.abs(value - before)));
  return (level) => {
    const left = (level - before) * Math.sign(now - before);
    if (left > Math.abs(now - before) / 2) return false;
    const tolerated = verdictOn({ before, now: level }, track, settings) !== "regressed";
    return tolerated || left <= Math.max(LEFT_OVER * Math.abs(before), 2 * noise);
  };
}

function recoveryOf(shift: Step, shifts: Shifts, track: Track, settings: Settings): number | undefined {
  const later = [...shifts.step, ...shifts.drift].filter(({ at }) => at > shift.at).sort((a, b) => a.at - b.at);
  const isBack = isBackFrom(shift, track, settings);
  return later.find(({ now }) => isBack(now))?.at;
}

/** The regressions that lasted only a few runs. One whose end is too recent to be a recovery has no `back` yet. */
function briefRegressions(shifts: Shifts, track: Track, settings: Settings): { step: Step; back?: number }[] {
  const side = (settings.better ?? track.better) === "higher" ? -1 : 1;
  return briefStepsOf(track, shifts, side).flatMap(({ step, end }) => {
    if (verdictOn(step, track, settings) !== "regressed") return [];
    const { values, places } = withoutGaps({ values: track.values.slice(end + 1) });
    if (values.length < RECOVERY_RUNS) return { step };
    const isBack = isBackFrom(step, track, settings);
    const levelAt = (at: number) => median(values.slice(at, at + RECOVERY_RUNS));
    const first = values.findIndex((_, at) => at + RECOVERY_RUNS <= values.length && isBack(levelAt(at)));
    if (first >= 0) return { step, back: end + 1 + (places[first] ?? 0) };
    // A series that has not come back, and in which no step can be found, was only noisy.
    return values.length < 2 * RECOVERY_RUNS ? { step } : [];
  });
}

/** The moves of a timeline's tracks that the user's limits make worth listing, oldest first. */
export function movesOf(timeline: Timeline, tracks: MeasuredTrack[], policy: Policy = {}): Move[] {
  const rules = new Rules(policy);
  const moves = tracks.flatMap((measured) => {
    const { track } = measured;
    const settings = rules.settingsFor({ ...track, value: null });
    if (settings.ignore) return [];
    const shifts = shiftsOf(track);
    const move = (kind: Change["kind"], shift: Step, more: Partial<Move> = {}): Move[] => {
      const change = changeOf(timeline, track, settings, kind, shift);
      if (!change) return [];
      const back = change.verdict === "regressed" ? recoveryOf(shift, shifts, track, settings) : undefined;
      const { at, after } = shift;
      return [{ ...measured, at, after, span: spanOf(track, shift), change, settings, lasting: true, back, ...more }];
    };
    const jump = jumpOf(track, shifts);
    const brief = briefRegressions(shifts, track, settings);
    const isNew = jump && !brief.some(({ step }) => step.at >= jump.at - MARGIN);
    const jumps = isNew ? move("step", jump, { lasting: false }) : [];
    for (const { change } of jumps) change.unconfirmed = true;
    return [
      ...shifts.step.flatMap((step) => move("step", step)),
      ...shifts.drift.flatMap((drift) => move("drift", drift)),
      ...brief.flatMap(({ step, back }) => move("step", step, { lasting: false, back })),
      ...jumps,
    ];
  });
  return moves.sort((a, b) => a.at - b.at);
}
