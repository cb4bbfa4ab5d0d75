// The verdict on one series. The first step that applies decides.

import type { Row } from "../model/comparison.js";
import type { Golden } from "../model/golden.js";
import type { Measurement } from "../model/run.js";
import { formatValue, plural, quoted } from "../model/words.js";
import { LEAST_HISTORY } from "../stats/forecast.js";
import { type Facts, isImpossible } from "./facts.js";
import { type FixedContext, judgeFixed } from "./fixed.js";
import { judgeGolden } from "./golden.js";
import { judgeLearned, type LearnedContext, type Lesson } from "./learned.js";
import { judgePaired, type PairedContext } from "./paired.js";
import { rowOf } from "./row-of.js";
import { figureOf } from "./series.js";
import { exceeds, type Finding, reachedByMost, type Trial } from "./trial.js";

export const UNKNOWN_DIRECTION = "it is not known whether higher or lower is better";

export interface Context extends FixedContext, LearnedContext {
  golden?: Golden;
  /** The results hold every series of the baseline. */
  nothingMissing?: boolean;
  lessons?: Map<Facts, Lesson>;
  paired?: PairedContext;
}

export interface Judged {
  row: Row;
  doubtful: boolean;
  young: boolean;
  /** It was held against a baseline, or a floor or ceiling. */
  gated: boolean;
}

function findFailure({ current, values, subject, newest, baseline }: Facts): Finding | undefined {
  const failure = current.find((measurement) => measurement.failure)?.failure;
  if (failure) return { verdict: "failed", reason: failure };
  if (values.length < current.length && (baseline !== null || figureOf(newest))) {
    return { verdict: "failed", reason: "no figure, where the baseline had one" };
  }
  if (baseline && values.some((value) => isImpossible(value, subject))) {
    return { verdict: "failed", reason: "a time of zero or less is no measurement" };
  }
  return undefined;
}

function findUngated({ settings, subject, newest, current }: Facts, { golden }: Context): Finding | undefined {
  if (settings.gate === false) return { verdict: "ungated", reason: "a rule leaves it ungated" };
  if (golden?.lists === "some" && !newest) return { verdict: "ungated", reason: "the golden file does not hold it" };
  if (golden?.lists === "everything" && (!newest || current.length === 0)) return undefined;
  // A golden file gates what it holds, whatever the harness thinks of the figure.
  const side = golden && newest ? newest.side : subject.side || newest?.side;
  if (settings.gate || !side) return undefined;
  return { verdict: "ungated", reason: "a side figure; a rule with `gate: true` gates it" };
}

/** Some jobs are always ended early, so stopping short counts only next to a baseline that got much further. */
function findUnfinished({ current, past }: Facts, { nothingMissing, golden }: Context): Finding | undefined {
  const before = past.at(-1);
  if (!before) return undefined;
  for (const { unfinished, steps } of current) {
    // A log that lacks only its closing line has lost no figure.
    if (!unfinished || (!steps && !before.steps && nothingMissing)) continue;
    if (!before.unfinished)
      return { verdict: "failed", reason: golden ? unfinished : `${unfinished}, where the baseline finished` };
    if (steps && steps.length < (before.steps?.length ?? before.sampleCount ?? 0) / 2) {
      return { verdict: "failed", reason: `${unfinished}, with less than half the baseline's steps` };
    }
  }
  return undefined;
}

function findOutOfBounds({ settings: { floor, ceiling }, values, subject: { unit } }: Facts): Finding | undefined {
  if (ceiling !== undefined && exceeds(reachedByMost(values), ceiling)) {
    return { verdict: "regressed", reason: `above its ceiling of ${formatValue(ceiling, unit)}` };
  }
  if (floor !== undefined && exceeds(reachedByMost(values.map((value) => -value)), -floor)) {
    return { verdict: "regressed", reason: `below its floor of ${formatValue(floor, unit)}` };
  }
  return undefined;
}

/** For a series that lacks a figure on one side. */
function findUnmatched({ current, values, subject, newest }: Facts): Finding {
  if (current.length === 0) return { verdict: "removed", reason: "in the baseline, but not in these results" };
  if (!newest)
    return { verdict: "added", reason: `not in the baseline${values.length > 0 ? "" : ", and it has no figure"}` };
  if (values.length === 0) return { verdict: "ungated", reason: "no figure on either side" };
  if (figureOf(newest) !== undefined && newest.unit !== subject.unit) {
    const units = `${quoted(newest.unit)} to ${quoted(subject.unit)}`;
    const advice = newest.unit && subject.unit ? "" : "; --unit sets a missing one";
    return {
      verdict: "suspect",
      reason: `its unit changed from ${units}, so it cannot be compared${advice}`,
    };
  }
  if (values.every((value) => value === figureOf(newest)))
    return { verdict: "unchanged", reason: "the same on both sides" };
  return { verdict: "added", reason: "the baseline has no usable figure for it" };
}

/** A change that is large only next to a tiny baseline does not count. */
function excuseSmall(finding: Finding, { settings, subject, newest, values }: Facts, baseline: number): Finding {
  const least = settings.minChange ?? newest?.minChange ?? subject.minChange;
  if (least === undefined || finding.verdict === "unchanged") return finding;
  if (exceeds(reachedByMost(values.map((value) => Math.abs(value - baseline))), least)) return finding;
  const reason = `within the least change that counts, ${formatValue(least, subject.unit)}`;
  return { ...finding, verdict: "unchanged", reason, doubtful: false };
}

/** A figure that may look better than it is can show a slowdown, but not that there is none. */
function withDoubt(finding: Finding, { current, past }: Facts, { golden }: Context): Finding {
  const passes =
    finding.verdict === "unchanged" || (finding.verdict === "improved" && !golden?.failOn.includes("improved"));
  const doubt = passes ? current.find((measurement) => measurement.doubt)?.doubt : undefined;
  if (!doubt || past.at(-1)?.doubt) return finding;
  return { ...finding, verdict: "suspect", reason: `${doubt}, so it may be slower than it looks` };
}

function judgeAgainstBaseline(facts: Facts, context: Context): Finding | undefined {
  const { baseline, better, values } = facts;
  if (baseline === null || values.length === 0 || better === "unknown") return undefined;
  const gold = facts.past.at(-1);
  if (context.paired && !gold?.limit) return judgePaired(facts, context.paired);
  const lesson = context.lessons?.get(facts);
  if (lesson) return excuseSmall(judgeLearned(facts as Trial, lesson, context), facts, lesson.baseline);
  if (!gold?.limit)
    return mentionWarmup(excuseSmall(judgeFixed(facts as Trial, baseline, context), facts, baseline), facts.subject);
  const finding = judgeGolden(facts as Trial, gold, gold.limit);
  return finding.verdict === "failed" ? finding : excuseSmall(finding, facts, baseline);
}

function mentionWarmup(finding: Finding, { warmup, steps }: Measurement): Finding {
  if (!warmup) return finding;
  return {
    ...finding,
    reason: `${finding.reason} (${plural(warmup, steps ? "warm-up step" : "warm-up sample")} dropped)`,
  };
}

function findEarly(facts: Facts, context: Context): Finding | undefined {
  return findFailure(facts) ?? findUngated(facts, context) ?? findUnfinished(facts, context);
}

/** It will be held against its past, and no golden limit decides. */
export function isOnTrial(facts: Facts, context: Context): boolean {
  const { past, values, better } = facts;
  return (
    past.length > 0 && values.length > 0 && better !== "unknown" && !past.at(-1)?.limit && !findEarly(facts, context)
  );
}

/** It is on trial, and its past is long enough to learn from. */
export function canLearn(facts: Facts, context: Context): boolean {
  return facts.past.length >= LEAST_HISTORY && isOnTrial(facts, context);
}

export function judgeSeries(facts: Facts, context: Context): Judged {
  const { settings } = facts;
  const early = findEarly(facts, context);
  const held = early ? undefined : (findOutOfBounds(facts) ?? judgeAgainstBaseline(facts, context));
  const matched = facts.baseline !== null && facts.values.length > 0;
  const finding: Finding =
    early ?? held ?? (matched ? { verdict: "ungated", reason: UNKNOWN_DIRECTION } : findUnmatched(facts));
  const bounded = !early && facts.values.length > 0 && (settings.floor ?? settings.ceiling) !== undefined;
  const row = rowOf(facts, withDoubt(finding, facts, context));
  return {
    row,
    doubtful: Boolean(finding.doubtful),
    young: Boolean(finding.young),
    gated: held !== undefined || bounded,
  };
}
