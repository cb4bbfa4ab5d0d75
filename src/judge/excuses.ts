// Each cause of doubt explains a slowdown only up to a size. Beyond that, the row is regressed or there is no verdict.

import { isSlow, worseBy } from "../model/comparison.js";
import { formatWorse } from "../model/text/words.js";
import { exceeds, type Finding, reachedByHalf, reachedByMajority } from "./methods/finding.js";
import type { NoiseModel } from "./methods/noise-model.js";
import type { PreparedSeries } from "./series.js";

/** `most` is how much worse a cause can make a row, where 1 is 2x. With `blamesCode`, anything worse is the code's doing. */
const CAUSES = {
  // Samples overlap as soon as one is cold, however far apart the rest are.
  overlap: { name: "overlapping samples", most: 1, blamesCode: true },
  // Another GPU can really be ten times slower, so a larger change is not pinned on the code either.
  hardware: { name: "another machine", most: 2, blamesCode: false },
  pairs: { name: "too few or noisy pairs", most: 0.99, blamesCode: false },
  // One run can meet a runner that has all but stalled. Most of several runs do not.
  "one run": { name: "one unlucky run", most: 4, blamesCode: false },
  // The newest baseline run may be a lucky or an unlucky one, or the first after a real step.
  outlier: { name: "an outlier in the baseline", most: 4, blamesCode: false },
  noise: { name: "noise", most: 4, blamesCode: true },
};

/** A row that may be this much worse never passes without a warning. */
export const WORTH_A_WARNING = 0.9;

/**
 * Returns the softened finding if the cause can explain a row that is `worse` by this much, or if the user's
 * `fail` limit allows that much anyway.
 */
export function excuse(cause: keyof typeof CAUSES, softened: Finding, worse: number, fail = 0): Finding {
  const { name, most, blamesCode } = CAUSES[cause];
  if (!exceeds(worse, Math.max(most, fail))) return softened;
  const reason = `${softened.reason}, though ${name} can explain at most ${formatWorse(Number(most.toPrecision(1)))}`;
  return blamesCode
    ? { ...softened, verdict: "regressed", reason, doubtful: false, cleared: undefined }
    : undecided({ ...softened, reason, doubtful: cause === "pairs" || cause === "one run" });
}

/** The row looks too slow to pass, but is not shown to be slower. */
function undecided(finding: Finding): Finding {
  return { ...finding, verdict: "suspect", undecided: true, cleared: undefined };
}

export function onOtherMachine(finding: Finding, difference: string): Finding {
  return { ...finding, verdict: "suspect", reason: `${finding.reason}, but ${difference}`, doubtful: false };
}

export interface ExcuseContext {
  /** How this machine differs from the newest baseline run's, and from every run's in the history. */
  unlike?: string;
  unseen?: string;
  /** The benchmarks that an earlier attempt found regressed. */
  redBefore?: Set<string>;
}

/** A row that was red in an earlier attempt does not pass while as many runs are slow as are not. */
export function awaitThirdRun(finding: Finding, { subject, values }: PreparedSeries, context: ExcuseContext): Finding {
  if (!context.redBefore?.has(subject.benchmark) || finding.verdict === "regressed") return finding;
  // A raced row has odds for as long as its pairs neither show a slowdown nor rule one out.
  const tied = finding.odds ?? finding.slowRuns === values.length / 2;
  const reason = "it was red in one attempt and not in the next";
  return tied ? undecided({ ...finding, reason, doubtful: true }) : finding;
}

/** How much worse each run is than both the baseline and its newest run, which leaves out main's own slowdown. */
function ownChanges({ values, better }: PreparedSeries, baseline: number, newest: number): number[] {
  // A series that reaches zero has no ratio to be bounded by.
  if (baseline <= 0 || newest <= 0) return [0];
  return values.map((value) => Math.min(worseBy(baseline, value, better), worseBy(newest, value, better)));
}

/**
 * Where the newest baseline run is unlike those before it, main's real level is one of the two. That doubt has a limit
 * in both directions, and it is measured from the better of them, so that it cannot be multiplied by another excuse.
 */
function withOutlier(
  found: Finding,
  series: PreparedSeries,
  [level, newest]: [number, number],
  limit: number,
): Finding {
  const against = (value: number) => reachedByHalf(ownChanges(series, value, value));
  const [sinceLevel, sinceNewest] = [against(level), against(newest)];
  const worse = Math.max(sinceLevel, sinceNewest);
  if (!exceeds(worse, Math.max(limit, WORTH_A_WARNING))) return found;
  const reason =
    sinceLevel > sinceNewest
      ? `${formatWorse(worse)} worse than main before its newest run, which was slow too`
      : `${formatWorse(worse)} worse than main's newest run, which was unlike those before it`;
  const disputed = exceeds(Math.abs(Math.log(level / newest)), Math.log1p(WORTH_A_WARNING) / 2);
  return disputed ? excuse("outlier", { ...found, verdict: "suspect", reason }, worse, limit) : found;
}

/** Whether every run is so near this level that no excuse is needed, which is true of nearly all rows. */
function isNear({ values, better }: PreparedSeries, level: number): boolean {
  for (const value of values) if (!(worseBy(level, value, better) < WORTH_A_WARNING)) return false;
  return true;
}

/** Applies the excuses that fixed limits and learned noise share: other hardware, bad luck and a retry. */
export function withExcuses(
  found: Finding,
  series: PreparedSeries,
  context: ExcuseContext,
  { level, newest, latest = newest }: Pick<NoiseModel, "level" | "newest" | "latest">,
): Finding {
  const usual = !context.unlike && !context.unseen && !context.redBefore;
  if (usual && isNear(series, level) && (latest === level || isNear(series, latest))) return found;
  const changes = ownChanges(series, level, newest);
  const inHalf = reachedByHalf(changes);
  const limit = Math.max(series.settings.fail ?? 0, series.settings.warn ?? 0);
  const unseen = context.unseen && `${context.unseen}, which the history has not seen`;
  const machine = found.method === "learned" ? unseen : context.unlike;
  let finding = found;
  if (machine && (isSlow(found) || exceeds(inHalf, Math.max(limit, CAUSES.hardware.most))))
    finding = excuse("hardware", onOtherMachine(found, machine), inHalf, limit);
  else if (found.verdict !== "regressed") {
    if (changes.length > 1) finding = excuse("noise", found, reachedByMajority(changes), limit);
    if (finding === found) finding = excuse("one run", found, inHalf, limit);
  }
  if (finding.undecided || finding.verdict === "regressed") return finding;
  return awaitThirdRun(withOutlier(finding, series, [level, latest], limit), series, context);
}
