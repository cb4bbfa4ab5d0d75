// A comparison as an SVG picture or a PDF. Both are stacks of the same blocks.

import { VERDICTS } from "../../model/comparison.js";
import { capitalised, grouped, plural } from "../../model/text/words.js";
import { barLegend, changeBars } from "../charts/change-bars.js";
import {
  type Chart,
  captionBlock,
  figureBlock,
  paragraph,
  placed,
  shape,
  stacked,
  svgFile,
  type TextStyle,
} from "../charts/svg.js";
import { PDF_HEIGHT, PDF_WIDTH, pdfOf } from "../pdf.js";
import type { ComparisonReport, FontOptions } from "../report.js";
import { type DisplayRow, hasMoved } from "./display-row.js";
import { MAX_BARS, type View, viewOf } from "./view.js";

const MAX_LINES = 8;

function sentence(text: string, style: TextStyle = {}, width = PDF_WIDTH): Chart {
  return paragraph(text, width, { size: 12, lines: MAX_LINES, ...style });
}

function verdictBlock({ word, tone, headline, waivers, context, pattern }: View): Chart {
  const inner = PDF_WIDTH - 16;
  const words = stacked(
    [
      sentence(`${word}: ${headline}`, { size: 19, bold: true, tone }, inner),
      ...waivers.slice(0, 3).map((line) => sentence(line, { bold: true, tone: "doubt" }, inner)),
      ...context.slice(0, 6).map((line) => sentence(line, { tone: "muted" }, inner)),
      ...(pattern ? [sentence(pattern, { bold: true }, inner)] : []),
    ],
    4,
  );
  const stripe = shape("rect", { width: 4, height: words.height, fill: tone });
  return { ...words, width: PDF_WIDTH, body: stripe + placed(16, 0, words) };
}

function closingBlocks({ shared, uncounted, warnings, advice }: View): Chart[] {
  return [
    ...[shared ?? [], uncounted].flat().map((line) => sentence(line, { size: 11, tone: "muted" })),
    ...warnings.map((warning) => sentence(warning, { tone: "doubt" })),
    ...advice.map((line) => sentence(line.replaceAll("`", ""))),
  ];
}

const MAX_WARNINGS = 3;

/** One picture with the verdict, the bar chart, and the first of the other figures. */
export function comparisonSvg(report: ComparisonReport): string {
  const view = viewOf(report);
  const more = view.warnings.length - MAX_WARNINGS;
  const warnings = [
    ...view.warnings.slice(0, MAX_WARNINGS),
    ...(more > 0 ? [`And ${plural(more, "more warning")}.`] : []),
  ];
  const closing = stacked(closingBlocks({ ...view, warnings }), 6);
  const figures = view.figures.slice(0, 2).map((figure) => figureBlock(figure, PDF_WIDTH));
  return svgFile(stacked([verdictBlock(view), ...figures, closing], 20));
}

/** Lists are cut into half-page blocks, so that one can start halfway down a page. */
const BLOCK_HEIGHT = PDF_HEIGHT / 2 - 8;
/** The most rows listed for one verdict, about fifty pages. A million would take an hour and exhaust Node's memory. */
const MAX_LISTED = 2000;

/** Lists the rows of one verdict, of which there are `total`. If all have the same reason, it is printed once. */
function listing(rows: DisplayRow[], total: number, among: DisplayRow[]): Chart[] {
  if (!rows[0]) return [];
  const { verdict, reason } = rows[0];
  const same = rows.every((row) => row.reason === reason);
  const cut = total > rows.length ? `: the first ${grouped(rows.length)}; --out report.json holds all` : "";
  const heading = `${capitalised(verdict)} (${grouped(total)})${cut}`;
  const barred = rows.some(({ change }) => change !== null);
  const legend = barLegend(rows);
  const caption = captionBlock({ heading, legend: same ? `Why: ${reason}. ${legend}` : legend }, PDF_WIDTH);
  const listed = same ? rows.map((row) => ({ ...row, reason: "" })) : rows;
  const charts = changeBars(listed, {
    width: PDF_WIDTH,
    height: BLOCK_HEIGHT,
    remarks: true,
    among: barred ? among : rows,
  });
  return charts.map((chart, at) => (at === 0 ? stacked([caption, chart], 8) : chart));
}

export function comparisonPdf(report: ComparisonReport, options: FontOptions): Promise<Uint8Array> {
  // The lists hold every row, so the chart need not.
  const view = viewOf({ ...report, all: false });
  const rows = report.all ? view.rows : view.rows.filter(hasMoved);
  const groups = VERDICTS.map((verdict) => rows.filter((row) => row.verdict === verdict));
  const drawn = groups.flatMap((group) => group.slice(0, MAX_LISTED));
  const lists = groups.flatMap((group) => listing(group.slice(0, MAX_LISTED), group.length, drawn));
  const figures = view.figures.map((figure) => figureBlock(figure, PDF_WIDTH));
  // A short list shows the same bars as the summary chart, so it replaces that chart.
  const short = rows.length > 0 && rows.length <= MAX_BARS;
  const charts = short ? [...lists, ...figures.slice(1)] : [...figures, ...lists];
  const title = `${report.labels.current} against ${report.labels.baseline}`;
  return pdfOf([verdictBlock(view), ...closingBlocks(view), ...charts], title, options);
}
