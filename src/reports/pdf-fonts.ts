// The PDF's fonts: DejaVu Sans, and the user's own for the characters that it lacks.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { PacegateError } from "../model/error.js";
import { plural } from "../model/words.js";

interface Glyphs {
  hasGlyphForCodePoint(codePoint: number): boolean;
}

const FALLBACK = "fallback";

/** A collection (.ttc) counts its offsets from the file's start, so with its first directory there it is one font. */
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

export function fontsFor(document: PDFKit.PDFDocument, fallback?: string) {
  const { resolve } = createRequire(import.meta.url);
  const inRegular = register(document, "regular", resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf"));
  const inBold = register(document, "bold", resolve("dejavu-fonts-ttf/ttf/DejaVuSans-Bold.ttf"));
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
    warning(): string | undefined {
      if (lacking.size === 0) return undefined;
      const some = [...lacking].slice(0, 8).join(" ") + (lacking.size > 8 ? " …" : "");
      return `The PDF shows a box for ${plural(lacking.size, "character")} that its fonts lack (${some}). Name a font that has them with --font FILE.`;
    },
  };
}
