// Lays charts out on numbered A4 pages, as vectors and real text.

import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { PacegateError } from "../model/error.js";
import { plural } from "../model/words.js";
import { CAPTION, type Chart, fitted, label, paginate, placed, stacked, svgOf } from "./charts/svg.js";
import { dejaVuFonts, type Fonts } from "./fonts.js";
import type { PdfOptions } from "./report.js";

/** The usable width and height of a page, in chart pixels. */
export const PDF_WIDTH = 760;
export const PDF_HEIGHT = 1080;
/** The vertical gap between two blocks. */
export const PDF_GAP = 16;

const A4 = { width: 595.28, height: 841.89 };
const MARGIN = 40;
/** pdfkit would start with a page and with Helvetica, whose files the build leaves out. */
const BLANK = { autoFirstPage: false, font: "" };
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
  const [y, style] = [SHEET.height - 34, CAPTION] as const;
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

/** Returns a warning if a PNG of this chart would lack characters. Throws if the user's font cannot be read. */
export async function checkFonts(svg: string, dejaVu: Fonts, font?: string): Promise<string | undefined> {
  const { default: Document } = await import("pdfkit");
  const fonts = fontsFor(new Document(BLANK), dejaVu, font);
  fonts.applied(svg);
  return fonts.warning("PNG");
}

interface Glyphs {
  hasGlyphForCodePoint(codePoint: number): boolean;
}

const FALLBACK = "fallback";

/**
 * Turns a font collection (.ttc) into its first font. Table offsets count from the start of the file, so it is enough
 * to copy the first font's directory there.
 */
function firstFont(file: Buffer): Buffer {
  if (file.toString("latin1", 0, 4) !== "ttcf") return file;
  const start = file.readUInt32BE(12);
  file.copy(file, 0, start, start + 12 + 16 * file.readUInt16BE(start + 4));
  return file;
}

function register(document: PDFKit.PDFDocument, name: string, path: string): (character: string) => boolean {
  try {
    document.registerFont(name, firstFont(readFileSync(path))).font(name);
  } catch (error) {
    const cause = error instanceof Error ? error.message.replace(/\.$/, "") : error;
    throw new PacegateError(`Cannot use the font ${path}: ${cause}. Give --font a .ttf, .otf or .ttc file.`);
  }
  // pdfkit has no public way to ask which glyphs a font has.
  const glyphs = (document as unknown as { _font: { font: Glyphs } })._font.font;
  return (character) => glyphs.hasGlyphForCodePoint(character.codePointAt(0) ?? 0);
}

function fontsFor(document: PDFKit.PDFDocument, { regular, bold }: Fonts, fallback?: string) {
  const inRegular = register(document, "regular", regular);
  const inBold = register(document, "bold", bold);
  const inFallback = fallback === undefined ? () => false : register(document, FALLBACK, fallback);
  const lacking = new Set<string>();

  function marked(text: string, inOwn: (character: string) => boolean): string {
    const spans = text.replace(/[^ -~]/gu, (character) => {
      if (inOwn(character)) return character;
      if (inFallback(character)) return `<tspan font-family="${FALLBACK}">${character}</tspan>`;
      lacking.add(character);
      return character;
    });
    return spans.replaceAll(`</tspan><tspan font-family="${FALLBACK}">`, "");
  }

  return {
    pick: (family: string, bold: boolean) => (family === FALLBACK ? FALLBACK : bold ? "bold" : "regular"),
    /** The SVG, with the fallback font set on the characters that need it. */
    applied: (svg: string) =>
      svg.replace(
        /(<text\b[^>]*>)([^<]+)/g,
        (_, tag: string, text: string) => tag + marked(text, tag.includes('"bold"') ? inBold : inRegular),
      ),
    warning(format: string): string | undefined {
      if (lacking.size === 0) return undefined;
      const some = [...lacking].slice(0, 8).join(" ") + (lacking.size > 8 ? " …" : "");
      return `The ${format} shows a box for ${plural(lacking.size, "character")} that its fonts lack (${some}). Name a font that has them with --font FILE.`;
    },
  };
}
