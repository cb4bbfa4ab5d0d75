// A case's own measurement: its time, or that it failed.

import type { Measurement, Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { labelled } from "./golden.js";

export function failureOf({ measurements }: Run): string | undefined {
  return measurements.find(({ metric }) => metric === FAILED_METRIC)?.failure;
}

/** A side figure, so that once the case works again it is not missed. */
const FAILED_METRIC = "run";

export function timeOf(one: Case, fields: Partial<Measurement>): Measurement {
  return labelled(one, {
    benchmark: one.suiteName,
    metric: "time",
    unit: "s",
    better: "lower",
    value: null,
    ...fields,
  });
}

export function failedRun(one: Case, failure: string): Run {
  return { measurements: [timeOf(one, { metric: FAILED_METRIC, side: true, failure })] };
}
