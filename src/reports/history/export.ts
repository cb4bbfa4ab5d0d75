// Exports a history as CSV or JSON Lines, with one record for each measurement of each run.

import type { StoredRun } from "../../model/history.js";
import type { Measurement } from "../../model/run.js";
import { inertJson } from "../../model/text/output.js";

const COLUMNS = ["commit", "date", "suite", "machine", "benchmark", "metric", "value", "unit", "better", "failure"];
/** After those, CSV has a column for each key of these fields, such as `params.batch`. */
const KEYED = ["params", "notes", "environment"] as const;

/** Writes one CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
function csvCell(value: unknown): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function recordOf({ commit, date, suite, machine }: StoredRun, measurement: Measurement): Record<string, unknown> {
  return { commit, date, suite, machine, ...measurement };
}

function keysOf(runs: StoredRun[], field: (typeof KEYED)[number]): string[] {
  const keys = new Set<string>();
  for (const run of runs) {
    const all = field === "environment" ? [run.environment] : run.measurements.map((one) => one[field]);
    for (const texts of all) for (const key in texts) keys.add(key);
  }
  return [...keys].sort();
}

export function* historyCsv(runs: StoredRun[]): Generator<string> {
  const keyed = KEYED.flatMap((field) => keysOf(runs, field).map((key) => ({ field, key })));
  const line = (cells: unknown[]) => `${cells.map(csvCell).join(",")}\n`;
  yield line([...COLUMNS, ...keyed.map(({ field, key }) => `${field}.${key}`)]);
  for (const run of runs) {
    const lines = run.measurements.map((measurement) => {
      const record = recordOf(run, measurement);
      const texts = keyed.map(({ field, key }) => {
        const held = field === "environment" ? run.environment : measurement[field];
        return held && Object.hasOwn(held, key) ? held[key] : undefined;
      });
      return line([...COLUMNS.map((column) => record[column]), ...texts]);
    });
    yield lines.join("");
  }
}

export function* historyJsonLines(runs: StoredRun[]): Generator<string> {
  for (const run of runs) {
    const { environment } = run;
    yield run.measurements.map((m) => `${inertJson({ ...recordOf(run, m), environment })}\n`).join("");
  }
}
