// Judges every series, and the suite as a whole.

import type { Row, Verdict } from "../model/comparison.js";
import { LEAST_HISTORY } from "../stats/forecast.js";
import type { CompareInput } from "./compare.js";
import { factsOf } from "./facts.js";
import { unlikeness } from "./hardware.js";
import { judgeSuite, suiteLimits } from "./learned.js";
import { type Candidate, learnFrom } from "./lessons.js";
import { pairFinder } from "./pairs.js";
import { type Context, canLearn, isOnTrial, type Judged, judgeSeries, UNKNOWN_DIRECTION } from "./row.js";
import type { Rules } from "./rules.js";
import type { Series } from "./series.js";

function* candidatesOf(series: Series[], rules: Rules, partial = false): Generator<Candidate> {
  for (const one of series) {
    const settings = rules.settingsFor(one.subject, one.past.at(-1));
    if (!settings.ignore && !(partial && one.current.length === 0))
      yield { series: one, facts: factsOf(one, settings) };
  }
}

/** What the rows add up to. */
class Tally {
  readonly rows: Row[] = [];
  readonly gated: Row[] = [];
  readonly verdicts = new Set<Verdict>();
  readonly undirected = new Set<string>();
  readonly doubtful = new Set<string>();
  young = 0;

  add({ row, gated, doubtful, young }: Judged): void {
    this.rows.push(row);
    this.verdicts.add(row.verdict);
    if (gated) this.gated.push(row);
    if (row.reason === UNKNOWN_DIRECTION) this.undirected.add(row.metric);
    if (doubtful) this.doubtful.add(row.benchmark);
    if (young) this.young++;
  }
}

/** A suite too small to have a median of its own moves only if all of its rows do. */
function verdictOfFew(rows: Row[]): ReturnType<typeof judgeSuite> | undefined {
  const [first] = rows.filter(({ method }) => method === "learned");
  return first && { verdict: rows.every(({ verdict }) => verdict === first.verdict) ? first.verdict : "unchanged" };
}

export function judgeAll(series: Series[], { baseline, current, policy = {} }: CompareInput, rules: Rules) {
  const long = baseline.length >= LEAST_HISTORY;
  const context: Context = {
    golden: baseline.at(-1)?.golden,
    learning: policy.method !== "fixed" && (policy.learning || long),
    unlike: baseline.length > 0 ? unlikeness(baseline.at(-1)?.environment, current[0]?.environment) : undefined,
    nothingMissing: series.every((one) => one.current.length > 0),
    sensitivity: policy.sensitivity,
  };
  const tally = new Tally();
  if (!long || !context.learning) {
    // One at a time, since there may be a million.
    for (const { facts } of candidatesOf(series, rules, policy.partial)) tally.add(judgeSeries(facts, context));
    return { tally, unlike: context.unlike };
  }
  const candidates = [...candidatesOf(series, rules, policy.partial)];
  const learners = candidates.filter(({ facts }) => canLearn(facts, context));
  const { lessons, suite, unseen } = learnFrom(learners, baseline, current);
  const taught = { ...context, lessons, unseen };
  for (const { facts } of candidates) tally.add(judgeSeries(facts, taught));
  const limits = suiteLimits(learners.map(({ facts }) => facts));
  const unlike = tally.gated.some(({ method }) => method === "fixed") ? context.unlike : unseen;
  return { tally, unlike, suite: suite ? judgeSuite(suite, limits, taught) : verdictOfFew(tally.gated) };
}

/** Both sides of a pair ran on one machine, so neither a history's noise nor the hardware has a say. */
export function judgePairs(
  series: Series[],
  { baseline, current, policy = {} }: CompareInput,
  rules: Rules,
): ReturnType<typeof judgeAll> {
  const context: Context = { golden: baseline.at(-1)?.golden };
  const candidates = [...candidatesOf(series, rules, policy.partial)];
  const family = candidates.filter(({ facts }) => isOnTrial(facts, context)).length * (policy.shares ?? 1);
  const pairsOf = pairFinder(current);
  const tally = new Tally();
  for (const one of candidates)
    tally.add(judgeSeries(one.facts, { ...context, paired: { pairs: pairsOf(one), family } }));
  return { tally, unlike: undefined };
}
