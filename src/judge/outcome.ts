// Derives the overall result from the rows: whether the gate passes, and whether a verdict is possible at all.

import { type Comparison, type Row, type Standing, type Verdict, worseBy } from "../model/comparison.js";
import type { Measurement, Run } from "../model/run.js";
import { formatChange, quotedName } from "../model/text/words.js";
import { figureOf, type Series } from "./series.js";

const WARNS: Standing[] = ["waived", "failed", "regressed", "suspect", "jumped", "removed"];

export function outcomeOf(verdicts: Set<Standing>, failOn: Verdict[]): Comparison["outcome"] {
  if (failOn.some((verdict) => verdicts.has(verdict))) return "fail";
  return WARNS.some((verdict) => verdicts.has(verdict)) ? "warn" : "pass";
}

/** The rows that show a benchmark's results to be wrong, by the benchmark's suite and name. */
function wrongResults(rows: Row[]): (row: Row) => Row | undefined {
  const keyOf = ({ suite = "", benchmark }: Row) => `${suite}\n${benchmark}`;
  const wrong = rows.filter(
    (row) => row.quality && !row.waived && (row.verdict === "regressed" || row.verdict === "failed"),
  );
  const byName = new Map(wrong.map((row) => [keyOf(row), row]));
  return (row) => (byName.size > 0 ? byName.get(keyOf(row)) : undefined);
}

/** Makes the gains of benchmarks whose results went wrong suspect. Returns whether there were any. */
export function doubtWrongGains(rows: Row[]): boolean {
  const gains = rows.filter(({ verdict, quality }) => verdict === "improved" && !quality);
  if (gains.length === 0) return false;
  const wrongIn = wrongResults(rows);
  let found = false;
  for (const row of gains) {
    const wrong = wrongIn(row);
    if (!wrong) continue;
    Object.assign(row, { verdict: "suspect", reason: `no gain counts, since its ${wrong.metric} ${wrong.verdict}` });
    found = true;
  }
  return found;
}

/**
 * The geometric mean of how much worse the rows are. A value of zero or less has no ratio, and is left out. So are
 * errors and accuracy, and the gains of a benchmark whose results went wrong.
 */
export function overallWorse(gated: Row[], all: Row[]): number | null {
  let [sum, count] = [0, 0];
  const wrongIn = wrongResults(all);
  for (const row of gated) {
    const { baseline, current, better, quality, differentWork, follows } = row;
    if (differentWork || follows) continue;
    if (baseline === null || current === null || baseline <= 0 || current <= 0 || better === "unknown") continue;
    const worse = worseBy(baseline, current, better);
    if (quality || (worse < 0 && wrongIn(row))) continue;
    sum += Math.log1p(worse);
    count++;
  }
  return count > 0 ? Math.expm1(sum / count) : null;
}

function example(measurement: Measurement | undefined): string {
  return measurement ? `${quotedName(measurement.benchmark)} (${measurement.metric})` : "nothing";
}

export type NoVerdict = Pick<Comparison, "noVerdict" | "noVerdictCause">;

interface VerdictBasis {
  baseline: Run[];
  series: Series[];
  gated: number;
  /** A row has the verdict `failed`, and the policy fails the gate on that. */
  failedForCause: boolean;
  /** What the user could do to get rows gated. */
  advice?: string;
}

/** Returns why no verdict is possible, or undefined. */
export function whyNoVerdict({ baseline, series, gated, failedForCause, advice }: VerdictBasis): NoVerdict | undefined {
  if (failedForCause) return undefined;
  if (!series.some(({ current }) => current.some((measurement) => figureOf(measurement) !== undefined))) {
    return {
      noVerdictCause: "nothing-measured",
      noVerdict: "nothing was measured: the results hold no usable value. Check that the benchmark ran to its end.",
    };
  }
  if (gated > 0 || baseline.length === 0) return undefined;
  if (!series.some(({ current, past }) => current.length > 0 && past.some(Boolean))) {
    const [before, after] = [baseline.at(-1)?.measurements[0], series[0]?.subject].map(example);
    return {
      noVerdictCause: "nothing-in-common",
      noVerdict:
        `no benchmark in common: the baseline has ${before}, and the results have ${after}. ` +
        "Check that these are the right files, and for a history the right suite. If a column changes from run to run, name it in the setting `note`; " +
        "if names changed, add a rename rule.",
    };
  }
  return {
    noVerdictCause: "nothing-gated",
    noVerdict: `nothing is gated: ${advice ?? "each row is a side figure, is ignored, or cannot be compared. `pacegate read` shows the metrics, and a rule with `gate: true` gates one."}`,
  };
}

/** A row that is slower than its excuse explains must not pass. If nothing else fails, there is no verdict. */
export function whyUndecided(
  { row, doubtful: again }: { row?: Row; doubtful?: boolean } = {},
  verdicts: Set<Standing>,
  failOn: Verdict[],
): NoVerdict | undefined {
  if (!row || !failOn.includes("regressed") || outcomeOf(verdicts, failOn) === "fail") return undefined;
  const found = `${quotedName(row.benchmark)} (${row.metric}, ${formatChange(row.change ?? 0)}) is too slow to pass, but the change may not be the cause`;
  const advice =
    row.method === "paired"
      ? "Measure more pairs."
      : again
        ? "One more run will decide. Retry the job, or pass another run as a repeat."
        : "Measure the baseline again on this machine, or race the two commits, as a suite with `paired: always` does.";
  return { noVerdictCause: "undecided", noVerdict: `${found}: ${row.reason}. ${advice}` };
}
