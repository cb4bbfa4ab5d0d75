// Chooses which of two sides' profiles to compare, and says what makes them hard to compare.

import { PacegateError } from "../../model/error.js";
import { groupBy } from "../../model/group.js";
import type { CallNode, Profile } from "../../model/profile.js";
import { formatValue, listed } from "../../model/text/words.js";
import { mean, sum } from "../../stats/quantiles.js";
import { isOwn, isScript } from "./frames.js";
import { SIDES, type Sides } from "./tree.js";

/** Repeats whose totals are further apart than this are worth a warning. */
const REPEATS_APART = 3;

const anyFrame = (nodes: CallNode[], test: (node: CallNode) => boolean): boolean =>
  nodes.some((node) => test(node) || anyFrame(node.children, test));
const costOf = (nodes: CallNode[]): number => sum(nodes.map(({ self, children }) => self + costOf(children)));

export const hasPython = ({ roots }: Profile) => anyFrame(roots, ({ frame }) => frame.file?.endsWith(".py") === true);
export const isTrace = ({ format }: Profile) => format === "pytorch";

/** Profiles that differ in one of these ways would show every frame as changed. */
const KINDS: ((profile: Profile) => string)[] = [
  ({ unit }) => `measures in ${unit}`,
  (profile) =>
    isTrace(profile) ? `is a trace with${hasPython(profile) ? "" : "out"} Python stacks` : "is not a trace",
  ({ steps }) => (steps ? "marks its steps" : "marks no steps"),
];

export function checkComparable([first, ...others]: Profile[]): void {
  for (const kindOf of KINDS) {
    const other = others.find((profile) => first && kindOf(profile) !== kindOf(first));
    if (!first || !other) continue;
    const difference = `this profile ${kindOf(other)}, and ${first.file} ${kindOf(first)}`;
    throw new PacegateError(`${difference}. Profile both sides in the same way.`, { file: other.file });
  }
}

export function hardwareWarnings(profiles: Sides<Profile[]>): string[] {
  return ["gpu", "cpu"].flatMap((key) => {
    const [before, after] = SIDES.map((side) =>
      listed([...new Set(profiles[side].flatMap(({ environment }) => environment?.[key] ?? []))].sort()),
    );
    return before && after && before !== after
      ? [`the hardware differs: ${before} before, ${after} after. Times and kernels may differ for that reason alone.`]
      : [];
  });
}

export function oddRepeatWarnings(profiles: Sides<Profile[]>): string[] {
  return SIDES.flatMap((side) => {
    const totals = profiles[side]
      .map(({ file, unit, roots, steps = 1 }) => ({ file, unit, cost: costOf(roots) / steps }))
      .sort((a, b) => a.cost - b.cost);
    const [least, most] = [totals[0], totals.at(-1)];
    if (!least || !most || most.cost <= REPEATS_APART * least.cost) return [];
    const both = listed([most, least].map(({ file, unit, cost }) => `${formatValue(cost, unit)} in ${file}`));
    return [`the repeats disagree, which may hide a cause: ${both}. Check that they are of one commit.`];
  });
}

/**
 * The ranks of a job wait for each other, so all of them slow down when one does. Picks the one whose time outside
 * collectives grew most. Undefined unless both sides trace the same rank, and one of them traces others too.
 */
export function slowestRank(profiles: Sides<Profile[]>): number | undefined {
  const [before, after] = SIDES.map((side) => groupBy(profiles[side], ({ rank }) => rank));
  if (!before || !after || Math.max(before.size, after.size) < 2) return undefined;
  const workOf = (some: Profile[] = []) =>
    mean(some.map(({ elapsed = 0, communication = 0, steps = 1 }) => (elapsed - communication) / steps));
  const growth = (rank: number) => workOf(after.get(rank)) - workOf(before.get(rank));
  return [...after.keys()].filter((rank) => before.has(rank)).sort((a, b) => growth(b) - growth(a))[0];
}

/**
 * Most harnesses run a benchmark for a fixed time, so both sides' samples add up to the same whatever their speed. This
 * gives each profile the number of steps at which the later side is `ratio` times as slow, and the earlier takes `seconds`.
 * Stacks without the user's code are the start-up or the harness. They did not slow down, and so are left out.
 */
export function scaledTo(profiles: Sides<Profile[]>, ratio: number, seconds?: number): Sides<Profile[]> {
  const all = [...profiles.before, ...profiles.after];
  const scripted = all.some(({ roots }) => anyFrame(roots, ({ frame }) => isScript(frame)));
  const ownOnly = (nodes: CallNode[]): CallNode[] =>
    nodes.flatMap((node) => {
      if (isOwn(node.frame, scripted)) return node;
      const children = ownOnly(node.children);
      return children.length > 0 ? { ...node, self: 0, children } : [];
    });
  const narrow = all.every(({ roots }) => costOf(ownOnly(roots)) > 0);
  const rootsOf = ({ roots }: Profile) => (narrow ? ownOnly(roots) : roots);
  const step = (all[0]?.unit === "s" && seconds) || mean(profiles.before.map((one) => costOf(rootsOf(one))));
  const scaled = (side: Profile[], cost: number) =>
    side.map((one) => ({ ...one, roots: rootsOf(one), steps: costOf(rootsOf(one)) / cost || 1 }));
  return { before: scaled(profiles.before, step), after: scaled(profiles.after, step * ratio) };
}
