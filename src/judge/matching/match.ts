// Matches the baseline's measurements with the current ones: by name, then by rename rules, then by parameters.

import { type Identity, LazyIndex } from "../../model/names.js";
import type { Measurement, Run } from "../../model/run.js";
import type { Rules } from "../rules.js";
import type { Series } from "../series.js";
import { ParamMatcher } from "./unmatched.js";

/** The series, found by name. Runs mostly list their benchmarks in one order, so the same place is tried first. */
class Lineup {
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

/** The series that a rule renames a measurement to. Over a long history, it may have been renamed more than once. */
function successorOf(measurement: Measurement, rules: Rules, lineup: Lineup): Series | undefined {
  let former = measurement;
  for (const _ of rules.renames) {
    const name = rules.renamed(former);
    const series = name && lineup.find(name);
    if (!name || series) return series;
    former = { ...former, ...name };
  }
  return undefined;
}

/** Every current series, and then those that only the newest baseline run holds, or with `keepRetired` any. */
export function matchSeries(
  baseline: Run[],
  current: Run[],
  rules: Rules,
  warnings: string[],
  { keepRetired = false } = {},
): Series[] {
  const lineup = new Lineup(baseline.length);
  for (const [repeat, { measurements }] of current.entries()) {
    measurements.forEach((measurement, place) => {
      const series = repeat > 0 ? lineup.find(measurement, place) : undefined;
      if (series) series.current.push(measurement);
      else lineup.add(measurement, [measurement]);
    });
  }

  const pairing = new ParamMatcher(lineup.all.slice());
  // Newest first, so that a removed series is there to collect its past.
  for (const [at, { measurements }] of [...baseline.entries()].reverse()) {
    const claim = (series: Series | undefined, measurement: Measurement) => {
      if (series) series.past[at] = measurement;
      return series !== undefined;
    };
    const unmatched = measurements
      .filter((measurement, place) => !claim(lineup.find(measurement, place), measurement))
      .filter((measurement) => {
        const series = successorOf(measurement, rules, lineup);
        return series?.past[at] || !claim(series, measurement);
      });
    const left = pairing.pair(unmatched, measurements, at);
    if (keepRetired || at === baseline.length - 1)
      for (const measurement of left) claim(lineup.add(measurement, []), measurement);
  }
  warnings.push(...pairing.warnings());
  return lineup.all;
}
