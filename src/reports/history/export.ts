// Exports a history as CSV or JSON Lines, with one record for each measurement of each run.

import type { StoredRun } from "../../model/history.js";
import { inertJson } from "../../model/output.js";
import type { Measurement } from "../../model/run.js";

const COLUMNS = ["commit", "date", "suite", "machine", "benchmark", "metric", "value", "unit", "better", "failure"];

/** Writes one CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
function csvCell(value: unknown): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function recordOf({ commit, date, suite, machine }: StoredRun, measurement: Measurement): Record<string, unknown> {
  return { commit, date, suite, machine, ...measurement };
}

export function* historyCsv(runs: StoredRun[]): Generator<string> {
  yield `${COLUMNS.join(",")}\n`;
  for (const run of runs) {
    const records = run.measurements.map((measurement) => recordOf(run, measurement));
    yield records.map((record) => `${COLUMNS.map((column) => csvCell(record[column])).join(",")}\n`).join("");
  }
}

export function* historyJsonLines(runs: StoredRun[]): Generator<string> {
  for (const run of runs) {
    const { environment } = run;
    yield run.measurements.map((m) => `${inertJson({ ...recordOf(run, m), environment })}\n`).join("");
  }
}
