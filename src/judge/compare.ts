import {
  type Comparison,
  type Notice,
  noticesOf,
  standingOf,
  VERDICTS,
  type Verdict,
  withNotices,
} from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import type { Run } from "../model/run.js";
import { listed, plural, quoted, quotedName, unknownDirection } from "../model/text/words.js";
import { differences } from "./environment.js";
import { matchSeries } from "./matching/match.js";
import { flagSlowerRenames } from "./matching/renames.js";
import { explainStillExpected, explainUnmatched } from "./matching/unmatched.js";
import { creepNotices } from "./methods/learned.js";
import { checkPaired } from "./methods/paired.js";
import { failMissingRows } from "./missing.js";
import { doubtWrongGains, outcomeOf, overallWorse, whyNoVerdict, whyUndecided } from "./outcome.js";
import { findPattern } from "./pattern/find.js";
import { foldRates } from "./rates.js";
import { Rules } from "./rules.js";
import { isLoss, markJumps, uncomparedNotices } from "./side-figures.js";
import { applySlo, finishSloRows, sloFault } from "./slo.js";
import { whyStale } from "./stale.js";
import { type CompareInput, judgePairs, judgeUnpaired } from "./suite.js";
import { unmatchedWaivers, waiveSuite } from "./waivers.js";

function failOnOf(failOn: Verdict[] = ["regressed", "failed"]): Verdict[] {
  const unknown = failOn.find((verdict) => !VERDICTS.includes(verdict));
  if (unknown) throw new PacegateError(`failOn has ${quoted(unknown)}, but the verdicts are ${VERDICTS.join(", ")}.`);
  return failOn;
}

/** Checks at run time what the types require, for callers in plain JavaScript. */
function checkRuns(name: string, runs: Run[]): void {
  if (Array.isArray(runs) && runs.every((run) => Array.isArray(run?.measurements))) return;
  throw new PacegateError(`${name} must be a list of runs, as in ${name}: [await read(["results.csv"])].`);
}

/** Judges results against a baseline. Pure and synchronous. */
export function compare(given: CompareInput): Comparison {
  checkRuns("baseline", given.baseline);
  checkRuns("current", given.current);
  const { input, sweeps } = applySlo(given);
  const { baseline, current, policy = {} } = input;
  const golden = baseline.at(-1)?.golden;
  const failOn = failOnOf(policy.failOn ?? golden?.failOn);
  const rules = new Rules(policy);
  const unmatched: string[] = [];
  const paired = policy.method === "paired";
  if (paired) checkPaired(baseline, current, policy);
  // Paired baseline runs are all of one commit, so a missing benchmark is removed if any of them holds it.
  const series = matchSeries(baseline, current, rules, unmatched, { keepRetired: paired });
  const { tally, unlike, suite, race } = (paired ? judgePairs : judgeUnpaired)(series, input, rules);
  const { gated, sideFigures, verdicts, undirected, doubtful, stillLearning } = tally;
  const rows = failMissingRows(tally.rows, series, input, rules);
  const wrong = doubtWrongGains(rows);
  if (!input.alarmsOnly) {
    // Accepting results leaves a golden file's side figures as they were, so a jump in one may only show its age.
    // A loss is the exception, since no age makes it several times higher.
    markJumps(golden ? sideFigures.filter(isLoss) : sideFigures, gated, series, rules);
    foldRates(rows, series, rules, golden !== undefined);
  }
  if (sweeps) finishSloRows(rows, sweeps);
  const { doubtful: suiteInDoubt = false, ...overall } = waiveSuite(
    !suite || (wrong && suite.verdict === "improved") ? { verdict: "ungated" } : suite,
    gated,
    policy,
  );
  const renamed = flagSlowerRenames(series, rules, rows, policy.partial);
  // A row counts with its first verdict and with its revised one, except that a removed row may turn out to have failed.
  verdicts.delete("removed");
  for (const row of rows) verdicts.add(standingOf(row));
  if (overall.verdict !== "ungated" && overall.verdict !== "unchanged") verdicts.add(standingOf(overall));

  const directionAdvice = undirected.size > 0 ? unknownDirection([...undirected]) : undefined;
  unmatched.push(...(policy.partial ? [] : explainUnmatched(series, renamed.length > 0)), ...renamed);
  if (!paired) unmatched.push(...explainStillExpected(series, rows));
  const notices = noticesOf("unmatched", unmatched);
  const notice = (kind: Notice["kind"], message: string) => notices.push({ kind, message });
  if (directionAdvice) notice("unknown-direction", directionAdvice);
  if (unlike)
    notice(
      "different-environment",
      `the two sides ran in different environments: ${unlike}. A slowdown of up to 3x is only suspect.`,
    );
  if (tally.gpuFaults.size > 0) notice("gpu", `${listed([...tally.gpuFaults], 2)}.`);
  if ((policy.warn ?? policy.fail) !== undefined && rows.some(({ method }) => method === "golden")) {
    notice("golden", "the golden file's own limits decide, so the warn and fail limits do not apply to its rows.");
  }
  if (!paired && current.length > 1 && doubtful.size > 0 && !tally.undecided) {
    notice("repeat", `the second run does not hold ${listed([...doubtful].map(quotedName))}, and so cannot settle it.`);
  }
  if (tally.slowOnBase > 0)
    notice(
      "slow-on-base",
      `${plural(tally.slowOnBase, "row is", "rows are")} within a slowdown that main has waived, and not yet recorded.`,
    );
  // A partial run lacks some benchmarks, and a waiver may be for one of those.
  if (!policy.partial) notices.push(...noticesOf("waiver", unmatchedWaivers(rows, policy)));
  notices.push(...creepNotices(rows), ...uncomparedNotices(series, rules));
  if (baseline.length === 0) notice("no-baseline", "there is no baseline yet, so nothing was compared.");
  // A partial run with no baseline lacks some benchmarks, so a rule that matches nothing is not reported.
  if (!policy.partial || baseline.length > 0) notices.push(...rules.unused());

  const failedForCause = verdicts.has("failed") && failOn.includes("failed");
  const advice =
    directionAdvice ?? (gated.length === 0 ? rows.find((row) => row.verdict === "suspect")?.reason : undefined);
  // Against a golden file, added and removed rows are results too, so they count towards having a verdict.
  const oneSided = golden ? rows.filter(({ verdict }) => verdict === "added" || verdict === "removed").length : 0;
  // Where some metrics have no direction, error metrics that did not regress are not enough for a verdict.
  const judged = directionAdvice
    ? gated.filter((row) => !row.quality || row.verdict === "regressed").length
    : gated.length;
  const mayStillFail = !paired && failOn.includes("regressed") && outcomeOf(verdicts, failOn) !== "fail";
  const fault = !failedForCause && current[0] && sloFault(current[0], policy.slo);
  const again = [...new Set([...doubtful].flatMap((name) => sweeps?.get(name)?.points ?? name))];
  const noVerdict =
    (fault ? ({ noVerdictCause: "nothing-gated", noVerdict: fault } as const) : undefined) ??
    whyNoVerdict({ baseline, series, gated: judged + oneSided, failedForCause, advice }) ??
    whyUndecided(tally.undecided, verdicts, failOn) ??
    (mayStillFail ? whyStale(gated, series, input, rules) : undefined);
  const outcome = noVerdict ? "fail" : outcomeOf(verdicts, failOn);
  const pattern = findPattern(rows);
  const environment = differences(baseline.at(-1)?.environment, current[0]?.environment);
  return {
    outcome: outcome === "pass" && baseline.length === 0 ? "warn" : outcome,
    rerun: suiteInDoubt || doubtful.size > 0,
    overall: { worse: overallWorse(gated, rows), ...overall },
    failOn,
    ...withNotices({}, notices),
    ...noVerdict,
    ...(doubtful.size > 0 && !suiteInDoubt && { runAgain: again }),
    ...(stillLearning > 0 && { learning: stillLearning }),
    ...(race && { race }),
    ...(pattern && { pattern }),
    ...(environment.length > 0 && { environment }),
    rows,
  };
}
