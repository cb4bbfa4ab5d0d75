// CSV and its kin: which separator, and where the header is.

import { PacegateError } from "../../model/error.js";
import { isNumeric } from "./cells.js";
import { cellsOf, DelimitedRows, unpadded } from "./cut.js";
import { parseHeader } from "./headers.js";
import { isBlank, type Table } from "./table.js";

/** The comma comes last, since it also stands within numbers. */
const SEPARATORS = ["\t", ";", "|", ","];
const PREVIEW_ROWS = 60;

export interface Layout {
  separator: string;
  /** How many rows stand above the header. */
  titleRows: number;
}

/** How much a row looks like a header: distinct names and no numbers, better still if one names a figure. */
function headerScore(cells: string[]): number {
  if (cells.some((cell) => cell.length > 200 || (isNumeric(cell) && !/^\s*\d+(\.9+)?%\s*$/.test(cell)))) return 0;
  const names = cells.map((cell) => cell.trim()).filter(Boolean);
  const namesFigure = names.some((name) => parseHeader(name).figure || /^value$/i.test(name));
  if (names.length < 2 && !namesFigure) return 0;
  return new Set(names).size + (namesFigure ? 0.5 : 0);
}

function layoutWith(head: string, separator: string): (Layout & { score: number }) | undefined {
  const rows = cellsOf(unpadded(head, separator), separator, PREVIEW_ROWS);
  const scores = rows.map((cells, at) => {
    const score = headerScore(cells);
    if (score === 0) return 0;
    const below = rows.slice(at + 1).filter((row) => !isBlank(row));
    const fitting = below.filter((row) => Math.abs(row.length - cells.length) <= 1);
    const hasData = fitting.some((row) => row.some(isNumeric));
    // A header that names a figure is one even if what follows is damaged, which deserves its own message.
    const named = score % 1 > 0 && (cells.length > 1 ? at < 10 && !/\s\S+\s\S+\s\S+\s/.test(cells.join("")) : hasData);
    return named || (hasData && fitting.length >= Math.min(0.8 * below.length, below.length - 1)) ? score : 0;
  });
  const score = Math.max(0, ...scores);
  if (score === 0) return undefined;
  // Of two rows alike, the first is a title if an empty row follows it.
  const untitled = scores.findIndex((found, at) => found === score && !isBlank(rows[at + 1] ?? []));
  return { separator, score, titleRows: untitled >= 0 ? untitled : scores.indexOf(score) };
}

/** The layout of the table that this text starts with, if it is one. */
export function findLayout(head: string): Layout | undefined {
  if (head.includes("\0\0")) return undefined;
  const present = SEPARATORS.filter((separator) => separator === "," || head.includes(separator));
  const layouts = present.flatMap((separator) => layoutWith(head, separator) ?? []);
  return layouts.sort((a, b) => b.score - a.score)[0];
}

export function parseDelimited(text: string, { separator, titleRows }: Layout, file: string): Table {
  const rows = new DelimitedRows(unpadded(text, separator), separator, titleRows + 1);
  if (rows.fault) {
    const { code, line } = rows.fault;
    const cause = code === "MissingQuotes" ? "a quote opens here and never closes" : "a quote stands within a cell";
    throw new PacegateError(
      `${cause}. Close the quote, and write a quote within a cell as "". If files were joined, give them one by one.`,
      { file, line },
    );
  }
  const above = Array.from({ length: titleRows }, (_, at) => rows.at(at - titleRows - 1) ?? []);
  const header = (rows.at(-1) ?? []).map((name) => name.trim());
  return { header, rows, above, separator, open: !text.endsWith("\n"), lineOf: (row) => rows.lineOf(row) };
}
