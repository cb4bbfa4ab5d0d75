// Parses CSV and its variants: finds the separator and the header, and splits the rows into cells.

import { PacegateError } from "../../../model/error.js";
import { countLines } from "../../input/lines.js";
import { isNumeric } from "../cells.js";
import { parseHeader } from "../headers.js";
import { isBlank, type Rows, type Table } from "../table.js";
import type * as quoted from "./quoted.js";

const PIECE_ROWS = 32;
/** Up to this many rows, all parsed cells are cached. For more, the cache would slow garbage collection. */
const MAX_KEPT_ROWS = 2000;

/** The parser of quoted cells. It may be undefined only for text that holds no quote. */
type QuoteParser = typeof quoted | undefined;

/** Loads the parser of quoted cells only if the text needs it, since loading it slows every small comparison. */
export async function quoteParserFor(text: string): Promise<QuoteParser> {
  return text.includes('"') ? import("./quoted.js") : undefined;
}

/** Removes the padding before a quoted cell, since the parser accepts a quote only at the very start of a cell. */
function unpadded(text: string, separator: string): string {
  if (!text.includes(' "')) return text;
  return text.replace(new RegExp(`(?<=^|[${separator}]) *("[^"]*(?:""[^"]*)*"?)`, "gm"), "$1");
}

/** The fast path for text without quotes. Papa Parse would call `split`, which takes twice as long. */
function unquotedCells(text: string, separator: string): string[][] {
  const rows: string[][] = [];
  let cut = text.indexOf(separator);
  for (let start = 0; start <= text.length; ) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    // Rows are mostly as wide as the one above, and an array that grows takes twice the room.
    const cells = new Array<string>(rows.at(-1)?.length ?? 1);
    let count = 0;
    for (; cut >= 0 && cut < end; cut = text.indexOf(separator, start)) {
      cells[count++] = text.slice(start, cut);
      start = cut + 1;
    }
    cells[count++] = text.slice(start, end);
    if (count < cells.length) cells.length = count;
    rows.push(cells);
    start = end + 1;
  }
  return rows;
}

/** The cells of all rows, or of the first `most`. */
function cellsOf(text: string, separator: string, quotes: QuoteParser, most?: number): string[][] {
  if (quotes && text.includes('"')) return quotes.cellsOf(text, separator, most);
  return unquotedCells(most ? text.split("\n", most).join("\n") : text, separator);
}

/** Splits the text into cells a few rows at a time, since keeping every cell would take ten times the file's size. */
class DelimitedRows implements Rows {
  length = 0;
  /** The first misplaced quote. Parsing stops there. */
  readonly fault?: quoted.QuoteFault;
  /** The offset and the line at which each piece of `PIECE_ROWS` rows starts. */
  private readonly starts: number[] = [];
  private readonly lines: number[] = [];
  private readonly kept: (string[][] | undefined)[];
  private latest = 0;

  constructor(
    private readonly text: string,
    private readonly separator: string,
    /** How many rows precede the data. They get negative indexes. */
    private readonly above: number,
    private readonly quotes: QuoteParser,
  ) {
    if (quotes && text.includes('"'))
      this.fault = quotes.findRows(text, separator, (start, line) => this.addRow(start, line));
    else this.indexLines();
    this.length = Math.max(0, this.length - above);
    this.kept = this.starts.map(() => undefined);
  }

  private addRow(start: number, line: number): void {
    if (this.length++ % PIECE_ROWS > 0) return;
    this.starts.push(start);
    this.lines.push(line);
  }

  private indexLines(): void {
    let start = 0;
    do {
      this.addRow(start, this.length + 1);
      start = this.text.indexOf("\n", start) + 1;
    } while (start > 0);
  }

  /** Fastest when rows are accessed in order. */
  at(row: number): string[] | undefined {
    if (row >= this.length) return undefined;
    const place = row + this.above;
    const piece = Math.floor(place / PIECE_ROWS);
    return (this.kept[piece] ?? this.cut(piece))[place % PIECE_ROWS] ?? [""];
  }

  private cut(piece: number): string[][] {
    const rows = cellsOf(this.text.slice(this.starts[piece], this.starts[piece + 1]), this.separator, this.quotes);
    if (this.length > MAX_KEPT_ROWS) this.kept[this.latest] = undefined;
    [this.latest, this.kept[piece]] = [piece, rows];
    return rows;
  }

  /** The line on which a row starts. */
  lineOf(row: number): number {
    const place = Math.min(row, this.length) + this.above;
    const piece = Math.min(Math.floor(place / PIECE_ROWS), this.lines.length - 1);
    let line = this.lines[piece] ?? 1;
    for (let at = piece * PIECE_ROWS; at < place; at++)
      line += 1 + countLines(this.at(at - this.above)?.join("") ?? "");
    return line;
  }

  *[Symbol.iterator](): Iterator<string[]> {
    for (let row = 0; row < this.length; row++) yield this.at(row) ?? [];
  }
}

/** The comma comes last, since it also occurs within numbers. */
const SEPARATORS = ["\t", ";", "|", ","];
const PREVIEW_ROWS = 60;

interface Layout {
  separator: string;
  /** How many rows precede the header. */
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

function layoutWith(head: string, separator: string, quotes: QuoteParser): (Layout & { score: number }) | undefined {
  const rows = cellsOf(unpadded(head, separator), separator, quotes, PREVIEW_ROWS);
  const scores = rows.map((cells, at) => {
    const score = headerScore(cells);
    if (score === 0) return 0;
    const below = rows.slice(at + 1).filter((row) => !isBlank(row));
    const fitting = below.filter((row) => Math.abs(row.length - cells.length) <= 1);
    const hasData = fitting.some((row) => row.some(isNumeric));
    // A row that names a figure is taken as the header even if the rows below are damaged, so that the error says so.
    const named = score % 1 > 0 && (cells.length > 1 ? at < 10 && !/\s\S+\s\S+\s\S+\s/.test(cells.join("")) : hasData);
    return named || (hasData && fitting.length >= Math.min(0.8 * below.length, below.length - 1)) ? score : 0;
  });
  const score = Math.max(0, ...scores);
  if (score === 0) return undefined;
  // Of two rows with the same score, the first is a title if an empty row follows it.
  const untitled = scores.findIndex((found, at) => found === score && !isBlank(rows[at + 1] ?? []));
  return { separator, score, titleRows: untitled >= 0 ? untitled : scores.indexOf(score) };
}

/** The layout of the table that this text starts with, if it is one. */
export function findLayout(head: string, quotes: QuoteParser): Layout | undefined {
  if (head.includes("\0\0")) return undefined;
  const present = SEPARATORS.filter((separator) => separator === "," || head.includes(separator));
  const layouts = present.flatMap((separator) => layoutWith(head, separator, quotes) ?? []);
  return layouts.sort((a, b) => b.score - a.score)[0];
}

export function parseDelimited(
  text: string,
  { separator, titleRows }: Layout,
  file: string,
  quotes: QuoteParser,
): Table {
  const rows = new DelimitedRows(unpadded(text, separator), separator, titleRows + 1, quotes);
  if (rows.fault) {
    const { code, line } = rows.fault;
    const cause = code === "MissingQuotes" ? "a quote opens here and never closes" : "there is a quote inside a cell";
    throw new PacegateError(
      `${cause}. Close the quote, and write a quote within a cell as "". If files were joined, give them one by one.`,
      { file, line },
    );
  }
  const above = Array.from({ length: titleRows }, (_, at) => rows.at(at - titleRows - 1) ?? []);
  const header = (rows.at(-1) ?? []).map((name) => name.trim());
  return { header, rows, above, separator, text, open: !text.endsWith("\n"), lineOf: (row) => rows.lineOf(row) };
}
