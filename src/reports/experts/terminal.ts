import { type ExpertReport, HOT } from "../../model/analyses/experts.js";
import type { Tone } from "../charts/svg.js";
import { logLine } from "../escape.js";
import { grid, type Paint, painter } from "../terminal-text.js";
import { ALL_EVEN, type HeatMap, type Level, levelOf, ticksOf } from "./heat-map.js";
import { type Bars, multiple, viewOf } from "./view.js";

/** The most cells in a row, so that it fits 80 columns together with the layer's number. */
const MAX_COLUMNS = 72;
const MARGIN = 6;
const BAR_COLUMNS = 48;
const COLOURS: Partial<Record<Tone, Parameters<Paint>[0]>> = { worse: "red", better: "blue" };

function painted(text: string, { tone }: Level, paint: Paint): string {
  return paint(COLOURS[tone] ?? "dim", text);
}

/** A cell shows the most extreme level among its columns, since their mean would hide one overloaded expert. */
function cellsOf(map: HeatMap, { start, values }: HeatMap["rows"][number], share: number): (Level | undefined)[] {
  const cells: (Level | undefined)[] = Array.from({ length: Math.ceil((start + values.length) / share) });
  for (const [at, value] of values.entries()) {
    const [cell, level] = [Math.floor((start + at) / share), levelOf(map, value)];
    if (level.weight > (cells[cell]?.weight ?? -1)) cells[cell] = level;
  }
  return cells;
}

function barLines({ ratios, most }: Bars, paint: Paint): string[] {
  const lengthOf = (ratio: number) => Math.round((ratio / most) * BAR_COLUMNS);
  return [
    paint("dim", `${"rank".padStart(MARGIN)}  in all layers`),
    ...ratios.map((ratio, rank) => {
      const bar = paint(ratio >= HOT ? "red" : "dim", "■".repeat(lengthOf(ratio)));
      return `${String(rank).padStart(MARGIN)}  ${multiple(ratio).padStart(multiple(most).length)} ${bar}`;
    }),
    "",
  ];
}

function heatLines(map: HeatMap, bars: Bars | undefined, paint: Paint): string[] {
  const { columns } = map;
  const share = 2 ** Math.max(0, Math.ceil(Math.log2(columns / MAX_COLUMNS)));
  const width = Math.max(1, Math.min(4, Math.floor(MAX_COLUMNS / columns)));
  const ticks = ticksOf(map, ((String(columns).length + 2) * share) / width);
  const axes = map.axes.map(({ name, size }) =>
    ticks.reduce(
      (line, column) => line.padEnd(MARGIN + 2 + Math.floor(column / share) * width) + column / size,
      name.padStart(MARGIN),
    ),
  );
  const rows = map.rows.map((row) => {
    const cells = cellsOf(map, row, share).map((level) =>
      level ? painted(level.glyph.repeat(width), level, paint) : " ".repeat(width),
    );
    return `${String(row.layer).padStart(MARGIN)}  ${cells.join("")}`;
  });
  const legend = map.levels.map((level) => `${painted(level.glyph, level, paint)} ${level.label}`).join("  ");
  return [
    paint("bold", map.title) + (share > 1 ? ` (${share} ${map.of}s a cell)` : ""),
    ...(bars ? barLines(bars, paint) : []),
    ...(rows.length > 0 ? [...axes, ...rows, legend] : [ALL_EVEN]),
  ];
}

export async function expertsTerminal(report: ExpertReport, { colour = false }): Promise<string> {
  const paint = painter(colour);
  const { headline, lines, parts } = viewOf(report);
  const blocks = [[paint("bold", logLine(headline)), ...lines.map(logLine)]];
  for (const { map, bars, table } of parts) {
    blocks.push(heatLines(map, bars, paint));
    if (!table) continue;
    const [header = "", ...rows] = await grid(table, table[0]?.map(Boolean));
    blocks.push([paint("dim", header), ...rows]);
  }
  return `${blocks.map((block) => block.join("\n")).join("\n\n")}\n`;
}
