// Small charts of one row: how its samples spread, and its recent runs.

import { formatValue, plural } from "../../model/text/words.js";
import { type DisplayRow, type Spread, toneOf } from "../comparison/display-row.js";
import { type Axis, valueAxis } from "./axis.js";
import { CAPTION, type Chart, label, placed, pointList, shape, type Tone, tooltip } from "./svg.js";

const BOX_ROW = 24;

export const SPREAD_LEGEND =
  "A box holds the middle half of the samples, around their median; its line spans them all.";
export const HISTORY_LEGEND =
  "The baseline's recent runs, then this one. The dashed line is the baseline, with a band for its usual noise if that is known.";

function boxOf({ count, marks }: Spread, unit: string, y: number, { at }: Axis, tone: Tone): string {
  const [least = 0, lower = 0, median = 0, upper = 0, most = 0] = marks.map(at);
  const [from, , middle, , to] = marks.map((mark) => formatValue(mark, unit));
  const box = { x: lower, y: y - 7, width: Math.max(1, upper - lower), height: 14 };
  const parts = [
    tooltip(`${plural(count, "sample")} from ${from} to ${to}, median ${middle}`),
    shape("line", { x1: least, x2: most, y1: y, y2: y, stroke: tone, "stroke-width": 1.5 }),
    shape("rect", { ...box, fill: tone, "fill-opacity": 0.45, stroke: tone }),
    shape("line", { x1: median, x2: median, y1: y - 7, y2: y + 7, stroke: "ink", "stroke-width": 1.5 }),
  ];
  return shape("g", {}, parts.join(""));
}

export function spreadChart(row: DisplayRow, width: number): Chart | undefined {
  const { spread, unit } = row;
  if (!spread) return undefined;
  const sides = (["baseline", "current"] as const).flatMap((side) => (spread[side] ? { side, ...spread[side] } : []));
  const [left, height] = [64, sides.length * BOX_ROW];
  const values = sides.flatMap(({ marks }) => marks);
  const axis = valueAxis({ values, unit, width: width - left - 40, height, zero: false });
  const boxes = sides.map((one, at) => {
    const y = (at + 0.5) * BOX_ROW;
    const tone = one.side === "current" ? toneOf(row) : "neutral";
    return label(-left, y, one.side, CAPTION) + boxOf(one, unit, y, axis, tone);
  });
  const body = placed(left, 0, { body: axis.body + boxes.join("") });
  return { width, height: height + axis.margin, title: `The samples of ${row.name}`, body };
}

export function historyChart(row: DisplayRow, width: number): Chart | undefined {
  const { history, baseline, current, noise = 0, unit } = row;
  if (!history) return undefined;
  const band = baseline === null ? [] : [baseline * (1 - noise), baseline * (1 + noise)];
  const values = [...history, current, ...band].filter((value) => value !== null);
  const plot = { values, unit, height: 84, vertical: true, zero: false };
  const axis = valueAxis({ ...plot, width });
  const { margin: left, width: inner } = axis;
  const across = (run: number) => 4 + (run * (inner - 12)) / history.length;
  const runs = history.flatMap((value, run) => (value === null ? [] : { cx: across(run), cy: axis.at(value), value }));
  const points = pointList(runs.map(({ cx, cy }) => [cx, cy]));
  const parts = [axis.body];
  if (baseline !== null) {
    const [low = 0, high = 0, y = 0] = [...band, baseline].map(axis.at);
    const area = { y: Math.min(low, high), width: inner, height: Math.abs(low - high) };
    parts.push(shape("rect", { ...area, fill: "neutral", "fill-opacity": 0.25 }));
    parts.push(shape("line", { x2: inner, y1: y, y2: y, stroke: "muted", "stroke-dasharray": "4 3" }));
  }
  parts.push(
    shape("polyline", { points, fill: "none", stroke: "muted", "stroke-width": 1.2 }),
    ...runs.map(({ value, ...at }) =>
      shape("circle", { ...at, r: 2, fill: "muted" }, tooltip(formatValue(value, unit))),
    ),
    label(0, plot.height + 13, `${plural(history.length, "run")} back`, CAPTION),
    label(inner, plot.height + 13, "this run", { ...CAPTION, anchor: "end" }),
  );
  if (current !== null) {
    const point = { cx: across(history.length), cy: axis.at(current), r: 4.5 };
    parts.push(shape("circle", { ...point, fill: toneOf(row, "ink") }, tooltip(formatValue(current, unit))));
  }
  const body = placed(left, 8, { body: parts.join("") });
  return { width, height: plot.height + 28, title: `The recent runs of ${row.name}`, body };
}
