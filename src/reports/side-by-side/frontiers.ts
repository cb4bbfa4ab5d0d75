// The frontiers of the serving sweeps among several files: each later file against the first, or one file alone.

import type { SideBySide } from "../../model/analyses/side-by-side.js";
import { type Frontier, frontierChart, frontierLegend, frontierTitle } from "../charts/frontier.js";
import { type Chart, stacked, textChart } from "../charts/svg.js";
import { frontiersIn } from "../comparison/frontier.js";
import { fileNames } from "../naming.js";

function blockOf(frontier: Frontier, width: number): Chart {
  const heading = textChart([frontierTitle(frontier)], width, { size: 14, bold: true });
  const legend = textChart([frontierLegend(frontier)], width, { size: 11, tone: "muted" });
  const chart = frontierChart(frontier, width);
  return { ...stacked([heading, legend, chart], 6), title: chart.title };
}

export function frontierBlocks({ files, rows, gpus = [] }: SideBySide, width: number): Chart[] {
  const names = fileNames(files);
  const numberOr = (figure: unknown) => (typeof figure === "number" ? figure : null);
  return names.flatMap((name, at) => {
    if (at === 0 && names.length > 1) return [];
    const sides = rows.map(({ figures, ...row }) => ({
      ...row,
      baseline: at > 0 ? numberOr(figures[0]) : null,
      current: numberOr(figures[at]),
    }));
    const labels = { baseline: names[0] ?? name, current: name };
    return frontiersIn(sides, { baseline: gpus[0], current: gpus[at] }).map((one) =>
      blockOf({ ...one, labels }, width),
    );
  });
}
