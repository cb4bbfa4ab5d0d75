// Which measurements came from a throttled or shared GPU, and which of those do not count.

import { worseBy } from "../../model/comparison.js";
import { isMeasured, type Measurement } from "../../model/run.js";
import { median } from "../../stats/quantiles.js";

/** A boost clock wanders by a few percent in good health. */
export const CLOCK_TOLERANCE = 1.05;
/** A state that this many baseline runs share is the machine's usual one, and excuses nothing. */
export const USUAL_RUNS = 3;
/** What is left of a change, once the GPU is allowed for, may be this large where noise is not known. */
export const ASSUMED_NOISE = 0.1;
const CLOCKS = [
  ["clock", "clock"],
  ["memoryClock", "memory clock"],
] as const;

export interface Fault {
  cause: string;
  /** The most that it can explain, where 1 is 2x. */
  most: number;
}

/** A slow GPU changes times and rates, but not sizes, counts or accuracy. */
export const isSlowedByGpu = ({ unit, metric }: Measurement) =>
  unit === "s" || /\/s\b/.test(unit) || /flop|throughput|bandwidth|latency|time|speed/i.test(`${metric} ${unit}`);

/** The fault that was seen while it was measured, or else a clock that is lower than in the `others`. */
export function faultOf({ gpu }: Measurement, others: Measurement[]): Fault | undefined {
  if (gpu?.fault) return { cause: gpu.fault, most: gpu.slowdown ?? 0 };
  const drops = CLOCKS.flatMap(([key, name]) => {
    const now = gpu?.[key];
    if (!now) return [];
    const known = others.flatMap((other) => other.gpu?.[key] || []);
    const alike = known.filter((clock) => clock <= now * CLOCK_TOLERANCE).length;
    if (alike >= USUAL_RUNS || 2 * alike >= known.length) return [];
    const usual = median(known);
    return { cause: `${name} was down from ${Math.round(usual)} to ${Math.round(now)} MHz`, most: usual / now - 1 };
  });
  if (drops.length === 0) return undefined;
  const cause = `the GPU's ${drops.map((drop) => drop.cause).join(" and its ")}`;
  return { cause, most: Math.max(...drops.map(({ most }) => most)) };
}

/** A repeat on a healthy GPU replaces those on a sick one. A failure stands wherever it happened. */
export function withoutSickRepeats(current: Measurement[], past: Measurement[]): Measurement[] {
  const kept = current.filter((one) => !isMeasured(one) || !isSlowedByGpu(one) || !faultOf(one, past));
  return kept.some(isMeasured) ? kept : current;
}

/**
 * Drops the past values that a sick GPU explains, since they would raise the baseline and widen its noise. A value
 * that the GPU does not explain shows a change on main, and stays.
 */
export function withoutSickPast(past: Measurement[], subject: Measurement): Measurement[] {
  if (!isSlowedByGpu(subject)) return past;
  if (subject.gpu?.fault && past.slice(-USUAL_RUNS).filter(({ gpu }) => gpu?.fault).length === USUAL_RUNS) return past;
  const faults = past.map((one) => faultOf(one, [subject]));
  let healthy = past[faults.indexOf(undefined)];
  return past.filter((one, at) => {
    const fault = faults[at];
    if (!fault) healthy = one;
    if (!fault || !healthy) return true;
    const worse = worseBy(healthy.value ?? 0, one.value ?? 0, subject.better);
    return worse < -ASSUMED_NOISE || 1 + worse > (1 + fault.most) * (1 + ASSUMED_NOISE);
  });
}
