import { type ExpertReport, HOT } from "../../model/analyses/experts.js";
import { argMax } from "../../stats/quantiles.js";
import {
  type Chart,
  label,
  legendChart,
  paragraph,
  shape,
  stacked,
  svgFile,
  textWidth,
  tooltip,
} from "../charts/svg.js";
import { ALL_EVEN, type HeatMap, levelOf, ticksOf } from "./heat-map.js";
import { type Bars, multiple, type Part, viewOf } from "./view.js";

const LEFT = 56;
const LINE = 16;
const WIDEST_CELL = 40;
const BAR_HEIGHT = 90;
export const WIDE = 1080;

function legend({ levels, rows }: HeatMap, width: number): Chart {
  if (rows.length === 0) return paragraph(ALL_EVEN, width, { tone: "muted" });
  return legendChart(
    levels.map(({ label, tone, opacity }) => [label, { fill: tone, stroke: "grid", opacity }]),
    width,
  );
}

const side = (y: number, text: string) => label(LEFT - 6, y, text, { anchor: "end", tone: "muted", size: 10 });

const cellWidth = ({ columns }: HeatMap, room: number) => Math.min(WIDEST_CELL, (room - LEFT) / columns);

function cells(map: HeatMap, top: number, width: number, height: number): string[] {
  return map.rows.flatMap(({ layer, start, values, rankOf }, row) => {
    const boxOf = (column: number, span: number) => ({
      x: LEFT + column * width,
      y: top + row * height,
      width: span * width,
      height,
    });
    const marked = values.map((value, at) => {
      const { tone, opacity, weight } = levelOf(map, value);
      // Cells at the ordinary level are left as background, which keeps a large model's file small.
      if (weight === 0) return "";
      const place = `layer ${layer}, ${map.of} ${start + at}${rankOf ? `, rank ${rankOf(at)}` : ""}`;
      return shape("rect", { ...boxOf(start + at, 1), fill: tone, opacity }, tooltip(`${place}: ${multiple(value)}`));
    });
    return [
      shape("rect", { ...boxOf(start, values.length), fill: "panel", "shape-rendering": "crispEdges" }),
      ...marked,
    ];
  });
}

function plot(map: HeatMap, room: number): Chart {
  const { columns, axes, rows, title } = map;
  const [width, height] = [cellWidth(map, room), rows.length > 24 ? 13 : 22];
  const top = axes.length * LINE + 2;
  const bottom = top + rows.length * height;
  const ticks = ticksOf(map, (textWidth(String(columns)) + 10) / width);
  const body = [
    ...cells(map, top, width, height),
    ...ticks.map((column) =>
      shape("path", { d: `M${(LEFT + column * width).toFixed(2)} 0V${bottom}`, stroke: "grid" }),
    ),
    ...axes.flatMap(({ name, size }, at) => [
      side(at * LINE + 8, name),
      ...ticks.map((column) => label(LEFT + column * width + 3, at * LINE + 8, String(column / size), { size: 10 })),
    ]),
    ...rows.map(({ layer }, row) => side(top + (row + 0.5) * height, `layer ${layer}`)),
  ];
  return { width: room, height: bottom, title, body: body.join("") };
}

/** Each rank's bar stands above its column of the map. */
function barChart({ ratios, most }: Bars, map: HeatMap, room: number): Chart {
  const width = cellWidth(map, room);
  const yOf = (ratio: number) => LINE + BAR_HEIGHT * (1 - ratio / most);
  const highest = argMax(ratios);
  const bars = ratios.map((ratio, rank) => {
    const box = { x: LEFT + (rank + 0.1) * width, y: yOf(ratio), width: 0.8 * width, height: yOf(0) - yOf(ratio) };
    const bar = shape(
      "rect",
      { ...box, fill: ratio >= HOT ? "worse" : "neutral" },
      tooltip(`rank ${rank}, all layers: ${multiple(ratio)}`),
    );
    if (width < WIDEST_CELL && rank !== highest) return bar;
    const x = Math.min(LEFT + (rank + 0.5) * width, room - 16);
    return bar + label(x, yOf(Math.max(1, ratio)) - 8, multiple(ratio), { anchor: "middle", size: 10 });
  });
  const mean = { x1: LEFT, x2: LEFT + ratios.length * width, y1: yOf(1), y2: yOf(1), "stroke-dasharray": "3 3" };
  const body = [...bars, shape("line", { ...mean, stroke: "ink" }), side(yOf(1), "mean")];
  return { width: room, height: yOf(0), title: "", body: body.join("") };
}

export function heatChart({ map, bars }: Part, width: number): Chart {
  const charts = [...(bars ? [barChart(bars, map, width)] : []), plot(map, width), legend(map, width)];
  return { ...stacked(charts, 6), title: map.title };
}

export function expertsSvg(report: ExpertReport): string {
  const { headline, lines, parts } = viewOf(report);
  const blocks = [
    paragraph(headline, WIDE, { size: 16, bold: true }),
    paragraph(lines, WIDE, { size: 12 }),
    ...parts.flatMap((part) => [paragraph(part.map.title, WIDE, { size: 13, bold: true }), heatChart(part, WIDE)]),
  ];
  return svgFile(stacked(blocks, 12));
}
