// Judges every series, and the suite as a whole.

import { type Comparison, isSlow, type Row, type Standing, standingOf } from "../model/comparison.js";
import { groupBy } from "../model/group.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import { MIN_HISTORY } from "../stats/forecast.js";
import { MIN_FOR_SPREAD, noiseWidths } from "../stats/odds.js";
import { MAD_TO_SD, maxOf, mean, median, medianDeviation, successiveDistances } from "../stats/quantiles.js";
import { hardwareMismatch } from "./environment.js";
import { suiteFault } from "./gpu/handicap.js";
import { judgeOverall, MIN_CHANGE, type Overall, suiteLimits } from "./methods/learned.js";
import { fitNoiseModels } from "./methods/noise-model.js";
import { differencesOf, pairFinder } from "./methods/paired.js";
import { type Context, canLearn, isComparable, type Judged, judgeSeries } from "./row.js";
import type { Rules } from "./rules.js";
import { type PreparedSeries, prepareSeries, type Series } from "./series.js";
import { waiveRow } from "./waivers.js";

/** A race catches a slowdown of this many standard errors about four times in five, and does not look for one below `least`. */
const DETECTABLE = { errors: 3.5, least: 0.05 };

export interface CompareInput {
  /** Oldest first. */
  baseline: Run[];
  /** One run, or repeats of the same commit. */
  current: Run[];
  policy?: Policy;
  /** The pairs come from a race, which measured each series only for as long as it looked changed. */
  race?: boolean;
  /** Only `regressed` rows and `rerun` are wanted, of one or two runs. Other rows are judged roughly, which is quicker. */
  alarmsOnly?: boolean;
}

/** Prepares a series, unless a rule ignores it or a partial run left it out. */
function toJudge(series: Series, rules: Rules, { partial }: Policy): PreparedSeries | undefined {
  const settings = rules.settingsFor(series.subject, series.past.at(-1));
  return settings.ignore || (partial && series.current.length === 0) ? undefined : prepareSeries(series, settings);
}

/** Collects the judged rows, with the totals that the comparison needs. */
class Tally {
  readonly rows: Row[] = [];
  readonly gated: Row[] = [];
  readonly sideFigures: Row[] = [];
  readonly verdicts = new Set<Standing>();
  readonly undirected = new Set<string>();
  readonly doubtful = new Set<string>();
  readonly gpuFaults = new Set<string>();
  /** The first row that is too slow to pass, and not shown to be slower. */
  undecided?: { row: Row; doubtful: boolean };
  stillLearning = 0;
  slowOnBase = 0;

  constructor(private readonly policy: Policy) {}

  add(judged: Judged): void {
    const { row, gated, undirected, doubtful, undecided, stillLearning, slowOnBase } = waiveRow(judged, this.policy);
    this.rows.push(row);
    this.verdicts.add(standingOf(row));
    if (gated) this.gated.push(row);
    if (judged.side) this.sideFigures.push(row);
    if (undirected) this.undirected.add(row.metric);
    if (doubtful) this.doubtful.add(row.benchmark);
    if (undecided) this.undecided ??= { row, doubtful };
    if (judged.gpu) this.gpuFaults.add(judged.gpu);
    if (stillLearning) this.stillLearning++;
    if (slowOnBase) this.slowOnBase++;
  }
}

interface JudgedSeries {
  tally: Tally;
  /** How the two sides' hardware differs, if that softens a verdict. */
  unlike?: string;
  suite?: Overall;
  race?: Comparison["race"];
}

/** A suite too small for a median gets its rows' verdict if they all agree, and is otherwise unchanged. */
function smallSuiteVerdict(rows: Row[]): Overall | undefined {
  const [first] = rows.filter(({ method }) => method === "learned");
  return first && { verdict: rows.every(({ verdict }) => verdict === first.verdict) ? first.verdict : "unchanged" };
}

export function judgeUnpaired(
  series: Series[],
  { baseline, current, policy = {}, alarmsOnly }: CompareInput,
  rules: Rules,
): JudgedSeries {
  const enoughRuns = baseline.length >= MIN_HISTORY;
  const context: Context = {
    golden: baseline.at(-1)?.golden,
    learning: policy.method !== "fixed" && (policy.learning || enoughRuns),
    unlike: baseline.length > 0 ? hardwareMismatch(baseline.at(-1)?.environment, current[0]?.environment) : undefined,
    nothingMissing: series.every((one) => one.current.length > 0),
    sensitivity: policy.sensitivity,
    redBefore: policy.redBefore && new Set(policy.redBefore),
  };
  const tally = new Tally(policy);
  if (!enoughRuns || !context.learning) {
    // Each series is prepared and judged in turn, to save memory when there are a million.
    for (const one of series) {
      const prepared = toJudge(one, rules, policy);
      if (prepared) tally.add(judgeSeries(prepared, context));
    }
    return { tally, unlike: context.unlike };
  }
  const candidates = series.flatMap((one) => toJudge(one, rules, policy) ?? []);
  const learnable = candidates.filter((one) => canLearn(one, context));
  const { noiseModels, suite, unseen } = fitNoiseModels(
    learnable,
    baseline,
    current,
    alarmsOnly ? MIN_CHANGE : undefined,
  );
  const withModels = { ...context, noiseModels, unseen };
  for (const one of candidates) tally.add(judgeSeries(one, withModels));
  const limits = suiteLimits(learnable);
  const speeds = tally.gated.filter(({ quality }) => !quality);
  const unlike = speeds.some(({ method }) => method === "fixed") ? context.unlike : unseen;
  if (!suite) return { tally, unlike, suite: smallSuiteVerdict(speeds) };
  const whole = judgeOverall(suite, limits, withModels);
  const fault = tally.gpuFaults.size > 0 && isSlow(whole) && suiteFault(learnable);
  if (!fault) return { tally, unlike, suite: whole };
  return {
    tally,
    unlike,
    suite: { ...whole, verdict: "suspect", reason: `${whole.reason}, but ${fault}`, doubtful: true },
  };
}

/** Judges paired runs. Both sides ran on one machine, so learned noise and hardware differences do not apply. */
export function judgePairs(
  series: Series[],
  { baseline, current, policy = {}, race }: CompareInput,
  rules: Rules,
): JudgedSeries {
  const context: Context = {
    golden: baseline.at(-1)?.golden,
    redBefore: policy.redBefore && new Set(policy.redBefore),
  };
  const candidates = series.flatMap((one) => toJudge(one, rules, policy) ?? []);
  const pairsOf = pairFinder(current);
  const comparable = new Map(candidates.filter((one) => isComparable(one, context)).map((one) => [one, pairsOf(one)]));
  const family = comparable.size * (policy.shares ?? 1);
  const raced = race ? [...comparable].filter(([, pairs]) => pairs.length > 0) : [];
  // Each metric has noise of its own: counts of allocations are exact where times are not.
  const byMetric = new Map(
    [...groupBy(raced, ([one]) => one.subject.metric)].map(([metric, all]) => [
      metric,
      all.map(([one, pairs]) => differencesOf(one, pairs)),
    ]),
  );
  const widths = new Map([...byMetric].map(([metric, all]) => [metric, noiseWidths(all.map(([first = 0]) => first))]));
  const tally = new Tally(policy);
  for (const one of candidates) {
    const paired = { pairs: comparable.get(one) ?? pairsOf(one), family, widths: widths.get(one.subject.metric) };
    tally.add(judgeSeries(one, { ...context, paired }));
  }
  return { tally, race: raced.length > 0 ? summariseRace([...byMetric.values()]) : undefined };
}

/** The standard deviation of one pair's difference, from each series' differences. Undefined if there are too few. */
function pairNoise(series: number[][]): number | undefined {
  // Later pairs go to the series that look changed, so only the first is a fair sample.
  if (series.length >= MIN_FOR_SPREAD) return MAD_TO_SD * medianDeviation(series.map(([first = 0]) => first));
  // The steps from one pair to the next leave out a real change, and their median leaves out a cold first run.
  const steps = series.flatMap(successiveDistances);
  return steps.length > 0 ? (MAD_TO_SD * median(steps)) / Math.SQRT2 : undefined;
}

/** `metrics` holds the differences of each series of each metric. */
function summariseRace(metrics: number[][][]): Comparison["race"] {
  const counts = metrics.flat().map(({ length }) => length);
  const noises = metrics.map(pairNoise).filter((noise) => noise !== undefined);
  const smallest = (DETECTABLE.errors * Math.max(...noises)) / Math.sqrt(mean(counts));
  return {
    pairs: maxOf(counts),
    cost: 2 * mean(counts),
    detectable: noises.length > 0 ? Math.max(DETECTABLE.least, Math.expm1(smallest)) : undefined,
  };
}
