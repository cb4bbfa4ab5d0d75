import { PacegateError } from "../../model/error.js";
import { withoutSecrets } from "../../model/secrets.js";
import { plural, quoted } from "../../model/words.js";

/** An array, or something that stands in for one that would be too large. */
export interface Rows extends Iterable<string[]> {
  readonly length: number;
  at(row: number): string[] | undefined;
}

/** Cells under a header, wherever they came from. */
export interface Table {
  /** Trimmed, and otherwise as written. */
  header: string[];
  /** As written, empty rows included. */
  rows: Rows;
  /** What stands above the header: titles, or the earlier tables of a file that holds several. */
  above?: string[][];
  separator: string;
  /** The last row has no line end. */
  open?: boolean;
  /** Parameters that all its rows share, such as the heading above it. */
  scope?: Record<string, string>;
  /** The line on which a row starts. Slow, so for messages only; -1 is the header. */
  lineOf(row: number): number;
}

export function isBlank(cells: string[]): boolean {
  return cells.every((cell) => cell.trim() === "");
}

/** A row that holds no data: empty, a comment, a code fence, or the header again where files were joined. */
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

export const JOINED = "It holds another header: give the files one by one, not joined.";

function isLikeHeader(cells: string[], header: string[]): boolean {
  return 2 * header.filter((name) => name !== "" && cells.some((cell) => cell.trim() === name)).length >= header.length;
}

function misfitAdvice(cells: string[], header: string[], separator: string): string {
  if (isLikeHeader(cells, header)) return JOINED;
  if (cells.length === 1 && /\S \S/.test(cells[0] ?? ""))
    return `It says ${quoted(withoutSecrets(cells[0] ?? ""))}. Check that the benchmark ran to its end.`;
  if (cells.length < header.length) return "Check that the file was written to its end.";
  return `Put quotes around a cell that holds ${JSON.stringify(separator)}${separator === "|" ? ", or in Markdown write \\|" : ""}.`;
}

/** Tells whether a row holds data. One with the wrong number of cells is refused: its figures have moved. */
export function dataCheck({ header, rows, lineOf, separator }: Table, file: string): (row: number) => boolean {
  // Writers leave out trailing cells of unnamed and private columns.
  const least = header.findLastIndex((name) => name !== "" && !name.startsWith("_")) + 1;
  return (row) => {
    const cells = rows.at(row) ?? [];
    if (isFiller(cells, header) || (separator === "|" && isRuled(cells))) return false;
    if (cells.length >= least && (cells.length <= header.length || isBlank(cells.slice(header.length)))) return true;
    const message = `this row has ${plural(cells.length, "cell")}, and the header has ${header.length}. ${misfitAdvice(cells, header, separator)}`;
    throw new PacegateError(message, { file, line: lineOf(row) });
  };
}

export function everyRow({ rows }: Pick<Table, "rows">): number[] {
  return Array.from({ length: rows.length }, (_, row) => row);
}

/** The indexes of the rows that hold data. */
export function dataRows(table: Table, file: string): number[] {
  return everyRow(table).filter(dataCheck(table, file));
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
