// Finds the fonts that a PDF or a PNG is drawn with. The build copies them to dist/assets/, which package.json names.

import { createRequire } from "node:module";
import { PacegateError } from "../model/error.js";

/** The paths of the font files. */
export interface Fonts {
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
