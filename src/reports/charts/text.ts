// Running text in a picture.

import { type Chart, fitted, label, type TextStyle, wrappedText } from "./svg.js";

/** Text that takes more than `most` lines is cut short. */
export function linesOf(text: string, width: number, style: TextStyle | undefined, most: number): string[] {
  const lines = wrappedText(text, width, style);
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most - 1), fitted(lines.slice(most - 1).join(" "), width, style)];
}

/** Each text starts on a line of its own. */
export function textChart(
  texts: string[],
  width: number,
  style: TextStyle & { size: number },
  mostLines = Number.POSITIVE_INFINITY,
): Chart {
  const lines = texts.flatMap((text) => linesOf(text, width, style, mostLines));
  const step = Math.round(style.size * 1.4);
  const body = lines.map((line, at) => label(0, (at + 0.5) * step, line, style)).join("");
  return { width, height: lines.length * step, title: texts.join(" "), body };
}
