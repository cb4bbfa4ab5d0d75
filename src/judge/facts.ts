import type { Direction, Measurement } from "../model/run.js";
import { median } from "../stats/quantiles.js";
import type { Settings } from "./rules.js";
import { figureOf, type Series } from "./series.js";
import type { Trial } from "./trial.js";

/** A series with all that the judge asks about it. */
export interface Facts extends Omit<Trial, "better"> {
  subject: Measurement;
  better: Direction;
  /** The newest baseline measurement, usable or not. */
  newest?: Measurement;
  baseline: number | null;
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

export function factsOf({ subject, past: all, current }: Series, settings: Settings): Facts {
  const usable = (m?: Measurement) =>
    m?.unit === subject.unit && figureOf(m) !== undefined && !isImpossible(numberIn(m), m);
  const past = withoutDoubts(keep(all, usable) as Measurement[], subject);
  const pastValues = past.map(numberIn);
  const values = keep(current.map(numberIn), Number.isFinite);
  const baseline = past.length > 0 ? median(pastValues) : null;
  const newest = all.findLast(Boolean);
  const word = newest?.unit === subject.unit ? newest.better : "unknown";
  const better = settings.better ?? (word === "unknown" ? subject.better : word);
  return { subject, settings, better, newest, baseline, past, pastValues, current, values };
}
