// A series is one benchmark's metric across the baseline and the current runs. It is the unit that gets a verdict.

import type { Direction, Measurement } from "../model/run.js";
import { median } from "../stats/quantiles.js";
import type { Settings } from "./rules.js";

/** One benchmark's metric through time. */
export interface Series {
  /** The measurement that names it: a current one, if there is any. */
  subject: Measurement;
  /** One place for each baseline run, oldest first. */
  past: (Measurement | undefined)[];
  /** One for each repeat that holds it. */
  current: Measurement[];
}

/** The value, if it is a measurement's worth. */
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
  /** The newest baseline measurement, usable or not. */
  newest?: Measurement;
  /** The median of `pastValues`, or null if there are none. */
  baseline: number | null;
  /** One entry for each baseline run, oldest first, with gaps and unusable measurements left in. */
  pastByRun: Series["past"];
  /** The usable baseline measurements and their values, oldest first. */
  past: Measurement[];
  pastValues: number[];
  /** The current measurements, one for each repeat, and those of their values that are finite. */
  current: Measurement[];
  values: number[];
}

/** A prepared series that has values on both sides and a known direction. */
export interface ComparableSeries extends PreparedSeries {
  better: Exclude<Direction, "unknown">;
}

/** No time is zero or less, unless it is one that lives near zero, such as waiting. */
export function isImpossible(value: number, { unit, metric, minChange, limit }: Measurement): boolean {
  return (
    value <= 0 &&
    minChange === undefined &&
    !limit &&
    (unit === "s" || (unit === "" && /^(time|latency)$/.test(metric)))
  );
}

/** `filter` reserves room for 17 entries, which adds up over a million series of one. */
function keep<T>(items: T[], holds: (item: T) => boolean): T[] {
  return items.every(holds) ? items : items.filter(holds);
}

const numberIn = ({ value }: Measurement) => value as number;

const isSure = ({ doubt }: Measurement) => !doubt;

/** A run that did less work would make every later one look slow. Some jobs are like that every time, though. */
function withoutDoubts(past: Measurement[], subject: Measurement): Measurement[] {
  return isSure(subject) && past.some(isSure) ? keep(past, isSure) : past;
}

export function prepareSeries({ subject, past: all, current }: Series, settings: Settings): PreparedSeries {
  const usable = (m?: Measurement) =>
    m?.unit === subject.unit && figureOf(m) !== undefined && !isImpossible(numberIn(m), m);
  const past = withoutDoubts(keep(all, usable) as Measurement[], subject);
  const pastValues = past.map(numberIn);
  const values = keep(current.map(numberIn), Number.isFinite);
  const baseline = past.length > 0 ? median(pastValues) : null;
  const newest = all.findLast(Boolean);
  const word = newest?.unit === subject.unit ? newest.better : "unknown";
  const better = settings.better ?? (word === "unknown" ? subject.better : word);
  return { subject, settings, better, newest, baseline, pastByRun: all, past, pastValues, current, values };
}
