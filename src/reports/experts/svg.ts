import { type Chart, label, shape, stacked, svgFile, textChart, textWidth, tooltip } from "../charts/svg.js";
import { type HeatMap, levelOf, ticksOf } from "./heat-map.js";
import { type ExpertReport, viewOf } from "./view.js";

const LEFT = 56;
const LINE = 16;
const WIDEST_CELL = 40;
export const WIDE = 1080;

function legend({ levels }: HeatMap, width: number): Chart {
  let [x, y, body] = [0, 0, ""];
  for (const { label: text, tone, opacity } of levels) {
    const room = 16 + textWidth(text);
    if (x + room > width) [x, y] = [0, y + LINE + 2];
    body += shape("rect", { x: x + 1, y: y + 2, width: 11, height: 11, fill: tone, stroke: "grid", opacity });
    body += label(x + 16, y + 8, text, { tone: "muted" });
    x += room + 14;
  }
  return { width, height: y + LINE, title: "", body };
}

function cells(map: HeatMap, top: number, width: number, height: number): string[] {
  const rankOf = (expert: number) => (map.ranks ? `, rank ${Math.floor(expert / (map.experts / map.ranks))}` : "");
  return map.rows.flatMap(({ layer, values }, row) =>
    values.map((value, expert) => {
      const { tone, opacity, weight } = levelOf(map, value);
      // Cells at the ordinary level are left as background, which keeps a large model's file small.
      if (weight === 0) return "";
      const box = { x: LEFT + expert * width, y: top + row * height, width, height, fill: tone, opacity };
      return shape("rect", box, tooltip(`layer ${layer}, expert ${expert}${rankOf(expert)}: ${value.toFixed(2)}x`));
    }),
  );
}

function plot(map: HeatMap, room: number): Chart {
  const { experts, ranks, rows, title } = map;
  const [width, height] = [Math.min(WIDEST_CELL, (room - LEFT) / experts), rows.length > 24 ? 13 : 22];
  const axes: [string, number][] = [["expert", 1]];
  if (ranks && ranks > 1) axes.unshift(["rank", experts / ranks]);
  const top = axes.length * LINE + 2;
  const bottom = top + rows.length * height;
  const ticks = ticksOf(map, (textWidth(String(experts)) + 10) / width);
  const side = (y: number, text: string) => label(LEFT - 6, y, text, { anchor: "end", tone: "muted", size: 10 });
  const body = [
    shape("rect", { x: LEFT, y: top, width: experts * width, height: bottom - top, fill: "panel" }),
    ...cells(map, top, width, height),
    ...ticks.map((expert) =>
      shape("path", { d: `M${(LEFT + expert * width).toFixed(2)} 0V${bottom}`, stroke: "grid" }),
    ),
    ...axes.flatMap(([name, size], at) => [
      side(at * LINE + 8, name),
      ...ticks.map((expert) => label(LEFT + expert * width + 3, at * LINE + 8, String(expert / size), { size: 10 })),
    ]),
    ...rows.map(({ layer }, row) => side(top + (row + 0.5) * height, `layer ${layer}`)),
  ];
  return { width: room, height: bottom, title, body: body.join("") };
}

export function heatChart(map: HeatMap, width: number): Chart {
  return { ...stacked([legend(map, width), plot(map, width)], 8), title: map.title };
}

export function expertsSvg(report: ExpertReport): string {
  const { headline, lines, parts } = viewOf(report);
  const maps = parts.flatMap(({ map }) => [
    textChart([map.title], WIDE, { size: 13, bold: true }),
    heatChart(map, WIDE),
  ]);
  return svgFile(
    stacked([textChart([headline], WIDE, { size: 16, bold: true }), textChart(lines, WIDE, { size: 12 }), ...maps], 12),
  );
}
