// Charges every cost to exactly one function, so that one cost cannot become several causes.

import { groupBy } from "../../model/group.js";
import { type Change, countedChanges, countMoved } from "./changes.js";
import { isAnonymous, makesTensor } from "./frames.js";
import { chainOf, type Figures, growthOf, SIDES, type Site, sumOf } from "./tree.js";

/** A function, with all that is charged to it under any of its callers. */
export interface Suspect {
  /** The call of it that grew most. */
  site: Site;
  sites: Site[];
  cost: Figures;
  /** `cost`, divided among the function itself and each frame that it calls. */
  parts: Figures[];
  changes: Change[];
}

const isPresent = ({ total, calls }: Site, side: "before" | "after") =>
  total[side] > 0 || Boolean(calls?.[side].some(Boolean));

/** The function that each site is charged to: the nearest of the user's own, or else the outermost frame. */
function ownersOf(sites: Site[]): Map<Site, Site> {
  const [old, kept] = SIDES.map(
    (side) => new Set(sites.filter((site) => isPresent(site, side)).map(({ identity }) => identity)),
  );
  const vanished = new Map<Site | undefined, number>();
  for (const { own, identity, parent, total } of sites)
    if (own && !kept?.has(identity)) vanished.set(parent, (vanished.get(parent) ?? 0) + total.before);

  const isCallersDoing = (site: Site, caller: Site) => {
    if (isAnonymous(site.frame) && site.frame.file === caller.frame.file) return true;
    if (!kept?.has(site.identity)) return true;
    // A new function that replaced another may only have been renamed, so both are charged to the caller.
    if (!old?.has(site.identity)) return (vanished.get(site.parent) ?? 0) > site.total.after / 2;
    return site.calls ? countMoved(site.calls) : !isPresent(site, "before");
  };
  const owners = new Map<Site, Site>();
  for (const site of sites) {
    const caller = site.parent && owners.get(site.parent);
    // A framework's outermost operator is the best name that a trace without the user's frames has.
    const named = caller?.own
      ? site.own && !isCallersDoing(site, caller)
      : site.own || (site.frame.kind && !caller?.frame.kind);
    owners.set(site, !caller || named ? site : caller);
  }
  return owners;
}

function commonCaller(sites: Site[]): Site | undefined {
  const [first = [], ...others] = sites.map(chainOf);
  return first.findLast((site, depth) => site.own && others.every((chain) => chain[depth] === site));
}

export function joinedAt(site: Site, suspects: Suspect[]): Suspect {
  return {
    site,
    sites: suspects.flatMap(({ sites }) => sites),
    cost: sumOf(suspects.map(({ cost }) => cost)),
    parts: suspects.flatMap(({ parts }) => parts),
    changes: suspects.flatMap(({ changes }) => changes),
  };
}

/** A changed size or type flows through every later function. Joins those into one suspect, where it began. */
function joinSpreading(suspects: Suspect[], order: Map<Site, number>): Suspect[] {
  const replacementsOf = ({ changes }: Suspect) => new Set(changes.flatMap(({ replacements = [] }) => replacements));
  const pairs = suspects.flatMap((suspect) => [...replacementsOf(suspect)].map((word) => ({ word, suspect })));
  const left = new Set(suspects);
  const hasOwn = suspects.some(({ site }) => site.own);
  const placeOf = ({ site }: Change) => order.get(site) ?? 0;
  for (const [word, group] of [...groupBy(pairs, ({ word }) => word)].sort(([, a], [, b]) => b.length - a.length)) {
    const members = group.map(({ suspect }) => suspect).filter((suspect) => left.has(suspect));
    if (members.length < 2) continue;
    const [first] = members
      .flatMap((suspect) =>
        suspect.changes
          .filter(({ replacements }) => replacements?.includes(word))
          .map((change) => ({ suspect, change })),
      )
      .sort((a, b) => placeOf(a.change) - placeOf(b.change));
    if (!first) continue;
    // An operator that was added before the change first shows, such as a pad or a cast, is what made it.
    const adding = [...left].findLast(
      ({ site, changes }) =>
        (site.own || !hasOwn) &&
        changes.some(
          (one) => one.site.frame.kind && /new|more/.test(one.kind) && placeOf(one) <= placeOf(first.change),
        ),
    );
    const made = first.suspect.site.own && makesTensor(first.change.site.frame);
    const site =
      adding?.site ?? (made ? undefined : commonCaller(members.map(({ site }) => site))) ?? first.suspect.site;
    first.change.origin = true;
    const joined = [...left].filter((one) => members.includes(one) || one.site.identity === site.identity);
    for (const one of joined) left.delete(one);
    left.add(joinedAt(site, joined));
  }
  return [...left];
}

/** `sites` lacks the root. `counts` says which sites' counts can be compared. */
export function suspectsOf(sites: Site[], perStep: boolean, counts: (site: Site) => boolean): Suspect[] {
  const owners = ownersOf(sites);
  const growth = new Map<Site, number>();
  const callees = new Map<Site | undefined, string | undefined>();
  for (const [site, owner] of owners) {
    growth.set(owner, (growth.get(owner) ?? 0) + growthOf(site.self));
    callees.set(site, site === owner || site.parent === owner ? site.identity : callees.get(site.parent));
  }
  const suspects = [...groupBy(sites, (site) => owners.get(site)?.identity).values()].map((charged): Suspect => {
    const site = charged
      .filter((one) => growth.has(one))
      .reduce((most, one) => ((growth.get(one) ?? 0) > (growth.get(most) ?? 0) ? one : most));
    const costOf = (some: Site[]) => sumOf(some.map(({ self }) => self));
    return {
      site,
      sites: charged,
      cost: costOf(charged),
      parts: [...groupBy(charged, (one) => callees.get(one)).values()].map(costOf),
      changes: countedChanges(charged.filter(counts), perStep),
    };
  });
  return joinSpreading(suspects, new Map(sites.map((site, at) => [site, at])));
}
