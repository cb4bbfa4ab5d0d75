// Finds the Markdown tables among the lines of a document or a log.

import type { LineReader } from "../../format.js";
import { isNumeric } from "../cells.js";
import type { Line, Table } from "../table.js";
import { captionAmong } from "./captions.js";

/** The delimiter row under a header always has a hyphen beside a pipe, perhaps with a space or a colon between. */
export const RULE_MARKERS = ["-|", "- |", "-:|", "-: |", "|-", "| -", "|:-", "| :-"];

const MAX_MALFORMED_ROWS = 20;
const CAPTION_LINES = 3;
const HEADING = /^(#{1,6}) +(\S.{0,300})$/;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " ", plusmn: "±" };

export interface MarkdownTable extends Table {
  rows: string[][];
  /** The headings above it, by level: index 0 is `#`. */
  headings: (string | undefined)[];
  malformedRows: Line[];
}

function unescaped(text: string): string {
  return text
    .replace(/\\([!-/:-@[-`{-~])/g, "$1")
    .replace(/&(?:#(\d{1,4})|(amp|lt|gt|quot|nbsp|plusmn));/g, (entity, code, name) =>
      code ? String.fromCharCode(Number(code)) : (ENTITIES[name] ?? entity),
    );
}

/** A cell's text without emphasis, links and code marks. Names such as `a*b*c` and `__init__` are left alone. */
function plain(cell: string): string {
  const text = cell.trim();
  if (!/[*`\\&[_]/.test(text)) return text;
  const bare = text
    .replace(/^_([^_]+)_$/, "$1")
    .replace(/(?<!\S)(\*{1,3})([^\s*][^*]{0,4096})(?<![\s\\])\1(?!\S)/g, "$2")
    .replace(/^\[([^\]]+)\]\([^\s)./#]*[./#][^\s)]*\)$/, "$1");
  // Within a code span, only a pipe is escaped.
  const parts = bare.split(/`{1,3}([^`]+)`{1,3}/);
  return parts
    .map((part, at) => (at % 2 === 1 ? part.replaceAll("\\|", "|") : unescaped(part)))
    .join("")
    .trim();
}

function cellsOf(row: string): string[] {
  const cells = row.split(/(?<!\\)\|/);
  if (cells[0] === "") cells.shift();
  if (cells.at(-1) === "") cells.pop();
  return cells;
}

function isRule(row: string): boolean {
  return /^[-|: \t]+$/.test(row) && cellsOf(row).every((cell) => /^:?-+:?$/.test(cell.trim()));
}

/** Copies a substring, which would otherwise keep its whole block of the log in memory. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}

class OpenTable {
  readonly table: MarkdownTable;
  /** Whether its rows start with a pipe. */
  readonly piped: boolean;
  private readonly lines: number[] = [];
  private lastLine: number;

  constructor(
    private readonly top: Line,
    header: string[],
    headings: MarkdownTable["headings"],
  ) {
    const lineOf = (row: number) => this.lines[row] ?? top.line;
    this.table = { header, rows: [], separator: "|", lineOf, headings, malformedRows: [] };
    this.piped = top.text.startsWith("|");
    this.lastLine = top.line + 1;
  }

  /** A row with numbers continues this table. It is not a new header, even if a row of dashes follows it. */
  continuesWith({ text, line }: Line): boolean {
    return line <= this.lastLine + 1 && cellsOf(text).map(plain).some(isNumeric);
  }

  /** A harness's other output may come between two rows, so any later line with the right shape is a row too. */
  take({ text, line }: Line, endsFile: boolean): void {
    const { header, rows, malformedRows } = this.table;
    const cells = cellsOf(detached(text));
    const [adjacent, piped] = [line <= this.lastLine + 1, text.startsWith("|")];
    // The file ends before the closing pipe, so the last cell may be truncated.
    if (endsFile && this.top.text.endsWith("|") && !text.endsWith("|")) cells.pop();
    const [fits, alike] = [cells.length === header.length, piped === this.piped];
    if (adjacent ? fits || alike : fits && alike) {
      rows.push(cells.map(plain));
      this.lines.push(line);
      this.lastLine = line;
    } else if (piped && cells.length > 1 && malformedRows.length < MAX_MALFORMED_ROWS)
      malformedRows.push({ text, line });
  }
}

/** Passes each table whose header is `wanted` to `found`, once the table is complete. */
export function markdownTables(
  wanted: (header: string[]) => boolean,
  found: (table: MarkdownTable) => void,
): Required<Pick<LineReader, "line" | "end">> {
  let headings: MarkdownTable["headings"] = [];
  let open: OpenTable | undefined;
  // A line is held back, since only the next one shows whether it is a row or a header.
  let held: Line | undefined;
  let fenced = false;
  /** The last lines of text since the previous table. */
  let above: string[] = [];

  function release(endsFile = false): void {
    if (held) open?.take(held, endsFile);
    held = undefined;
  }

  function close(): void {
    if (open) found(open.table);
    open = undefined;
  }

  function readPiped(row: Line): void {
    // The delimiter row may have more or fewer cells than the header, so that a typo does not hide the table.
    if (held && isRule(row.text) && cellsOf(held.text).length > 1 && !open?.continuesWith(held)) {
      close();
      const header = cellsOf(detached(held.text)).map(plain);
      if (wanted(header)) {
        open = new OpenTable(held, header, headings);
        open.table.caption = captionAmong(above.map(detached));
      }
      above = [];
      held = undefined;
      return;
    }
    release();
    held = row;
  }

  function readOther(text: string): void {
    release();
    if (text !== "" && above.push(text) > CAPTION_LINES) above.shift();
    if (text.startsWith("```")) fenced = !fenced;
    const [, level, title] = (!fenced && text.startsWith("#") && HEADING.exec(text.trimEnd())) || [];
    if (level && title) headings = Array.from(level, (_, at) => (at + 1 < level.length ? headings[at] : plain(title)));
    // `+---` starts a box, such as nvidia-smi's. A table without outer pipes ends at any other line, since a later row
    // would look like a shell pipeline.
    if (level || text.startsWith("+-") || (open && !open.piped)) close();
  }

  return {
    line(text, line) {
      if (text.includes("|")) readPiped({ text: text.trim(), line });
      else readOther(text);
    },
    end() {
      release(true);
      close();
    },
  };
}
