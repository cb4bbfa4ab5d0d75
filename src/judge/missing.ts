// Tells rows that a crash left unmeasured from benchmarks that were deleted.

import type { Row } from "../model/comparison.js";
import { IdentityMap } from "../model/names.js";
import { endingOf, FAILED_METRIC } from "../model/run.js";
import { listed } from "../model/text/words.js";
import type { Rules } from "./rules.js";
import type { Series } from "./series.js";
import type { CompareInput } from "./suite.js";

const notMeasured = (cause: string) => ({ verdict: "failed", reason: `not measured: ${cause}` }) as const;

/** An error that a sign quotes may hold the time or a process's id. */
const undated = (sign: string) => sign.replace(/".*/, (quote) => quote.replace(/\d+/g, ""));

/** Stands for lost results where it is not known which rows they were. */
export function lostRow(benchmark: string, cause: string): Row {
  const blank = { unit: "", better: "unknown", baseline: null, current: null, change: null, method: "fixed" } as const;
  return { benchmark, metric: FAILED_METRIC, ...blank, ...notMeasured(cause) };
}

/**
 * For each baseline run, the signs of a crash that the results show and it does not. A sign that was there when a row
 * was measured, such as a file that is always empty, is not why the row is gone.
 */
export function crashesSince({ baseline, current }: CompareInput): (string | undefined)[] {
  const { incomplete = [], closed } = endingOf(current);
  return baseline.map((before) => {
    const usual = new Set(before.incomplete?.map(undated));
    const signs = incomplete.filter((sign) => !usual.has(undated(sign)));
    if (signs.length > 0) return listed(signs, 3);
    return before.closed && closed === false ? "the log stops short of the line that ended the baseline's" : undefined;
  });
}

/** Fails the rows that are missing from results that show signs of a crash. */
export function failMissingRows(rows: Row[], series: Series[], input: CompareInput, rules: Rules): Row[] {
  const crashes = crashesSince(input);
  if (!crashes.some(Boolean)) return rows;
  const causes = new IdentityMap<string>();
  for (const { subject, past, current } of series) {
    const cause = current.length === 0 && crashes[past.findLastIndex(Boolean)];
    if (!cause) continue;
    const { ignore, gate = !subject.side } = rules.settingsFor(subject, past.at(-1));
    // In a partial run, some of the missing rows were never meant to run, so one row stands for the others.
    if (input.policy?.partial && gate && !ignore) return [...rows, lostRow("the rest of the run", cause)];
    causes.set(subject, cause);
  }
  return rows.map((row) => {
    const cause = row.verdict === "removed" && causes.get(row);
    return cause ? { ...row, ...notMeasured(cause) } : row;
  });
}
