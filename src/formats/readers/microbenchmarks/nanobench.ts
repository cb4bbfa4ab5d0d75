import type { Format, LineReader } from "../../format.js";
import { occurrences } from "../../identity.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";

const MAX_COLUMNS = 1000;
/** "ns/op", or with `unit("byte")` and `timeUnit`, "ms/byte". */
const TIME = /^([pnuµμm]?s)\/(.+)$/;
const COUNTERS = new Map([
  ["ins", "instructions"],
  ["cyc", "cycles"],
]);

interface Header {
  /** All but the last, which is the table's title. */
  columns: string[];
  timeAt: number;
  title?: string;
  number: ReturnType<typeof occurrences>;
}

function headerOf(cells: string[]): Header | undefined {
  // Before version 3.1 the error was called MdAPE.
  const errorAt = cells.findIndex((cell) => cell === "err%" || cell === "MdAPE");
  const timeAt = errorAt - 2;
  if (!TIME.test(cells[timeAt] ?? "") || !cells[errorAt - 1]?.endsWith("/s")) return undefined;
  const titleAt = cells.indexOf("total", errorAt) + 1 || cells.findLastIndex(Boolean);
  const title = cells.slice(titleAt).filter(Boolean).join(" | ");
  return {
    columns: cells.slice(0, titleAt),
    timeAt,
    title: title === "benchmark" ? undefined : title,
    number: occurrences(),
  };
}

function readRow({ columns, timeAt, title, number }: Header, cells: string[], text: string, results: Results): boolean {
  const name = /`(.*?)`(?: *\|?$| \()/.exec(text)?.[1];
  const value = parseNumber(cells[timeAt] ?? "");
  const [, unit = "", per] = TIME.exec(columns[timeAt] ?? "") ?? [];
  if (!name) return false;
  const params = { title, n: parseNumber(cells[columns.indexOf("complexityN")] ?? "") };
  const identity = { name, params, origin: { per, occurrence: number(`${name} ${params.n}`) } };
  // A body that the compiler removed has a row of dashes, marked :boom:.
  results.add({ ...identity, unit, value, failure: value === undefined ? "it has no time" : undefined });
  for (const [at, column] of columns.entries()) {
    const metric = COUNTERS.get(column.split("/", 1)[0] ?? "");
    const count = parseNumber(cells[at] ?? "");
    if (metric && at > timeAt + 1 && count !== undefined)
      results.add({ ...identity, metric, unit: metric, value: count, side: true });
  }
  return true;
}

function start(results: Results): LineReader {
  let header: Header | undefined;
  return {
    line(raw, line) {
      const text = raw.slice(0, MAX_COLUMNS).trim();
      if (!text.startsWith("|")) return;
      const [, ...cells] = text.split("|").map((cell) => cell.trim());
      if (/^[-:]+$/.test(cells[0] ?? "") && /^[-|: ]+$/.test(text)) return;
      // A row of words is a header: of nanobench's next table, or of one that is not its own.
      if (!text.includes("`") && /^[a-z]/i.test(cells[0] ?? "")) header = headerOf(cells);
      else if (header && !readRow(header, cells, text, results)) results.unreadable(text, line);
    },
  };
}

export const nanobench: Format = {
  name: "nanobench",
  title: "nanobench: the printed tables",
  gated: "time",
  log: { markers: [" err% ", "|err%|", " MdAPE "], start },
};
