// Compares the machines that two runs were measured on.

import type { Difference } from "../model/comparison.js";
import { TIMING_SWITCHES } from "../model/environment.js";
import type { Run } from "../model/run.js";

type Environment = Run["environment"];

/** Tools pad and capitalise one model's name in different ways. */
const tidy = (name = "") => name.trim().replace(/\s+/g, " ").toLowerCase();
const isOn = (value: string | undefined) => value !== undefined && !/^(|0|false|no|off)$/i.test(value);

/** Describes a difference in hardware, or in a switch that distorts timing. Returns undefined if there is none. */
export function hardwareMismatch(baseline: Environment = {}, current: Environment = {}): string | undefined {
  const onBoth = (key: string) => Boolean(baseline[key] && current[key]);
  const hardware = onBoth("gpu") ? ["gpu", "gpu_count"] : ["cpu"];
  const key =
    hardware.find((name) => onBoth(name) && tidy(baseline[name]) !== tidy(current[name])) ??
    TIMING_SWITCHES.find((name) => isOn(baseline[name]) !== isOn(current[name]));
  return key && `${key} was ${baseline[key] ?? "unset"} and is ${current[key] ?? "unset"}`;
}

/** The entries that both sides have, with different values. Names match in any letter case. */
export function differences(baseline: Record<string, string> = {}, current: Record<string, string> = {}): Difference[] {
  const before = new Map(Object.entries(baseline).map(([name, value]) => [name.toLowerCase(), value]));
  const byName = new Map<string, Difference>();
  for (const [name, value] of Object.entries(current)) {
    byName.set(name.toLowerCase(), { name, current: value, baseline: before.get(name.toLowerCase()) ?? null });
  }
  return [...byName.values()].filter(
    (one) => one.baseline !== null && one.current !== null && one.baseline !== one.current,
  );
}
