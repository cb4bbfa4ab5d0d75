// The fonts that a PDF or a PNG is drawn with, and the characters that they lack.
// The build copies the built-in ones to dist/assets/, which package.json names.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { messageOf, PacegateError } from "../model/error.js";
import { plural } from "../model/text/words.js";

/** pdfkit would start with a page and with Helvetica, whose files the build leaves out. */
export const BLANK = { autoFirstPage: false, font: "" };

/** The paths of the font files. */
interface Fonts {
  regular: string;
  bold: string;
}

/** Call this before loading a drawing package. The built action has neither those nor the fonts. */
export function dejaVuFonts(format: "PDF" | "PNG"): Fonts {
  const pathOf = (name: string) => createRequire(import.meta.filename).resolve(`#assets/${name}.ttf`);
  try {
    return { regular: pathOf("DejaVuSans"), bold: pathOf("DejaVuSans-Bold") };
  } catch {
    throw new PacegateError(
      `this copy of pacegate lacks the packages that draw a ${format}, as the built action does. Write .svg or .html, or install pacegate with npm.`,
    );
  }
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
    const cause = messageOf(error).replace(/\.$/, "");
    throw new PacegateError(`Cannot use the font ${path}: ${cause}. Give --font a .ttf, .otf or .ttc file.`);
  }
  // pdfkit has no public way to ask which glyphs a font has.
  const glyphs = (document as unknown as { _font: { font: Glyphs } })._font.font;
  return (character) => glyphs.hasGlyphForCodePoint(character.codePointAt(0) ?? 0);
}

export function fontsFor(document: PDFKit.PDFDocument, { regular, bold }: Fonts, fallback?: string) {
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
