// Joins each row with its samples and its past.

import type { Row } from "../../model/comparison.js";
import { IdentityMap } from "../../model/names.js";
import { type Measurement, type Run, steadySamples } from "../../model/run.js";
import { ascending, quantile } from "../../stats/quantiles.js";
import type { ComparisonReport } from "../report.js";
import { configurationNames } from "../side-by-side/names.js";
import { byImportance, type Shown, type Spread } from "./shown.js";

const RECENT_RUNS = 30;

/** More digits would only make the page larger. */
const rounded = (value: number) => Number(value.toPrecision(6));

function finderOf({ measurements }: Run): (row: Row) => Measurement | undefined {
  const index = new IdentityMap<Measurement>();
  for (const measurement of measurements) index.set(measurement, measurement);
  return (row) => {
    const found = index.get(row) ?? (row.formerly && index.get(row.formerly));
    return found?.unit === row.unit && !found.failure ? found : undefined;
  };
}

function spreadOf(measurements: (Measurement | undefined)[]): Spread | undefined {
  let count = 0;
  const samples = measurements.flatMap((measurement) => {
    const steady = (measurement && steadySamples(measurement)) ?? [];
    count += measurement?.sampleCount ?? steady.length;
    return steady;
  });
  if (samples.length < 2) return undefined;
  const sorted = ascending(samples);
  const at = (share: number) => rounded(quantile(sorted, share));
  return { count, marks: [at(0), at(0.25), at(0.5), at(0.75), at(1)] };
}

/** Names for some of the rows, and what the names leave out. */
export function namesOf(rows: Row[]): { shared: string[]; of(row: Row): string } {
  const { shared, names } = configurationNames(rows);
  const oneMetric = rows.every(({ metric }) => metric === rows[0]?.metric);
  const oneEach = names.size === rows.length;
  const of = ({ benchmark, metric }: Row) => {
    const name = names.get(benchmark) ?? benchmark;
    return oneMetric || (oneEach && name.includes(metric)) ? name : `${name} · ${metric}`;
  };
  return { shared, of };
}

/** Every row, the most important first. */
export function shownRows({ comparison, baseline, current }: ComparisonReport, name: (row: Row) => string): Shown[] {
  const [past, present] = [baseline.slice(-RECENT_RUNS).map(finderOf), current.map(finderOf)];
  return comparison.rows.toSorted(byImportance).map((row) => {
    const before = past.map((find) => find(row));
    const history = before.map((found) => (found && found.value !== null ? rounded(found.value) : null));
    const spread = {
      baseline: spreadOf([before.findLast(Boolean)]),
      current: spreadOf(present.map((find) => find(row))),
    };
    return {
      ...row,
      name: name(row),
      spread: spread.baseline || spread.current ? spread : undefined,
      history: history.filter((value) => value !== null).length > 1 ? history : undefined,
    };
  });
}
