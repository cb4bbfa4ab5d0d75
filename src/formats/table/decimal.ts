import { quoted } from "../../model/text/words.js";
import { type DecimalMark, parseNumber, splitUnit } from "../input/numbers.js";
import type { Results } from "../results.js";
import type { Table } from "./table.js";

/** Whether the text shows that no cell has a comma, or a point that can only separate thousands, as in 1.200.000. */
function hasOnlyPoints({ text, separator }: Table): boolean {
  if (text === undefined || separator === ";") return false;
  return !text.includes(separator === "," ? '"' : ",") && !/\.\d{3}[^\d,\n]\d{3}/.test(text);
}

/**
 * Detects the table's decimal mark from the first figure that can be read in only one way.
 * If all are ambiguous, as 1,200 is, the separator decides where it can. Otherwise the user must pass --decimal.
 */
export function decimalMarkOf(table: Table, rows: Iterable<number>, columns: number[], results: Results): DecimalMark {
  if (results.options.decimal) return results.options.decimal;
  let ambiguous: { cell: string; row: number } | undefined;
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
      if (point !== undefined && comma !== undefined) {
        // Figures with three decimals are all ambiguous, and would each be visited.
        if (!ambiguous && hasOnlyPoints(table)) return "point";
        ambiguous ??= { cell: digits, row };
      } else if (point !== undefined) return "point";
      else if (comma !== undefined) return "comma";
    }
  }
  if (!ambiguous) return "point";
  const { cell, row } = ambiguous;
  const written: DecimalMark = cell.includes(",") ? "comma" : "point";
  // Spreadsheets separate cells by semicolons in the locales where the comma is the decimal mark.
  if (written === "point" && table.separator !== ";") return "point";
  const readings = `${quoted(cell)} could be ${parseNumber(cell, "point")} or ${parseNumber(cell, "comma")}`;
  const advice = "Choose with --decimal point or --decimal comma (`decimal` in pacegate.yml).";
  const line = table.lineOf(row);
  // If every figure has the mark it is a decimal mark, since a thousands separator would be absent from small ones.
  const guess = table.separator === ";" ? (unmarked ? undefined : written) : "point";
  if (!guess || table.separator === "\t") throw results.error(`${readings}. ${advice}`, line);
  results.warn(`${readings}, and is read as ${parseNumber(cell, guess)}. ${advice}`, line);
  return guess;
}
