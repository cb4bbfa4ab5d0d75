// What `perf_report` prints: the plot's name and a colon, then a pandas table. Its CSV is a table like any other.

import type { Format, LineReader } from "../../format.js";
import type { Results } from "../../results.js";
import { EmbeddedTables } from "../../table/embedded.js";
import { measureTable } from "../../table/measure.js";
import { detached } from "../../table/parse/markdown.js";
import type { Line, Table } from "../../table/table.js";

const MAX_LINE_LENGTH = 4096;
/** pandas numbers the rows, and puts dots for those that it leaves out. */
const ROW_LABEL = /^ *(\d+|\.{2,3}) /;

interface Report {
  name: string;
  header: Line;
  rows: Line[];
}

/** Finds each column's right edge, where a word ends in every row. Cells are right-aligned, and may hold spaces. */
function edgesOf({ header, rows }: Report): number[] {
  const endsWord = (text: string, at: number) => text[at - 1] !== " " && (text[at] ?? " ") === " ";
  const wordEnds = [...header.text.matchAll(/\S+/g)].map(({ 0: word, index }) => index + word.length);
  return wordEnds.filter((at) => rows.every(({ text }) => endsWord(text, at)));
}

/** Pads a number to six decimals as in Triton's CSV, so that both forms are read alike. */
function withSixDecimals(cell: string): string {
  return /^-?\d+\.\d+$/.test(cell) ? cell.padEnd(cell.indexOf(".") + 7, "0") : cell;
}

function tableOf(report: Report): Table {
  const { name, header, rows } = report;
  const edges = edgesOf(report);
  const cut = (text: string) => edges.map((edge, at) => text.slice(edges[at - 1] ?? 0, edge).trim());
  const unlabelled = (text: string) => text.replace(ROW_LABEL, (label) => " ".repeat(label.length));
  return {
    header: cut(header.text),
    rows: rows.map(({ text }) => cut(unlabelled(text)).map(withSixDecimals)),
    separator: " ",
    scope: { name },
    lineOf: (row) => (rows[row] ?? header).line,
  };
}

function start(results: Results): LineReader {
  const tables = new EmbeddedTables(results);
  let title: string | undefined;
  let report: Report | undefined;
  let abridged: number | undefined;

  function close(): void {
    if (report && report.rows.length > 0) {
      if (/ \.\.\. | \\$/.test(report.header.text)) abridged ??= report.header.line;
      else tables.keep(tableOf(report));
    }
    report = undefined;
  }

  /** Returns false for a line that is not a row of this report. */
  function readRow({ header, rows }: Report, text: string, line: number): boolean {
    const label = ROW_LABEL.exec(text)?.[1];
    if (label === undefined || (rows.length === 0 && label !== "0")) return false;
    // Removing a prefix such as `[rank0]:` also removed one space of the header's padding.
    if (rows.length === 0 && text.length === header.text.length + 1) header.text = ` ${header.text}`;
    const whole = text.length === header.text.replace(/ {1,2}\\$/, "").length;
    if (label.startsWith(".")) results.warn("pandas left out rows here. Read the CSV from save_path instead.", line);
    else if (whole) rows.push({ text: detached(text), line });
    else if (rows.length > 0) results.unreadable(text, line);
    else return false;
    return true;
  }

  return {
    line(text, line) {
      const short = text.length <= MAX_LINE_LENGTH;
      if (report && short && readRow(report, text.trimEnd(), line)) return;
      close();
      if (title && short && text.startsWith(" ")) {
        report = { name: title, header: { text: text.trimEnd(), line }, rows: [] };
      }
      title = short && text.trimEnd().endsWith(":") ? text.trim().slice(0, -1) : undefined;
    },
    end() {
      close();
      if (abridged !== undefined) {
        throw results.error("pandas left out or wrapped columns here. Read the CSV from save_path instead.", abridged);
      }
      tables.measure();
    },
  };
}

export const triton: Format = {
  name: "triton",
  aliases: ["triton-perf-report"],
  title: "Triton: the tables that `perf_report` prints or saves",
  gated: "each provider, once it has a direction",
  log: { markers: [":\n", ": \n"], fallback: true, start },
  // Only `--format triton` gets here with a CSV file: `table` comes first.
  table: { recognises: () => true, read: measureTable },
};
