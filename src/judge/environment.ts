// Compares the machines that two runs were measured on.

import type { Difference } from "../model/comparison.js";
import { TIMING_SWITCHES } from "../model/environment.js";
import type { Run } from "../model/run.js";

type Environment = Run["environment"];

const isOn = (value: string | undefined) => value !== undefined && !/^(|0|false|no|off)$/i.test(value);

/** What makes two runs unfit to compare as equals, if anything does: their hardware, or a switch that distorts timing. */
export function hardwareMismatch(baseline: Environment = {}, current: Environment = {}): string | undefined {
  const onBoth = (key: string) => Boolean(baseline[key] && current[key]);
  const hardware = onBoth("gpu") ? ["gpu", "gpu_count"] : ["cpu"];
  const key =
    hardware.find((name) => onBoth(name) && baseline[name] !== current[name]) ??
    TIMING_SWITCHES.find((name) => isOn(baseline[name]) !== isOn(current[name]));
  return key && `${key} was ${baseline[key] ?? "unset"} and is ${current[key] ?? "unset"}`;
}

/** The entries that differ, by name in any letter case. */
export function differences(baseline: Record<string, string> = {}, current: Record<string, string> = {}): Difference[] {
  const byName = new Map<string, Difference>();
  for (const [name, value] of Object.entries(current))
    byName.set(name.toLowerCase(), { name, baseline: null, current: value });
  for (const [name, value] of Object.entries(baseline)) {
    byName.set(name.toLowerCase(), { name, current: null, ...byName.get(name.toLowerCase()), baseline: value });
  }
  return [...byName.values()].filter((entry) => entry.baseline !== entry.current);
}
