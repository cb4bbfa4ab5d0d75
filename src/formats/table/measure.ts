import type { ColumnChoice } from "../../model/source.js";
import { parseUnit } from "../../model/units.js";
import { NoResults, type Results } from "../results.js";
import { isNumeric, looseNumber } from "./cells.js";
import { type Column, chooseColumns } from "./columns.js";
import { decimalMarkOf } from "./decimal.js";
import { parseHeader } from "./headers.js";
import { RowReader, type Watcher } from "./rows.js";
import { dataRows, type Table } from "./table.js";

/** Roles are told from about this many rows, spread over the table. */
const SAMPLE_ROWS = 200;

/** The header, with the units from a row of them below it. Takes that row off `rows`. */
function headerWithUnits(table: Table, rows: number[]): string[] {
  const [first = [], second = []] = rows.slice(0, 2).map((row) => table.rows[row] ?? []);
  const units = first.map((cell) => cell.trim().replace(/^[([](.*)[)\]]$/, "$1"));
  const isUnit = (text: string, at: number) => parseUnit(text).better !== "unknown" && isNumeric(second[at] ?? "");
  if (units.some(isNumeric) || !units.some(isUnit)) return table.header;
  rows.shift();
  return table.header.map((name, at) => {
    const unit = units[at] ?? "";
    return isUnit(unit, at) && !/[)\]]$/.test(name) ? `${name} (${unit})` : name;
  });
}

/** A spreadsheet's sum, which is not a benchmark. One that is really called "total" does not add up. */
function endsInTotal(table: Table, rows: number[], columns: Column[]): boolean {
  const last = table.rows[rows.at(-1) ?? -1] ?? [];
  if (rows.length < 3 || !/^(grand )?totals?:?$/i.test(last.find((cell) => cell.trim() !== "")?.trim() ?? ""))
    return false;
  const keys = columns.filter(({ role }) => role === "key").map(({ index }) => last[index]?.trim());
  if (keys.length > 1 && keys.filter(Boolean).length <= 1) return true;
  return columns.some(({ role, index }) => {
    const values = role === "figure" ? rows.map((row) => looseNumber(table.rows[row]?.[index] ?? "") ?? 0) : [];
    const total = values.pop() ?? 0;
    return total > 0 && Math.abs(values.reduce((sum, value) => sum + value, 0) / total - 1) < 1e-4;
  });
}

function choiceOf({ header, role, side, metric, unit, better }: Column): ColumnChoice {
  if (role !== "figure") return { header, role };
  return { header, role, metric, unit, better, ...(side && { side }) };
}

/** A table with a row for each metric and a column for each benchmark, turned the usual way. */
function upright(table: Table, file: string): Table {
  const [corner = "", ...names] = table.header;
  const describes = (name: string) => /^(value|result|score|units?)\b/i.test(name) || parseHeader(name).figure;
  if (!/^metrics?$/i.test(corner) || names.some(describes)) return table;
  const rows = dataRows(table, file).map((row) => table.rows[row] ?? []);
  if (!rows.some(([metric = ""]) => parseHeader(metric).figure)) return table;
  return {
    ...table,
    header: ["name", ...rows.map(([metric = ""]) => metric.trim())],
    rows: names.map((name, at) => [name, ...rows.map((cells) => cells[at + 1] ?? "")]),
    lineOf: () => table.lineOf(-1),
  };
}

/** Reads a table of any layout: wide, with a column for each metric, or long, with a row for each. */
export function measureTable(written: Table, results: Results, watch?: Watcher): void {
  const table = upright(written, results.file);
  const rows = dataRows(table, results.file);
  const header = headerWithUnits(table, rows);
  const line = table.lineOf(-1);
  if (rows.length === 0) {
    throw new NoResults("a header, and no rows below it. Check that the benchmark ran.", { file: results.file, line });
  }
  const stride = Math.ceil(rows.length / SAMPLE_ROWS);
  const sample = rows.filter((_, at) => at % stride === 0).map((row) => table.rows[row] ?? []);
  const columns = chooseColumns(header, sample, results, line);
  if (endsInTotal(table, rows, columns))
    results.warn("the row of totals is passed over.", table.lineOf(rows.pop() ?? 0));

  const figures = columns.filter(({ role }) => role === "figure").map(({ index }) => index);
  const reader = new RowReader(table, columns, decimalMarkOf(table, rows, figures, results), results);
  for (const row of rows) reader.read(row, watch);
  results.columns = columns.map(choiceOf);
}
