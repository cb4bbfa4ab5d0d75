// A series over commits: a line for each machine, on its noise band, with its steps and drifts marked.

import { dayOf } from "../../model/text/duration.js";
import { maxOf, minOf } from "../../stats/quantiles.js";
import { type Band, bySeverity, type Move, moveText, toneOf } from "../dashboard/data.js";
import { valueAxis } from "./axis.js";
import {
  CAPTION,
  type Chart,
  label,
  placed,
  pointList,
  SERIES_TONES,
  shape,
  type Tone,
  textWidth,
  tooltip,
} from "./svg.js";

export interface Curve {
  /** The machine's index, which selects the colour and the dash pattern. */
  style: number;
  /** One for each commit. NaN is a gap. */
  values: Float64Array;
  band: (Band | undefined)[];
  moves: Move[];
}

interface TimelineOptions {
  title: string;
  unit: string;
  commits: { date: string }[];
  curves: Curve[];
  /** The first and last commit in view. */
  range: [number, number];
  width: number;
  height: number;
  linkOf?(move: Move): string | undefined;
}

export interface Plot {
  left: number;
  top: number;
  width: number;
  height: number;
  /** `x` and `y` map a commit's index and a value to positions in the plot area. */
  x(place: number): number;
  y(value: number): number;
}

const [TOP, BOTTOM, RIGHT, INSET] = [26, 22, 2, 5];
const DASHES = [undefined, "6 3", "2 2", "9 2 2 2", "12 4"];
const DATE_WIDTH = textWidth("0000-00-00", CAPTION);

export const toneOfCurve = (style: number): Tone => SERIES_TONES[style % SERIES_TONES.length] ?? "first";

function strokeOf(style: number) {
  return { fill: "none", stroke: toneOfCurve(style), "stroke-dasharray": DASHES[style % DASHES.length] } as const;
}

/** A short sample of a machine's line, for a legend. */
export function swatch(style: number): Chart {
  const body = shape("path", { d: "M0 6H28", "stroke-width": 2, ...strokeOf(style) });
  return { width: 28, height: 12, title: "line", body };
}

const points = (places: number[], { x, y }: Plot, value: (at: number) => number | undefined) =>
  pointList(places.map((at) => [x(at), y(value(at) ?? 0)]));

function bandShape({ style, band }: Curve, places: number[], plot: Plot): string {
  const banded = places.filter((at) => band[at]);
  const upper = points(banded, plot, (at) => band[at]?.high);
  const lower = points(banded.toReversed(), plot, (at) => band[at]?.low);
  return upper && shape("polygon", { points: `${upper} ${lower}`, fill: toneOfCurve(style), opacity: 0.2 });
}

/** Draws a machine's line. If there is room each run gets a dot, which also reveals commits with no run. */
function lineShape({ style, values }: Curve, places: number[], plot: Plot): string {
  const held = places.filter((at) => Number.isFinite(values[at]));
  const roomy = plot.width / places.length >= 8 || held.length < 4;
  const dots = (roomy ? held : []).map((at) =>
    shape("circle", { cx: plot.x(at), cy: plot.y(values[at] ?? 0), r: 2.3, fill: toneOfCurve(style) }),
  );
  const pen = { "stroke-width": plot.width / held.length < 2 ? 0.8 : 1.3, "stroke-linejoin": "round" };
  return (
    shape("polyline", { points: points(held, plot, (at) => values[at]), ...pen, ...strokeOf(style) }) + dots.join("")
  );
}

/** A triangle that points the way the value moved. It is filled for a confirmed regression. */
function signOf(move: Move, x: number): string {
  const d = move.now > move.before ? `M${x} -9l4 7h-8z` : `M${x} -2l4 -7h-8z`;
  return shape("path", { d, fill: toneOf(move) === "worse" ? "worse" : "paper", stroke: toneOf(move) });
}

/** Marks the steps and drifts. Where labels would overlap, regressions win, and then larger changes. */
function moveShapes({ curves, range: [first, last], linkOf }: TimelineOptions, plot: Plot): string {
  const moves = curves.flatMap((curve) => curve.moves).filter(({ from, to }) => to > first && from < last);
  const taken: [number, number][] = [];
  const drawn = moves.sort(bySeverity).map((move) => {
    const [start, end] = [plot.x(Math.max(first, move.from)), plot.x(Math.min(last, move.to))];
    const [middle, tone] = [(start + end) / 2, toneOf(move)];
    const text = `${move.kind === "drift" ? "drift " : ""}${moveText(move)}`;
    const style = { size: 10, tone, bold: true, anchor: "middle" } as const;
    const half = textWidth(text, style) / 2;
    const centre = Math.max(half, Math.min(plot.width - half, middle));
    const free = taken.every(([from, to]) => centre + half + 4 < from || centre - half - 4 > to);
    if (free) taken.push([centre - half, centre + half]);
    const [height, href] = [plot.height, linkOf?.(move)];
    // If a drift continues out of view, its bracket is left open on that side.
    const [opening, closing] = [move.from < first ? -5 : height, move.to > last ? -5 : height];
    const d = move.kind === "step" ? `M${middle} 0V${height}` : `M${start} ${opening}V-5H${end}V${closing}`;
    const line = shape("path", { d, fill: "none", stroke: tone, "stroke-dasharray": "2 3" });
    const sign = tooltip(text) + signOf(move, middle) + (free ? label(centre, -18, text, style) : "");
    // The link is out of the tab order, because the list of changes has the same links.
    return shape("g", { class: "move" }, line + (href ? shape("a", { href, tabindex: -1 }, sign) : sign));
  });
  return drawn.reverse().join("");
}

/** The values that the axis must cover. Noise bands are clipped, since they are very wide just after a large step. */
function extentOf(curves: Curve[], places: number[]): number[] {
  const figures = curves.flatMap(({ values }) => places.map((at) => values[at] ?? Number.NaN)).filter(Number.isFinite);
  const [low, high] = [minOf(figures), maxOf(figures)];
  const [floor, ceiling] = [Math.max(low - (high - low) / 10, low < 0 ? -Infinity : 0), high + (high - low) / 10];
  const edges = curves.flatMap(({ band }) => places.flatMap((at) => [band[at]?.low ?? low, band[at]?.high ?? high]));
  return [low, high, ...edges.map((edge) => Math.max(floor, Math.min(ceiling, edge)))];
}

function dateLabels({ commits, range: [first, last] }: TimelineOptions, plot: Plot): string {
  const gaps = Math.min(last - first, Math.max(1, Math.floor(plot.width / (2.4 * DATE_WIDTH))));
  const ticks = Array.from(
    { length: gaps + 1 },
    (_, index) => first + Math.round((index * (last - first)) / (gaps || 1)),
  );
  const drawn = ticks.map((at) => {
    const x = Math.max(DATE_WIDTH / 2, Math.min(plot.width - DATE_WIDTH / 2, plot.x(at)));
    const date = label(x, plot.height + 14, dayOf(commits[at]?.date ?? ""), { ...CAPTION, anchor: "middle" });
    return shape("path", { d: `M${plot.x(at)} ${plot.height}v4`, stroke: "neutral" }) + date;
  });
  return drawn.join("");
}

/** Commits are evenly spaced, whatever their dates. */
export function timelineChart(options: TimelineOptions): Chart & { plot: Plot } {
  const { title, unit, curves, range, width, height } = options;
  const [first, last] = range;
  const places = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const values = extentOf(curves, places);
  const tall = height - TOP - BOTTOM;
  const axis = valueAxis({ values, unit, width: width - RIGHT, height: tall, vertical: true, zero: false });
  const { margin: left, width: wide } = axis;
  const x = (at: number) => INSET + (wide - 2 * INSET) * (last > first ? (at - first) / (last - first) : 0.5);
  const plot = { left, top: TOP, width: wide, height: tall, x, y: axis.at };
  const layers = [
    axis.body,
    dateLabels(options, plot),
    ...curves.map((curve) => bandShape(curve, places, plot)),
    moveShapes(options, plot),
    ...curves.map((curve) => lineShape(curve, places, plot)),
  ];
  return { width, height, title, plot, body: placed(left, TOP, { body: layers.join("") }) };
}
