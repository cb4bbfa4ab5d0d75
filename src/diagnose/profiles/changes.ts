// What changed beneath a function and can be counted: calls, operators, kernels, shapes and types.

import { groupBy } from "../../model/group.js";
import { sharedEnds } from "../../model/names.js";
import { formatNumber, formatValue } from "../../model/text/words.js";
import { maxOf, mean, minOf, sum } from "../../stats/quantiles.js";
import { crossesDevices } from "./frames.js";
import { chainOf, type Figures, growthOf, type Site, sumOf } from "./tree.js";

export interface Change {
  text: string;
  /** Where it first shows. */
  site: Site;
  /** How far it moved the cost of the frame that it is about. */
  growth: number;
  kind: "new" | "more" | "fewer" | "inputs";
  /** Each type that was replaced, as in "float → double", and each size's factor. They stay the same as a change spreads. */
  replacements?: string[];
  /** A change that spread to other functions began here. */
  origin?: boolean;
}

/** A count must move by about one a step. Less is an event in one step, such as a cache being filled. */
const ONE_CALL = 0.9;

/** Whether a count moved by more than it does between repeats. */
export function countMoved(counts: Figures | undefined): boolean {
  if (!counts) return false;
  const spread = Math.max(...[counts.before, counts.after].map((side) => maxOf(side) - minOf(side)));
  return Math.abs(growthOf(counts)) >= ONE_CALL + 3 * spread;
}

export const costGrowth = (sites: Site[]) => sum(sites.map(({ total }) => total.after - total.before));

export function callsOf(sites: Site[]): Figures | undefined {
  return sites[0]?.calls && sumOf(sites.map(({ calls }) => calls));
}

export function callsText(name: string, calls: Figures, perStep: boolean): string {
  const [before, after] = [mean(calls.before), mean(calls.after)];
  const unit = `${(after || before) === 1 && before * after === 0 ? "call" : "calls"}${perStep ? " a step" : ""}`;
  if (before === 0) return `new ${name} (${formatNumber(after)} ${unit})`;
  return after === 0 ? `no more ${name}` : `${name} ${formatNumber(before)} → ${formatNumber(after)} ${unit}`;
}

/** A signature such as "float[2, 384], long int[2]" as its tensors. */
const tensorsOf = (signature: string) =>
  [...signature.matchAll(/(?:^|, )([^[\],]*)\[([^\]]*)\]/g)].map(([, type = "", shape = ""]) => ({ type, shape }));

function inputChange(sites: Site[]): Pick<Change, "text" | "replacements"> | undefined {
  const signatures = sites.flatMap((site) => [...(site.signatures ?? [])]);
  const moved = [...groupBy(signatures, ([signature]) => signature)]
    .map(([signature, all]) => ({ signature, counts: sumOf(all.map(([, counts]) => counts)) }))
    .filter(({ counts }) => countMoved(counts));
  const [gone, come] = [-1, 1].map((sign) => moved.find(({ counts }) => sign * growthOf(counts) > 0));
  if (!gone || !come) return undefined;
  const olds = tensorsOf(gone.signature);
  for (const [at, now] of tensorsOf(come.signature).entries()) {
    const old = olds[at];
    if (!old) break;
    const types = old.type === now.type ? [] : [`${old.type} → ${now.type}`];
    if (old.shape === now.shape && types.length === 0) continue;
    const [from = [], to = []] = [old.shape, now.shape].map((shape) => shape.split(", "));
    const sizes = from.flatMap((size, axis) =>
      size === to[axis] ? [] : [`×${(Number(to[axis]) / Number(size)).toPrecision(2)}`],
    );
    return {
      text: [...types, ...(old.shape === now.shape ? [] : [`[${old.shape}] → [${now.shape}]`])].join(" and "),
      replacements: [...types, ...(from.length === to.length ? sizes : [])],
    };
  }
  return undefined;
}

/** A library's Python wrapper says less than the operator that it calls. */
function isWrapper({ own, frame, children }: Site): boolean {
  return !own && !frame.kind && [...children.values()].some((child) => child.frame.kind);
}

/** `sites` are those beneath one function, callers first. What only follows from a caller's change is left out. */
export function countedChanges(sites: Site[], perStep: boolean): Change[] {
  const changes: Change[] = [];
  const groups = groupBy(sites, (site) => (isWrapper(site) ? undefined : site.identity));
  const follows = new Set<Site | undefined>();
  const moved = new Set([...groups].flatMap(([identity, group]) => (countMoved(callsOf(group)) ? [identity] : [])));
  const recounted = (site: Site) => moved.has(site.identity) && countMoved(site.calls);
  for (const site of sites) {
    if (follows.has(site.parent) || (site.parent && groups.has(site.parent.identity) && recounted(site.parent)))
      follows.add(site);
  }
  for (const [identity, group] of groups) {
    const [calls, first] = [callsOf(group), group.filter((site) => !follows.has(site) || crossesDevices(site))];
    const site = first.find(recounted) ?? first[0];
    if (!calls || !site) continue;
    const [{ name }, growth] = [site.frame, costGrowth(first)];
    if (moved.has(identity) && recounted(site)) {
      const kind = growthOf(calls) < 0 ? "fewer" : mean(calls.before) === 0 ? "new" : "more";
      // One more call among hundreds accounts only for its own part of their cost.
      const added = sum(group.map(({ total }) => total.after)) * (growthOf(calls) / mean(calls.after));
      changes.push({ text: callsText(name, calls, perStep), site, growth: kind === "more" ? added : growth, kind });
    }
    const inputs = inputChange(first);
    if (inputs) changes.push({ ...inputs, text: `${name} ${inputs.text}`, site, growth, kind: "inputs" });
  }
  return changes;
}

/** The user wrote the forward pass, and the backward one only follows from it. */
const isBackward = ({ site }: Change) => chainOf(site).some(({ frame }) => /Backward/.test(frame.name));

/** The changes that say most: the costliest, with each replacement once, and always the copies and synchronisations. */
export function mostTelling(changes: Change[], most: number): string[] {
  const said = new Set<string>();
  const rankOf = (change: Change) => (isBackward(change) ? 2 : change.origin ? 0 : 1);
  // An operator says more than a plain function of about the same cost.
  const sizeOf = ({ site, growth }: Change) => Math.abs(growth) * (site.frame.kind ? 10 : 1);
  const fresh = changes
    .toSorted((a, b) => rankOf(a) - rankOf(b) || sizeOf(b) - sizeOf(a))
    .filter(({ text, replacements = [] }) => {
      const words = replacements.length > 0 ? replacements : [text];
      const known = words.some((word) => said.has(word));
      for (const word of words) said.add(word);
      return !known;
    });
  const inputs = fresh.find(({ kind }) => kind === "inputs");
  const crossings = fresh.filter(({ site }) => crossesDevices(site)).slice(0, 2);
  return fresh.filter((one, at) => at < most || one === inputs || crossings.includes(one)).map(({ text }) => text);
}

/** The part in which two kernels' names differ, from the word that opens its bracket: "Tile<128, 64> to Tile<32, 64>". */
function differenceOf(names: [string, string]): string {
  const [old, now] = names;
  const [start, tail] = sharedEnds(names);
  const end = Math.min(tail, old.length - start, now.length - start);
  const from = Math.max(start - 30, old.slice(0, start).search(/\w*([<(][^<>()]*)?$/));
  const rest = /^[^<>()]*[>)]?/.exec(old.slice(old.length - end))?.[0] ?? "";
  return names.map((name) => (name.slice(from, name.length - end) + rest).slice(0, 70)).join(" to ");
}

/** The kernels and copies that are of another variant than before. Only the one that grew most is named. */
export function variantChanges(sites: Site[]): string[] {
  return sites
    .filter((site) => site.formerly && costGrowth([site]) > 0)
    .sort((a, b) => costGrowth([b]) - costGrowth([a]))
    .slice(0, 1)
    .map(({ frame: { name }, formerly = "" }) => `${name} changed from ${differenceOf([formerly, name])}`);
}

/** Where nothing was counted: the functions or kernels beneath a cause that took most of its growth. */
export function slowerCallees(callees: Site[], growth: number, unit: string): string[] {
  return [...groupBy(callees, ({ identity }) => identity).values()]
    .filter((group) => costGrowth(group) >= growth / 5)
    .sort((a, b) => costGrowth(b) - costGrowth(a))
    .slice(0, 2)
    .map((group) => {
      const [before, after] = [sum(group.map(({ total }) => total.before)), sum(group.map(({ total }) => total.after))];
      const name = group[0].frame.name;
      return before === 0
        ? `new ${name} (${formatValue(after, unit)})`
        : `${name} ${formatValue(before, unit)} → ${formatValue(after, unit)}`;
    });
}
