import type { LineReader, LogReader } from "../format.js";
import { asNumber } from "../input/json.js";
import type { Results } from "../results.js";
import { addRows, failureOf, isComplexity, type Row, withStatistics } from "./google-benchmark-rows.js";

const HEADER = /(?:^| )Benchmark {1,4096}Time {1,20}CPU {1,3}Iterations/;
const TIMES = / ([\d.][\d.e+-]{0,24}) (ns|us|ms|s|%) {1,20}([\d.][\d.e+-]{0,24}) \2 {1,20}(\d{1,20})(?: |$)/;
const ERROR = " ERROR OCCURRED: '";
const TIME_WIDTH = 13;

function parseRow(text: string): Row | undefined {
  const errorAt = text.indexOf(ERROR);
  if (errorAt > 0) {
    const failure = failureOf(text.slice(errorAt + ERROR.length).replace(/' ?$/, ""));
    return { name: text.slice(0, errorAt).trim(), iterations: null, unit: "ns", figures: new Map(), failure };
  }
  const match = text.includes("s ") || text.includes(" % ") ? TIMES.exec(text) : null;
  if (!match) return undefined;
  const [, real, unit = "", cpu, iterations] = match;
  const figures = new Map([
    ["real_time", asNumber(real)],
    ["cpu_time", asNumber(cpu)],
  ]);
  return { name: text.slice(0, match.index).trim(), iterations: asNumber(iterations), unit, figures };
}

/** Whether a figure stands under the heading "Time", which ends at this column. */
function looksLikeRow(text: string, timeEnd: number): boolean {
  const nameEnd = Math.max(0, timeEnd - TIME_WIDTH);
  if (!/^ +\d[\d.]*( [a-z]{0,2})?$/.test(text.slice(nameEnd, timeEnd))) return false;
  return !isComplexity({ name: text.slice(0, nameEnd).trim(), iterations: null });
}

function start(results: Results): LineReader {
  const rows: Row[] = [];
  let timeEnd: number | undefined;
  return {
    line(text, line) {
      if (text.includes(" Iterations") && HEADER.test(text)) {
        timeEnd = text.indexOf(" Time ") + " Time".length;
        return;
      }
      if (timeEnd === undefined) return;
      const row = parseRow(text);
      if (row?.name) rows.push(row);
      else if (row || looksLikeRow(text, timeEnd)) results.unreadable(text, line);
    },
    end() {
      // A row in per cent is the spread of the rows above it.
      const times = withStatistics(rows).filter((row) => row.unit !== "%" && !isComplexity(row));
      addRows(times, results);
    },
  };
}

export const consoleTable: LogReader = { markers: ["CPU   Iterations", "CPU Iterations"], start };
