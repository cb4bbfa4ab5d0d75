// Where each frame of a differential flame graph goes and how it is shaded. The picture and the page both draw from it.

import { formatValue, plural } from "../../model/text/words.js";
import type { Tone } from "../charts/svg.js";
import { costsOf } from "./wording.js";

/** A tuple, which keeps the page small. `name`, `whole` and `place` are positions in the flame's `texts`. */
export type FlameFrame = [
  parent: number,
  name: number,
  whole: number,
  place: number,
  before: number,
  after: number,
  width: number,
];

export interface Flame {
  unit: string;
  perStep: boolean;
  texts: string[];
  /** The root first, and callers before their callees. */
  frames: FlameFrame[];
  /** Each cause's position in `frames`, or -1. */
  causes: number[];
  /** How many frames were too thin to keep. */
  omitted: number;
}

export interface Bar {
  name: string;
  whole: string;
  place: string;
  before: number;
  after: number;
  width: number;
  /** The number of the cause that it is, from 1, or 0. */
  cause: number;
  parent?: Bar;
  /** The widest first. */
  children: Bar[];
}

/** `left` and `width` are parts of the graph's width. */
export interface Box {
  bar: Bar;
  row: number;
  left: number;
  width: number;
}

export interface Shade {
  tone: Tone;
  opacity: number;
  vanished?: true;
}

const MOST_ROWS = 100;

/** A frame whose cost changed by less than this part of itself is grey. */
const UNCHANGED = 0.05;

const SAME: Shade = { tone: "neutral", opacity: 0.22 };
const VANISHED: Shade = { tone: "better", opacity: 0.08, vanished: true };
/** Any stronger, and the name on a bar would be hard to read. */
const STRONGEST = 0.55;

export const LEGEND: [string, Shade][] = [
  ["costs more", { tone: "worse", opacity: STRONGEST }],
  ["costs less", { tone: "better", opacity: STRONGEST }],
  ["about the same", SAME],
  ["vanished", VANISHED],
];

export function captionOf({ omitted }: Flame): string {
  return (
    "Callers are above their callees. Widths follow the larger of each frame's two costs, " +
    "and a stronger colour is a larger change, which may still be noise unless it is a cause." +
    (omitted > 0 ? ` ${plural(omitted, "frame")} too thin to see ${omitted === 1 ? "is" : "are"} left out.` : "")
  );
}

/** The frames as a tree, in the order of `flame.frames`. */
export function barsOf({ texts, frames, causes }: Flame): Bar[] {
  const bars: Bar[] = [];
  for (const [at, [caller, name, whole, place, before, after, width]] of frames.entries()) {
    const parent = bars[caller];
    const words = { name: texts[name] ?? "", whole: texts[whole] ?? "", place: texts[place] ?? "" };
    const bar: Bar = { ...words, before, after, width, cause: causes.indexOf(at) + 1, parent, children: [] };
    parent?.children.push(bar);
    bars.push(bar);
  }
  for (const { children } of bars) children.sort((a, b) => b.width - a.width);
  return bars;
}

/** Lays out `top` at full width, and beneath it every frame that is at least `thinnest` of that width. */
export function boxesOf(top: Bar, thinnest: number): Box[] {
  const boxes: Box[] = [{ bar: top, row: 0, left: 0, width: 1 }];
  for (const box of boxes) {
    let { left } = box;
    for (const bar of box.row + 1 < MOST_ROWS ? box.bar.children : []) {
      const width = bar.width / (top.width || 1);
      if (width >= thinnest) boxes.push({ bar, row: box.row + 1, left, width });
      left += width;
    }
  }
  return boxes;
}

/** The strength follows the change's part of `top`, so a thin frame that doubled does not outshine the cause. */
export function shadeOf({ before, after }: Bar, top: Bar): Shade {
  if (before > 0 && after === 0) return VANISHED;
  const change = Math.abs(after - before);
  if (change <= UNCHANGED * before) return SAME;
  const strength = Math.min(1, Math.sqrt((4 * change) / (top.width || 1)));
  return { tone: after > before ? "worse" : "better", opacity: 0.14 + (STRONGEST - 0.14) * strength };
}

/** "+6 ms", which says without colour how a frame changed. Empty for a frame that is grey. */
export function changeOf({ before, after }: Bar, unit: string): string {
  const change = Math.abs(after - before);
  if (change <= UNCHANGED * before) return "";
  return `${before === 0 ? "new " : ""}${after > before ? "+" : "-"}${formatValue(change, unit)}`;
}

/** Everything about a frame but its name. */
export function factsOf(bar: Bar, flame: Flame): string {
  const fate = bar.before === bar.after ? "" : bar.before === 0 ? "new" : bar.after === 0 ? "vanished" : "";
  return [costsOf(bar, flame), fate, bar.cause > 0 && `cause ${bar.cause}`, bar.place].filter(Boolean).join(", ");
}
