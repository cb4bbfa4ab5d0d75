// Axes with round ticks, grid lines and units. Positions are in the plot area, whose top left corner is 0, 0.

import { scaleLinear } from "d3-scale";
import { formatNumber, scaleFor } from "../../model/words.js";
import { label, shape, textWidth } from "./svg.js";

export interface AxisOptions {
  /** The axis covers these. */
  values: Iterable<number>;
  /** The size of the plot area. */
  width: number;
  height: number;
  /** Up the left side, and not along the bottom. */
  vertical?: boolean;
  /** Only a chart without bars may leave zero out. */
  zero?: boolean;
}

export interface Axis {
  /** Where a value lies: x, or y on a vertical axis. Values beyond the ends lie at the ends. */
  at(value: number): number;
  domain: [number, number];
  ticks: number[];
  /** The grid lines and the labels, which lie outside the plot area. Draw it first. */
  body: string;
  /** The room that the labels take: below the plot area, or to its left on a vertical axis. */
  margin: number;
  /** How far a label may reach past either end. */
  overhang: number;
}

const TICK = { size: 10, tone: "muted" } as const;
/** Beyond these, the arithmetic of ticks overflows. */
const [LEAST, MOST] = [1e-300, 1e300];

function extentOf(values: Iterable<number>, zero: boolean, leastSpan: number): [number, number] {
  let [low, high] = zero ? [0, 0] : [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  if (low > high || Math.max(-low, high) < LEAST) return [0, leastSpan];
  [low, high] = [Math.min(Math.max(low, -MOST), MOST), Math.max(Math.min(high, MOST), -MOST)];
  // Labels have four digits, which must tell the ticks apart.
  const lacking = Math.max(0, Math.abs(high) * 0.01 - (high - low)) / 2;
  return [low - lacking, high + lacking];
}

function axisOf(extent: [number, number], options: AxisOptions, format: (tick: number) => string): Axis {
  const { width, height, vertical } = options;
  // Two ticks around zero would round both ends far outwards.
  const fewest = extent[0] < 0 && extent[1] > 0 ? 4 : 2;
  const count = Math.max(fewest, Math.floor(vertical ? height / 40 : width / 80));
  const range = vertical ? [height, 0] : [0, width];
  const at = scaleLinear(extent, range).nice(count).clamp(true);
  const ticks = at.ticks(count);
  const widest = Math.max(0, ...ticks.map((tick) => textWidth(format(tick), TICK)));
  const step = Math.abs(at(ticks[1] ?? 0) - at(ticks[0] ?? 0));
  const every = Math.ceil((vertical ? 14 : widest + 8) / (step || 1));
  const origin = Math.max(0, ticks.indexOf(0));
  const drawn = ticks.map((tick, index) => {
    const place = at(tick);
    const ends = vertical ? { x1: 0, x2: width, y1: place, y2: place } : { x1: place, x2: place, y1: 0, y2: height };
    const line = shape("line", { ...ends, stroke: tick === 0 ? "neutral" : "grid" });
    if ((index - origin) % every !== 0) return line;
    return vertical
      ? line + label(-6, place, format(tick), { ...TICK, anchor: "end" })
      : line + label(place, height + 11, format(tick), { ...TICK, anchor: "middle" });
  });
  const [low = 0, high = 1] = at.domain();
  const room = vertical ? { margin: Math.ceil(widest) + 8, overhang: 6 } : { margin: 20, overhang: widest / 2 };
  return { at, domain: [low, high], ticks, body: drawn.join(""), ...room };
}

/** `unit` is the values' base unit. A short unit is on each tick; the result's `unit` is for a title to name. */
export function valueAxis(options: AxisOptions & { unit: string }): Axis & { unit: string } {
  const extent = extentOf(options.values, options.zero ?? true, 1);
  const { scale, unit } = scaleFor(Math.max(-extent[0], extent[1]), options.unit);
  const suffix = unit === "" || unit === "%" ? unit : ` ${unit}`;
  const format = (tick: number) => formatNumber(tick / scale) + (tick === 0 || unit.length > 10 ? "" : suffix);
  return { ...axisOf(extent, options, format), unit };
}

/** For changes: 0.1 is "+10%". */
export function percentAxis(options: AxisOptions): Axis {
  const extent = extentOf(options.values, options.zero ?? true, 0.01);
  const format = (tick: number) => `${tick > 0 ? "+" : tick < 0 ? "-" : ""}${formatNumber(Math.abs(tick) * 100)}%`;
  return axisOf(extent, options, format);
}
