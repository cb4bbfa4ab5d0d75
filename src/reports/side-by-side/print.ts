import type { SideBySide } from "../../model/analyses/side-by-side.js";
import { stacked, svgFile } from "../charts/svg.js";
import { PDF_WIDTH, pdfOf } from "../pdf.js";
import type { FontOptions } from "../report.js";
import { chartBlocks, frontierBlocks, titleBlock } from "./blocks.js";
import { outlineOf } from "./outline.js";

export async function sideBySidePdf(
  files: SideBySide,
  { all, ...options }: FontOptions & { all?: boolean },
): Promise<Uint8Array> {
  const outline = outlineOf(files, all);
  const title = titleBlock(outline, PDF_WIDTH);
  const blocks = [
    title,
    ...chartBlocks(outline.sections, outline.files, PDF_WIDTH, title.height),
    ...frontierBlocks(files, PDF_WIDTH),
  ];
  return pdfOf(blocks, outline.title, options);
}

export function sideBySideSvg(files: SideBySide, all?: boolean): string {
  const outline = outlineOf(files, all);
  const charts = chartBlocks(outline.sections, outline.files, PDF_WIDTH);
  return svgFile(stacked([titleBlock(outline, PDF_WIDTH), ...frontierBlocks(files, PDF_WIDTH), ...charts]));
}
