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
/** Parsed a piece at a time, repeated cells are dropped while they are still cheap to collect. */
const PIECE_LENGTH = 32 * 1024;

export interface Layout {
  separator: string;
  /** How many rows stand above the header. */
  titleRows: number;
}

/** A quote opens a cell only at its very start, so padding before one has to go. */
function unpadded(text: string, separator: string): string {
  if (!text.includes(' "')) return text;
  return text.replace(new RegExp(`(?<=^|[${separator}]) *("[^"]*(?:""[^"]*)*"?)`, "gm"), "$1");
}

/** Most cells repeat the one above. Sharing its string halves the memory of a large table. */
function shareCells(cells: string[], above: string[] = []): string[] {
  const width = Math.min(cells.length, above.length);
  for (let at = 0; at < width; at++) if (cells[at] === above[at]) cells[at] = above[at] as string;
  return cells;
}

/** Whole lines. Text with quotes stays in one piece, since a line may end within a cell. */
function* piecesOf(text: string): Generator<string> {
  const size = text.includes('"') ? text.length : PIECE_LENGTH;
  for (let start = 0, end = 0; start <= text.length; start = end + 1) {
    end = text.indexOf("\n", start + size);
    if (end < 0) end = text.length;
    yield text.slice(start, end);
  }
}

function split(text: string, separator: string, preview = 0): { data: string[][]; error?: Papa.ParseError } {
  const data: string[][] = [];
  for (const piece of piecesOf(unpadded(text, separator))) {
    const parsed = Papa.parse<string[]>(piece, { delimiter: separator, newline: "\n", preview });
    for (const cells of parsed.data) data.push(shareCells(cells, data[data.length - 1]));
    if (parsed.errors[0] || preview > 0) return { data, error: parsed.errors[0] };
  }
  return { data };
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
  const rows = split(head, separator, PREVIEW_ROWS).data;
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
  const { data, error } = split(text, separator);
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
  if (error) {
    const cause =
      error.code === "MissingQuotes" ? "a quote opens here and never closes" : "a quote stands within a cell";
    const line = lineOf((error.row ?? 0) - above.length);
    throw new PacegateError(`${cause}. Close the quote, and write a quote within a cell as "".`, { file, line });
  }
  const header = (above.at(-1) ?? []).map((name) => name.trim());
  return { header, rows: data, above: above.slice(0, -1), separator, lineOf };
}
