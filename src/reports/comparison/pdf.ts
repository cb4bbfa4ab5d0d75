import { VERDICTS } from "../../model/comparison.js";
import { capitalised, grouped } from "../../model/words.js";
import { barLegend, changeBars } from "../charts/change-bars.js";
import { type Chart, stacked } from "../charts/svg.js";
import { PDF_HEIGHT, PDF_WIDTH } from "../paper.js";
import { pdfOf } from "../pdf.js";
import type { ComparisonReport } from "../report.js";
import { captionOf, closingBlocks, figureBlock, verdictBlock } from "./blocks.js";
import { hasMoved, type Shown } from "./shown.js";
import { MOST_BARS, viewOf } from "./view.js";

/** Two blocks fill a page, so that a list can start halfway down one. */
const BLOCK_HEIGHT = PDF_HEIGHT / 2 - 8;
/** Of one verdict, which is some fifty pages. A million rows would take an hour, and more memory than Node has. */
const MOST_LISTED = 2000;

/** The rows of one verdict, out of `total`. A reason that they share is said once. */
function listing(rows: Shown[], total: number, among: Shown[]): Chart[] {
  if (!rows[0]) return [];
  const { verdict, reason } = rows[0];
  const same = rows.every((row) => row.reason === reason);
  const cut = total > rows.length ? `: the first ${grouped(rows.length)}; --out report.json holds all` : "";
  const heading = `${capitalised(verdict)} (${grouped(total)})${cut}`;
  const barred = rows.some(({ change }) => change !== null);
  const legend = barLegend(rows);
  const caption = captionOf(heading, same ? `Why: ${reason}. ${legend}` : legend);
  const listed = same ? rows.map((row) => ({ ...row, reason: "" })) : rows;
  const charts = changeBars(listed, {
    width: PDF_WIDTH,
    height: BLOCK_HEIGHT,
    remarks: true,
    among: barred ? among : rows,
  });
  return charts.map((chart, at) => (at === 0 ? stacked([caption, chart], 8) : chart));
}

export function comparisonPdf(report: ComparisonReport): Promise<Uint8Array> {
  const view = viewOf(report);
  const rows = report.all ? view.rows : view.rows.filter(hasMoved);
  const groups = VERDICTS.map((verdict) => rows.filter((row) => row.verdict === verdict));
  const drawn = groups.flatMap((group) => group.slice(0, MOST_LISTED));
  const lists = groups.flatMap((group) => listing(group.slice(0, MOST_LISTED), group.length, drawn));
  const figures = view.figures.map(figureBlock);
  // A short list says all that the summary's bars would.
  const short = rows.length > 0 && rows.length <= MOST_BARS;
  const charts = short ? [...lists, ...figures.slice(1)] : [...figures, ...lists];
  const title = `${report.labels.current} against ${report.labels.baseline}`;
  return pdfOf([verdictBlock(view), ...closingBlocks(view), ...charts], { title, ...report.pdf });
}
