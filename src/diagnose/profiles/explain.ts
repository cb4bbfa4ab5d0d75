// Finds the few causes of a slowdown in the profiles of two commits.

import { groupBy } from "../../model/group.js";
import type { Cause, Explanation, Profile } from "../../model/profile.js";
import { plural } from "../../model/text/words.js";
import { mean, sum } from "../../stats/quantiles.js";
import { costGrowth, mostTelling, slowerCallees, variantChanges } from "./changes.js";
import { onDevice } from "./frames.js";
import { Noise } from "./noise.js";
import { deviceRemarks, deviceSplit, overlapRemarks, paceRemarks } from "./remarks.js";
import { checkComparable, hardwareWarnings, hasPython, isTrace, oddRepeatWarnings, slowestRank } from "./sides.js";
import { joinedAt, type Suspect, suspectsOf } from "./suspects.js";
import { chainOf, flameOf, growthOf, overlay, SIDES, type Site } from "./tree.js";

const MAX_CAUSES = 5;
const MAX_CHANGES = 3;
/** A change in counts ranks above a change in time alone, unless the latter is this many times as large. */
const COUNTED_WEIGHT = 4;
/** A cause with less than this part of the first one's weight would only distract from it. */
const MINOR = 0.04;
/**
 * From one run to the next, a CPU operator can take five times as long, such as when memory is given back to the system.
 * So with one trace a side, times alone must make up this part of the slowdown, or this part of the whole.
 */
const LONE_TRACE = { ofSlowdown: 0.6, ofWhole: 0.5 };

interface Found {
  suspect: Suspect;
  /** Its part of the slowdown, as a cost. */
  excess: number;
  /** The part of that which counted changes account for. */
  counted: number;
  /** The other functions that are slower for the same reason. */
  others?: number;
}

const weightOf = ({ excess, counted }: Found) => Math.max(excess, counted * COUNTED_WEIGHT);
const excessOf = (found: Found[]) => sum(found.map(({ excess }) => excess));

/** What a suspect calls directly, and is charged for. */
function calleesOf({ sites }: Suspect): Site[] {
  const charged = new Set<Site | undefined>(sites);
  return sites.filter(
    ({ parent, identity }) =>
      charged.has(parent) && identity !== parent?.identity && (parent?.own || !charged.has(parent?.parent)),
  );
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

/** A library's function that got slower is one cause, under the caller in which it grew most. */
function joinCallers(found: Found[]): Found[] {
  const slowCallee = ({ suspect, counted }: Found) =>
    [...groupBy(calleesOf(suspect), ({ identity }) => identity)].find(
      ([, calls]) =>
        counted === 0 &&
        calls.every(({ total }) => total.before > 0) &&
        costGrowth(calls) > 0.8 * growthOf(suspect.cost),
    )?.[0];
  const sorted = found.toSorted((a, b) => b.excess - a.excess);
  return [...groupBy(sorted, (one) => slowCallee(one) ?? one).values()].map((all) => ({
    ...all[0],
    suspect: joinedAt(
      all[0].suspect.site,
      all.map(({ suspect }) => suspect),
    ),
    excess: excessOf(all),
    others: all.length - 1,
  }));
}

function causeOf({ suspect, excess, others }: Found, slowdown: number, unit: string, hasDevice: boolean): Cause {
  const { site, sites, cost, changes } = suspect;
  const { name, file, line } = site.frame;
  const kernels = sites.filter(onDevice);
  const slower = costGrowth(kernels) > excess / 2 ? kernels : calleesOf(suspect);
  const texts = [...mostTelling(changes, MAX_CHANGES), ...variantChanges(sites)];
  if (texts.length === 0) texts.push(...slowerCallees(slower, excess, unit));
  if (others) texts.push(`counting its calls from ${plural(others, "other function")}`);
  const waiting = hasDevice ? deviceSplit(sites)[1] : undefined;
  if (waiting && waiting.growth > excess / 2) texts.push(waiting.text);
  return {
    name,
    file,
    line,
    path: chainOf(site).map(({ frame }) => frame.name),
    before: mean(cost.before),
    after: mean(cost.after),
    share: excess / slowdown,
    // A change of the cause itself need not repeat its name.
    changes: texts.map((text) =>
      text.startsWith(`${name} `) ? text.slice(name.length + 1) : text.replace(`new ${name} (`, "new ("),
    ),
  };
}

/**
 * What grew with none of the user's functions above it, such as a garbage collector's threads. It most likely follows from
 * what grew in those functions, unless it dwarfs that.
 */
function backgroundOf(found: Found[]): Found[] {
  const background = found.filter(({ suspect: { site } }) => !site.own && !site.frame.kind);
  return found.some(({ suspect }) => suspect.site.own) && excessOf(background) < 0.75 * excessOf(found)
    ? background
    : [];
}

/** Each side holds one profile, or several that repeat it, or those of a job's ranks. A race had one machine for both. */
export function explainProfiles(earlier: Profile[], later: Profile[], { raced = false } = {}): Explanation {
  const rank = slowestRank({ before: earlier, after: later });
  const ofRank = (side: Profile[]) => side.filter((profile) => rank === undefined || profile.rank === rank);
  const profiles = { before: ofRank(earlier), after: ofRank(later) };
  const all = [...profiles.before, ...profiles.after];
  checkComparable(all);
  const unit = all[0]?.unit ?? "s";
  const perStep = all.every(({ steps }) => steps);
  const tree = overlay(profiles, perStep);
  const [root, ...sites] = tree;
  const hardware = hardwareWarnings(profiles);
  // Libraries pick other kernels for other hardware.
  const suspects = suspectsOf(sites, perStep, ({ frame }) => hardware.length === 0 || frame.kind !== "kernel");
  const deviceSides = SIDES.filter((side) => sites.some((site) => onDevice(site) && site.total[side] > 0));
  const hasDevice = deviceSides.length > 0;

  const noise = new Noise(suspects, profiles, perStep);
  const grown = suspects
    .map((suspect): Found => {
      const counted = countedCost(suspect, noise);
      return { suspect, counted, excess: Math.max(counted, noise.standsOut(suspect) ? noise.excess(suspect.cost) : 0) };
    })
    .filter(({ excess }) => excess > 0);
  // What a slower machine added is part of the slowdown, and no cause explains it.
  const slowdown = Math.max(root.total.after - root.total.before * Math.min(noise.pace, 1), excessOf(grown));

  const timed = grown.filter(({ counted }) => counted === 0);
  const lone = all.every(isTrace) && !hasDevice && SIDES.some((side) => profiles[side].length === 1);
  const enough = Math.min(LONE_TRACE.ofSlowdown * slowdown, LONE_TRACE.ofWhole * noise.whole);
  const doubtful = lone && excessOf(timed) < enough ? timed : [];
  const sure = grown.filter((one) => !doubtful.includes(one));
  const background = backgroundOf(sure);
  const found = joinCallers(sure.filter((one) => !background.includes(one))).sort((a, b) => weightOf(b) - weightOf(a));
  const causes = found
    .filter((one) => weightOf(one) >= MINOR * weightOf(found[0] ?? one))
    .slice(0, MAX_CAUSES)
    .map((one) => causeOf(one, slowdown, unit, hasDevice));

  const remarks = [
    background.length > 0 &&
      `Work outside your functions, such as the garbage collector's, makes up ${Math.round((100 * excessOf(background)) / slowdown)}% of the growth.`,
    rank !== undefined && `These are the costs of rank ${rank}, whose own work grew most.`,
    ...(hasDevice ? deviceRemarks(sites, perStep) : []),
    ...(perStep ? overlapRemarks(profiles, root.total) : []),
    ...(noise.isCommon && !raced && unit !== "B" ? paceRemarks(noise.pace, perStep) : []),
    causes.length > 0 &&
      root.total.after <= root.total.before &&
      `The total did not grow${perStep ? ", since other costs fell" : ", as is usual for a benchmark that runs for a fixed time"}.`,
    doubtful.length > 0 &&
      "Some times grew, but one trace of each side cannot tell that from noise. Give folders of repeats.",
    causes.length > 0 &&
      all.every(isTrace) &&
      !all.some(hasPython) &&
      "Trace with with_stack=True to see your own functions.",
  ];
  return {
    unit,
    perStep,
    ...root.total,
    causes,
    unexplained: slowdown > 0 ? Math.max(0, 1 - sum(causes.map(({ share }) => share))) : 0,
    remarks: remarks.filter((remark) => remark !== false),
    warnings: [
      ...hardware,
      ...oddRepeatWarnings(profiles),
      ...(deviceSides.length === 1 ? [`only the profiles from ${deviceSides[0]} hold work on a GPU.`] : []),
    ],
    flame: flameOf(tree),
  };
}
