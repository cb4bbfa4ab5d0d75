// Lines up the baseline's measurements with the current ones.

import { IdentityMap } from "../model/names.js";
import type { Measurement, Run } from "../model/run.js";
import { ParamPairing } from "./pairing.js";
import type { Rules } from "./rules.js";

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

/** Every current series, and then those that only the newest baseline run holds. */
export function matchSeries(baseline: Run[], current: Run[], rules: Rules, warnings: string[]): Series[] {
  const index = new IdentityMap<Series>();
  const all: Series[] = [];
  const start = (subject: Measurement, repeats: Measurement[]) => {
    const series: Series = { subject, past: new Array(baseline.length), current: repeats };
    index.set(subject, series);
    all.push(series);
    return series;
  };
  for (const { measurements } of current) {
    for (const measurement of measurements) {
      if (!index.get(measurement)?.current.push(measurement)) start(measurement, [measurement]);
    }
  }

  const pairing = new ParamPairing(all.slice());
  // Newest first, so that a removed series is there to collect its past.
  for (const [at, { measurements }] of [...baseline.entries()].reverse()) {
    const unmatched: Measurement[] = [];
    for (const measurement of measurements) {
      const series = index.get(measurement);
      if (series) series.past[at] = measurement;
      else unmatched.push(measurement);
    }
    const unrenamed = unmatched.filter((measurement) => {
      const name = rules.renamed(measurement);
      const series = name && index.get(name);
      if (!series || series.past[at]) return true;
      series.past[at] = measurement;
      return false;
    });
    const left = pairing.pair(unrenamed, measurements, at);
    if (at === baseline.length - 1) for (const measurement of left) start(measurement, []).past[at] = measurement;
  }
  warnings.push(...pairing.warnings());
  return all;
}
