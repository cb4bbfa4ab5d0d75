// The chart of a serving sweep's frontier: throughput per GPU against speed per user, before and after.

import { formatNumber } from "../../model/text/words.js";
import { valueAxis } from "./axis.js";
import {
  CAPTION,
  type Chart,
  type Figure,
  fitted,
  label,
  placed,
  pointList,
  shape,
  textWidth,
  tooltip,
} from "./svg.js";

export interface FrontierPoint {
  load: string;
  /** Both are in tokens a second. */
  speed: number;
  throughput: number;
  /** It has the best throughput that meets the objective. */
  best: boolean;
}

export interface Frontier {
  name: string;
  /** The number of GPUs is known. Otherwise the throughput is the whole server's. */
  perGpu: boolean;
  objective?: string;
  differentWork: boolean;
  baseline: FrontierPoint[];
  current: FrontierPoint[];
  /** What to call the sides, if not "baseline" and "current". */
  labels?: Record<Side, string>;
}

const HEIGHT = 230;
/** The room above the plot for the key and the axis's title, and below it for the other axis. */
const [TOP, BOTTOM] = [40, 40];
/** The baseline differs in shape as well as in colour. */
const STYLES = {
  baseline: { line: { stroke: "neutral", "stroke-dasharray": "5 4" }, dot: { fill: "paper", stroke: "muted" } },
  current: { line: { stroke: "first" }, dot: { fill: "first", stroke: "first" } },
} as const;
type Side = keyof typeof STYLES;

const dot = (side: Side, cx: number, cy: number, hint = "") =>
  shape("circle", { cx, cy, r: 3.5, "stroke-width": 1.5, ...STYLES[side].dot }, hint);
const line = (side: Side, points: string) =>
  shape("polyline", { points, fill: "none", "stroke-width": 2, ...STYLES[side].line });

/** The points that no other beats on both axes, slowest first. */
function unbeaten(points: FrontierPoint[]): FrontierPoint[] {
  return points
    .filter((point) => !points.some((other) => other.speed > point.speed && other.throughput > point.throughput))
    .sort((a, b) => a.speed - b.speed);
}

function titleOf({ perGpu }: Frontier): string {
  return `Throughput${perGpu ? " per GPU" : ""} against speed per user`;
}

function legendOf({ name, perGpu, objective, differentWork, baseline, current }: Frontier): string {
  const met = [...baseline, ...current].some(({ best }) => best);
  return [
    `${name}. Up and to the right is better.`,
    objective && (met ? `A ring marks the best throughput with ${objective}.` : `No point has ${objective}.`),
    differentWork && "The two sides did different work.",
    !perGpu && "The results do not say how many GPUs served them. Set gpu_count under env in pacegate.yml.",
  ]
    .filter(Boolean)
    .join(" ");
}

function chartOf(frontier: Frontier, width: number): Chart {
  const all = [...frontier.baseline, ...frontier.current];
  // The axes reach a little past the data, which leaves room for the points' labels.
  const values = all.map(({ throughput }) => 1.06 * throughput);
  const y = valueAxis({ height: HEIGHT, width: width - 16, vertical: true, unit: "", values });
  const { margin: left, width: inner } = y;
  const x = valueAxis({ height: HEIGHT, width: inner, unit: "", values: all.map(({ speed }) => 1.06 * speed) });
  const at = ({ speed, throughput }: FrontierPoint) => [x.at(speed), y.at(throughput)] as const;

  const nameOf = (side: Side) => frontier.labels?.[side] ?? side;
  const sides = (["baseline", "current"] as const).filter((side) => frontier[side].length > 0);
  const curves = sides.flatMap((side) => [
    line(side, pointList(unbeaten(frontier[side]).map(at))),
    ...frontier[side].map((point) => {
      const [cx, cy] = at(point);
      const hint = `${nameOf(side)}, ${point.load}: ${formatNumber(point.throughput)} tokens/s, ${formatNumber(point.speed)} per user`;
      const ring = shape("circle", {
        cx,
        cy,
        r: 8,
        fill: "none",
        "stroke-width": 1.5,
        stroke: STYLES[side].line.stroke,
      });
      return (point.best ? ring : "") + dot(side, cx, cy, tooltip(hint));
    }),
  ]);

  // Each load is named once, beside whichever of its two points lies further out. A label that would cover another is left out.
  const taken: { from: number; to: number; top: number }[] = [];
  const outermost = all.toSorted((a, b) => a.speed * a.throughput - b.speed * b.throughput);
  const names = [...new Map(outermost.map((point) => [point.load, point])).values()].reverse().map((point) => {
    const [[cx, cy], text] = [at(point), fitted(point.load, inner / 3, CAPTION)];
    const room = textWidth(text, CAPTION);
    const from = Math.min(cx + 10, inner + 16 - room);
    const box = { from, to: from + room, top: cy - (from < cx + 10 ? 15 : 9) };
    if (taken.some((other) => other.from < box.to && box.from < other.to && Math.abs(other.top - box.top) < 11))
      return "";
    taken.push(box);
    return label(box.from, box.top, text, CAPTION);
  });

  const keyText = (side: Side) => fitted(nameOf(side), width / 2 - 50, CAPTION);
  const keyWidth = Math.max(100, textWidth(keyText("baseline"), CAPTION) + 50);
  const key = sides.map((side, index) =>
    placed(index * keyWidth, 7, { body: line(side, "0,0 28,0") + dot(side, 14, 0) + label(34, 0, keyText(side)) }),
  );
  const plot = [
    y.body,
    x.body,
    ...curves,
    ...names,
    label(inner / 2, HEIGHT + 30, "tokens/s per user", { anchor: "middle" }),
  ];
  const body = [
    ...key,
    label(0, TOP - 15, frontier.perGpu ? "tokens/s per GPU" : "tokens/s in all"),
    placed(left, TOP, { body: plot.join("") }),
  ];
  return { width, height: TOP + HEIGHT + BOTTOM, title: titleOf(frontier), body: body.join("") };
}

export function frontierFigure(frontier: Frontier): Figure {
  return { heading: titleOf(frontier), legend: legendOf(frontier), draw: (width) => chartOf(frontier, width) };
}
