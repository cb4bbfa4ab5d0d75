import type { RankReport, RankTimes } from "../../model/analyses/ranks.js";
import type { Explanation } from "../../model/profile.js";
import { valueAxis } from "../charts/axis.js";
import {
  type Chart,
  fitted,
  label,
  placed,
  shape,
  stacked,
  svgFile,
  type TextStyle,
  textChart,
  textWidth,
  tooltip,
} from "../charts/svg.js";
import { causeSentence, closingOf } from "../explain/wording.js";
import {
  headlineOf,
  kernelTable,
  kindTable,
  type Panel,
  type Part,
  panelsOf,
  scopeOf,
  shownRanks,
  type Table,
  time,
  totalOf,
  WHY_TITLE,
} from "./view.js";

const ROW = 20;
const LEGEND_HEIGHT = 24;
const FILE_WIDTH = 760;
const FIGURE_WIDTH = 80;

function legendOf(parts: Part[], left: number): string {
  let [x, body] = [left, ""];
  for (const { key, tone } of parts) {
    body += shape("rect", { x, y: 3, width: 10, height: 10, fill: tone }) + label(x + 14, 8, key);
    x += textWidth(key) + 28;
  }
  return body;
}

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
  const body = legendOf(parts, left) + placed(left, LEGEND_HEIGHT, { body: axis.body + rows.join("") });
  return { width, height: LEGEND_HEIGHT + plot.height + axis.margin, title, body };
}

const paragraph = (text: string, style: TextStyle) => textChart([text], FILE_WIDTH, { size: 11, ...style });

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
  // Labels escape their own text.
  const asIs = (text: string) => text;
  const causes = explanation.causes.map((cause, at) => `${at + 1}. ${causeSentence(cause, explanation, asIs, asIs)}`);
  return { ...textChart([...causes, ...closingOf(explanation)], FILE_WIDTH, { size: 11 }), title: WHY_TITLE };
}

export function ranksSvg(report: RankReport, all: boolean): string {
  const ranks = shownRanks(report, all);
  const heading = [
    paragraph(headlineOf(report), { size: 16, bold: true }),
    paragraph(`${report.reason} ${scopeOf(report, ranks.length)}`, { tone: "muted" }),
    ...report.warnings.map((warning) => paragraph(`Warning: ${warning}`, { tone: "doubt" })),
  ];
  const sections = [
    ...panelsOf(report).map((panel) => panelChart(panel, ranks, report.straggler, FILE_WIDTH)),
    ...(report.explanation ? [causesChart(report.explanation)] : []),
    ...[...kindTable(report), ...kernelTable(report, all)].map(tableChart),
  ].map((chart) => stacked([paragraph(chart.title, { size: 12, bold: true }), chart], 6));
  return svgFile(stacked([stacked(heading, 4), ...sections], 20));
}
