// Axes with round ticks, grid lines and units. Positions are in the plot area, whose top left corner is 0, 0.

import { scaleLinear } from "d3-scale";
import { formatNumber, scaleFor } from "../../model/text/words.js";
import { CAPTION, label, shape, widest } from "./svg.js";

interface AxisOptions {
  /** The values that the axis must cover. */
  values: Iterable<number>;
  /** The size of the plot area. The width of a vertical axis also holds its labels. */
  width: number;
  height: number;
  /** Draws the axis up the left side instead of along the bottom. */
  vertical?: boolean;
  /** Whether the axis includes zero. The default is true, and only a chart without bars may turn it off. */
  zero?: boolean;
}

export interface Axis {
  /** Maps a value to its x position, or y on a vertical axis. Values beyond its ends are clamped. */
  at(value: number): number;
  ticks: number[];
  /** The SVG of the grid lines and labels. The labels lie outside the plot area. Draw it before the data. */
  body: string;
  /** The room that the labels take: below the plot area, or to its left on a vertical axis. */
  margin: number;
  /** The width of the plot area. */
  width: number;
}

/** Outside these magnitudes, computing the ticks overflows. */
const [SMALLEST, LARGEST] = [1e-300, 1e300];

function extentOf(values: Iterable<number>, zero: boolean, leastSpan: number): [number, number] {
  let [low, high] = zero ? [0, 0] : [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  if (low > high || Math.max(-low, high) < SMALLEST) return [0, leastSpan];
  [low, high] = [Math.min(Math.max(low, -LARGEST), LARGEST), Math.max(Math.min(high, LARGEST), -LARGEST)];
  // Labels have four digits, so a narrow extent is widened until its ticks get different labels.
  const lacking = Math.max(0, Math.abs(high) * 0.01 - (high - low)) / 2;
  return [low - lacking, high + lacking];
}

function axisOf(extent: [number, number], options: AxisOptions, format: (tick: number) => string): Axis {
  const { height, vertical } = options;
  // For an extent that spans zero, two ticks would round both ends far outwards.
  const fewest = extent[0] < 0 && extent[1] > 0 ? 4 : 2;
  const count = Math.max(fewest, Math.floor(vertical ? height / 40 : options.width / 80));
  const range = vertical ? [height, 0] : [0, options.width];
  const at = scaleLinear(extent, range).nice(count).clamp(true);
  const ticks = at.ticks(count);
  const labelWidth = widest(ticks.map(format), CAPTION);
  const margin = vertical ? Math.ceil(labelWidth) + 8 : 20;
  const width = options.width - (vertical ? margin : 0);
  const step = Math.abs(at(ticks[1] ?? 0) - at(ticks[0] ?? 0));
  const every = Math.ceil((vertical ? 14 : labelWidth + 8) / (step || 1));
  const origin = Math.max(0, ticks.indexOf(0));
  const drawn = ticks.map((tick, index) => {
    const place = at(tick);
    const ends = vertical ? { x1: 0, x2: width, y1: place, y2: place } : { x1: place, x2: place, y1: 0, y2: height };
    const line = shape("line", { ...ends, stroke: tick === 0 ? "neutral" : "grid" });
    if ((index - origin) % every !== 0) return line;
    return vertical
      ? line + label(-6, place, format(tick), { ...CAPTION, anchor: "end" })
      : line + label(place, height + 11, format(tick), { ...CAPTION, anchor: "middle" });
  });
  return { at, ticks, body: drawn.join(""), margin, width };
}

/** `options.unit` is the values' base unit. It is printed on the ticks, unless it is long. */
export function valueAxis(options: AxisOptions & { unit: string }): Axis {
  const extent = extentOf(options.values, options.zero ?? true, 1);
  const { scale, unit } = scaleFor(Math.max(-extent[0], extent[1]), options.unit);
  const suffix = unit === "" || unit === "%" ? unit : ` ${unit}`;
  const format = (tick: number) => formatNumber(tick / scale) + (tick === 0 || unit.length > 10 ? "" : suffix);
  return axisOf(extent, options, format);
}

/** An axis of relative changes, on which 0.1 is labelled "+10%". */
export function percentAxis(options: AxisOptions): Axis {
  const extent = extentOf(options.values, options.zero ?? true, 0.01);
  const format = (tick: number) => `${tick > 0 ? "+" : tick < 0 ? "-" : ""}${formatNumber(Math.abs(tick) * 100)}%`;
  return axisOf(extent, options, format);
}
