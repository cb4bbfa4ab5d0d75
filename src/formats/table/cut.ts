// Cuts delimited text into cells, a few rows at a time. Keeping every cell would take ten times the file's size.

import Papa from "papaparse";
import { countLines } from "../input/lines.js";
import type { Rows } from "./table.js";

const PIECE_ROWS = 32;
/** A table of up to this many rows is cut only once. Of a larger one, kept cells would burden the collector. */
const MOST_KEPT_ROWS = 2000;

/** A quote opens a cell only at its very start, so padding before one has to go. */
export function unpadded(text: string, separator: string): string {
  if (!text.includes(' "')) return text;
  return text.replace(new RegExp(`(?<=^|[${separator}]) *("[^"]*(?:""[^"]*)*"?)`, "gm"), "$1");
}

/** Papa would call `split`, which takes twice as long. */
function unquotedCells(text: string, separator: string): string[][] {
  const rows: string[][] = [];
  let cut = text.indexOf(separator);
  for (let start = 0; start <= text.length; ) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    const cells: string[] = [];
    for (; cut >= 0 && cut < end; cut = text.indexOf(separator, start)) {
      cells.push(text.slice(start, cut));
      start = cut + 1;
    }
    cells.push(text.slice(start, end));
    rows.push(cells);
    start = end + 1;
  }
  return rows;
}

/** The cells of all rows, or of the first `most`. */
export function cellsOf(text: string, separator: string, most?: number): string[][] {
  if (!text.includes('"')) return unquotedCells(most ? text.split("\n", most).join("\n") : text, separator);
  return Papa.parse<string[]>(text, { delimiter: separator, newline: "\n", preview: most }).data;
}

export class DelimitedRows implements Rows {
  length = 0;
  /** The first misplaced quote. No row follows it. */
  fault?: { code: Papa.ParseError["code"]; line: number };
  /** Where each piece starts in the text, and on which line. */
  private readonly starts: number[] = [];
  private readonly lines: number[] = [];
  private readonly kept: (string[][] | undefined)[];
  private latest = 0;

  constructor(
    private readonly text: string,
    private readonly separator: string,
    /** Rows at the top, which get negative numbers. */
    private readonly above: number,
  ) {
    if (text.includes('"')) this.indexQuoted();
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

  /** A line may end within a cell, so only the parser knows where a row does. */
  private indexQuoted(): void {
    let [start, line] = [0, 1];
    // Papa drops a byte-order mark, and counts from after it.
    const shift = this.text.startsWith("\ufeff") ? 1 : 0;
    Papa.parse(this.text, {
      delimiter: this.separator,
      newline: "\n",
      step: ({ errors: [error], meta }, parser) => {
        this.addRow(start, line);
        if (error) {
          this.fault = { code: error.code, line };
          parser.abort();
        }
        line += countLines(this.text.slice(start, meta.cursor + shift));
        start = meta.cursor + shift;
      },
    });
  }

  /** Quick for rows that are asked for in order. */
  at(row: number): string[] | undefined {
    if (row >= this.length) return undefined;
    const place = row + this.above;
    const piece = Math.floor(place / PIECE_ROWS);
    return (this.kept[piece] ?? this.cut(piece))[place % PIECE_ROWS] ?? [""];
  }

  private cut(piece: number): string[][] {
    const rows = cellsOf(this.text.slice(this.starts[piece], this.starts[piece + 1]), this.separator);
    if (this.length > MOST_KEPT_ROWS) this.kept[this.latest] = undefined;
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
