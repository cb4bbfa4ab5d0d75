// A series is one benchmark's metric across the baseline and the current runs. It is the unit that gets a verdict.

import { keep } from "../model/group.js";
import { IdentityMap } from "../model/names.js";
import type { Direction, Measurement } from "../model/run.js";
import type { Quality } from "../model/units.js";
import { MIN_HISTORY } from "../stats/forecast.js";
import { median } from "../stats/quantiles.js";
import { withoutSickPast, withoutSickRepeats } from "./gpu/faults.js";
import type { Settings } from "./rules.js";
import { type WorkChange, withSameWork } from "./work.js";

export interface Series {
  /** The measurement that gives the series its name and unit: a current one, if there is any. */
  subject: Measurement;
  /** One entry for each baseline run, oldest first. It is undefined where that run lacks the series. */
  past: (Measurement | undefined)[];
  /** One measurement for each repeat that holds the series. */
  current: Measurement[];
}

export function bySubject(all: Series[]): IdentityMap<Series> {
  const index = new IdentityMap<Series>();
  for (const series of all) index.set(series.subject, series);
  return index;
}

/** Returns the value, or undefined if the measurement is missing, failed or not finite. */
export function figureOf(measurement: Measurement | undefined): number | undefined {
  return measurement && !measurement.failure && Number.isFinite(measurement.value)
    ? (measurement.value ?? undefined)
    : undefined;
}

/** A series reduced to its usable values, with the settings that apply to it. Every method judges one of these. */
export interface PreparedSeries {
  subject: Measurement;
  settings: Settings;
  better: Direction;
  /** The smallest absolute change that counts: from a rule, else the baseline, else the results. */
  minChange?: number;
  /** From either side, since runs that an earlier version stored do not say. */
  quality?: Quality;
  /** The newest baseline measurement, usable or not. */
  newest?: Measurement;
  /** The median of `pastValues`, or null if there are none. */
  baseline: number | null;
  /** One entry for each baseline run, oldest first, with gaps and unusable measurements left in. */
  pastByRun: Series["past"];
  /** The usable baseline measurements and their values, oldest first. */
  past: Measurement[];
  pastValues: number[];
  /** How the work differs from that of `past`, if it does. */
  otherWork?: WorkChange[];
  /** The current measurements, one for each repeat, and those of their values that are finite. */
  current: Measurement[];
  values: number[];
}

/** A time of zero or less is invalid, unless it has a `minChange` (as waiting time does) or a golden limit. */
export function isImpossible(value: number, { unit, metric, minChange, limit }: Measurement): boolean {
  return (
    value <= 0 &&
    minChange === undefined &&
    !limit &&
    (unit === "s" || (unit === "" && /^(time|latency)$/.test(metric)))
  );
}

const valueIn = ({ value }: Measurement) => value as number;

/** Most lists hold one measurement, and `map` takes several times as long as a literal to build a list of fractions. */
const valuesIn = (list: Measurement[]) => (list.length === 1 ? [valueIn(list[0] as Measurement)] : list.map(valueIn));

const hasGpu = ({ gpu }: Measurement) => gpu !== undefined;

const isUndoubted = ({ doubt }: Measurement) => !doubt;

/**
 * Drops past values that may look better than they are, since they would make later runs look slow. They are kept if
 * the current value or every past one has a doubt too, as happens for some jobs on every run.
 */
function withoutDoubted(past: Measurement[], subject: Measurement): Measurement[] {
  return isUndoubted(subject) && past.some(isUndoubted) ? keep(past, isUndoubted) : past;
}

export function prepareSeries({ subject, past: all, current: repeats }: Series, settings: Settings): PreparedSeries {
  const usable = (m?: Measurement) =>
    m?.unit === subject.unit && figureOf(m) !== undefined && !isImpossible(valueIn(m), m);
  const trusted = withoutDoubted(keep(all, usable) as Measurement[], subject);
  const alike = subject.work && withSameWork(trusted, subject);
  let past = alike?.past ?? trusted;
  const otherWork = alike?.otherWork;
  const current = repeats.length > 1 && repeats.some(hasGpu) ? withoutSickRepeats(repeats, past) : repeats;
  if (past.length > 1 && past.some(hasGpu)) past = withoutSickPast(past, current[0] ?? subject);
  const pastValues = valuesIn(past);
  const values = keep(valuesIn(current), Number.isFinite);
  const baseline = past.length > 0 ? median(pastValues) : null;
  const newest = all.findLast(Boolean);
  const baselineDirection = newest?.unit === subject.unit ? newest.better : "unknown";
  const better = settings.better ?? (baselineDirection === "unknown" ? subject.better : baselineDirection);
  const minChange = settings.minChange ?? newest?.minChange ?? subject.minChange;
  const quality = subject.quality ?? newest?.quality;
  return {
    subject,
    settings,
    better,
    minChange,
    quality,
    newest,
    baseline,
    pastByRun: all,
    past,
    pastValues,
    otherWork,
    current,
    values,
  };
}

/** Timers print whole milliseconds, microseconds or nanoseconds. The ticks are in seconds, and the largest comes first. */
const USUAL_TICKS = [1e-3, 1e-6, 1e-9];
/** A long series may also show that it is in whole seconds, or printed with one or two decimals. */
const ALL_TICKS = [1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9];

/**
 * The resolution of the timer behind a series, or 0 if it shows none. Only a time has one: a count is exact. A change
 * of one tick may be no more than rounding.
 */
export function tickOf({ subject, pastValues, values }: PreparedSeries): number {
  if (subject.unit !== "s") return 0;
  const fits = (tick: number) => {
    // Round figures alone do not prove an unusual tick, so one is never assumed where it would excuse twice the time.
    const fewest = USUAL_TICKS.includes(tick) ? 0 : 2;
    const whole = (value: number) => {
      const ticks = Math.round(value / tick);
      return ticks >= fewest && Math.abs(value - ticks * tick) <= 1e-12 * value;
    };
    return values.every(whole) && pastValues.every(whole);
  };
  return (pastValues.length >= MIN_HISTORY ? ALL_TICKS : USUAL_TICKS).find(fits) ?? 0;
}
