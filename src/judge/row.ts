// Gives one series its verdict and builds its row. The checks run in order, and the first that applies decides.

import type { Difference, Row } from "../model/comparison.js";
import type { Golden } from "../model/golden.js";
import type { Measurement } from "../model/run.js";
import { formatValue, plural, quoted } from "../model/text/words.js";
import { MIN_HISTORY } from "../stats/forecast.js";
import { median } from "../stats/quantiles.js";
import { differences } from "./environment.js";
import { awaitThirdRun, type ExcuseContext, withExcuses } from "./excuses.js";
import { findFailure, findUnfinished } from "./failures.js";
import { withGpuHealth } from "./gpu/handicap.js";
import { KERNEL_NAME } from "./matching/params.js";
import { exceeds, type Finding, reachedByHalf, reachedByMajority } from "./methods/finding.js";
import { type FixedContext, judgeFixed, shortHistoryLevel } from "./methods/fixed.js";
import { judgeGolden } from "./methods/golden.js";
import { judgeLearned, type LearnedContext } from "./methods/learned.js";
import type { NoiseModel } from "./methods/noise-model.js";
import { judgePaired, type PairedContext } from "./methods/paired.js";
import { judgeQuality } from "./methods/quality.js";
import { figureOf, type PreparedSeries } from "./series.js";
import { withOtherWork } from "./work.js";

const SIDE_FIGURE: Finding = { verdict: "ungated", reason: "a side figure; a rule with `gate: true` gates it" };
const UNKNOWN_DIRECTION: Finding = { verdict: "ungated", reason: "it is not known whether higher or lower is better" };

export interface Context extends FixedContext, LearnedContext, ExcuseContext {
  golden?: Golden;
  /** The results hold every series of the baseline. */
  nothingMissing?: boolean;
  noiseModels?: Map<PreparedSeries, NoiseModel>;
  paired?: PairedContext;
}

export interface Judged {
  row: Row;
  doubtful: boolean;
  undecided: boolean;
  stillLearning: boolean;
  /** The row was compared with a baseline, a floor or a ceiling. */
  gated: boolean;
  /** It is ungated only because it is a side figure. */
  side: boolean;
  /** Both sides have a value, but it is not known whether higher or lower is better. */
  undirected: boolean;
  /** What was wrong with the GPU. */
  gpu?: string;
  /** A step that main waived after the baseline may be why it is slow. */
  slowOnBase?: boolean;
}

/** The longest tick of a common timer, that of `time`. */
const COARSEST_TICK = 0.01;

/** A baseline time of zero may have been just under one tick of its timer, so only a rise beyond a tick is regressed. */
function findRiseFromZero(series: PreparedSeries): Finding | undefined {
  const { baseline, newest, values, subject, better, minChange = 0 } = series;
  if (baseline !== null || figureOf(newest) !== 0 || newest?.unit !== subject.unit || better !== "lower")
    return undefined;
  const reached = reachedByMajority(values);
  if (!(reached > minChange)) return undefined;
  return subject.unit === "s" && !exceeds(reached, COARSEST_TICK)
    ? { verdict: "suspect", reason: "was zero in the baseline, which may be less than a tick of its timer" }
    : { verdict: "regressed", reason: "was zero in the baseline" };
}

function findUngated({ settings, subject, newest, current }: PreparedSeries, { golden }: Context): Finding | undefined {
  if (settings.gate === false) return { verdict: "ungated", reason: "a rule leaves it ungated" };
  if (golden?.lists === "some" && !newest) return { verdict: "ungated", reason: "the golden file does not hold it" };
  if (golden?.lists === "everything" && (!newest || current.length === 0)) return undefined;
  // For a figure that a golden file holds, only the file says whether it is a side figure.
  const side = golden && newest ? newest.side : subject.side || newest?.side;
  return side && !settings.gate ? SIDE_FIGURE : undefined;
}

function findOutOfBounds({ settings, values, subject: { unit } }: PreparedSeries): Finding | undefined {
  const { floor, ceiling } = settings;
  if (ceiling !== undefined && exceeds(reachedByMajority(values), ceiling)) {
    return { verdict: "regressed", bound: "ceiling", reason: `above its ceiling of ${formatValue(ceiling, unit)}` };
  }
  if (floor !== undefined && exceeds(-reachedByHalf(values), -floor)) {
    return { verdict: "regressed", bound: "floor", reason: `below its floor of ${formatValue(floor, unit)}` };
  }
  return undefined;
}

/** The verdict for a series that lacks a usable value on one side or both. */
function findUnmatched({ current, values, subject, newest }: PreparedSeries): Finding {
  if (current.length === 0) return { verdict: "removed", reason: "in the baseline, but not in these results" };
  if (!newest)
    return { verdict: "added", reason: `not in the baseline${values.length > 0 ? "" : ", and it has no value"}` };
  if (values.length === 0) return { verdict: "ungated", reason: "no value on either side" };
  if (figureOf(newest) !== undefined && newest.unit !== subject.unit) {
    const units = `${quoted(newest.unit)} to ${quoted(subject.unit)}`;
    const advice = newest.unit && subject.unit ? "" : "; the setting `unit` gives a missing one";
    return {
      verdict: "suspect",
      reason: `its unit changed from ${units}, so it cannot be compared${advice}`,
    };
  }
  if (values.every((value) => value === figureOf(newest)))
    return { verdict: "unchanged", reason: "the same on both sides" };
  return { verdict: "added", reason: "the baseline has no usable value for it" };
}

/** Makes the row unchanged if the absolute change is within `minChange`, however large the relative change is. */
function ignoreSmallChange(finding: Finding, series: PreparedSeries, baseline: number): Finding {
  const { minChange, subject, values } = series;
  if (minChange === undefined || finding.verdict === "unchanged") return finding;
  const moves = values.map((value) => Math.abs(value - baseline));
  if (exceeds(finding.undecided ? Math.max(...moves) : reachedByMajority(moves), minChange)) return finding;
  const reason = `within the smallest change that counts, ${formatValue(minChange, subject.unit)}`;
  return { ...finding, verdict: "unchanged", reason, doubtful: false, undecided: false };
}

/** A value that may look better than it is (`Measurement.doubt`) cannot pass, so a passing verdict becomes suspect. */
function applyDoubt(finding: Finding, { current, past }: PreparedSeries, { golden }: Context): Finding {
  const passes =
    finding.verdict === "unchanged" || (finding.verdict === "improved" && !golden?.failOn.includes("improved"));
  const doubt = passes ? current.find((measurement) => measurement.doubt)?.doubt : undefined;
  if (!doubt || past.at(-1)?.doubt) return finding;
  return { ...finding, verdict: "suspect", reason: `${doubt}, so it may be slower than it looks` };
}

function judgeAgainstBaseline(series: PreparedSeries, context: Context): Finding | undefined {
  const { baseline, better, values } = series;
  if (baseline === null || values.length === 0 || better === "unknown") return undefined;
  const expected = series.past.at(-1);
  if (expected?.limit) {
    const finding = judgeGolden(series, expected, expected.limit);
    return finding.verdict === "failed" ? finding : ignoreSmallChange(finding, series, baseline);
  }
  if (series.quality) return judgeQuality(series, series.quality, context.paired !== undefined);
  if (context.paired) return awaitThirdRun(judgePaired(series, context.paired), series, context);
  const model = context.noiseModels?.get(series);
  if (model) {
    const excused = withExcuses(judgeLearned(series, model, context), series, context, model);
    return ignoreSmallChange(excused, series, model.baseline);
  }
  const level = context.learning ? shortHistoryLevel(series, baseline) : baseline;
  const newest = series.pastValues.at(-1) ?? level;
  // Outside a history, the order of the baseline's runs does not say that the last one is main's real level.
  const latest = context.learning ? newest : level;
  const excused = withExcuses(judgeFixed(series, level, context), series, context, { level, newest, latest });
  return mentionWarmup(ignoreSmallChange(excused, series, level), series.subject);
}

function mentionWarmup(finding: Finding, { warmup, steps }: Measurement): Finding {
  if (!warmup) return finding;
  return {
    ...finding,
    reason: `${finding.reason} (${plural(warmup, steps ? "warm-up step" : "warm-up sample")} dropped)`,
  };
}

function findBeforeComparing(series: PreparedSeries, context: Context): Finding | undefined {
  return findFailure(series, context) ?? findUngated(series, context) ?? findUnfinished(series, context);
}

/** Whether the series will be compared with its baseline by a method for speed, and not by a golden file's limit. */
export function isComparable(series: PreparedSeries, context: Context): boolean {
  const { past, values, better } = series;
  const hasBothSides = past.length > 0 && values.length > 0;
  return (
    hasBothSides &&
    better !== "unknown" &&
    !series.quality &&
    !past.at(-1)?.limit &&
    !findBeforeComparing(series, context)
  );
}

/** Whether the series is comparable and has enough past values to learn noise from. */
export function canLearn(series: PreparedSeries, context: Context): boolean {
  return series.past.length >= MIN_HISTORY && !series.otherWork && isComparable(series, context);
}

export function judgeSeries(series: PreparedSeries, context: Context): Judged {
  const { settings } = series;
  const early = findBeforeComparing(series, context);
  const compared = early
    ? undefined
    : (findOutOfBounds(series) ?? findRiseFromZero(series) ?? judgeAgainstBaseline(series, context));
  const matched = series.baseline !== null && series.values.length > 0;
  const sampled = compared && (series.subject.gpu ?? series.newest?.gpu) ? withGpuHealth(compared, series) : compared;
  const finding: Finding =
    early ?? (sampled && withOtherWork(sampled, series)) ?? (matched ? UNKNOWN_DIRECTION : findUnmatched(series));
  const bounded = !early && series.values.length > 0 && (settings.floor ?? settings.ceiling) !== undefined;
  const row = rowOf(series, applyDoubt(finding, series, context));
  return {
    row,
    doubtful: Boolean(finding.doubtful),
    undecided: Boolean(finding.undecided),
    stillLearning: Boolean(finding.stillLearning),
    gpu: finding.gpu,
    gated: compared !== undefined || bounded,
    side: finding === SIDE_FIGURE,
    undirected: finding === UNKNOWN_DIRECTION,
  };
}

/** A quick test that spares most rows the work of `differences`. */
function notesDiffer(before: Measurement["notes"], after: Measurement["notes"]): boolean {
  for (const name in after) if (before?.[name] !== after[name]) return true;
  return false;
}

/**
 * Returns the changed notes, and the kernel's name if the rows were matched despite it. A note present on only one side
 * is not reported as changed.
 */
export function changesBetween(before: Measurement, after: Measurement): Difference[] | undefined {
  const paired = before.benchmark !== after.benchmark;
  if (!paired && !notesDiffer(before.notes, after.notes)) return undefined;
  const kernels = differences(before.params, after.params).filter(({ name }) => KERNEL_NAME.test(name));
  return [...kernels, ...differences(before.notes, after.notes)];
}

function rowOf({ subject, newest, better, baseline: usable, values, quality }: PreparedSeries, finding: Finding): Row {
  const { verdict, reason, interval, noise, detectable, cleared } = finding;
  const method = finding.method ?? (newest?.limit ? "golden" : "fixed");
  const { benchmark, metric, unit, params } = subject;
  const baseline = finding.baseline ?? usable ?? (newest?.unit === unit ? figureOf(newest) : undefined) ?? null;
  const current = finding.current ?? (values.length > 0 ? median(values) : null);
  const change = baseline && current !== null ? current / baseline - 1 : null;
  const row: Row = { benchmark, metric, unit, better, params, baseline, current, change, method, verdict, reason };
  if (noise !== undefined) Object.assign(row, { noise, detectable });
  if (quality) row.quality = quality;
  if (cleared) row.cleared = true;
  if (finding.bound) row.bound = finding.bound;
  if (finding.differentWork) row.differentWork = finding.differentWork;
  if (finding.crept) row.crept = finding.crept;
  if (finding.pairs !== undefined) Object.assign(row, { pairs: finding.pairs, odds: finding.odds });
  if (interval) row.interval = interval;
  if (newest && (newest.benchmark !== benchmark || newest.metric !== metric)) {
    row.formerly = { benchmark: newest.benchmark, metric: newest.metric };
  }
  const changed = newest && changesBetween(newest, subject);
  if (changed?.length) row.changedNotes = changed;
  return row;
}
