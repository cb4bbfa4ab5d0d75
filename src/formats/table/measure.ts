import type { ColumnChoice } from "../../model/reading.js";
import { MAX_MEASUREMENTS } from "../../model/size-limits.js";
import { parseUnit } from "../../model/units.js";
import { sum } from "../../stats/quantiles.js";
import { NoResults, type Results } from "../results.js";
import { filledFromAbove } from "./as-above.js";
import { isNumeric, looseNumber } from "./cells.js";
import { chooseColumns } from "./columns/choose.js";
import type { Column } from "./columns/column.js";
import { decimalMarkOf } from "./decimal.js";
import { parseHeader } from "./headers.js";
import { RowReader } from "./rows.js";
import { Body, dataRows, JOINED_FILES_ADVICE, type Table } from "./table.js";

const MIN_ROWS_TO_COMPARE = 30;

/** If a row of units or statistics follows the header, merges it into the header and removes it from the body. */
function headerWithUnits(table: Table, body: Body): string[] {
  const [top, next] = body;
  if (top === undefined || next === undefined || table.sparse) return table.header;
  const [first = [], second = []] = [table.rows.at(top), table.rows.at(next)];
  const units = first.map((cell) => cell.trim().replace(/^[([](.*)[)\]]$/, "$1"));
  const isUnit = (text: string, at: number) => parseUnit(text).better !== "unknown" && isNumeric(second[at] ?? "");
  if (units.some(isNumeric)) return table.header;
  if (units.filter((text, at) => parseHeader(text).statistic && isNumeric(second[at] ?? "")).length > 1) {
    body.start = next;
    const titleOver = (at: number) => table.header.slice(0, at + 1).findLast(Boolean) ?? "";
    return table.header.map((name, at) => (units[at] ? `${titleOver(at)} ${units[at]}`.trim() : name));
  }
  if (!units.some(isUnit)) return table.header;
  body.start = next;
  return table.header.map((name, at) => {
    const unit = units[at] ?? "";
    return isUnit(unit, at) && !/[)\]]$/.test(name) ? `${name} (${unit})` : name;
  });
}

/** Whether the last row is a spreadsheet's sum. A benchmark that is really called "total" does not add up. */
function isTotal(lastRow: number, table: Table, body: Body, columns: Column[]): boolean {
  const last = table.rows.at(lastRow) ?? [];
  if (!/^(grand )?totals?:?$/i.test(last.find((cell) => cell.trim() !== "")?.trim() ?? "")) return false;
  const rows = [...body];
  if (rows.length < 3) return false;
  const keys = columns.filter(({ role }) => role === "key").map(({ index }) => last[index]?.trim());
  if (keys.length > 1 && keys.filter(Boolean).length <= 1) return true;
  return columns.some(({ role, index }) => {
    const values = role === "figure" ? rows.map((row) => looseNumber(table.rows.at(row)?.[index] ?? "") ?? 0) : [];
    const total = values.pop() ?? 0;
    return total > 0 && Math.abs(sum(values) / total - 1) < 1e-4;
  });
}

/** Whether the file seems truncated: it has no final line end, and only its last figure lacks decimals. */
function endsTruncated(table: Table, lastRow: number, { index, role, sample }: Column): boolean {
  if (!table.open || lastRow !== table.rows.length - 1 || role !== "figure") return false;
  const last = table.rows.at(lastRow)?.[index]?.trim() ?? "";
  const others = sample.filter((cell) => cell !== last);
  const [decimals = 0, ...uneven] = new Set(others.map((cell) => /^\d+[.,](\d+)$/.exec(cell)?.[1]?.length ?? 0));
  // Losing some decimals hardly changes a figure, but losing digits before the point divides it by ten or more.
  return /^\d+$/.test(last) && others.length >= MIN_ROWS_TO_COMPARE && decimals > 1 && uneven.length === 0;
}

function choiceOf({ header, role, side, metric, unit, better }: Column): ColumnChoice {
  if (role !== "figure") return { header, role };
  return { header, role, metric, unit, better, ...(side && { side }) };
}

/** Transposes a table that has a row for each metric and a column for each benchmark. */
function transposeIfNeeded(table: Table, file: string): Table {
  const [corner = "", ...names] = table.header;
  const describes = (name: string) => /^(value|result|score|units?)\b/i.test(name) || parseHeader(name).figure;
  if (table.sparse || !/^metrics?$/i.test(corner) || names.some(describes)) return table;
  const rows = dataRows(table, file).map((row) => table.rows.at(row) ?? []);
  if (!rows.some(([metric = ""]) => parseHeader(metric).figure)) return table;
  return {
    ...table,
    header: ["name", ...rows.map(([metric = ""]) => metric.trim())],
    rows: names.map((name, at) => [name, ...rows.map((cells) => cells[at + 1] ?? "")]),
    lineOf: () => table.lineOf(-1),
  };
}

/** Refuses two files that were joined. The wider header was chosen, so the narrower file's rows lie above it. */
function refuseJoined({ above = [], header, lineOf }: Table, results: Results): void {
  const earlier = above.some(
    (cells, at) =>
      cells.length > 1 &&
      cells.every((cell) => header.includes(cell.trim())) &&
      [1, 2].every((below) => above[at + below]?.length === cells.length && above[at + below]?.some(isNumeric)),
  );
  if (earlier) throw results.error(`this line starts a second table. ${JOINED_FILES_ADVICE}`, lineOf(-1));
}

/** Reads a table of any layout: wide, with a column for each metric, or long, with a row for each. */
export function measureTable(written: Table, results: Results): void {
  refuseJoined(written, results);
  // A box whose lower border never came is read as a table that is separated by pipes.
  if (written.separator === "|" && written.above?.some(([first = ""]) => first.startsWith("+-")))
    results.closed = false;
  const table = transposeIfNeeded(written, results.file);
  const body = new Body(table, results.file);
  const header = headerWithUnits(table, body);
  const [line, last] = [table.lineOf(-1), body.last()];
  if (last === undefined) {
    const message = "a header, and no rows below it. Check that the benchmark ran.";
    throw new NoResults(message, { file: results.file, line }, "is a header without rows");
  }
  const columns = chooseColumns(table, header, body, results);
  if (isTotal(last, table, body, columns)) {
    results.warn("the row of totals is skipped.", table.lineOf(last));
    body.end = last;
  }

  const figures = columns.filter(({ role }) => role === "figure").map(({ index }) => index);
  const filled = filledFromAbove(table, body, columns);
  const reader = new RowReader(filled, columns, decimalMarkOf(table, body, figures, results), results);
  if ((last + 1 - body.start) * figures.length > MAX_MEASUREMENTS) reader.refuseTooMany(body);
  // `for...of` would resume a generator for every row, which is slower.
  for (let row = body.from(0); row !== undefined; row = body.from(row + 1)) reader.read(row);
  const [lastColumn, lastFigure] = [columns.at(-1), results.measurements.at(-1)];
  if (lastColumn && lastFigure?.metric === lastColumn.metric && endsTruncated(table, last, lastColumn)) {
    lastFigure.doubt = "the file may be cut within this value";
    results.warn(
      "the last value has no decimals and no line end, so the file may be cut. If it is whole, end the line.",
      table.lineOf(last),
    );
  }
  results.columns = columns.map(choiceOf);
}
