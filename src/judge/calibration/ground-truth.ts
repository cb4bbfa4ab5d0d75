// The steps found in a whole history, later runs included. Replayed alarms are checked against them.

import type { Track } from "../../model/analyses/timeline.js";
import { worseBy } from "../../model/comparison.js";
import { type Identity, IdentityMap } from "../../model/names.js";
import { median } from "../../stats/quantiles.js";
import { stepsOf } from "../changes/steps.js";
import { changesFrom, exceeds } from "../methods/finding.js";

/** Noise blurs where a step begins, so a step within this many runs of an alarm confirms the alarm. */
const NEAR = 2;
/** A benchmark's current level is the median of this many of its newest values. */
const LEVEL_RUNS = 10;

const figuresIn = (values: Track["values"]) => values.filter((value) => value !== null);

export class GroundTruth {
  private readonly gated: Track[];
  private readonly known = new IdentityMap<{ track: Track; steps: ReturnType<typeof stepsOf> }>();

  constructor(tracks: Track[]) {
    this.gated = tracks.filter(({ side, better }) => !side && better !== "unknown");
    for (const track of this.gated) this.known.set(track, { track, steps: stepsOf(track) });
  }

  /** Whether this benchmark has a lasting slowdown that begins at or near this run. */
  stepped(name: Identity, run: number): boolean {
    const { track, steps = [] } = this.known.get(name) ?? {};
    const sign = track?.better === "higher" ? -1 : 1;
    return steps.some(({ at, change }) => Math.abs(at - run) <= NEAR && sign * (change ?? 1) > 0);
  }

  /** Whether at least half of the measured benchmarks have a lasting slowdown that begins at or near this run. */
  suiteStepped(run: number): boolean {
    const measured = this.gated.filter(({ values }) => values[run] !== null);
    return measured.length > 0 && 2 * measured.filter((track) => this.stepped(track, run)).length >= measured.length;
  }

  /** The benchmarks that are more than `limit` worse than in the run before. */
  slowerThan(limit: number, run: number): Track[] {
    return this.gated.filter(({ values, better }) => {
      const [before, now] = [values[run - 1], values[run]];
      return typeof before === "number" && typeof now === "number" && exceeds(worseBy(before, now, better), limit);
    });
  }

  /** A benchmark's current level, and the most that any run since `from` was worse than the level at its time. */
  spreadOf(name: Identity, from: number): { level: number; worst: number } | undefined {
    const { track, steps = [] } = this.known.get(name) ?? {};
    if (!track) return undefined;
    const starts = [from, ...steps.map(({ at }) => at).filter((at) => at > from)];
    const segments = starts.map((start, next) => figuresIn(track.values.slice(start, starts[next + 1])));
    const deviations = segments.flatMap((values) => {
      const level = median(values);
      return changesFrom(level, { values, better: track.better });
    });
    const level = median(segments.at(-1)?.slice(-LEVEL_RUNS) ?? []);
    return Number.isNaN(level) ? undefined : { level, worst: Math.max(0, ...deviations.filter(Number.isFinite)) };
  }
}
