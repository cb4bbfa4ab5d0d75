// Finds the Markdown tables among the lines of a document or a log.

import type { LineReader } from "../format.js";
import { isNumeric } from "./cells.js";
import type { Table } from "./table.js";

/** A rule under a header has a hyphen beside a pipe, give or take a space and a colon. */
export const RULE_MARKERS = ["-|", "- |", "-:|", "-: |", "|-", "| -", "|:-", "| :-"];

const MOST_STRAYS = 20;
const HEADING = /^(#{1,6}) +(\S.{0,300})$/;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " ", plusmn: "±" };

export interface Line {
  text: string;
  line: number;
}

export interface MarkdownTable extends Table {
  rows: string[][];
  /** The headings that it stands under, by level: the first is `#`. */
  headings: (string | undefined)[];
  /** Lines further down that look like its rows, and do not fit. */
  strays: Line[];
}

function unescaped(text: string): string {
  return text
    .replace(/\\([!-/:-@[-`{-~])/g, "$1")
    .replace(/&(?:#(\d{1,4})|(amp|lt|gt|quot|nbsp|plusmn));/g, (entity, code, name) =>
      code ? String.fromCharCode(Number(code)) : (ENTITIES[name] ?? entity),
    );
}

/** A cell's text without emphasis, links and code marks. `a*b*c` and `__init__` are names, and stay. */
function plain(cell: string): string {
  const text = cell.trim();
  if (!/[*`\\&[_]/.test(text)) return text;
  const bare = text
    .replace(/^_([^_]+)_$/, "$1")
    .replace(/(?<!\S)(\*{1,3})([^\s*][^*]{0,4096})(?<![\s\\])\1(?!\S)/g, "$2")
    .replace(/^\[([^\]]+)\]\([^\s)./#]*[./#][^\s)]*\)$/, "$1");
  // Between code marks, only a pipe is escaped.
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

/** A piece of a string keeps all of it in memory, which here is a block of the log. */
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
    this.table = { header, rows: [], separator: "|", lineOf, headings, strays: [] };
    this.piped = top.text.startsWith("|");
    this.lastLine = top.line + 1;
  }

  /** A row of figures is no header, though a row of dashes follows it. */
  continuesWith({ text, line }: Line): boolean {
    return line <= this.lastLine + 1 && cellsOf(text).map(plain).some(isNumeric);
  }

  /** A harness's other output may come between two rows, so the table goes on wherever a row fits. */
  take({ text, line }: Line, endsFile: boolean): void {
    const { header, rows, strays } = this.table;
    const cells = cellsOf(detached(text));
    const [adjacent, piped] = [line <= this.lastLine + 1, text.startsWith("|")];
    // The last cell may have lost digits.
    if (endsFile && this.top.text.endsWith("|") && !text.endsWith("|")) cells.pop();
    const [fits, alike] = [cells.length === header.length, piped === this.piped];
    if (adjacent ? fits || alike : fits && alike) {
      rows.push(cells.map(plain));
      this.lines.push(line);
      this.lastLine = line;
    } else if (piped && cells.length > 1 && strays.length < MOST_STRAYS) strays.push({ text, line });
  }
}

/** Passes each table with a wanted header to `found`, once it is whole. */
export function markdownTables(
  wanted: (header: string[]) => boolean,
  found: (table: MarkdownTable) => void,
): Required<Pick<LineReader, "line" | "end">> {
  let headings: MarkdownTable["headings"] = [];
  let open: OpenTable | undefined;
  // Only the next line tells a row from a header.
  let held: Line | undefined;
  let fenced = false;

  function release(endsFile = false): void {
    if (held) open?.take(held, endsFile);
    held = undefined;
  }

  function close(): void {
    if (open) found(open.table);
    open = undefined;
  }

  function readPiped(row: Line): void {
    // The rule may be of another width than the header: a table with a slip in it must not vanish.
    if (held && isRule(row.text) && cellsOf(held.text).length > 1 && !open?.continuesWith(held)) {
      close();
      const header = cellsOf(detached(held.text)).map(plain);
      if (wanted(header)) open = new OpenTable(held, header, headings);
      held = undefined;
      return;
    }
    release();
    held = row;
  }

  function readOther(text: string): void {
    release();
    if (text.startsWith("```")) fenced = !fenced;
    const [, level, title] = (!fenced && text.startsWith("#") && HEADING.exec(text.trimEnd())) || [];
    if (level && title) headings = Array.from(level, (_, at) => (at + 1 < level.length ? headings[at] : plain(title)));
    // `+---` starts a box, such as nvidia-smi's. Without outer pipes, nothing tells a late row from a shell's pipeline.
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
