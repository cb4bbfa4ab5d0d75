// Judges every series, and the suite as a whole.

import type { Row, Verdict } from "../model/comparison.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import { MIN_HISTORY } from "../stats/forecast.js";
import { hardwareMismatch } from "./environment.js";
import { judgeSuite, suiteLimits } from "./methods/learned.js";
import { fitNoiseModels } from "./methods/noise-model.js";
import { pairFinder } from "./methods/paired.js";
import { type Context, canLearn, isComparable, type Judged, judgeSeries } from "./row.js";
import type { Rules } from "./rules.js";
import { type PreparedSeries, prepareSeries, type Series } from "./series.js";

export interface CompareInput {
  /** Oldest first. */
  baseline: Run[];
  /** One run, or repeats of the same commit. */
  current: Run[];
  policy?: Policy;
}

/** Prepares each series, except those that a rule ignores and those that a partial run left out. */
function* seriesToJudge(series: Series[], rules: Rules, partial = false): Generator<PreparedSeries> {
  for (const one of series) {
    const settings = rules.settingsFor(one.subject, one.past.at(-1));
    if (!settings.ignore && !(partial && one.current.length === 0)) yield prepareSeries(one, settings);
  }
}

/** Collects the judged rows, with the totals that the comparison needs. */
class RowTotals {
  readonly rows: Row[] = [];
  readonly gated: Row[] = [];
  readonly verdicts = new Set<Verdict>();
  readonly undirected = new Set<string>();
  readonly doubtful = new Set<string>();
  stillLearning = 0;

  add({ row, gated, undirected, doubtful, stillLearning }: Judged): void {
    this.rows.push(row);
    this.verdicts.add(row.verdict);
    if (gated) this.gated.push(row);
    if (undirected) this.undirected.add(row.metric);
    if (doubtful) this.doubtful.add(row.benchmark);
    if (stillLearning) this.stillLearning++;
  }
}

/** A suite too small for a median gets its rows' verdict if they all agree, and is otherwise unchanged. */
function smallSuiteVerdict(rows: Row[]): ReturnType<typeof judgeSuite> | undefined {
  const [first] = rows.filter(({ method }) => method === "learned");
  return first && { verdict: rows.every(({ verdict }) => verdict === first.verdict) ? first.verdict : "unchanged" };
}

export function judgeUnpaired(series: Series[], { baseline, current, policy = {} }: CompareInput, rules: Rules) {
  const enoughRuns = baseline.length >= MIN_HISTORY;
  const context: Context = {
    golden: baseline.at(-1)?.golden,
    learning: policy.method !== "fixed" && (policy.learning || enoughRuns),
    unlike: baseline.length > 0 ? hardwareMismatch(baseline.at(-1)?.environment, current[0]?.environment) : undefined,
    nothingMissing: series.every((one) => one.current.length > 0),
    sensitivity: policy.sensitivity,
  };
  const tally = new RowTotals();
  if (!enoughRuns || !context.learning) {
    // Each series is prepared and judged in turn, to save memory when there are a million.
    for (const one of seriesToJudge(series, rules, policy.partial)) tally.add(judgeSeries(one, context));
    return { tally, unlike: context.unlike };
  }
  const candidates = [...seriesToJudge(series, rules, policy.partial)];
  const learnable = candidates.filter((one) => canLearn(one, context));
  const { noiseModels, suite, unseen } = fitNoiseModels(learnable, baseline, current);
  const withModels = { ...context, noiseModels, unseen };
  for (const one of candidates) tally.add(judgeSeries(one, withModels));
  const limits = suiteLimits(learnable);
  const unlike = tally.gated.some(({ method }) => method === "fixed") ? context.unlike : unseen;
  return { tally, unlike, suite: suite ? judgeSuite(suite, limits, withModels) : smallSuiteVerdict(tally.gated) };
}

/** Judges paired runs. Both sides ran on one machine, so learned noise and hardware differences do not apply. */
export function judgePairs(
  series: Series[],
  { baseline, current, policy = {} }: CompareInput,
  rules: Rules,
): ReturnType<typeof judgeUnpaired> {
  const context: Context = { golden: baseline.at(-1)?.golden };
  const candidates = [...seriesToJudge(series, rules, policy.partial)];
  const family = candidates.filter((one) => isComparable(one, context)).length * (policy.shares ?? 1);
  const pairsOf = pairFinder(current);
  const tally = new RowTotals();
  for (const one of candidates) tally.add(judgeSeries(one, { ...context, paired: { pairs: pairsOf(one), family } }));
  return { tally, unlike: undefined };
}
