// Turns a call graph into a call tree. A graph knows only direct callers, so a function's cost is divided among
// the paths to it in proportion to what each call cost. Each function's own cost and calls keep their totals.

import type { CallNode, Frame } from "../../model/profile.js";
import { sum } from "../../stats/quantiles.js";
import { CallTree, MAX_NODES } from "./tree.js";

export interface GraphNode {
  frame: Frame;
  self: number;
  /** The cost of a call includes everything beneath it. */
  callees: Map<GraphNode, { calls: number; cost: number }>;
}

/** A path to a function, and the part of the function's cost that it gets. */
interface Path {
  node?: CallNode;
  share: number;
}

/** Paths multiply at each level, so a function's callees are put under only so many of its costliest. */
const MAX_PATHS = 32;

/** Callers come before their callees, except for the calls that close a cycle. */
function callersFirst(functions: GraphNode[]): GraphNode[] {
  const called = new Set(functions.flatMap((caller) => [...caller.callees.keys()].filter((each) => each !== caller)));
  const seen = new Set<GraphNode>();
  const finished: GraphNode[] = [];
  // The last is taken first, so a cycle is entered through its costliest call.
  const stack = [{ at: undefined as GraphNode | undefined, left: functions.toReversed() }];
  for (const each of functions) if (!called.has(each)) stack[0]?.left.push(each);
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const next = top.left.pop();
    if (!next) {
      if (top.at) finished.push(top.at);
      stack.pop();
    } else if (!seen.has(next)) {
      seen.add(next);
      const left = [...next.callees].sort(([, a], [, b]) => a.cost - b.cost).map(([callee]) => callee);
      stack.push({ at: next, left });
    }
  }
  return finished.reverse();
}

function normalised(paths: Path[]): Path[] {
  const total = sum(paths.map(({ share }) => share));
  return paths.map(({ node, share }) => ({ node, share: total > 0 ? share / total : 1 / paths.length }));
}

/** Divides a count into whole numbers that add up to it. */
function divide(count: number, paths: Path[], give: (node: CallNode, part: number) => void): void {
  let [shares, given] = [0, 0];
  for (const { node, share } of paths) {
    shares += share;
    const part = Math.round(count * shares) - given;
    given += part;
    if (node) give(node, part);
  }
}

function addCalls(node: CallNode, calls: number): void {
  node.calls = (node.calls ?? 0) + calls;
}

export function treeOf(functions: GraphNode[], file: string): CallNode[] {
  const tree = new CallTree(file);
  const edges = sum(functions.map(({ callees }) => callees.size));
  const most = Math.max(1, Math.min(MAX_PATHS, Math.floor((MAX_NODES - functions.length) / edges)));
  const arriving = new Map<GraphNode, Path[]>();
  const placed = new Map<GraphNode, Path[]>();
  for (const caller of callersFirst(functions)) {
    const paths = normalised(arriving.get(caller) ?? [{ node: tree.child(undefined, caller.frame), share: 1 }]);
    divide(caller.self, paths, (node, part) => tree.charge(node, part));
    const kept = normalised(paths.sort((a, b) => b.share - a.share).slice(0, most));
    placed.set(caller, kept);
    for (const [callee, { calls, cost }] of caller.callees) {
      // A recursive call is counted where its function already is.
      const targets =
        placed.get(callee) ?? kept.map(({ node, share }) => ({ node: tree.child(node, callee.frame), share }));
      divide(calls, targets, addCalls);
      if (placed.has(callee)) continue;
      const all = arriving.get(callee) ?? [];
      for (const { node, share } of targets) all.push({ node, share: share * cost });
      arriving.set(callee, all);
    }
  }
  return tree.roots;
}
