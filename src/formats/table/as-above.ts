// Fills in the blank cells that stand for the cell above them.

import type { Column } from "./columns/column.js";
import type { Body, Table } from "./table.js";

/** Only people and pretty-printers leave cells blank in this way, and their tables are short. */
const MAX_ROWS = 10_000;

/** Returns the table with its leading keys filled in, if the blanks would give different rows one name. */
export function filledFromAbove(table: Table, body: Body, columns: Column[]): Table {
  const keys = columns.filter(({ role }) => role === "key").map(({ index }) => index);
  if (table.sparse || keys.length < 2 || table.rows.length > MAX_ROWS) return table;
  const isBlank = (cells: string[] | undefined, at = 0) => /^\s*["〃]?\s*$/.test(cells?.[at] ?? "");
  const indexes = [...body];
  if (!indexes.some((row) => isBlank(table.rows.at(row), keys[0]))) return table;

  const rows = [...table.rows];
  const nameIn = (cells: string[]) => keys.map((at) => cells[at]?.trim()).join("\n");
  const written = new Set(indexes.map((row) => nameIn(rows[row] ?? [])));
  let above: string[] = [];
  for (const row of indexes) {
    const cells = [...(rows[row] ?? [])];
    const firstFilled = keys.findIndex((at) => !isBlank(cells, at));
    const blanks = keys.slice(0, Math.max(0, firstFilled));
    for (const at of blanks) cells[at] = above[at] ?? "";
    // The blank is a value of its own if the first row has it, or if filling it in would repeat another row.
    if (blanks.length > 0 && written.has(nameIn(cells))) return table;
    above = rows[row] = cells;
  }
  const filled = new Set(indexes.map((row) => nameIn(rows[row] ?? [])));
  return table.doubtful || filled.size > written.size ? { ...table, rows } : table;
}
