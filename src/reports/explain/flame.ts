// Turns both sides' call tree into the few thousand frames that are worth drawing.

import type { Cause, Explanation, FlameNode } from "../../model/profile.js";
import type { Flame, FlameFrame } from "./layout.js";
import { namesOf, placeOf } from "./wording.js";

const MOST_FRAMES = 5000;
/** A frame is left out if it is thinner than this part of the whole, or of the cause that it is beneath. */
const THINNEST = 1e-4;
const LONGEST_NAME = 1000;

interface Entry {
  node: FlameNode;
  parent?: Entry;
  depth: number;
  width: number;
  /** The width of the nearest cause above it, or else of the whole. */
  scope: number;
  /** Never more than its caller's, so that a frame that is kept has its callers. */
  priority: number;
}

/** Lists callers before their callees. It does not recurse, since a stack can be deeper than Node's own. */
function entriesOf(root: FlameNode): Entry[] {
  const entries: Entry[] = [{ node: root, depth: 0, width: 0, scope: 0, priority: 0 }];
  for (const parent of entries) {
    for (const node of parent.node.children)
      entries.push({ node, parent, depth: parent.depth + 1, width: 0, scope: 0, priority: 0 });
  }
  // Each frame's own cost counts at the larger of its two values, which leaves room for frames that vanished.
  for (const entry of entries.toReversed()) {
    const { node, parent } = entry;
    const own = (side: "before" | "after") => node.children.reduce((left, child) => left - child[side], node[side]);
    entry.width += Math.max(0, own("before"), own("after"));
    if (parent) parent.width += entry.width;
  }
  return entries;
}

/** Finds a cause under its own callers if it is there, and otherwise wherever it grew most. */
function entryOf({ name, path }: Cause, entries: Entry[]): Entry | undefined {
  const named = entries.filter(({ node, parent }) => parent && node.name === name);
  const onPath = named.filter((entry) => {
    if (entry.depth !== path.length) return false;
    for (let at = entry; at.parent; at = at.parent) if (at.node.name !== path[at.depth - 1]) return false;
    return true;
  });
  const growth = ({ node }: Entry) => node.after - node.before;
  return (onPath.length > 0 ? onPath : named).sort((a, b) => growth(b) - growth(a))[0];
}

function pruned(entries: Entry[], causes: (Entry | undefined)[]): Entry[] {
  const needed = new Set<Entry>();
  for (const cause of causes) for (let at = cause; at; at = at.parent) needed.add(at);
  for (const entry of entries) {
    const { parent, width, depth } = entry;
    entry.scope = !parent || causes.includes(entry) ? width : parent.scope;
    // Depth counts against a frame, or one long recursion would use up all the room.
    const size = width / (entry.scope || 1) / (1 + depth / 100);
    entry.priority = !parent || needed.has(entry) ? 2 : Math.min(parent.priority, size);
  }
  const visible = entries.filter(({ priority }) => priority >= THINNEST).sort((a, b) => b.priority - a.priority);
  return visible.slice(0, Math.max(MOST_FRAMES, needed.size));
}

const rounded = (value: number) => Number(value.toPrecision(6));

export function flameOf(explanation: Explanation): Flame {
  const { unit, perStep } = explanation;
  const { short } = namesOf(explanation);
  const entries = entriesOf(explanation.flame);
  const causes = explanation.causes.map((cause) => entryOf(cause, entries));
  const kept = pruned(entries, causes);
  const positions = new Map<Entry | undefined, number>(kept.map((entry, at) => [entry, at]));
  const texts = new Map<string, number>();
  const text = (value: string) => texts.get(value) ?? texts.set(value, texts.size).size - 1;
  const frames = kept.map(({ node, parent, width }): FlameFrame => {
    const whole = node.name.length > LONGEST_NAME ? `${node.name.slice(0, LONGEST_NAME)}…` : node.name;
    return [
      positions.get(parent) ?? -1,
      text(short(node.name)),
      text(whole),
      text(placeOf(node) || (node.kind ?? "")),
      rounded(node.before),
      rounded(node.after),
      rounded(width),
    ];
  });
  return {
    unit,
    perStep,
    texts: [...texts.keys()],
    frames,
    causes: causes.map((cause) => positions.get(cause) ?? -1),
    omitted: entries.length - kept.length,
  };
}
