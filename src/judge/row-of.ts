// A finding, with what a report needs to show it.

import type { Difference, Row } from "../model/comparison.js";
import type { Measurement } from "../model/run.js";
import { median } from "../stats/quantiles.js";
import type { Facts } from "./facts.js";
import { differences } from "./hardware.js";
import { KERNEL_NAME } from "./pairing.js";
import { figureOf } from "./series.js";
import type { Finding } from "./trial.js";

function notesDiffer(before: Measurement["notes"], after: Measurement["notes"]): boolean {
  for (const name in after) if (before?.[name] !== after[name]) return true;
  for (const name in before) if (after?.[name] === undefined) return true;
  return false;
}

/** The notes that differ, and the kernel of a row that was paired across it. One that only one side has has not changed. */
function changesBetween(before: Measurement, after: Measurement): Difference[] | undefined {
  const paired = before.benchmark !== after.benchmark;
  if (!paired && !notesDiffer(before.notes, after.notes)) return undefined;
  const kernels = differences(before.params, after.params).filter(({ name }) => KERNEL_NAME.test(name));
  return [...kernels, ...differences(before.notes, after.notes)].filter(
    ({ baseline, current }) => baseline !== null && current !== null,
  );
}

export function rowOf(
  { subject, newest, better, baseline: usable, values }: Facts,
  {
    verdict,
    reason,
    interval,
    noise,
    detectable,
    cleared,
    method = newest?.limit ? "golden" : "fixed",
    baseline: before,
    current: after,
  }: Finding,
): Row {
  const { benchmark, metric, unit, params } = subject;
  const baseline = before ?? usable ?? (newest?.unit === unit ? figureOf(newest) : undefined) ?? null;
  const current = after ?? (values.length > 0 ? median(values) : null);
  const change = baseline && current !== null ? current / baseline - 1 : null;
  const row: Row = {
    benchmark,
    metric,
    unit,
    better,
    params,
    baseline,
    current,
    change,
    method,
    verdict,
    reason,
  };
  if (noise !== undefined) Object.assign(row, { noise, detectable });
  if (cleared) row.cleared = true;
  if (interval) row.interval = interval;
  if (newest && (newest.benchmark !== benchmark || newest.metric !== metric)) {
    row.formerly = { benchmark: newest.benchmark, metric: newest.metric };
  }
  const changed = newest && changesBetween(newest, subject);
  if (changed?.length) row.changedNotes = changed;
  return row;
}
