// Edits base_perf.csv cell by cell, so that order, quoting, line ends and tuned thresholds stay as they are.

import { kindOf, rowsForDevice } from "../formats/golden/tensorrt-llm.js";
import { findLayout, parseDelimited } from "../formats/table/parse/delimited.js";
import * as quotes from "../formats/table/parse/quoted.js";
import type { Table } from "../formats/table/table.js";
import { PacegateError } from "../model/error.js";
import { paramOf } from "../model/names.js";
import { applySplices, lineEndOf, type Splice } from "./splice.js";
import { byBaselineName, checkCount, type Editor, formatInUnit, type Update } from "./update.js";

/** TensorRT-LLM's usual threshold. A new row gets it if the results give none. */
const DEFAULT_THRESHOLD = 0.1;

/** The position of each cell in the row that begins at `start`, excluding padding and quotes. */
function cellSpans(text: string, start: number, separator: string): { start: number; end: number }[] {
  const cell = new RegExp(
    ` *(?:"([^"]*(?:""[^"]*)*)" *|([^${separator}\\r\\n]*))(${separator.replace("|", "\\|")}?)`,
    "dy",
  );
  const spans = [];
  cell.lastIndex = start;
  for (let match = cell.exec(text); match; match = match[3] ? cell.exec(text) : null) {
    const [from = 0] = match.indices?.[1] ?? match.indices?.[2] ?? [];
    spans.push({ start: from, end: from + (match[1] ?? match[2]?.trimEnd() ?? "").length });
  }
  return spans;
}

function newRow(
  { row, current }: Update,
  table: Table,
  device: string | undefined,
  number: (text: string) => string,
): string {
  const notes = current?.notes ?? {};
  const cells: Record<string, string | undefined> = {
    ...notes,
    perf_case_name: row.benchmark,
    perf_metric: number(formatInUnit(row.current ?? 0, kindOf(row.metric).unit)),
    threshold: number(notes.threshold ?? String(row.better === "higher" ? -DEFAULT_THRESHOLD : DEFAULT_THRESHOLD)),
    absolute_threshold: number(notes.absolute_threshold ?? "0"),
    metric_type: notes.metric_type ?? row.metric.toUpperCase(),
    // Name the device only if it is the selected one. Otherwise the next check would filter this row out.
    device_subtype: notes.device_subtype === device ? device : "",
  };
  const quote = (cell: string) =>
    /["\r\n]/.test(cell) || cell.includes(table.separator) ? `"${cell.replaceAll('"', '""')}"` : cell;
  return table.header.map((name) => quote(paramOf(cells, name.toLowerCase()) ?? "")).join(table.separator);
}

export const editTensorrtLlm: Editor = (text, updates, { file, machine }) => {
  const plain = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const layout = findLayout(plain.slice(0, 2 ** 20), quotes);
  if (!layout) throw new PacegateError("its header cannot be found. Save it as plain CSV.", { file });
  const table = parseDelimited(plain, layout, file, quotes);
  const lineStarts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map(({ 0: end, index }) => index + end.length)];
  const startOf = (row: number) => lineStarts[table.lineOf(row) - 1] ?? text.length;
  const rows = rowsForDevice(table, file, machine);
  const decimalComma = table.separator !== "," && rows.some(({ cells }) => /^-?0,/.test(cells.threshold ?? ""));
  const number = (spelt: string) => (decimalComma ? spelt.replace(".", ",") : spelt);
  const figureAt = table.header.findIndex((name) => name.toLowerCase() === "perf_metric");

  const wanted = byBaselineName(updates);
  const placed = new Set<Update>();
  const splices = rows.flatMap((perf): Splice[] => {
    const update = wanted.get(perf);
    if (!update) return [];
    placed.add(update);
    if (update.row.current === null) return [{ start: startOf(perf.row), end: startOf(perf.row + 1), text: "" }];
    const span = cellSpans(text, startOf(perf.row), table.separator)[figureAt];
    return span ? [{ ...span, text: number(formatInUnit(update.row.current, kindOf(perf.metric).unit)) }] : [];
  });

  const edited = applySplices(text, splices);
  const added = updates.filter((update) => !placed.has(update) && update.row.verdict === "added");
  if (added.length === 0) return edited;
  checkCount(rows.length + added.length - updates.filter(({ row }) => row.verdict === "removed").length, file);
  const lineEnd = lineEndOf(text);
  const lines = added.map((update) => newRow(update, table, machine, number) + lineEnd);
  return edited + (/[\r\n]$/.test(edited) ? "" : lineEnd) + lines.join("");
};
