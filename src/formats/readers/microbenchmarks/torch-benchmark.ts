// What `torch.utils.benchmark` prints: a Measurement, and the tables of Compare. Both give the same names.

import type { Figure } from "../../figure.js";
import type { Format, LineReader } from "../../format.js";
import { occurrences } from "../../identity.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";

const MAX_COLUMNS = 4000;
const MAX_LINES = 200;
const MEASUREMENT = ".Measurement object at 0x";
const TIME = /^ *(?:Median: )?(\d+\.\d\d) ([num]?s)$/;
const COUNTS = /^ *\d+ measurements?, \d+ runs.* (\d+) threads?$/;
const TITLE = /^\[-+ (.*) -+\]$/;
const THREADS = /^(\d+) threads: -/;
/** With several environments, each one's name stands before its first row. */
const ENVIRONMENT = /^ {1,3}\((.*?)\) {2,}(\S.*)$/;
const UNIT = /^Times are in \w+ \((\w+)\)/;

/** Splits the lines above a Measurement's time: the title or the statement, the description, and the setup. */
function identityOf(lines: string[]): { name: string; description?: string; setup: string } {
  const setupAt = lines.findIndex((text) => text.startsWith("setup:"));
  const [title = "", ...rest] = (setupAt < 0 ? lines : lines.slice(0, setupAt)).filter(Boolean);
  const statement = title.startsWith("stmt:") ? rest.filter((text) => text.startsWith(" ")) : [];
  const name = [title.replace(/^stmt: ?/, ""), ...statement]
    .map((text) => text.trim())
    .filter(Boolean)
    .join("; ");
  return {
    name,
    description: rest.slice(statement.length).join(" "),
    setup: setupAt < 0 ? "" : lines.slice(setupAt).join("\n"),
  };
}

function measurements(results: Results): Required<Pick<LineReader, "line" | "end">> {
  let lines: string[] | undefined;
  let time: RegExpExecArray | null = null;
  const number = occurrences();

  function end(): void {
    if (lines) results.sign = "stops within a Measurement";
    [lines, time] = [undefined, null];
  }

  return {
    line(text) {
      if (text.includes(MEASUREMENT)) {
        end();
        lines = [];
        return;
      }
      if (!lines) return;
      const threads = time && COUNTS.exec(text)?.[1];
      if (time && threads) {
        const { name, description, setup } = identityOf(lines);
        const origin = { occurrence: number(`${name} ${description} ${threads}`, setup) };
        results.add({ name, params: { description, threads }, origin, unit: time[2] ?? "", value: Number(time[1]) });
        lines = undefined;
      }
      time ??= TIME.exec(text);
      if (!time && lines && lines.push(text) > MAX_LINES) end();
    },
    end,
  };
}

interface Table {
  label: string;
  columns?: string[];
  threads?: string;
  env?: string;
  /** They wait for the unit, which is printed below the table. */
  figures: Omit<Figure, "unit">[];
}

function readRow(table: Table, text: string): void {
  const cells = text.split("|");
  if (!table.columns) {
    table.columns = cells.slice(1).map((cell) => cell.trim());
    return;
  }
  // A row's name may hold a bar too.
  const times = cells.splice(Math.max(1, cells.length - table.columns.length));
  const [, env = table.env, row = cells.join("|")] = ENVIRONMENT.exec(cells.join("|")) ?? [];
  table.env = env;
  const name = [table.label, row.trim()].filter(Boolean).join(": ");
  for (const [at, cell] of times.entries()) {
    // A cell is empty where nothing was measured, and may end with a warning such as "(! 18%)".
    const [digits = ""] = cell.trim().split(" ", 1);
    if (digits === "") continue;
    const value = parseNumber(digits);
    const params = { description: table.columns[at], threads: table.threads, env };
    table.figures.push({ name, params, value, failure: value === undefined ? "it has no time" : undefined });
  }
}

function tables(results: Results): Required<Pick<LineReader, "line" | "end">> {
  let table: Table | undefined;

  function close(unit?: string): void {
    const failure = unit ? undefined : "its table is cut short";
    if (table?.threads && failure) results.sign = "stops before the unit of its table";
    for (const figure of table?.threads ? table.figures : [])
      results.add({ ...figure, unit: unit ?? "s", ...(failure && { value: null, failure }) });
    table = undefined;
  }

  return {
    line(text) {
      const label = TITLE.exec(text.trim())?.[1];
      if (label !== undefined) {
        close();
        table = { label: label.trim(), figures: [] };
      }
      if (!table || label !== undefined) return;
      const [threads, unit] = [THREADS, UNIT].map((pattern) => pattern.exec(text.trim())?.[1]);
      if (unit) close(unit);
      else if (threads) table.threads = threads;
      else if (text.includes("|")) readRow(table, text);
    },
    end() {
      if (table && !results.isEmpty) results.sign = "stops within a table";
      close();
    },
  };
}

function start(results: Results): LineReader {
  const readers = [measurements(results), tables(results)];
  return {
    line(text, line) {
      for (const reader of readers) reader.line(text.slice(0, MAX_COLUMNS).trimEnd(), line);
    },
    end() {
      for (const reader of readers) reader.end();
    },
  };
}

export const torchBenchmark: Format = {
  name: "torch-benchmark",
  title: "`torch.utils.benchmark`: a printed Measurement, and the tables of Compare",
  gated: "time",
  log: { markers: [MEASUREMENT, " threads: -"], start },
};
