// The verdict on one suite in CI.

import { foldRepeats, mergeShards } from "../formats/repeats.js";
import type { GoldenChange } from "../golden/changes.js";
import { findBaseline } from "../history/baseline.js";
import { checkAgainst, describeBase } from "../history/check.js";
import { sparingBranch } from "../judge/attribution.js";
import type { Comparison, Row } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { shortCommit } from "../model/history.js";
import type { Run } from "../model/run.js";
import { describeShards, missingShards } from "../model/shard.js";
import { listed, plural } from "../model/words.js";
import type { ComparisonReport } from "../reports/report.js";
import type { Store } from "../stores/store.js";
import { remembered, withEarlier } from "./attempts.js";
import { goldenCases, judgeGoldens } from "./golden.js";
import type { Gathered } from "./results.js";
import { lineOf, type Session } from "./session.js";
import { branchPoint, type Target } from "./target.js";
import type { Attempt } from "./types.js";

export interface SuiteVerdict {
  suite: string;
  report?: ComparisonReport;
  /** Why there is no report. */
  error?: string;
  /** A second run would settle it. */
  again?: boolean;
  /** The branch's base, if the baseline is older and a run of it is wanted. */
  measureBase?: string;
  patch?: Buffer;
  changes?: GoldenChange[];
  attempts?: Attempt[];
}

export interface Evidence {
  target: Target;
  gathered: Gathered;
  earlier: Attempt[];
  store(): Promise<Store>;
}

/** What a failed job did not measure is no longer merely removed. */
function withMissingFailed(comparison: Comparison, suite: string, cause: string, lacking: boolean): Comparison {
  const failed = (row: Row): Row => ({ ...row, verdict: "failed", reason: `not measured: ${cause}` });
  const rows = comparison.rows.map((row) => (row.verdict === "removed" ? failed(row) : row));
  if (!rows.some(({ verdict }) => verdict === "failed")) {
    if (!lacking) return comparison;
    const blank = {
      baseline: null,
      current: null,
      change: null,
      method: "fixed",
      verdict: "failed",
      reason: "",
    } as const;
    rows.push(failed({ benchmark: suite, metric: "run", unit: "", better: "unknown", ...blank }));
  }
  const fails = comparison.failOn.includes("failed") || rows.some(({ verdict }) => comparison.failOn.includes(verdict));
  return { ...comparison, noVerdict: undefined, rerun: false, outcome: fails ? "fail" : "warn", rows };
}

async function againstHistory(
  session: Session,
  suite: string,
  evidence: Evidence,
  current: Run[],
  from: string | undefined,
  base: Run[],
) {
  const { flags, config, event, policy } = session;
  const { window = config.window, requireBaseline = config.requireBaseline } = flags;
  const where = { from, base: flags.base ?? event.base ?? (event.kind === "pull" ? undefined : config.base), window };
  const baseline = await findBaseline(await evidence.store(), lineOf(session, suite), where);
  if (baseline.absent && requireBaseline) throw new PacegateError(baseline.absent);
  const judge = (runs: Run[]) => checkAgainst(baseline, runs, policy);
  const comparison = base.length > 0 ? sparingBranch(judge, current, foldRepeats(base)) : judge(current);
  const slow =
    comparison.rerun || [comparison.overall, ...comparison.rows].some(({ verdict }) => verdict === "regressed");
  const stale = slow && base.length === 0 && event.kind !== "main" && Boolean(baseline.base.distance);
  return {
    comparison,
    baseline: baseline.runs,
    label: describeBase(baseline.base),
    measureBase: stale ? baseline.mergeBase : undefined,
  };
}

async function judged(session: Session, suite: string, evidence: Evidence): Promise<SuiteVerdict> {
  const { target, gathered, earlier } = evidence;
  if (gathered.error) throw new PacegateError(gathered.error);
  const [first = [], again = [], base = []] = (["first", "again", "base"] as const).map((role) =>
    gathered.shards.filter((shard) => shard.suite === suite && shard.role === role).map(({ run }) => run),
  );
  const [missing, troubled] = [missingShards(first), target.jobsFailed || gathered.incomplete];
  if (!troubled && first.length === 0) {
    throw new PacegateError(
      gathered.warnings[0] ?? "no results arrived. Check that the benchmark ran, and that they were uploaded.",
    );
  }
  if (!troubled && missing.length > 0 && !session.policy.partial) {
    throw new PacegateError(`${describeShards(missing)} did not report. Check that job.`);
  }
  const own = first.length > 0 ? [...mergeShards(first), ...mergeShards(again)] : [{ measurements: [] }];
  const current = withEarlier(own, earlier);
  const from = await branchPoint(session.event, target, first[0]?.commit);
  const golden =
    goldenCases(session, suite).size > 0
      ? await judgeGoldens(session, target, suite, current, session.policy, from)
      : undefined;
  const { baseline, label, measureBase, ...rest } = golden
    ? { ...golden, label: listed(golden.paths, 3), measureBase: undefined }
    : await againstHistory(session, suite, evidence, current, from, base);
  const cause =
    gathered.incomplete && !target.jobsFailed ? "its results cannot be read" : "a job failed or was cancelled";
  const whole = troubled
    ? withMissingFailed(
        rest.comparison,
        suite,
        cause,
        first.length === 0 || missing.length > 0 || baseline.length === 0,
      )
    : rest.comparison;
  if (whole.noVerdict) throw new PacegateError(whole.noVerdict);
  const secondRunLost = target.againFailed && (again.length === 0 || missingShards(again).length > 0);
  if (secondRunLost && whole.rerun && whole.outcome !== "fail")
    throw new PacegateError("a row is in doubt, and the second run did not report. Run the failed jobs again.");
  const repeats =
    current.length > own.length
      ? [`${plural(current.length - own.length, "earlier run")} of this commit counted too.`]
      : [];
  const comparison = { ...whole, warnings: [...gathered.warnings, ...whole.warnings, ...repeats] };
  const settled = again.length > 0 || base.length > 0 || comparison.rows.some(({ verdict }) => verdict === "failed");
  return {
    suite,
    report: { comparison, baseline, current, labels: { baseline: label, current: shortCommit(target.head) } },
    again: !settled && comparison.rerun && (comparison.outcome !== "fail" || measureBase !== undefined),
    measureBase: settled ? undefined : measureBase,
    patch: golden?.patch,
    changes: golden?.changes,
    attempts: remembered(own, earlier, comparison),
  };
}

/** One suite's trouble must not keep the others from being reported, or main from being recorded. */
export async function verdictOn(session: Session, suite: string, evidence: Evidence): Promise<SuiteVerdict> {
  try {
    return await judged(session, suite, evidence);
  } catch (error) {
    if (!(error instanceof PacegateError)) throw error;
    return { suite, error: error.message };
  }
}
