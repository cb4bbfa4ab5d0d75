// Lays the call trees of all profiles over each other.

import type { CallNode, FlameNode, Frame, Profile } from "../../model/profile.js";
import { mean } from "../../stats/quantiles.js";
import { identityOf, isOwn, isScript, onDevice } from "./frames.js";

export const SIDES = ["before", "after"] as const;
export type Sides<T> = Record<(typeof SIDES)[number], T>;

/** One figure for each profile of each side. */
export type Figures = Sides<number[]>;

/** A frame under one chain of callers, in every profile. Its figures are for one step, where there are steps. */
export interface Site {
  frame: Frame;
  identity: string;
  own: boolean;
  parent?: Site;
  children: Map<string, Site>;
  self: Figures;
  calls?: Figures;
  signatures?: Map<string, Figures>;
  /** What a kernel or a copy was called before, where its identity hides a change such as that of a tile's size. */
  formerly?: string;
  /** Its own cost in single steps of each side's first profile. */
  stepCosts?: Figures;
  /** The mean cost, with its children's. */
  total: Sides<number>;
}

const zeros = ({ before, after }: Sides<unknown[]>): Figures => ({
  before: before.map(() => 0),
  after: after.map(() => 0),
});

/** Adds figures up, profile by profile. */
export function sumOf(all: (Partial<Figures> | undefined)[]): Figures {
  const sum: Figures = { before: [], after: [] };
  for (const figures of all) {
    for (const side of SIDES) for (const [at, value] of figures?.[side]?.entries() ?? []) add(sum[side], at, value);
  }
  return sum;
}

function add(values: number[], at: number, value: number): void {
  values[at] = (values[at] ?? 0) + value;
}

export const growthOf = ({ before, after }: Figures) => mean(after) - mean(before);

/** The site and its callers, outermost first, without the root. */
export function chainOf(site: Site): Site[] {
  const chain: Site[] = [];
  for (let at = site; at.parent; at = at.parent) chain.push(at);
  return chain.reverse();
}

/** Every site, the root first and each caller before what it calls. */
export function overlay(profiles: Sides<Profile[]>, perStep: boolean): [Site, ...Site[]] {
  const siteOf = (frame: Frame, identity: string, parent?: Site): Site => ({
    frame,
    identity,
    own: false,
    parent,
    children: new Map(),
    self: zeros(profiles),
    total: { before: 0, after: 0 },
  });
  const root = siteOf({ name: "all" }, "");
  const identities = new Map<Frame, string>();
  const names = new Set<string>();
  const costliest = new Map<Site, CallNode>();
  const totals = new Map<CallNode, number>();
  const totalOf = (node: CallNode): number => {
    const total = totals.get(node) ?? node.children.reduce((sum, child) => sum + totalOf(child), node.self);
    totals.set(node, total);
    return total;
  };
  // The later side goes first, so that lines and the order of calls are those of today's code.
  for (const side of SIDES.toReversed()) {
    for (const [at, { roots, steps = 1 }] of profiles[side].entries()) {
      const weight = perStep ? 1 / steps : 1;
      const left = roots.map((node): [CallNode, Site] => [node, root]);
      for (const [node, parent] of left) {
        const { frame, self, calls, signatures, stepCosts, children } = node;
        const identity = identities.get(frame) ?? identityOf(frame);
        identities.set(frame, identity);
        const site = parent.children.get(identity) ?? siteOf(frame, identity, parent);
        parent.children.set(identity, site);
        if (side === "after") {
          names.add(frame.name);
          // Some profilers give the line that is running, and of those the costliest is the one to show.
          const rival = costliest.get(site) ?? node;
          costliest.set(site, rival.frame.line !== frame.line && totalOf(node) > totalOf(rival) ? node : rival);
        } else if (onDevice(node) && costliest.has(site) && !names.has(frame.name)) site.formerly = frame.name;
        add(site.self[side], at, self * weight);
        if (calls !== undefined) {
          site.calls ??= zeros(profiles);
          add(site.calls[side], at, calls * weight);
        }
        for (const [signature, count] of signatures ?? []) {
          site.signatures ??= new Map();
          const counts = site.signatures.get(signature) ?? zeros(profiles);
          site.signatures.set(signature, counts);
          add(counts[side], at, count * weight);
        }
        if (stepCosts && at === 0) site.stepCosts = sumOf([site.stepCosts, { [side]: stepCosts }]);
        for (const child of children) left.push([child, site]);
      }
    }
  }
  for (const [site, { frame }] of costliest) site.frame = frame;
  return finished(root);
}

function finished(root: Site): [Site, ...Site[]] {
  const sites: Site[] = [];
  const left = [root];
  for (let site = left.pop(); site; site = left.pop()) {
    sites.push(site);
    for (const child of [...site.children.values()].reverse()) left.push(child);
  }
  const scripted = sites.some(({ frame }) => isScript(frame));
  for (const site of sites.toReversed()) {
    site.own = site !== root && isOwn(site.frame, scripted);
    for (const side of SIDES) {
      site.total[side] += mean(site.self[side]);
      if (site.parent) site.parent.total[side] += site.total[side];
    }
  }
  return [root, ...sites.slice(1)];
}

export function flameOf([root, ...sites]: [Site, ...Site[]]): FlameNode {
  const nodeOf = ({ frame, total }: Site): FlameNode => ({ ...frame, ...total, children: [] });
  const flame = nodeOf(root);
  const nodes = new Map<Site | undefined, FlameNode>([[root, flame]]);
  for (const site of sites) {
    if (site.total.before + site.total.after <= 0) continue;
    const node = nodeOf(site);
    nodes.set(site, node).get(site.parent)?.children.push(node);
  }
  return flame;
}
