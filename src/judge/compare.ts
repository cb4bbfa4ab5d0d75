import { type Comparison, type Row, VERDICTS, type Verdict } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import { listed, quoted, unknownDirection } from "../model/words.js";
import { factsOf } from "./facts.js";
import { differences, unlikeness } from "./hardware.js";
import { judgeSuite, LEAST_HISTORY, suiteLimits } from "./learned.js";
import { type Candidate, learnFrom } from "./lessons.js";
import { outcomeOf, overallWorse, whyNoVerdict } from "./outcome.js";
import { checkPaired, pairFinder } from "./pairs.js";
import { findPattern } from "./pattern.js";
import { type Context, canLearn, isOnTrial, type Judged, judgeSeries, UNKNOWN_DIRECTION } from "./row.js";
import { Rules } from "./rules.js";
import { matchSeries, type Series } from "./series.js";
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

function judgeAll(series: Series[], { baseline, current, policy = {} }: CompareInput, rules: Rules) {
  const long = baseline.length >= LEAST_HISTORY;
  const context: Context = {
    golden: baseline.at(-1)?.golden,
    learning: policy.method !== "fixed" && (policy.learning || long),
    unlike: baseline.length > 0 ? unlikeness(baseline.at(-1)?.environment, current[0]?.environment) : undefined,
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
function judgePairs(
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

/** Judges results against a baseline. Pure and synchronous. */
export function compare(input: CompareInput): Comparison {
  const { baseline, current, policy = {} } = input;
  const golden = baseline.at(-1)?.golden;
  const failOn = failOnOf(policy.failOn ?? golden?.failOn);
  const rules = new Rules(policy);
  const warnings: string[] = [];
  const paired = policy.method === "paired";
  if (paired) checkPaired(baseline, current, policy);
  // Every baseline run of a pairing is of one commit, so what any of them holds can be removed.
  const series = matchSeries(baseline, current, rules, warnings, { keepRetired: paired });
  const { tally, unlike, suite } = (paired ? judgePairs : judgeAll)(series, input, rules);
  const { rows, gated, verdicts, undirected, doubtful, young } = tally;
  const { doubtful: suiteInDoubt = false, ...overall } = suite ?? { verdict: "ungated" as const };
  if (overall.verdict !== "ungated" && overall.verdict !== "unchanged") verdicts.add(overall.verdict);

  const directionAdvice = undirected.size > 0 ? unknownDirection([...undirected]) : undefined;
  if (directionAdvice) warnings.push(directionAdvice);
  if (!policy.partial) warnings.push(...explainStrays(series));
  if (unlike) warnings.push(`the two sides did not run alike: ${unlike}. A slowdown is at worst suspect.`);
  if ((policy.warn ?? policy.fail) !== undefined && rows.some(({ method }) => method === "golden")) {
    warnings.push("the golden file's own limits decide, so the warn and fail limits do not apply to its rows.");
  }
  if (!paired && current.length > 1 && doubtful.size > 0) {
    warnings.push(
      `the second run does not hold ${listed([...doubtful].map((name) => quoted(name)))}, and so cannot settle it.`,
    );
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
  const environment = differences(baseline.at(-1)?.environment, current[0]?.environment).filter(
    (entry) => entry.baseline !== null && entry.current !== null,
  );
  return {
    outcome: outcome === "pass" && baseline.length === 0 ? "warn" : outcome,
    rerun: suiteInDoubt || doubtful.size > 0,
    overall: { worse: overallWorse(gated), ...overall },
    failOn,
    warnings,
    ...(noVerdict && { noVerdict }),
    ...(doubtful.size > 0 && !suiteInDoubt && { runAgain: [...doubtful] }),
    ...(young > 0 && { learning: young }),
    ...(pattern && { pattern }),
    ...(environment.length > 0 && { environment }),
    rows,
  };
}
