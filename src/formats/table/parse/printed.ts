// Finds the tables that a script printed: boxed, as by tabulate or rich, or aligned with spaces, as by pandas.

import { maxOf } from "../../../stats/quantiles.js";
import { isNumeric } from "../cells.js";
import { parseHeader } from "../headers.js";
import type { Line, Table } from "../table.js";
import { captionAmong } from "./captions.js";
import { figureLines } from "./figure-lines.js";

const MAX_LINE_LENGTH = 2000;
const MAX_HEADER_LINES = 3;
const BAR = /[|│┃║]/;
const LABELLED = /^\S[^:]*:\s/;
const isRule = (line: string) => /^[\s+|:=_\u2500-\u257f-]*$/.test(line) && /[-=_─━═]{3}/.test(line);

/** A cell, and the columns of text that it covers. */
interface Span {
  text: string;
  start: number;
  end: number;
}

function spansOf(line: string, pattern = /\S+(?: \S+)*/g): Span[] {
  return [...line.matchAll(pattern)].map(({ 0: text, index }) => ({ text, start: index, end: index + text.length }));
}

function cellsOf(line: string): string[] {
  if (!BAR.test(line)) return line.trim().split(/\s{2,}|\t/);
  const cells = line.split(BAR).map((cell) => cell.trim());
  return cells.slice(cells[0] === "" ? 1 : 0, cells.at(-1) === "" ? -1 : undefined);
}

const isStatistic = (name: string) => parseHeader(name).statistic;
const holdsNumber = (line: string) => cellsOf(line).some(isNumeric);
const isHeading = (line: string) =>
  !isRule(line) && cellsOf(line).length > 1 && !holdsNumber(line) && !/[,;]\s{2}/.test(line);

/** The stretches of text that the rows' cells cover between them. */
function columnsOf(rows: string[]): Span[] {
  const columns: Span[] = [];
  for (const span of rows.flatMap((row) => spansOf(row)).sort((a, b) => a.start - b.start)) {
    const last = columns.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else columns.push({ ...span });
  }
  return columns;
}

/** Gives each cell of a line to the nearest column. A cell that covers several columns is split into its words. */
function placed(line: string, columns: Span[]): string[] {
  const overlap = (a: Span, b: Span) => Math.min(a.end, b.end) - Math.max(a.start, b.start);
  const spans = spansOf(line).flatMap((span) =>
    columns.filter((column) => overlap(column, span) > 0).length > 1
      ? spansOf(" ".repeat(span.start) + span.text, /\S+/g)
      : span,
  );
  const cells = columns.map(() => "");
  for (const span of spans) {
    const overlaps = columns.map((column) => overlap(column, span));
    const at = overlaps.indexOf(Math.max(...overlaps));
    cells[at] = `${cells[at]} ${span.text}`.trim();
  }
  return cells;
}

/** Joins the lines of a header. A title spans the columns to its right if their own names repeat, or are only statistics. */
function joined(lines: string[][]): string[] {
  const [top = [], ...rest] = lines;
  const below = rest[0] ?? [];
  const repeats = (name = "") => isStatistic(name) || (name !== "" && below.indexOf(name) !== below.lastIndexOf(name));
  const spanned = top.map((title, at) => title || (repeats(below[at]) && top.slice(0, at).findLast(Boolean)) || "");
  const column = (at: number) => [spanned, ...rest].map((row) => row[at]);
  return (lines.at(-1) ?? []).map((_, at) => column(at).join(" ").trim());
}

function split(headings: string[], rows: string[]): { header: string[]; rows: string[][] } | undefined {
  const boxed = BAR.test(rows[0] ?? "");
  const cells = rows.map(cellsOf);
  const width = cells[0]?.length ?? 0;
  const fitting = headings.map(cellsOf).filter(({ length }) => length === width);
  if (cells.every(({ length }) => length === width) && fitting.length >= (boxed ? 1 : headings.length)) {
    return { header: joined(fitting), rows: cells };
  }
  if (boxed) return undefined;
  // A wide cell may run into the next, so the rows with the most cells give the columns.
  const most = maxOf(cells.map(({ length }) => length));
  const columns = columnsOf(rows.filter((_, at) => cells[at]?.length === most));
  const header = joined(headings.map((line) => placed(line, columns)));
  // Only the first column, where pandas numbers the rows, may go without a name.
  if (columns.length < 2 || header.slice(1).includes("")) return undefined;
  return { header, rows: rows.map((line) => placed(line, columns)) };
}

/** The table whose header starts at this line, and the line after its last row. */
function tableAt(lines: string[], top: number): { table: Table; end: number } | undefined {
  let at = top;
  while (at - top < MAX_HEADER_LINES && isHeading(lines[at] ?? "")) at++;
  // pandas names its index on a line of its own, to the left of the other names.
  const indexNames = at > top && lines[at - 1]?.startsWith("  ") && /^[a-z_][\w ]*$/i.test(lines[at] ?? "");
  if (indexNames && !holdsNumber(lines[at] ?? "")) at++;
  const headings = lines.slice(top, at);
  const [last] = headings.slice(-1);
  if (last === undefined) return undefined;
  // The title over the statistics of one figure stands alone on its line.
  const title = lines[top - 1] ?? "";
  if (/^ +\w\S* *$/.test(title) && cellsOf(headings[0] ?? "").every(isStatistic)) headings.unshift(title);
  const numbers: number[] = [];
  const malformedRows: Line[] = [];
  for (; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (isRule(line)) continue;
    const { length } = cellsOf(line);
    const firstRow = lines[numbers[0] ?? at] ?? "";
    if (length < 2 || BAR.test(line) !== BAR.test(last) || LABELLED.test(line) !== LABELLED.test(firstRow)) break;
    // A row without numbers reports a failure, unless a rule sets it off as the next header.
    const failed = length <= cellsOf(last).length && /fail|error|oom|timeout|crash|n\/a|skip/i.test(line);
    const wrapped = BAR.test(line) && !isRule(lines[at - 1] ?? "") && cellsOf(line).includes("");
    if (BAR.test(line) && length !== cellsOf(last).length) malformedRows.push({ text: line, line: at + 1 });
    else if (holdsNumber(line) || failed) numbers.push(at);
    else if (!wrapped) break;
  }
  const rows = numbers.map((row) => lines[row] ?? "");
  const found = rows.length > 0 && split(headings, rows);
  if (!found) return undefined;
  const lineOf = (row: number) => (numbers[row] ?? top) + 1;
  return { table: { ...found, separator: " ", doubtful: true, malformedRows, lineOf }, end: at };
}

/** The tables of a log, and apart from them its lines such as `embed: 140.5 ms`. */
export function printedIn(text: string): { tables: Table[]; lines: Table[] } {
  const lines = text
    .split(/\r*\n/)
    .map((line) => (line.length > MAX_LINE_LENGTH ? "" : line.slice(line.lastIndexOf("\r") + 1)));
  const tables: Table[] = [];
  // Most lines of a log have no number standing apart below them, which is quick to see.
  const numbered = lines.map((line) => /(?:^|\s\s|[\t|│┃║])\s?[-+~≈]?\.?\d/.test(line));
  const mayStartTable = (at: number) =>
    numbered.slice(at + 1, at + 2 * MAX_HEADER_LINES + 2).includes(true) && /\s\s|[\t|│┃║]/.test(lines[at] ?? "");
  for (let at = 0; at < lines.length; ) {
    const found = mayStartTable(at) ? tableAt(lines, at) : undefined;
    if (found) {
      const above = lines.slice(Math.max(0, at - 4), at).filter((line) => !holdsNumber(line));
      tables.push({ ...found.table, caption: captionAmong(above) });
    }
    at = found?.end ?? at + 1;
  }
  return { tables, lines: figureLines(lines) };
}
