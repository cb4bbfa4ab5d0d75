// Charts of a parameter sweep: the change as a line along one parameter, or as a heat map over two.

import type { Direction } from "../../model/run.js";
import { formatChange, grouped, plural } from "../../model/text/words.js";
import { percentAxis } from "./axis.js";
import {
  CAPTION,
  type Chart,
  type Figure,
  fitted,
  fittedApart,
  label,
  placed,
  pointList,
  shape,
  type Tone,
  textWidth,
  tooltip,
  widest,
} from "./svg.js";

interface Side {
  name: string;
  /** The parameter's values, in axis order. */
  values: string[];
}

/** The rows that have the same values of the chosen parameters. */
export interface SweepCell {
  x: number;
  y: number;
  /** The geometric mean of the rows' changes. */
  change: number;
  range: [number, number];
  rows: number;
  regressed: number;
}

export interface Sweep {
  metric: string;
  better: Direction;
  x: Side;
  y?: Side;
  cells: SweepCell[];
}

const CELL = { height: 26, leastWidth: 42, mostWidth: 110 };
/** The smallest change that gets the full colour, so that small changes stay pale even if they are the largest. */
const MIN_FULL_COLOUR = 0.2;

const nameOf = ({ name }: Side) => (name === "name" ? "benchmark" : name);
const valueAt = ({ values }: Side, at: number) => values[at] || "none";
const labelsOf = (side: Side) => side.values.map((_, at) => valueAt(side, at));
const labelWidth = (side: Side) => widest(labelsOf(side), CAPTION);

function titleOf({ metric, x, y }: Sweep): string {
  return `Change in ${metric} by ${nameOf(x)}${y ? ` and ${nameOf(y)}` : ""}`;
}

function toneOf({ better }: Sweep, change: number): Tone {
  return change > 0 === (better === "higher") ? "better" : "worse";
}

function hint({ x, y }: Sweep, cell: SweepCell): string {
  const where = `${nameOf(x)}=${valueAt(x, cell.x)}${y ? ` ${nameOf(y)}=${valueAt(y, cell.y)}` : ""}`;
  const range = cell.rows > 1 ? `, from ${cell.range.map(formatChange).join(" to ")}` : "";
  return tooltip(
    `${where}: ${formatChange(cell.change)}${range}; ${cell.regressed} of ${plural(cell.rows, "row")} regressed`,
  );
}

function lineChart(sweep: Sweep, width: number): Chart {
  const { x, cells } = sweep;
  const plot = { height: 170, vertical: true, values: cells.flatMap(({ range }) => range) };
  const axis = percentAxis({ ...plot, width });
  const step = axis.width / x.values.length;
  const across = (at: number) => (at + 0.5) * step;
  const room = labelWidth(x) + 8;
  const ticks = x.values.map((value, at) => {
    const clear = at % Math.ceil(room / step) === 0 && across(at) + room / 2 - 4 <= axis.width;
    return clear ? label(across(at), plot.height + 13, value, { ...CAPTION, anchor: "middle" }) : "";
  });
  const points = pointList(cells.map((cell) => [across(cell.x), axis.at(cell.change)]));
  const marks = cells.map((cell) => {
    const [cx, cy, [y1, y2]] = [across(cell.x), axis.at(cell.change), cell.range.map(axis.at)];
    const range = cell.rows > 1 ? shape("line", { x1: cx, x2: cx, y1, y2, stroke: "neutral" }) : "";
    if (cell.regressed === 0)
      return range + shape("circle", { cx, cy, r: step < 8 ? 1.5 : 3, fill: "muted" }, hint(sweep, cell));
    return range + shape("rect", { x: cx - 4, y: cy - 4, width: 8, height: 8, fill: "worse" }, hint(sweep, cell));
  });
  const body = [
    axis.body,
    shape("polyline", { points, fill: "none", stroke: "muted", "stroke-width": 1.5 }),
    ...marks,
    ...ticks,
    label(axis.width / 2, plot.height + 30, fitted(nameOf(x), axis.width), { anchor: "middle" }),
  ].join("");
  return { width, height: plot.height + 46, title: titleOf(sweep), body: placed(axis.margin, 8, { body }) };
}

function cellText(change: number, width: number): string {
  const whole = Math.round(Math.abs(change) * 100);
  if (whole === 0) return "0%";
  const sign = change < 0 ? "-" : "+";
  const spellings = [`${sign}${grouped(whole)}%`, ...(change > 1 ? [`${Math.round(1 + change)}x`] : [])];
  return spellings.find((text) => textWidth(text, CAPTION) <= width) ?? sign;
}

function heatMap(sweep: Sweep, y: Side, width: number): Chart {
  const sideWidth = (side: Side) => Math.min(width * 0.35, Math.max(labelWidth(side), textWidth(nameOf(side)))) + 8;
  const needed = Math.max(CELL.leastWidth, labelWidth(sweep.x) + 4) * sweep.x.values.length;
  const turned = sideWidth(y) + needed > width;
  const [columns, rows] = turned ? [y, sweep.x] : [sweep.x, y];
  const left = sideWidth(rows);
  const step = Math.min(Math.max(CELL.mostWidth, labelWidth(columns) + 8), (width - left) / columns.values.length);
  const height = rows.values.length > 16 ? 20 : CELL.height;
  const top = 36;
  const strength = (change: number) => Math.abs(Math.log1p(change));
  const full = Math.max(MIN_FULL_COLOUR, ...sweep.cells.map(({ change }) => strength(change)));
  const cells = sweep.cells.map((cell) => {
    const [column, row] = turned ? [cell.y, cell.x] : [cell.x, cell.y];
    const box = { x: left + column * step + 1, y: top + row * height + 1, width: step - 2, height: height - 2, rx: 3 };
    const colour = { fill: toneOf(sweep, cell.change), "fill-opacity": (0.55 * strength(cell.change)) / full };
    const text = cellText(cell.change, step - 3);
    const drawn = [
      hint(sweep, cell),
      shape("rect", { ...box, fill: "panel" }),
      shape("rect", { ...box, ...colour, stroke: cell.regressed > 0 ? "ink" : undefined }),
      label(box.x + box.width / 2, box.y + box.height / 2, text, { size: 10, anchor: "middle" }),
    ];
    return shape("g", {}, drawn.join(""));
  });
  const named = (side: Side, room: number) => fittedApart(labelsOf(side), room, CAPTION);
  const labels = [
    label(left + (step * columns.values.length) / 2, 7, fitted(nameOf(columns), width - left), { anchor: "middle" }),
    label(left - 8, 26, fitted(nameOf(rows), left - 7), { anchor: "end" }),
    ...named(columns, step - 2).map((text, at) =>
      label(left + (at + 0.5) * step, 26, text, { ...CAPTION, anchor: "middle" }),
    ),
    ...named(rows, left - 7).map((text, at) =>
      label(left - 8, top + (at + 0.5) * height, text, { ...CAPTION, anchor: "end" }),
    ),
  ];
  const body = [...labels, ...cells].join("");
  return { width, height: top + rows.values.length * height, title: titleOf(sweep), body };
}

function legendOf({ better, y, cells }: Sweep): string {
  const mark = y ? "An outline" : "A square";
  const pooled = y
    ? "A cell is the geometric mean of its rows."
    : "A point is the geometric mean of its rows, drawn over their range.";
  return [
    `${better === "higher" ? "Higher" : "Lower"} is better.`,
    cells.some(({ rows }) => rows > 1) ? pooled : "",
    cells.some(({ regressed }) => regressed > 0) ? `${mark} marks a regression.` : "",
  ]
    .filter(Boolean)
    .join(" ");
}

export function sweepFigure(sweep: Sweep): Figure {
  const draw = (width: number) => (sweep.y ? heatMap(sweep, sweep.y, width) : lineChart(sweep, width));
  return { heading: titleOf(sweep), legend: legendOf(sweep), draw };
}
