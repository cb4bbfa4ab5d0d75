// Cuts the charts into blocks that fill pages. Each block has the metric, the legend and the axis.

import { scaleFor } from "../../model/words.js";
import { AXIS_HEIGHT, type BarGroup, GroupedBars, legendChart } from "../charts/grouped-bars.js";
import { type Chart, stacked, textChart } from "../charts/svg.js";
import { PDF_GAP, PDF_HEIGHT } from "../pdf.js";
import type { Outline, Section } from "./outline.js";

const SPACING = 6;

export function titleBlock({ title, notes }: Outline, width: number): Chart {
  const heading = textChart([title], width, { size: 20, bold: true });
  return stacked([heading, textChart(notes, width, { size: 11, tone: "muted" })], SPACING);
}

function headOf(section: Section, scale: number, continued: boolean, { extent, files, width }: GroupedBars): Chart {
  const { metric, direction, unit, scales, summary } = section;
  const shown = scaleFor(Math.max(-extent[0], extent[1]), unit).unit;
  const title = `${metric}${shown && ` (${shown})`}: ${direction}`;
  const remarks = [
    ...(scales.length > 1
      ? [`Scale ${scale + 1} of ${scales.length}: configurations of similar size share an axis.`]
      : []),
    ...(continued ? ["Continued."] : []),
  ];
  const parts = [
    textChart([title], width, { size: 14, bold: true }),
    textChart(scale === 0 && !continued ? summary : [], width, { size: 11 }),
    textChart(remarks.length > 0 ? [remarks.join(" ")] : [], width, { size: 11, tone: "muted" }),
    legendChart(files, width),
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
