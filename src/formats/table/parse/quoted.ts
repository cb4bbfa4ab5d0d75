// Splits delimited text that holds quotes, with Papa Parse.

import Papa from "papaparse";
import { countLines } from "../../input/lines.js";

export interface QuoteFault {
  code: Papa.ParseError["code"];
  line: number;
}

/** The cells of all rows, or of the first `most`. */
export function cellsOf(text: string, separator: string, most?: number): string[][] {
  return Papa.parse<string[]>(text, { delimiter: separator, newline: "\n", preview: most }).data;
}

/**
 * Reports the offset and the line at which each row starts. A quoted cell may hold a line end, so only the parser knows
 * where a row ends. It stops at the first misplaced quote, and returns that.
 */
export function findRows(
  text: string,
  separator: string,
  onRow: (start: number, line: number) => void,
): QuoteFault | undefined {
  let [start, line] = [0, 1];
  let fault: QuoteFault | undefined;
  // Papa drops a byte-order mark, and counts from after it.
  const shift = text.startsWith("\ufeff") ? 1 : 0;
  Papa.parse(text, {
    delimiter: separator,
    newline: "\n",
    step: ({ errors: [error], meta }, parser) => {
      onRow(start, line);
      if (error) {
        fault = { code: error.code, line };
        parser.abort();
      }
      line += countLines(text.slice(start, meta.cursor + shift));
      start = meta.cursor + shift;
    },
  });
  return fault;
}
