// A diverging bar chart of changes, with each row's noise band or confidence interval.

import { formatChange } from "../../model/text/words.js";
import { type DisplayRow, remarksOf, toneOf, uncertaintyOf, valuesOf } from "../comparison/display-row.js";
import { type Axis, percentAxis } from "./axis.js";
import {
  CAPTION,
  type Chart,
  fitted,
  label,
  linesOf,
  paginate,
  placed,
  shape,
  stacked,
  tooltip,
  widest,
  wrappedText,
} from "./svg.js";

const [LINE, BAR_ROW, AXIS] = [14, 22, 22];
const MAX_LINES = 4;

interface BarOptions {
  width: number;
  /** The greatest height of a chart. Rows that do not fit continue in another chart with the same scale. */
  height?: number;
  /** Prints each row's reason and changed notes under its bar. */
  remarks?: boolean;
  /** The rows that set the scale and the columns, so that several charts can share them. */
  among?: DisplayRow[];
}

/** The columns of a chart. On a narrow chart, each name goes above its bar instead of beside it. */
interface Layout {
  width: number;
  narrow: boolean;
  /** Whether any row has a change to draw. If none has, the names get a wider column. */
  barred: boolean;
  nameWidth: number;
  left: number;
  plot: number;
  figures: number;
}

interface Line {
  row: DisplayRow;
  name: string[];
  remarks: string[];
  /** The middle of the bar. */
  middle: number;
  height: number;
}

const changeText = ({ change }: DisplayRow) => (change === null ? "" : formatChange(change));

function layoutOf(rows: DisplayRow[], width: number): Layout {
  const narrow = width < 560;
  const barred = rows.some(({ change }) => change !== null);
  const names = rows.map(({ name }) => name);
  const nameWidth = narrow ? width : Math.min(width * (barred ? 0.36 : 0.6), widest(names) + 1);
  const figures = narrow ? 0 : Math.min(width * 0.24, widest(rows.map(valuesOf), CAPTION) + 8);
  const left = narrow ? 18 : nameWidth + 18;
  const verdict = widest(rows.map(changeText), { bold: true }) + 80;
  return { width, narrow, barred, nameWidth, left, figures, plot: width - left - verdict - figures };
}

function lineOf(row: DisplayRow, { width, narrow, nameWidth }: Layout, withRemarks = false): Line {
  // Two names may differ anywhere, so none is cut here.
  const name = wrappedText(row.name, nameWidth);
  const said = withRemarks || row.verdict === "failed" ? remarksOf(row).filter(Boolean).slice(0, 5) : [];
  const remarks = said.flatMap((remark) => linesOf(remark, width - 12, CAPTION, MAX_LINES));
  const names = name.length * LINE;
  const main = narrow ? names + BAR_ROW + 4 : Math.max(BAR_ROW, names + 8);
  return {
    row,
    name,
    remarks,
    middle: narrow ? names + 14 : main / 2,
    height: main + remarks.length * LINE + (remarks.length > 0 ? 4 : 0),
  };
}

function barOf(row: DisplayRow, y: number, { at }: Axis): string {
  const span = (from: number, to: number, height: number) => {
    const width = Math.max(1, Math.abs(at(to) - at(from)));
    return { x: Math.min(at(from), at(to)), y: y - height / 2, width, height };
  };
  const { change, noise, interval } = row;
  if (change === null) return "";
  const band =
    noise === undefined ? "" : shape("rect", { ...span(-noise, noise, 18), fill: "neutral", "fill-opacity": 0.35 });
  const bar = shape("rect", { ...span(0, change, 11), fill: toneOf(row) });
  if (!interval) return band + bar;
  const [from, to] = interval.map((end) => at(end).toFixed(1));
  const d = `M${from} ${y - 4}v8m0 -4H${to}m0 -4v8`;
  return band + bar + shape("path", { d, fill: "none", stroke: "ink" });
}

function drawLine({ row, name, remarks, middle, height }: Line, layout: Layout, axis: Axis): string {
  const { width, narrow, left, plot, figures } = layout;
  const nameTop = narrow ? 10 : middle - ((name.length - 1) * LINE) / 2;
  const remarksTop = height - remarks.length * LINE + 1;
  // Grid lines are drawn only beside the bar, so that they do not cross full-width text.
  const [y1, y2] = narrow ? [middle - 10, middle + 10] : [0, 2 * middle];
  const rules = axis.ticks
    .map(axis.at)
    .map((x) => shape("line", { x1: x, x2: x, y1, y2, stroke: x === axis.at(0) ? "neutral" : "grid" }));
  const tone = toneOf(row, "muted");
  const right = width - figures;
  const parts = [
    tooltip([`${row.name}: ${valuesOf(row)}`, ...uncertaintyOf(row), row.reason].join("; ")),
    ...name.map((line, at) => label(0, nameTop + at * LINE, line)),
    layout.barred ? placed(left, 0, { body: rules.join("") + barOf(row, middle, axis) }) : "",
    label(Math.max(left + plot, right - 68), middle, changeText(row), { anchor: "end", bold: true, tone }),
    label(right - 62, middle, row.verdict, { size: 10, tone }),
    narrow ? "" : label(width, middle, fitted(valuesOf(row), figures, CAPTION), { ...CAPTION, anchor: "end" }),
    ...remarks.map((line, at) => label(12, remarksTop + at * LINE, line, CAPTION)),
  ];
  return shape("g", {}, parts.join(""));
}

export function changeBars(rows: DisplayRow[], options: BarOptions): Chart[] {
  const { width, height = Number.POSITIVE_INFINITY, remarks, among = rows } = options;
  const layout = layoutOf(among, width);
  const values = among.flatMap(({ change, noise = 0, interval = [] }) => [change ?? 0, -noise, noise, ...interval]);
  const axis = percentAxis({ values, width: layout.plot, height: 0 });
  const lines = rows.map((row) => lineOf(row, layout, remarks));
  return paginate(lines, height - AXIS).map((page) => {
    const title = "The change of each row from the baseline";
    const drawn = page.map((line) => ({ width, height: line.height, title, body: drawLine(line, layout, axis) }));
    const bars = stacked(drawn, 0);
    const scale = layout.barred ? placed(layout.left, bars.height, axis) : "";
    return { ...bars, height: bars.height + AXIS, body: bars.body + scale };
  });
}

export function barLegend(rows: DisplayRow[]): string {
  if (rows.every(({ change }) => change === null)) return "";
  const metrics = new Set(rows.map(({ metric }) => metric));
  const directions = new Set(rows.map(({ better }) => better));
  const only = directions.size === 1 && !directions.has("unknown") ? [...directions][0] : undefined;
  return [
    `Change ${metrics.size === 1 ? `in ${[...metrics][0]} ` : ""}from the baseline${only ? `; ${only} is better` : ""}.`,
    rows.some(({ noise }) => noise !== undefined) ? "The grey band is the usual noise." : "",
    rows.some(({ interval }) => interval) ? "The whisker is the 95% interval." : "",
  ]
    .filter(Boolean)
    .join(" ");
}
