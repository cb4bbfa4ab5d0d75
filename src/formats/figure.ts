// Converts a figure, as a harness wrote it, to a measurement.

import { nameOf } from "../model/names.js";
import type { Direction, Measurement, Work } from "../model/run.js";
import { withoutSecrets } from "../model/text/secrets.js";
import { toBase, type Unit } from "../model/units.js";
import { asText } from "./input/json.js";

export interface Figure
  extends Pick<
    Measurement,
    | "steps"
    | "warmup"
    | "sampleCount"
    | "failure"
    | "unfinished"
    | "doubt"
    | "gpu"
    | "minChange"
    | "limit"
    | "quality"
    | "standardError"
  > {
  /** Left out if the harness does not name its runs: `--name` or the file's path is then used. */
  name?: string;
  /** The rest of the identity. Empty values are dropped. */
  params?: Record<string, unknown>;
  /** Parameters that the name already spells in the harness's own way, and that so are not added to it. */
  spelled?: Record<string, string>;
  /** Where it comes from, such as its binary. This joins the name only where two benchmarks would share one. */
  origin?: Record<string, unknown>;
  notes?: Record<string, unknown>;
  /** How much work it is for, by name. Amounts that are not known are dropped. */
  work?: Record<string, unknown>;
  /** It is a rate that the harness derived from the time added before it. The two multiplied give that time's work. */
  tellsWork?: boolean;
  /** Follows from the unit unless given. */
  metric?: string;
  /** As written: "ms", "MiB/s". The value and the samples are converted from it. */
  unit: string;
  /** Follows from the unit unless given. */
  better?: Direction;
  /** Used when there are no samples. */
  value?: number | null;
  samples?: number[];
  side?: boolean;
  /** Of its repeats the highest is kept rather than the median, so that one bad run in three still shows. */
  highest?: boolean;
}

export function textsOf(values: Record<string, unknown> = {}): Record<string, string> {
  const entries: [string, string][] = [];
  for (const key of Object.keys(values)) {
    const text = asText(values[key])?.trim();
    if (text) entries.push([key, withoutSecrets(text.normalize())]);
  }
  return Object.fromEntries(entries);
}

/** Keeps the amounts that are known. They are rounded, so that the same work is stored the same way in every run. */
export function workIn(amounts: Record<string, unknown>): Work | undefined {
  const known = Object.entries(amounts).flatMap(([name, amount]) =>
    typeof amount === "number" && amount > 0 && Number.isFinite(amount) ? [[name, Number(amount.toPrecision(6))]] : [],
  );
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}

/** The work of one iteration, from a rate that was printed in multiples of `step`. Undefined if that is too coarse. */
export function workAtRate(rate: number | null | undefined, step: number, time: number): number | undefined {
  return rate && rate >= 200 * step ? Math.round(rate * time) : undefined;
}

/** Avoids `map`, which boxes each number and so triples the memory for the millions of steps of a long log. */
function inBaseUnit(samples: number[], unit: Unit): number[] {
  const converted = samples.slice();
  for (let at = 0; at < converted.length; at++) converted[at] = toBase(converted[at] as number, unit);
  return converted;
}

/** A figure's name, metric and unit once the flags are applied. Its limit is kept only if the file is `golden`. */
interface Resolved {
  name?: string;
  metric: string;
  unit: Unit;
  golden: boolean;
}

export function measurementOf(figure: Figure, { name, metric, unit, golden }: Resolved): Measurement {
  // Object spread followed by more fields is several times slower, and there may be a million figures.
  const params = textsOf(Object.assign({}, figure.params, { name }));
  const value = toBase(figure.value ?? Number.NaN, unit);
  const measurement: Measurement = {
    benchmark: nameOf(params) || "run",
    metric,
    unit: unit.base,
    better: figure.better ?? unit.better,
    value: Number.isFinite(value) ? value : null,
    params: figure.spelled ? { ...figure.spelled, ...params } : params,
  };
  const samples = inBaseUnit(figure.samples ?? [], unit);
  const usable = (_: number, at: number) => Number.isFinite(samples[at]);
  if (samples.some(usable)) {
    measurement.samples = samples.every(usable) ? samples : samples.filter(usable);
    if (figure.steps) measurement.steps = samples.every(usable) ? figure.steps : figure.steps.filter(usable);
    if (figure.sampleCount) measurement.sampleCount = figure.sampleCount;
    if (figure.warmup) measurement.warmup = samples.slice(0, figure.warmup).filter(usable).length;
  }
  const notes = textsOf(figure.notes);
  if (Object.keys(notes).length > 0) measurement.notes = notes;
  const work = figure.work && workIn(figure.work);
  if (work) measurement.work = work;
  if (figure.failure) measurement.failure = withoutSecrets(figure.failure);
  if (figure.unfinished) measurement.unfinished = figure.unfinished;
  if (figure.doubt) measurement.doubt = figure.doubt;
  if (figure.gpu) measurement.gpu = figure.gpu;
  if (figure.side) measurement.side = true;
  if (figure.minChange !== undefined) measurement.minChange = toBase(figure.minChange, unit);
  if (figure.quality) measurement.quality = figure.quality;
  if (figure.standardError !== undefined) measurement.standardError = toBase(figure.standardError, unit);
  if (figure.limit && golden) {
    const { absolute } = figure.limit;
    measurement.limit = absolute ? { ...figure.limit, absolute: toBase(absolute, unit) } : figure.limit;
  }
  return measurement;
}
