// Finds the few causes of a slowdown in the profiles of two commits.

import { PacegateError } from "../../model/error.js";
import { groupBy } from "../../model/group.js";
import type { Cause, Explanation, Profile } from "../../model/profile.js";
import { formatValue, formatWorse, listed } from "../../model/words.js";
import { mean, sum } from "../../stats/quantiles.js";
import { callsOf, callsText, costGrowth, countMoved, dearerCallees, mostTelling } from "./changes.js";
import { Noise } from "./noise.js";
import { type Suspect, suspectsOf } from "./suspects.js";
import { chainOf, flameOf, growthOf, overlay, SIDES, type Sides, type Site } from "./tree.js";

const MAX_CAUSES = 5;
const MAX_CHANGES = 3;
/** A counted change goes before a mere time, unless that is this many times as large. */
const COUNTED_WEIGHT = 4;
/** A cause with less than this part of the first one's weight would only distract from it. */
const MINOR = 0.04;
/** A common pace within this of 1 is not worth a remark. */
const USUAL_DRIFT = 0.1;

const onDevice = ({ frame }: Site) => frame.kind === "kernel" || frame.kind === "copy";

function checkComparable(all: Profile[]): void {
  const other = all.find(({ unit }) => unit !== all[0]?.unit);
  if (!other) return;
  throw new PacegateError(
    `this profile measures in ${other.unit}, and ${all[0]?.file} in ${all[0]?.unit}. Profile both sides in the same way.`,
    { file: other.file },
  );
}

function hardwareWarnings(profiles: Sides<Profile[]>): string[] {
  return ["gpu", "cpu"].flatMap((key) => {
    const [before, after] = SIDES.map((side) =>
      listed([...new Set(profiles[side].flatMap(({ environment }) => environment?.[key] ?? []))].sort()),
    );
    return before && after && before !== after
      ? [`the hardware differs: ${before} before, ${after} after. Times and kernels may differ for that reason alone.`]
      : [];
  });
}

/** The own cost of these sites on the device, and the rest, in which the device had nothing to do. */
function deviceSplit(sites: Site[]): { growth: number; text: string }[] {
  return [true, false].map((device) => {
    const some = sites.filter((site) => onDevice(site) === device);
    const [before = 0, after = 0] = SIDES.map((side) => sum(some.map(({ self }) => mean(self[side]))));
    const label = device ? "on the device" : "waiting for the host";
    return { growth: after - before, text: `${label} ${formatValue(before, "s")} → ${formatValue(after, "s")}` };
  });
}

function deviceRemarks(sites: Site[], perStep: boolean): string[] {
  const crossings = groupBy(sites, ({ frame }) => (/copy|sync/.test(frame.kind ?? "") ? frame.name : undefined));
  const counts = [...crossings]
    .sort(([, a], [, b]) => costGrowth(b) - costGrowth(a))
    .flatMap(([name, group]) => {
      const calls = callsOf(group);
      return calls && countMoved(calls) ? [callsText(name, calls, perStep)] : [];
    });
  return [
    `Time spent ${deviceSplit(sites)
      .map(({ text }) => text)
      .join("; ")}.`,
    ...(counts.length > 0 ? [`Copies and synchronisations: ${counts.slice(0, MAX_CHANGES).join("; ")}.`] : []),
  ];
}

function overlapRemarks(profiles: Sides<Profile[]>, total: Sides<number>): string[] {
  const stepOf = (side: keyof typeof total) =>
    mean(profiles[side].map(({ elapsed = Number.NaN, steps = 1 }) => elapsed / steps));
  if (!SIDES.some((side) => total[side] > 1.05 * stepOf(side))) return [];
  const steps = SIDES.map((side) => formatValue(stepOf(side), "s")).join(" → ");
  return [`Streams overlap, so the costs add up to more than a step, which took ${steps}.`];
}

function paceRemarks(pace: number, perStep: boolean): string[] {
  if (Math.abs(Math.log(pace)) < USUAL_DRIFT) return [];
  const size =
    pace >= 2 ? `${formatWorse(pace - 1)} as much` : `${formatWorse(Math.abs(pace - 1))} ${pace > 1 ? "more" : "less"}`;
  const why = `as on a ${pace > 1 ? "slower" : "faster"} machine${perStep ? "" : ` or in a ${pace > 1 ? "longer" : "shorter"} run`}`;
  return [`Most functions cost ${size}, ${why}. Only growth beyond that counts.`];
}

/** What the counted changes beneath a function cost, or 0 if they are no reason for a slowdown. */
function countedCost({ changes, cost }: Suspect, noise: Noise): number {
  // Calls of plain functions vary with timers and polling, so they must also cost something.
  const telling = changes.filter(({ site, growth }) => site.frame.kind || Math.abs(growth) > 0.01 * noise.whole);
  const added = telling.filter(({ kind }) => kind === "new" || kind === "more");
  if (telling.every(({ kind }) => kind === "fewer")) return 0;
  // Work that was only added costs what it took, even if noise in the rest of the function hides that.
  const least = added.length === telling.length ? sum(added.map(({ growth }) => growth)) : 0;
  return Math.max(
    0,
    Math.min(least, mean(cost.after)),
    Math.min(noise.excess(cost), growthOf(cost)) > 0 ? noise.excess(cost) : 0,
  );
}

/**
 * The ranks of a job wait for each other, so all of them slow down when one does. Picks the one whose time outside
 * collectives grew most. Undefined unless both sides trace the same rank, and one of them traces others too.
 */
function slowestRank(profiles: Sides<Profile[]>): number | undefined {
  const [before, after] = SIDES.map((side) => groupBy(profiles[side], ({ rank }) => rank));
  if (!before || !after || Math.max(before.size, after.size) < 2) return undefined;
  const workOf = (some: Profile[] = []) =>
    mean(some.map(({ elapsed = 0, communication = 0, steps = 1 }) => (elapsed - communication) / steps));
  const growth = (rank: number) => workOf(after.get(rank)) - workOf(before.get(rank));
  return [...after.keys()].filter((rank) => before.has(rank)).sort((a, b) => growth(b) - growth(a))[0];
}

/** Each side holds one profile, or several that repeat it, or those of a job's ranks. */
export function explainProfiles(earlier: Profile[], later: Profile[]): Explanation {
  const rank = slowestRank({ before: earlier, after: later });
  const ofRank = (side: Profile[]) => side.filter((profile) => rank === undefined || profile.rank === rank);
  const profiles = { before: ofRank(earlier), after: ofRank(later) };
  const all = [...profiles.before, ...profiles.after];
  checkComparable(all);
  const unit = all[0]?.unit ?? "s";
  const perStep = all.every(({ steps }) => steps);
  const tree = overlay(profiles, perStep);
  const [root, ...sites] = tree;
  const warnings = hardwareWarnings(profiles);
  // Libraries pick other kernels for other hardware.
  const sameHardware = warnings.length === 0;
  const suspects = suspectsOf(sites, perStep, ({ frame }) => sameHardware || frame.kind !== "kernel");
  if (!perStep && all.some(({ steps }) => steps))
    warnings.push("only some of the profiles mark their steps, so whole profiles are compared.");
  const deviceSides = SIDES.filter((side) => sites.some((site) => onDevice(site) && site.total[side] > 0));
  if (deviceSides.length === 1) warnings.push(`only the profiles from ${deviceSides[0]} hold work on a GPU.`);

  const noise = new Noise(suspects, profiles, perStep);
  const found = suspects
    .map((suspect) => {
      const counted = countedCost(suspect, noise);
      const excess = Math.max(counted, noise.standsOut(suspect) ? noise.excess(suspect.cost) : 0);
      return { suspect, excess, weight: Math.max(excess, counted * COUNTED_WEIGHT) };
    })
    .filter(({ excess }) => excess > 0)
    .sort((a, b) => b.weight - a.weight);
  const top = found.filter(({ weight }) => weight >= MINOR * (found[0]?.weight ?? 0)).slice(0, MAX_CAUSES);
  // What a slower machine added is part of the slowdown, and no cause explains it.
  const slowdown = Math.max(
    root.total.after - root.total.before * Math.min(noise.pace, 1),
    sum(found.map(({ excess }) => excess)),
  );

  const causes = top.map(({ suspect: { site, sites: charged, cost, changes }, excess }): Cause => {
    const callees = charged.filter((one) => one.parent?.identity === site.identity && one.identity !== site.identity);
    const texts = changes.length > 0 ? mostTelling(changes, MAX_CHANGES) : dearerCallees(callees, excess, unit);
    const waiting = deviceSides.length > 0 ? deviceSplit(charged)[1] : undefined;
    if (waiting && waiting.growth > excess / 2) texts.push(waiting.text);
    const { name, file, line } = site.frame;
    const path = chainOf(site).map(({ frame }) => frame.name);
    return {
      name,
      file,
      line,
      path,
      before: mean(cost.before),
      after: mean(cost.after),
      share: excess / slowdown,
      changes: texts,
    };
  });
  return {
    unit,
    perStep,
    ...root.total,
    causes,
    unexplained: slowdown > 0 ? Math.max(0, 1 - sum(causes.map(({ share }) => share))) : 0,
    remarks: [
      ...(rank === undefined ? [] : [`These are the costs of rank ${rank}, whose own work grew most.`]),
      ...(deviceSides.length > 0 ? deviceRemarks(sites, perStep) : []),
      ...(perStep ? overlapRemarks(profiles, root.total) : []),
      ...paceRemarks(noise.pace, perStep),
    ],
    warnings,
    flame: flameOf(tree),
  };
}
