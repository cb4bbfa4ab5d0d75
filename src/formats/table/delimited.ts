// CSV and its kin: which separator, where the header is, and the cells.

import Papa from "papaparse";
import { PacegateError } from "../../model/error.js";
import { countLines } from "../input/lines.js";
import { isNumeric } from "./cells.js";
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

function split(text: string, separator: string, preview = 0): Papa.ParseResult<string[]> {
  // A quote opens a cell only at its very start, so padding before one has to go.
  const padded = new RegExp(`(?<=^|[${separator}]) *("[^"]*(?:""[^"]*)*"?)`, "gm");
  const tight = text.includes(`${separator} "`) || text.includes('  "') ? text.replace(padded, "$1") : text;
  return Papa.parse<string[]>(tight, { delimiter: separator, newline: "\n", preview });
}

/** How much a row looks like a header: distinct names and no numbers, better still if one names a figure. */
function headerScore(cells: string[]): number {
  const names = cells.map((cell) => cell.trim()).filter(Boolean);
  if (names.some((name) => isNumeric(name) || name.length > 200)) return 0;
  const namesFigure = names.some((name) => parseHeader(name).figure || /^value$/i.test(name));
  if (names.length < 2 && !namesFigure) return 0;
  return new Set(names).size + (namesFigure ? 0.5 : 0);
}

function layoutWith(head: string, separator: string): (Layout & { score: number }) | undefined {
  const rows = split(head, separator, PREVIEW_ROWS).data;
  const scores = rows.map((cells, at) => {
    const below = rows.slice(at + 1).filter((row) => !isBlank(row));
    const fitting = below.filter((row) => row.length >= cells.length - 1 && row.length <= cells.length + 1);
    const hasData = fitting.some((row) => row.some(isNumeric));
    const score = headerScore(cells);
    // A header that names a figure is one even if what follows is damaged, which deserves its own message.
    const named = score % 1 > 0 && (cells.length > 1 ? at < 10 && !/\s\S+\s\S+\s\S+\s/.test(cells.join("")) : hasData);
    return named || (hasData && fitting.length >= 0.8 * below.length) ? score : 0;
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
  const layouts = SEPARATORS.flatMap((separator) => layoutWith(head, separator) ?? []);
  return layouts.sort((a, b) => b.score - a.score)[0];
}

export function parseDelimited(text: string, { separator, titleRows }: Layout, file: string): Table {
  const { data, errors } = split(text, separator);
  const above = data.splice(0, titleRows + 1);
  const linesIn = (rows: string[][]) => rows.reduce((sum, cells) => sum + 1 + countLines(cells.join("")), 0);
  // Messages come in the order of the rows, so counting goes on from the last one.
  let counted = { rows: 0, lines: linesIn(above) };
  const lineOf = (row: number) => {
    if (row < 0) return linesIn(above.slice(0, row)) + 1;
    if (row < counted.rows) counted = { rows: 0, lines: linesIn(above) };
    counted = { rows: row, lines: counted.lines + linesIn(data.slice(counted.rows, row)) };
    return counted.lines + 1;
  };
  const [error] = errors;
  if (error) {
    const cause =
      error.code === "MissingQuotes" ? "a quote opens here and never closes" : "a quote stands within a cell";
    const line = lineOf((error.row ?? 0) - above.length);
    throw new PacegateError(`${cause}. Close the quote, and write a quote within a cell as "".`, { file, line });
  }
  const header = (above.at(-1) ?? []).map((name) => name.trim());
  return { header, rows: data, separator, lineOf };
}
