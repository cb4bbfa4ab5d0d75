import { stacked, svgFile } from "../charts/svg.js";
import { PDF_WIDTH, pdfOf } from "../pdf.js";
import type { Content } from "../registry.js";
import type { PdfOptions } from "../report.js";
import { chartBlocks, titleBlock } from "./blocks.js";
import type { Outline } from "./outline.js";

async function pdfReport(outline: Outline, options: PdfOptions): Promise<Content> {
  const title = titleBlock(outline, PDF_WIDTH);
  const blocks = [title, ...chartBlocks(outline.sections, outline.files, PDF_WIDTH, title.height)];
  return pdfOf(blocks, { ...options, title: outline.title });
}

function svgReport(outline: Outline): Content {
  const charts = chartBlocks(outline.sections, outline.files, PDF_WIDTH);
  return svgFile(stacked([titleBlock(outline, PDF_WIDTH), ...charts]));
}

/** The reports of several files, by the extension that `--out` picks them with. */
export const SIDE_BY_SIDE_REPORTS: Record<string, (outline: Outline, pdf: PdfOptions) => Content | Promise<Content>> = {
  ".pdf": pdfReport,
  ".html": async (outline) => (await import("./html.js")).sideBySideHtml(outline),
  ".svg": svgReport,
};
