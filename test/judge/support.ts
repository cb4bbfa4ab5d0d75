import { type Comparison, compare, type Measurement, type Policy, type Row, type Run } from "../../src/index.js";
import { measurement, run } from "../support/results.js";

/** A time in seconds, a whole measurement, or undefined where the run lacks it. */
export type Side = number | null | Measurement | undefined;

export function runOf(side: Side): Run {
  if (side === undefined) return run();
  return run(side === null || typeof side === "number" ? measurement(side) : side);
}

export function judge(baseline: Run, current: Run, policy?: Policy): Comparison {
  return compare({ baseline: [baseline], current: [current], policy });
}

export function rowOf(before: Side, after: Side, policy?: Policy): Row | undefined {
  return judge(runOf(before), runOf(after), policy).rows[0];
}

export function verdictsOf({ rows }: Comparison): Record<string, string> {
  return Object.fromEntries(rows.map(({ benchmark, verdict }) => [benchmark, verdict]));
}

export function perSecond(value: number): Measurement {
  return measurement(value, { metric: "rate", unit: "ops/s", better: "higher" });
}
