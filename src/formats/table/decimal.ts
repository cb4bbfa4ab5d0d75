import { quoted } from "../../model/words.js";
import { type DecimalMark, parseNumber, splitUnit } from "../input/numbers.js";
import type { Results } from "../results.js";
import type { Table } from "./table.js";

interface Doubt {
  cell: string;
  row: number;
}

/**
 * The table's decimal mark, from the first figure that can be read in only one way.
 * Where none can, 1,200 is a thousand times 1,200: the separator decides if it can, and else the user must.
 */
export function decimalMarkOf(table: Table, rows: Iterable<number>, columns: number[], results: Results): DecimalMark {
  if (results.options.decimal) return results.options.decimal;
  let doubt: Doubt | undefined;
  let unmarked = false;
  for (const row of rows) {
    for (const column of columns) {
      const cell = table.rows.at(row)?.[column] ?? "";
      if (!/[.,]/.test(cell)) {
        unmarked ||= /\d/.test(cell);
        continue;
      }
      const { digits } = splitUnit(cell);
      const [point, comma] = [parseNumber(digits, "point"), parseNumber(digits, "comma")];
      if (point !== undefined && comma !== undefined) doubt ??= { cell: digits, row };
      else if (point !== undefined) return "point";
      else if (comma !== undefined) return "comma";
    }
  }
  return doubt ? settle(doubt, unmarked, table, results) : "point";
}

function settle({ cell, row }: Doubt, unmarked: boolean, table: Table, results: Results): DecimalMark {
  const written: DecimalMark = cell.includes(",") ? "comma" : "point";
  // Semicolons are how spreadsheets save where the comma is the decimal mark.
  if (written === "point" && table.separator !== ";") return "point";
  const readings = `${quoted(cell)} could be ${parseNumber(cell, "point")} or ${parseNumber(cell, "comma")}`;
  const advice = "Say which with --decimal point or --decimal comma.";
  const line = table.lineOf(row);
  // Thousands marks leave small figures unmarked, where three fixed decimals mark them all.
  const guess = table.separator === ";" ? (unmarked ? undefined : written) : "point";
  if (!guess || table.separator === "\t") throw results.error(`${readings}. ${advice}`, line);
  results.warn(`${readings}, and is read as ${parseNumber(cell, guess)}. ${advice}`, line);
  return guess;
}
