// A reason of several lines holds a program's output. Reports show it once, as a log, and not in a table's cells.

import stripAnsi from "strip-ansi";
import { countedRows, type Row } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import { capitalised, grouped, listed } from "../../model/text/words.js";
import type { ComparisonReport } from "../report.js";

const MOST = { logs: 5, lines: 40, width: 300, names: 3 };

export const hasLog = ({ reason }: Row) => reason.includes("\n");

/** Where nothing ran and a log says why, the baseline's benchmarks were not removed, and listing them says nothing more. */
export function withoutUnreached(rows: Row[]): Row[] {
  const nothingRan = rows.every(({ current }) => current === null) && rows.some(hasLog);
  return nothingRan ? rows.filter(({ verdict }) => verdict !== "removed") : rows;
}

/** A log's lines without colour. A long one keeps its start and its end. */
export function logLines(text: string): string[] {
  const lines = stripAnsi(text)
    .split(/[\r\n]+/)
    .filter((line) => line.trim())
    .map((line) => (line.length > MOST.width ? `${line.slice(0, MOST.width)}…` : line).replaceAll("\t", "    "));
  return lines.length > MOST.lines ? [...lines.slice(0, MOST.lines / 2), "…", ...lines.slice(-MOST.lines / 2)] : lines;
}

/** One entry for each cause. Past the first few, the rest share one that has no log. `quote` writes a row's name. */
export function logsOf({ comparison, all, most = MOST.logs }: ComparisonReport, quote: (name: string) => string) {
  const causes = [...groupBy(countedRows(comparison.rows.filter(hasLog)), ({ reason }) => reason).values()];
  const shown = all ? causes : causes.slice(0, Math.min(most, MOST.logs));
  const rest = groupBy(causes.slice(shown.length).flat(), ({ verdict }) => verdict).values();
  return [...shown, ...rest].map((rows, at) => {
    const { verdict, reason } = rows[0];
    const names = [...new Set(rows.map(({ benchmark }) => benchmark))].map((name) => quote(name));
    return {
      verdict,
      title: `${capitalised(verdict)} (${grouped(rows.length)})`,
      names: listed(names, MOST.names),
      lines: at < shown.length ? logLines(reason) : [],
    };
  });
}
