import type { Tone } from "../charts/svg.js";
import { notACommand, visible } from "../escape.js";
import { grid, type Paint, painter } from "../terminal-text.js";
import { type HeatMap, type Level, levelOf, ticksOf } from "./heat-map.js";
import { type ExpertReport, viewOf } from "./view.js";

/** The most cells in a row, so that it fits 80 columns together with the layer's number. */
const MAX_COLUMNS = 72;
const MARGIN = 6;
const COLOURS: Partial<Record<Tone, Parameters<Paint>[0]>> = { worse: "red", better: "blue" };

function painted(text: string, { tone }: Level, paint: Paint): string {
  return paint(COLOURS[tone] ?? "dim", text);
}

/** A cell shows the most extreme level among its experts, since their mean would hide one overloaded expert. */
function cellsOf(map: HeatMap, values: number[], share: number): Level[] {
  return Array.from({ length: Math.ceil(values.length / share) }, (_, cell) =>
    values
      .slice(cell * share, (cell + 1) * share)
      .map((value) => levelOf(map, value))
      .reduce((most, level) => (level.weight > most.weight ? level : most)),
  );
}

function heatLines(map: HeatMap, paint: Paint): string[] {
  const { experts, ranks } = map;
  const share = 2 ** Math.max(0, Math.ceil(Math.log2(experts / MAX_COLUMNS)));
  const width = Math.max(1, Math.min(4, Math.floor(MAX_COLUMNS / experts)));
  const ticks = ticksOf(map, ((String(experts).length + 2) * share) / width);
  const axis = (name: string, numberOf: (expert: number) => number) =>
    ticks.reduce(
      (line, expert) => line.padEnd(MARGIN + 2 + Math.floor(expert / share) * width) + numberOf(expert),
      name.padStart(MARGIN),
    );
  const rows = map.rows.map(({ layer, values }) => {
    const cells = cellsOf(map, values, share).map((level) => painted(level.glyph.repeat(width), level, paint));
    return `${String(layer).padStart(MARGIN)}  ${cells.join("")}`;
  });
  return [
    paint("bold", map.title) + (share > 1 ? ` (${share} experts a cell)` : ""),
    ...(ranks && ranks > 1 ? [axis("rank", (expert) => expert / (experts / ranks))] : []),
    axis("expert", (expert) => expert),
    ...rows,
    `  ${map.levels.map((level) => `${painted(level.glyph, level, paint)} ${level.label}`).join("  ")}`,
  ];
}

export async function expertsTerminal(report: ExpertReport, colour: boolean): Promise<string> {
  const paint = painter(colour);
  const { headline, lines, parts } = viewOf(report);
  const blocks = [[paint("bold", headline), ...lines.map((line) => notACommand(visible(line)))]];
  for (const { map, table } of parts) {
    const [header = "", ...rows] = await grid(table, table[0]?.map(Boolean));
    blocks.push(heatLines(map, paint), [paint("dim", header), ...rows]);
  }
  return `${blocks.map((block) => block.join("\n")).join("\n\n")}\n`;
}
