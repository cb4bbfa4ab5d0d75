// Sentences about the whole of an explanation: the GPU and its host, and the machine's pace.

import { groupBy } from "../../model/group.js";
import type { Profile } from "../../model/profile.js";
import { formatValue, formatWorse } from "../../model/text/words.js";
import { mean, sum } from "../../stats/quantiles.js";
import { callsOf, callsText, costGrowth, countMoved } from "./changes.js";
import { crossesDevices, onDevice } from "./frames.js";
import { SIDES, type Sides, type Site } from "./tree.js";

const MOST_CROSSINGS = 3;
/** A common pace within this of 1 is not worth a remark. */
const USUAL_DRIFT = 0.1;

/** The own cost of these sites on the device, and the rest, in which the device had nothing to do. */
export function deviceSplit(sites: Site[]): { growth: number; text: string }[] {
  return [true, false].map((device) => {
    const some = sites.filter((site) => onDevice(site) === device);
    const [before = 0, after = 0] = SIDES.map((side) => sum(some.map(({ self }) => mean(self[side]))));
    const label = device ? "on the device" : "waiting for the host";
    return { growth: after - before, text: `${label} ${formatValue(before, "s")} → ${formatValue(after, "s")}` };
  });
}

export function deviceRemarks(sites: Site[], perStep: boolean): string[] {
  const crossings = groupBy(sites.filter(crossesDevices), ({ identity }) => identity);
  const counts = [...crossings]
    .sort(([, a], [, b]) => costGrowth(b) - costGrowth(a))
    .flatMap(([, group]) => {
      const calls = callsOf(group);
      return calls && countMoved(calls) ? [callsText(group[0].frame.name, calls, perStep)] : [];
    });
  const split = deviceSplit(sites).map(({ text }) => text);
  return [
    `Time spent ${split.join("; ")}.`,
    ...(counts.length > 0 ? [`Copies and synchronisations: ${counts.slice(0, MOST_CROSSINGS).join("; ")}.`] : []),
  ];
}

export function overlapRemarks(profiles: Sides<Profile[]>, total: Sides<number>): string[] {
  const stepOf = (side: keyof typeof total) =>
    mean(profiles[side].map(({ elapsed = Number.NaN, steps = 1 }) => elapsed / steps));
  if (!SIDES.some((side) => total[side] > 1.05 * stepOf(side))) return [];
  const steps = SIDES.map((side) => formatValue(stepOf(side), "s")).join(" → ");
  return [`Streams overlap, so the costs add up to more than a step, which took ${steps}.`];
}

export function paceRemarks(pace: number, perStep: boolean): string[] {
  if (Math.abs(Math.log(pace)) < USUAL_DRIFT) return [];
  const size =
    pace >= 2 ? `${formatWorse(pace - 1)} as much` : `${formatWorse(Math.abs(pace - 1))} ${pace > 1 ? "more" : "less"}`;
  const why = `as on a ${pace > 1 ? "slower" : "faster"} machine${perStep ? "" : ` or in a ${pace > 1 ? "longer" : "shorter"} run`}`;
  return [`Most functions cost ${size}, ${why}. Only growth beyond that counts.`];
}
