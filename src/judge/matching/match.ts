// Matches the baseline's measurements with the current ones: by name, then by rename rules, then by parameters.

import { EXPECTED_RUNS } from "../../model/history.js";
import { type Identity, LazyIndex } from "../../model/names.js";
import type { Measurement, Run } from "../../model/run.js";
import type { Rules } from "../rules.js";
import type { Series } from "../series.js";
import { ParamMatcher } from "./params.js";

/** Finds a series by name. Runs usually list their benchmarks in one order, so the same position is tried first. */
class SeriesIndex {
  readonly all: Series[];
  private readonly index: LazyIndex<Series>;
  private readonly blank: Series["past"];

  /** Starts with a series for each measurement of the first current run. */
  constructor(first: Measurement[], baselineRuns: number) {
    this.blank = Array.from({ length: baselineRuns }, () => undefined);
    this.all = first.map((subject) => ({ subject, past: this.blank.slice(), current: [subject] }));
    this.index = new LazyIndex(this.all, ({ subject }) => subject);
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
  const known = new SeriesIndex(current[0]?.measurements ?? [], baseline.length);
  for (const { measurements } of current.slice(1)) {
    measurements.forEach((measurement, place) => {
      const series = known.find(measurement, place);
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
