// Matches the baseline's measurements with the current ones: by name, then by rename rules, then by parameters.

import { EXPECTED_RUNS } from "../../model/history.js";
import { type Identity, LazyIndex } from "../../model/names.js";
import type { Measurement, Run } from "../../model/run.js";
import type { Rules } from "../rules.js";
import type { Series } from "../series.js";
import { ParamMatcher } from "./params.js";

/** Finds a series by name. Runs usually list their benchmarks in one order, so the same position is tried first. */
class SeriesIndex {
  readonly all: Series[] = [];
  private readonly index = new LazyIndex(this.all, ({ subject }) => subject);
  private readonly blank: Series["past"];

  constructor(runs: number) {
    this.blank = Array.from({ length: runs }, () => undefined);
  }

  add(subject: Measurement, current: Measurement[]): Series {
    const series: Series = { subject, past: this.blank.slice(), current };
    this.all.push(series);
    return series;
  }

  find(identity: Identity, place = -1): Series | undefined {
    const there = this.all[place];
    if (there?.subject.benchmark === identity.benchmark && there.subject.metric === identity.metric) return there;
    return this.index.find(identity);
  }
}

/** Finds the series that a measurement was renamed to, following several rename rules in turn if need be. */
function successorOf(measurement: Measurement, rules: Rules, known: SeriesIndex): Series | undefined {
  let former = measurement;
  for (const _ of rules.renames) {
    const name = rules.renamed(former);
    const series = name && known.find(name);
    if (!name || series) return series;
    former = { ...former, ...name };
  }
  return undefined;
}

/**
 * Returns the series of the current runs, followed by the removed ones: those that the newest baseline runs hold and
 * the current runs lack. With `keepRetired`, those of every baseline run are included.
 */
export function matchSeries(
  baseline: Run[],
  current: Run[],
  rules: Rules,
  warnings: string[],
  { keepRetired = false } = {},
): Series[] {
  const known = new SeriesIndex(baseline.length);
  for (const [repeat, { measurements }] of current.entries()) {
    measurements.forEach((measurement, place) => {
      const series = repeat > 0 ? known.find(measurement, place) : undefined;
      if (series) series.current.push(measurement);
      else known.add(measurement, [measurement]);
    });
  }

  const matcher = new ParamMatcher(known.all.slice());
  // The newest run goes first, so a removed series is created before the older runs add their values to it.
  for (const [at, { measurements }] of [...baseline.entries()].reverse()) {
    const claim = (series: Series | undefined, measurement: Measurement) => {
      if (series) series.past[at] = measurement;
      return series !== undefined;
    };
    const unmatched = measurements
      .filter((measurement, place) => !claim(known.find(measurement, place), measurement))
      .filter((measurement) => {
        const series = successorOf(measurement, rules, known);
        return series?.past[at] || !claim(series, measurement);
      });
    const left = matcher.match(unmatched, measurements, at);
    const age = baseline.length - 1 - at;
    for (const measurement of left) {
      if (keepRetired || age === 0 || (age < EXPECTED_RUNS && !measurement.side))
        claim(known.add(measurement, []), measurement);
    }
  }
  warnings.push(...matcher.warnings());
  return known.all;
}
