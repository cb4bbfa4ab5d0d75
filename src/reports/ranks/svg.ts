import type { RankReport, RankTimes } from "../../model/analyses/ranks.js";
import type { Explanation } from "../../model/profile.js";
import { valueAxis } from "../charts/axis.js";
import {
  type Chart,
  fitted,
  headingBlock,
  label,
  legendChart,
  paragraph,
  placed,
  shape,
  stacked,
  svgFile,
  type TextStyle,
  textWidth,
  tooltip,
} from "../charts/svg.js";
import { causeSentence, closingOf } from "../explain/wording.js";
import {
  headlineOf,
  kernelTable,
  kindTable,
  type Panel,
  panelsOf,
  scopeOf,
  shownRanks,
  type Table,
  time,
  totalOf,
  WHY_TITLE,
} from "./view.js";

const ROW = 20;
const FILE_WIDTH = 760;
const FIGURE_WIDTH = 80;

export function panelChart(
  { title, parts }: Panel,
  ranks: RankTimes[],
  straggler: number | null,
  width: number,
): Chart {
  const left = Math.ceil(textWidth(`→ rank ${ranks.at(-1)?.rank}`, { bold: true })) + 8;
  const plot = { width: width - left - 24, height: ranks.length * ROW };
  const axis = valueAxis({ ...plot, values: ranks.map((rank) => totalOf(rank, parts)), unit: "s" });
  const rows = ranks.map((rank, row) => {
    const slow = rank.rank === straggler;
    const style: TextStyle = { anchor: "end", bold: slow, tone: slow ? "worse" : "ink" };
    const bars = parts.map(({ key, tone }, at) => {
      const x = axis.at(totalOf(rank, parts.slice(0, at)));
      const box = { x, y: row * ROW + 3, width: axis.at(rank[key]), height: ROW - 6, fill: tone };
      return shape("rect", box, tooltip(`rank ${rank.rank}: ${key} ${time(rank[key])}`));
    });
    return label(-8, (row + 0.5) * ROW, `${slow ? "→ " : ""}rank ${rank.rank}`, style) + bars.join("");
  });
  const legend = legendChart(
    parts.map(({ key, tone }) => [key, { fill: tone }]),
    width - left,
  );
  const top = legend.height + 9;
  const body = placed(left, 0, legend) + placed(left, top, { body: axis.body + rows.join("") });
  return { width, height: top + plot.height + axis.margin, title, body };
}

function tableChart({ title, header, rows }: Table): Chart {
  const nameWidth = FILE_WIDTH - (header.length - 1) * FIGURE_WIDTH;
  const lines = (rows.length > 0 ? [header, ...rows] : []).map(([name = "", ...figures], row) => {
    const [y, tone] = [(row + 0.5) * ROW, row === 0 ? "muted" : "ink"] as const;
    const cells = figures.map((figure, at) =>
      label(nameWidth + (at + 1) * FIGURE_WIDTH, y, figure, { anchor: "end", tone }),
    );
    const rule = shape("line", { x1: 0, x2: FILE_WIDTH, y1: y + ROW / 2, y2: y + ROW / 2, stroke: "grid" });
    return label(0, y, fitted(name, nameWidth), { tone }) + cells.join("") + rule;
  });
  return { width: FILE_WIDTH, height: lines.length * ROW, title, body: lines.join("") };
}

function causesChart(explanation: Explanation): Chart {
  // Labels escape their own text, so the sentences are left as they are.
  const causes = explanation.causes.map(
    (cause, at) => `${at + 1}. ${causeSentence(cause, explanation, String, String)}`,
  );
  return { ...paragraph([...causes, ...closingOf(explanation)], FILE_WIDTH), title: WHY_TITLE };
}

export function ranksSvg(report: RankReport, all: boolean): string {
  const ranks = shownRanks(report, all);
  const scope = `${report.reason} ${scopeOf(report, ranks.length)}`;
  const sections = [
    ...panelsOf(report).map((panel) => panelChart(panel, ranks, report.straggler, FILE_WIDTH)),
    ...(report.explanation ? [causesChart(report.explanation)] : []),
    ...[...kindTable(report), ...kernelTable(report, all)].map(tableChart),
  ].map((chart) => stacked([paragraph(chart.title, FILE_WIDTH, { size: 12, bold: true }), chart], 6));
  return svgFile(stacked([headingBlock(headlineOf(report), scope, report.warnings, FILE_WIDTH), ...sections], 20));
}
