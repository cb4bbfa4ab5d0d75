// The blocks of a side-by-side report. A metric's chart is cut to fill pages, and each block repeats its legend and axis.

import type { SideBySide } from "../../model/analyses/side-by-side.js";
import { scaleFor } from "../../model/text/words.js";
import { frontierFigure } from "../charts/frontier.js";
import { AXIS_HEIGHT, type BarGroup, fileLegend, GroupedBars } from "../charts/grouped-bars.js";
import { type Chart, figureBlock, paragraph, stacked } from "../charts/svg.js";
import { frontiersIn } from "../comparison/frontier.js";
import { fileNames } from "../naming.js";
import { PDF_GAP, PDF_HEIGHT } from "../pdf.js";
import type { Outline, Section } from "./outline.js";

const SPACING = 6;

export function titleBlock({ title, notes }: Outline, width: number): Chart {
  const heading = paragraph(title, width, { size: 20, bold: true });
  return stacked([heading, paragraph(notes, width, { tone: "muted" })], SPACING);
}

function headOf(section: Section, scale: number, continued: boolean, { extent, files, width }: GroupedBars): Chart {
  const { metric, direction, unit, scales, summary } = section;
  const shown = scaleFor(Math.max(-extent[0], extent[1]), unit).unit;
  const title = `${metric}${shown && ` (${shown})`}: ${direction}`;
  const remarks = [
    ...(scales.length > 1 ? [`Scale ${scale + 1} of ${scales.length}: benchmarks of similar size share an axis.`] : []),
    ...(continued ? ["Continued."] : []),
  ];
  const parts = [
    paragraph(title, width, { size: 14, bold: true }),
    paragraph(scale === 0 && !continued ? summary : [], width),
    paragraph(remarks.length > 0 ? [remarks.join(" ")] : [], width, { tone: "muted" }),
    fileLegend(files, width),
  ];
  return stacked(
    parts.filter(({ height }) => height > 0),
    SPACING,
  );
}

/** Returns the index just past the last group, from `from` on, that fits into a height of `room`. */
function fitting(groups: BarGroup[], from: number, room: number, bars: GroupedBars): number {
  let [end, used] = [from, 0];
  for (let group = groups[end]; group; group = groups[++end]) {
    used += bars.heightOf(group);
    if (used > room) break;
  }
  return end;
}

/** `used` is the height already taken on the first page. Without it, blocks are limited in height but not paged. */
export function chartBlocks(sections: Section[], files: string[], width: number, used?: number): Chart[] {
  const blocks: Chart[] = [];
  let top = used === undefined ? 0 : used + PDF_GAP;
  for (const section of sections) {
    for (const [scale, groups] of section.scales.entries()) {
      const bars = new GroupedBars(groups, files, section.unit, width);
      for (let from = 0; from < groups.length; ) {
        const head = headOf(section, scale, from > 0, bars);
        const room = PDF_HEIGHT - head.height - 2 * SPACING - AXIS_HEIGHT;
        // If fewer than two groups fit on this page, the chart starts on the next.
        const here = fitting(groups, from, room - top, bars);
        const fits = here >= Math.min(from + 2, groups.length);
        const end = fits ? here : Math.max(from + 1, fitting(groups, from, room, bars));
        const block = stacked([head, bars.chart(groups.slice(from, end), head.title)], 2 * SPACING);
        blocks.push(block);
        if (used !== undefined) top = (top + block.height > PDF_HEIGHT ? 0 : top) + block.height + PDF_GAP;
        from = end;
      }
    }
  }
  return blocks;
}

/** The frontiers of the serving sweeps: each later file against the first, or one file alone. */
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
      figureBlock(frontierFigure({ ...one, labels }), width),
    );
  });
}
