// Charts flowed over numbered A4 pages, as vectors and real text.

import { buffer } from "node:stream/consumers";
import { type Chart, fitted, label, placed, stacked, svgOf } from "./charts/svg.js";
import { PDF_GAP, PDF_HEIGHT, PDF_WIDTH, type PdfOptions } from "./paper.js";
import { fontsFor } from "./pdf-fonts.js";

const A4 = { width: 595.28, height: 841.89 };
const MARGIN = 40;
/** The whole sheet, in a chart's pixels. */
const SHEET = { width: PDF_WIDTH + 2 * MARGIN, height: ((PDF_WIDTH + 2 * MARGIN) * A4.height) / A4.width };

/** A block that is too large for a page is scaled down, and not cut. */
function shrunk(block: Chart): Chart {
  const scale = Math.min(PDF_WIDTH / block.width, PDF_HEIGHT / block.height);
  if (scale >= 1) return block;
  const body = `<g transform="scale(${scale})">${block.body}</g>`;
  return { ...block, width: block.width * scale, height: block.height * scale, body };
}

function pagesOf(blocks: Chart[]): Chart[][] {
  let [page, used]: [Chart[], number] = [[], 0];
  const pages = [page];
  for (const block of blocks) {
    if (page.length > 0 && used + block.height > PDF_HEIGHT) {
      [page, used] = [[], 0];
      pages.push(page);
    }
    page.push(block);
    used += block.height + PDF_GAP;
  }
  return pages;
}

function sheetOf(blocks: Chart[], title: string, number: string): string {
  const [y, style] = [SHEET.height - 34, { size: 10, tone: "muted" }] as const;
  const footer =
    label(MARGIN, y, fitted(title, PDF_WIDTH - 140, style), style) +
    label(MARGIN + PDF_WIDTH, y, number, { ...style, anchor: "end" });
  const body = placed(MARGIN, MARGIN, stacked(blocks, PDF_GAP)).replace(/<title>[^<]*<\/title>/g, "") + footer;
  return svgOf({ ...SHEET, title, body });
}

export async function pdfOf(
  blocks: Chart[],
  { title, font, warn }: PdfOptions & { title: string },
): Promise<Uint8Array> {
  const [{ default: Document }, { default: draw }] = await Promise.all([import("pdfkit"), import("svg-to-pdfkit")]);
  const info = { Title: title, Creator: "pacegate" };
  const document = new Document({ autoFirstPage: false, displayTitle: true, lang: "en", info });
  const fonts = fontsFor(document, font);
  const pages = pagesOf(blocks.map(shrunk));
  for (const [index, page] of pages.entries()) {
    document.addPage({ size: "A4", margin: 0 });
    const sheet = fonts.applied(sheetOf(page, title, `Page ${index + 1} of ${pages.length}`));
    draw(document, sheet, 0, 0, { ...A4, preserveAspectRatio: "xMinYMin meet", fontCallback: fonts.pick });
  }
  document.end();
  const warning = fonts.warning();
  if (warning) warn?.(warning);
  return buffer(document);
}
