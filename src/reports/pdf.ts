// Lays charts out on numbered A4 pages, as vectors and real text.

import { buffer } from "node:stream/consumers";
import { CAPTION, type Chart, fitted, label, paginate, placed, stacked, svgOf } from "./charts/svg.js";
import { BLANK, dejaVuFonts, fontsFor } from "./fonts.js";
import type { FontOptions } from "./report.js";

/** The usable width and height of a page, in chart pixels. */
export const PDF_WIDTH = 760;
export const PDF_HEIGHT = 1080;
/** The vertical gap between two blocks. */
export const PDF_GAP = 16;

const A4 = { width: 595.28, height: 841.89 };
const MARGIN = 40;
/** The whole sheet, in a chart's pixels. */
const SHEET = { width: PDF_WIDTH + 2 * MARGIN, height: ((PDF_WIDTH + 2 * MARGIN) * A4.height) / A4.width };

/** Scales down a block that is too large for a page. */
function shrunk(block: Chart): Chart {
  const scale = Math.min(PDF_WIDTH / block.width, PDF_HEIGHT / block.height);
  if (scale >= 1) return block;
  const body = `<g transform="scale(${scale})">${block.body}</g>`;
  return { ...block, width: block.width * scale, height: block.height * scale, body };
}

function sheetOf(blocks: Chart[], title: string, number: string): string {
  const y = SHEET.height - 34;
  const footer =
    label(MARGIN, y, fitted(title, PDF_WIDTH - 140, CAPTION), CAPTION) +
    label(MARGIN + PDF_WIDTH, y, number, { ...CAPTION, anchor: "end" });
  const body = placed(MARGIN, MARGIN, stacked(blocks, PDF_GAP)).replace(/<title>[^<]*<\/title>/g, "") + footer;
  return svgOf({ ...SHEET, title, body });
}

export async function pdfOf(blocks: Chart[], title: string, { font, warn }: FontOptions): Promise<Uint8Array> {
  const dejaVu = dejaVuFonts("PDF");
  const [{ default: Document }, { default: draw }] = await Promise.all([import("pdfkit"), import("svg-to-pdfkit")]);
  const info = { Title: title, Creator: "pacegate" };
  const document = new Document({ ...BLANK, displayTitle: true, lang: "en", info });
  const fonts = fontsFor(document, dejaVu, font);
  const pages = paginate(blocks.map(shrunk), PDF_HEIGHT, PDF_GAP);
  for (const [index, page] of pages.entries()) {
    document.addPage({ size: "A4", margin: 0 });
    const sheet = fonts.applied(sheetOf(page, title, `Page ${index + 1} of ${pages.length}`));
    draw(document, sheet, 0, 0, { ...A4, preserveAspectRatio: "xMinYMin meet", fontCallback: fonts.pick });
  }
  document.end();
  const warning = fonts.warning("PDF");
  if (warning) warn?.(warning);
  return buffer(document);
}
