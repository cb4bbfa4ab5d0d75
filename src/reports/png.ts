// Draws an SVG report as a PNG, in the light theme, for places that show no SVG.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { PacegateError } from "../model/error.js";
import { grouped } from "../model/text/words.js";
import { checkFonts, dejaVuFonts } from "./fonts.js";
import type { FontOptions } from "./report.js";

/** Twice the chart's size is sharp on a dense screen. Below the least, its text cannot be read. */
const ZOOM = { best: 2, least: 0.75 };
/** Browsers show no image with a longer side, and each pixel takes four bytes while it is drawn. */
const MOST = { side: 32_000, pixels: 32_000_000 };
/** DejaVu Sans has all of these, so the fonts need not be searched. */
const PLAIN = /^[\n -~\u00a0-\u017f…→←]*$/;

let loaded: Promise<typeof import("@resvg/resvg-wasm")> | undefined;

/** resvg's WebAssembly can be started only once. */
async function load() {
  const resvg = await import("@resvg/resvg-wasm");
  const wasm = readFileSync(createRequire(import.meta.filename).resolve("#assets/resvg.wasm"));
  await resvg.initWasm(wasm);
  return resvg;
}

function zoomFor(svg: string): number {
  const [width = 0, height = 0] = /viewBox="0 0 (\S+) (\S+)"/.exec(svg)?.slice(1).map(Number) ?? [];
  const zoom = Math.min(ZOOM.best, MOST.side / Math.max(width, height), Math.sqrt(MOST.pixels / (width * height)));
  if (zoom >= ZOOM.least) return zoom;
  const size = [width, height].map((side) => grouped(Math.round(side))).join(" by ");
  throw new PacegateError(
    `the chart is ${size} pixels, which is too large for a PNG. Write .html or .svg, or draw fewer rows.`,
  );
}

export async function pngOf(svg: string, { font, warn }: FontOptions): Promise<Uint8Array> {
  const [fonts, zoom] = [dejaVuFonts("PNG"), zoomFor(svg)];
  const warning = font !== undefined || !PLAIN.test(svg) ? await checkFonts(svg, fonts, font) : undefined;
  if (warning) warn?.(warning);
  loaded ??= load();
  const { Resvg } = await loaded;
  const fontBuffers = [fonts.regular, fonts.bold, font ?? []].flat().map((path) => readFileSync(path));
  const drawing = new Resvg(svg, { font: { fontBuffers }, fitTo: { mode: "zoom", value: zoom } });
  const image = drawing.render();
  try {
    return image.asPng();
  } finally {
    image.free();
    drawing.free();
  }
}
