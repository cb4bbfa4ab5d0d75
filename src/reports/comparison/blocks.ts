// A comparison's words and figures as blocks of SVG, for the picture and the PDF.

import { type Chart, placed, shape, stacked, type TextStyle } from "../charts/svg.js";
import { textChart } from "../charts/text.js";
import { PDF_WIDTH } from "../paper.js";
import type { Figure, View } from "./view.js";

const MOST_LINES = 8;

function paragraph(text: string, style: TextStyle = {}, width = PDF_WIDTH): Chart {
  return textChart([text], width, { size: 12, ...style }, MOST_LINES);
}

export function verdictBlock({ word, tone, headline, context, pattern }: View): Chart {
  const inner = PDF_WIDTH - 16;
  const words = stacked(
    [
      paragraph(`${word}: ${headline}`, { size: 19, bold: true, tone }, inner),
      ...context.slice(0, 6).map((line) => paragraph(line, { tone: "muted" }, inner)),
      ...(pattern ? [paragraph(pattern, { bold: true }, inner)] : []),
    ],
    4,
  );
  const stripe = shape("rect", { width: 4, height: words.height, fill: tone });
  return { ...words, width: PDF_WIDTH, body: stripe + placed(16, 0, words) };
}

export function captionOf(heading: string, legend: string): Chart {
  return stacked([paragraph(heading, { size: 14, bold: true }), paragraph(legend, { size: 11, tone: "muted" })], 2);
}

export function figureBlock({ heading, legend, draw }: Figure): Chart {
  return stacked([captionOf(heading, legend), draw(PDF_WIDTH)], 8);
}

export function closingBlocks({ shared, warnings, advice }: View): Chart[] {
  return [
    ...(shared ? [paragraph(shared, { size: 11, tone: "muted" })] : []),
    ...warnings.map((warning) => paragraph(warning, { tone: "doubt" })),
    ...advice.map((line) => paragraph(line.replaceAll("`", ""))),
  ];
}
