// What a job that profiled hands to the job that reports. It may have run anyone's code, so every part is bounded.

import * as z from "zod";
import type { FlameNode } from "../../model/profile.js";
import { type BenchmarkExplanation, MOST_EXPLAINED, type Profiled } from "../../model/profile.js";

const MOST_BYTES = 16 * 2 ** 20;
/** A frame below `share` of the whole is too thin to be seen in a flame graph. */
const FLAME = { frames: 4000, depth: 200, share: 0.0005 };

const text = (most: number) => z.string().transform((all) => (all.length > most ? `${all.slice(0, most - 1)}…` : all));
const firstOf = <T extends z.ZodType>(most: number, item: T) =>
  z.preprocess((all) => (Array.isArray(all) ? all.slice(0, most) : all), z.array(item));

const place = {
  name: text(500),
  file: text(300).optional(),
  line: z.int().positive().optional().catch(undefined),
  before: z.number(),
  after: z.number(),
};
const frame = z.object({
  ...place,
  kind: z.enum(["operator", "kernel", "copy", "synchronisation"]).optional(),
  children: z.array(z.unknown()),
});
const cause = z.object({
  ...place,
  path: z.preprocess((all) => (Array.isArray(all) ? all.slice(-FLAME.depth) : all), z.array(text(500))),
  share: z.number(),
  changes: firstOf(6, text(300)),
  touched: z.literal(true).optional(),
});

/** The frames nearest to the root, level by level. The cost of those left out stays in their callers'. */
function boundedFlame(given: unknown): FlameNode {
  const top = frame.parse(given);
  const root: FlameNode = { ...top, children: [] };
  const least = FLAME.share * Math.max(root.before, root.after);
  const kept = [{ node: root, below: top.children, depth: 0 }];
  for (const { node, below, depth } of kept) {
    for (const one of depth < FLAME.depth ? below : []) {
      if (kept.length === FLAME.frames) return root;
      const { children, ...own } = frame.parse(one);
      if (Math.max(own.before, own.after) < least) continue;
      const child = { ...own, children: [] };
      node.children.push(child);
      kept.push({ node: child, below: children, depth: depth + 1 });
    }
  }
  return root;
}

const explanation = z.object({
  benchmark: z.string(),
  unit: text(30),
  perStep: z.boolean(),
  before: z.number(),
  after: z.number(),
  causes: firstOf(10, cause),
  unexplained: z.number(),
  remarks: firstOf(5, text(400)),
  warnings: firstOf(5, text(400)),
  flame: z.unknown().transform(boundedFlame),
});
const profiled = z.object({
  suite: z.string(),
  explanations: firstOf(MOST_EXPLAINED, explanation),
  failure: text(1500).optional(),
});

/** An explanation within the bounds that it will be read back with, so that every job shows the same. */
export function boundedExplanation(whole: object): BenchmarkExplanation {
  return explanation.parse(whole);
}

/** Undefined if the file is not what `run` writes. */
export function readProfiled(bytes: Uint8Array): (Profiled & { suite: string }) | undefined {
  try {
    return bytes.length > MOST_BYTES ? undefined : profiled.parse(JSON.parse(Buffer.from(bytes).toString()));
  } catch {
    return undefined;
  }
}
