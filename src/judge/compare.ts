import { type Comparison, type Row, VERDICTS, type Verdict } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import { quoted, unknownDirection } from "../model/words.js";
import { LEAST_HISTORY } from "./fixed.js";
import { differences, unlikeness } from "./hardware.js";
import { outcomeOf, overallWorse, whyNoVerdict } from "./outcome.js";
import { findPattern } from "./pattern.js";
import { judgeSeries, UNKNOWN_DIRECTION } from "./row.js";
import { Rules } from "./rules.js";
import { matchSeries } from "./series.js";
import { explainStrays } from "./strays.js";

export const NO_BASELINE = "there is no baseline yet, so nothing was compared.";

export interface CompareInput {
  /** Oldest first. */
  baseline: Run[];
  /** One run, or repeats of the same commit. */
  current: Run[];
  policy?: Policy;
}

function failOnOf(failOn: Verdict[] = ["regressed", "failed"]): Verdict[] {
  const unknown = failOn.find((verdict) => !VERDICTS.includes(verdict));
  if (unknown) throw new PacegateError(`failOn has ${quoted(unknown)}, but the verdicts are ${VERDICTS.join(", ")}.`);
  return failOn;
}

/** Judges results against a baseline. Pure and synchronous. */
export function compare({ baseline, current, policy = {} }: CompareInput): Comparison {
  const golden = baseline.at(-1)?.golden;
  const failOn = failOnOf(policy.failOn ?? golden?.failOn);
  const rules = new Rules(policy);
  const warnings: string[] = [];
  const series = matchSeries(baseline, current, rules, warnings);
  const machines = [baseline.at(-1)?.environment, current[0]?.environment] as const;
  const learning = policy.method !== "fixed" && (policy.learning || baseline.length >= LEAST_HISTORY);
  const context = { golden, learning, unlike: baseline.length > 0 ? unlikeness(...machines) : undefined };

  const rows: Row[] = [];
  const gated: Row[] = [];
  const verdicts = new Set<Verdict>();
  const undirected = new Set<string>();
  let [rerun, young] = [false, 0];
  for (const one of series) {
    const settings = rules.settingsFor(one.subject, one.past.at(-1));
    if (settings.ignore || (policy.partial && one.current.length === 0)) continue;
    const judged = judgeSeries(one, settings, context);
    const { row } = judged;
    rows.push(row);
    verdicts.add(row.verdict);
    if (judged.gated) gated.push(row);
    if (row.reason === UNKNOWN_DIRECTION) undirected.add(row.metric);
    rerun ||= judged.doubtful;
    if (judged.young) young++;
  }

  const directionAdvice = undirected.size > 0 ? unknownDirection([...undirected]) : undefined;
  if (directionAdvice) warnings.push(directionAdvice);
  if (!policy.partial) warnings.push(...explainStrays(series));
  if (context.unlike)
    warnings.push(`the two sides did not run alike: ${context.unlike}. A slowdown is at worst suspect.`);
  if ((policy.warn ?? policy.fail) !== undefined && rows.some(({ method }) => method === "golden")) {
    warnings.push("the golden file's own limits decide, so the warn and fail limits do not apply to its rows.");
  }
  if (baseline.length === 0) warnings.push(NO_BASELINE);
  // A rule for a benchmark that was not run is no mistake.
  if (!policy.partial || baseline.length > 0) warnings.push(...rules.warnings());

  const failedForCause = verdicts.has("failed") && failOn.includes("failed");
  const advice =
    directionAdvice ?? (gated.length === 0 ? rows.find((row) => row.verdict === "suspect")?.reason : undefined);
  // Against a golden file, a row that only one side has is a finding in itself.
  const strays = golden ? rows.filter(({ verdict }) => verdict === "added" || verdict === "removed").length : 0;
  const noVerdict = whyNoVerdict({ baseline, series, gated: gated.length + strays, failedForCause, advice });
  const outcome = noVerdict ? "fail" : outcomeOf(verdicts, failOn);
  const pattern = findPattern(rows);
  const environment = differences(...machines).filter((entry) => entry.baseline !== null && entry.current !== null);
  return {
    outcome: outcome === "pass" && baseline.length === 0 ? "warn" : outcome,
    rerun,
    overall: { worse: overallWorse(gated), verdict: "ungated" },
    failOn,
    warnings,
    ...(noVerdict && { noVerdict }),
    ...(young > 0 && { learning: young }),
    ...(pattern && { pattern }),
    ...(environment.length > 0 && { environment }),
    rows,
  };
}
