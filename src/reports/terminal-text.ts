// Aligned columns, wrapped lines and colour, for every report on a terminal.

import { styleText } from "node:util";
import { grouped } from "../model/text/words.js";
import { logLine, notACommand, visible } from "./escape.js";

/** One long name must not push every other row's figures off the screen. */
const WIDEST_COLUMN = 100;

type Width = (text: string) => number;

/** string-width takes longer to load than a small comparison takes to run, so it is loaded only when needed. */
async function widthFor(rows: string[][]): Promise<Width> {
  const narrow = rows.every((cells) => cells.every((cell) => /^[ -~µ±×→…]*$/.test(cell)));
  if (narrow) return (text) => text.length;
  const { default: stringWidth } = await import("string-width");
  // string-width is slow on long text, which is wider than any column anyway.
  return (text) => (text.length > 10 * WIDEST_COLUMN ? text.length : stringWidth(text));
}

/** One line for each row, indented. Columns whose `right` is true are aligned right. */
export async function grid(rows: string[][], right: boolean[] = []): Promise<string[]> {
  const shown = rows.map((cells) => cells.map((cell, at) => (at === 0 ? logLine(cell) : visible(cell))));
  const width = await widthFor(shown);
  const widths = (shown[0] ?? []).map((_, at) =>
    shown.reduce((widest, cells) => Math.max(widest, Math.min(width(cells[at] ?? ""), WIDEST_COLUMN)), 0),
  );
  return shown.map((cells) => {
    const padded = cells.map((cell, at) => {
      const padding = " ".repeat(Math.max(0, (widths[at] ?? 0) - width(cell)));
      return right[at] ? padding + cell : cell + padding;
    });
    return notACommand(`  ${padded.join("  ")}`.trimEnd());
  });
}

/** The line that ends a table which was cut short, or no line if nothing was left out. */
export function omittedLines(count: number, word = "more", indent = "  "): string[] {
  return count > 0 ? [`${indent}and ${grouped(count)} ${word}; --all lists every one`] : [];
}

/** A table of the first `most` rows, and a line that counts the others. */
export async function cappedGrid(
  [header = [], ...rows]: string[][],
  right: boolean[],
  most: number,
  word?: string,
): Promise<string[]> {
  return [...(await grid([header, ...rows.slice(0, most)], right)), ...omittedLines(rows.length - most, word)];
}

/** Fills lines of up to 100 columns with whole words, or with a list's items. Further lines are indented. */
export function wrapped(text: string | string[]): string[] {
  const words = typeof text === "string" ? text.split(" ") : text;
  const lines: string[] = [];
  for (const word of words.map(visible)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < 100) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(notACommand(last === undefined ? word : `  ${word}`));
  }
  return lines;
}

export type Style = Parameters<typeof styleText>[0];
export type Paint = (style: Style, text: string) => string;

/** Colours text if `colour` is set. The caller decides that, so `styleText` must not check standard output. */
export function painter(colour: boolean): Paint {
  const style = styleText as (style: Style, text: string, options: { validateStream: boolean }) => string;
  return colour ? (how, text) => style(how, text, { validateStream: false }) : (_, text) => text;
}
