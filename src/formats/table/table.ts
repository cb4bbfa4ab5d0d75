import { PacegateError } from "../../model/error.js";
import { withoutSecrets } from "../../model/text/secrets.js";
import { plural, quoted } from "../../model/text/words.js";

/** An array of rows, or a lazy view of a table that is too large to keep as one. */
export interface Rows extends Iterable<string[]> {
  readonly length: number;
  at(row: number): string[] | undefined;
}

export interface Line {
  text: string;
  line: number;
}

/** A table from any source: CSV, Markdown, JSON or console output. */
export interface Table {
  /** The column names, trimmed and otherwise as written. */
  header: string[];
  /** The rows as written, empty ones included. */
  rows: Rows;
  /** The rows above the header: titles, or the earlier tables of a file that holds several. */
  above?: string[][];
  separator: string;
  /** The text that its cells were cut from, if it is delimited. Searching that is quicker than visiting each cell. */
  text?: string;
  /** The last row has no line end. */
  open?: boolean;
  /** Parameters that all its rows share, such as the heading above it. */
  scope?: Record<string, string>;
  /** The words above it. They join only those names that another table has too. */
  caption?: string;
  /** It came from JSON or a log that may be anything, so it must show that it holds results. */
  doubtful?: boolean;
  /** Its rows are records, and an empty cell is a field that the record does not have. */
  sparse?: boolean;
  /** It is one of a document's tables, where a cell of prose is only a missing figure. */
  embedded?: boolean;
  /** Lines that look like its rows, but have the wrong number of cells. */
  malformedRows?: Line[];
  /** The line on which a row starts. Slow, so for messages only; -1 is the header. */
  lineOf(row: number): number;
}

export function isBlank(cells: string[]): boolean {
  return cells.every((cell) => cell.trim() === "");
}

/** Whether a row holds no data: it is empty, a comment, a code fence, or the header repeated by joining files. */
function isFiller(cells: string[], header: string[]): boolean {
  const first = cells[0]?.trim() ?? "";
  if (first === "" || (first === "-" && header.length > 2))
    return cells.every((cell) => /^\s*-?\s*$/.test(cell)) || isHeader(cells, header);
  if (cells.length !== header.length && /^(#|```|\x1a)/.test(first)) return true;
  return first === header[0] && isHeader(cells, header);
}

/** The line under the header of a table that is drawn with pipes: `---|---`, or psql's `---+---`. */
function isRuled(cells: string[]): boolean {
  return cells.every((cell) => /^[-+:= ]*$/.test(cell)) && cells.some((cell) => /--|==/.test(cell));
}

function isHeader(cells: string[], header: string[]): boolean {
  return header.every((name, at) => name === (cells[at]?.trim() ?? "")) && isBlank(cells.slice(header.length));
}

export const JOINED_FILES_ADVICE = "It holds another header: give the files one by one, not joined.";

function isLikeHeader(cells: string[], header: string[]): boolean {
  return 2 * header.filter((name) => name !== "" && cells.some((cell) => cell.trim() === name)).length >= header.length;
}

function cellCountAdvice(cells: string[], header: string[], separator: string): string {
  if (isLikeHeader(cells, header)) return JOINED_FILES_ADVICE;
  if (cells.length === 1 && /\S \S/.test(cells[0] ?? ""))
    return `It says ${quoted(withoutSecrets(cells[0] ?? ""))}. Check that the benchmark ran to its end.`;
  if (cells.length < header.length) return "Check that the file was written to its end.";
  return `Put quotes around a cell that holds ${JSON.stringify(separator)}${separator === "|" ? ", or in Markdown write \\|" : ""}.`;
}

/** Returns a test for whether a row holds data. It throws for the wrong number of cells, which shifts the figures. */
function dataCheck({ header, rows, lineOf, separator }: Table, file: string): (row: number) => boolean {
  // Writers leave out trailing cells of unnamed and private columns.
  const least = header.findLastIndex((name) => name !== "" && !name.startsWith("_")) + 1;
  return (row) => {
    const cells = rows.at(row) ?? [];
    if (isFiller(cells, header) || (separator === "|" && isRuled(cells))) return false;
    if (cells.length >= least && (cells.length <= header.length || isBlank(cells.slice(header.length)))) return true;
    const message = `this row has ${plural(cells.length, "cell")}, and the header has ${header.length}. ${cellCountAdvice(cells, header, separator)}`;
    throw new PacegateError(message, { file, line: lineOf(row) });
  };
}

/** The indexes of the rows that hold data. */
export function dataRows(table: Table, file: string): number[] {
  return [...new Body(table, file)];
}

/** Each data row as an object by lower-case header, for formats whose columns are known. */
export function recordsOf(table: Table, file: string): { row: number; cells: Record<string, string> }[] {
  return dataRows(table, file).map((row) => ({
    row,
    cells: Object.fromEntries(
      table.header.map((name, at) => [name.toLowerCase(), table.rows.at(row)?.[at]?.trim() ?? ""]),
    ),
  }));
}

export function hasColumns({ header }: Table, ...names: string[]): boolean {
  return names.every((name) => header.some((written) => written.toLowerCase() === name));
}

/** The indexes of the rows that hold data. Rows are checked lazily. */
export class Body implements Iterable<number> {
  private readonly check: (row: number) => boolean;
  start = 0;
  end: number;

  constructor(table: Table, file: string) {
    this.check = dataCheck(table, file);
    this.end = table.rows.length;
  }

  private holdsData(row: number): boolean {
    try {
      return this.check(row);
    } catch (error) {
      // Rows are accessed out of order, but the error should name the first bad one.
      for (let at = 0; at < row; at++) this.check(at);
      throw error;
    }
  }

  /** The first data row at or after this one. */
  from(row: number): number | undefined {
    for (let at = Math.max(row, this.start); at < this.end; at++) if (this.holdsData(at)) return at;
    return undefined;
  }

  last(): number | undefined {
    for (let at = this.end - 1; at >= this.start; at--) if (this.holdsData(at)) return at;
    return undefined;
  }

  /** At most `count` data rows, evenly spread. */
  sample(count: number): number[] {
    const stride = Math.ceil(((this.last() ?? 0) + 1 - this.start) / count);
    const rows: number[] = [];
    for (let row = this.from(0); row !== undefined; row = this.from(row + stride)) rows.push(row);
    return rows;
  }

  *[Symbol.iterator](): Iterator<number> {
    for (let at = this.start; at < this.end; at++) if (this.holdsData(at)) yield at;
  }
}
