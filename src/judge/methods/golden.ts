// Judges by a golden file's own limit, with the same rule as the tool that the file came from.

import { worseBy } from "../../model/comparison.js";
import type { Limit } from "../../model/golden.js";
import type { Direction, Measurement } from "../../model/run.js";
import { ALWAYS_KEPT } from "../../model/size-limits.js";
import { formatNumber, formatValue, grouped, percent, plural } from "../../model/text/words.js";
import { ascending, mean, median, quantile } from "../../stats/quantiles.js";
import { firstWhere } from "../../stats/search.js";
import type { PreparedSeries } from "../series.js";
import { type Finding, reachedByHalf, reachedByMajority } from "./finding.js";

/** If no step lies inside the limit's window, this many steps after the window's start are used instead. */
const FALLBACK_STEPS = 4;
/** When each step is checked, 1% of the steps may be outside the limit, but never more than this many. */
const MAX_MISSES = 50;
/** A step that a long log's sample left out is judged by this many of the kept steps on each side. */
const NEIGHBOURS = 50;

/** Megatron rounds its values to five decimals, so this much of a difference is still exact. */
const ROUNDING = 5e-6;

function trimmedMedian(values: number[]): number {
  if (values.length < 3) return median(values);
  const sorted = ascending(values);
  const [low, high] = [quantile(sorted, 0.1), quantile(sorted, 0.9)];
  return median(values.filter((value) => value >= low && value <= high));
}

const SUMMARIES = {
  median,
  mean,
  "harmonic-mean": (values: number[]) => 1 / mean(values.map((value) => 1 / value)),
  "trimmed-median": trimmedMedian,
};

function counted(samples: number[], steps: number[] | undefined, { skip = 0, window }: Limit): number[] {
  if (!window || !steps) return samples.length > skip ? samples.slice(skip) : samples;
  const fromStart = samples.filter((_, at) => (steps[at] ?? 0) >= window[0]);
  const within = samples.filter((_, at) => (steps[at] ?? 0) >= window[0] && (steps[at] ?? 0) <= window[1]);
  return within.length > 0 ? within : fromStart.slice(0, FALLBACK_STEPS);
}

/** Returns the statistic that the limit applies to, or undefined if there is no sample to take it from. */
function statisticOf({ value, samples, steps }: Measurement, limit: Limit): number | undefined {
  if (!samples || !limit.statistic || limit.statistic === "each-step" || limit.statistic === "each-value")
    return value ?? undefined;
  const values = counted(samples, steps, limit);
  return values.length > 0 ? SUMMARIES[limit.statistic](values) : undefined;
}

/** Returns 1 if `current` is worse than the limit allows, -1 if it is better than the limit allows, and otherwise 0. */
function sideOf(baseline: number, current: number, limit: Limit, better: Direction): number {
  const worse = worseBy(baseline, current, better);
  const allowance = worse > 0 ? limit.worse : limit.better;
  if (allowance === undefined) return 0;
  const ratioScale = better === "lower" ? baseline : current;
  const scale = limit.scale === "current" ? current : limit.scale === "ratio" ? ratioScale : baseline;
  // Allows for the rounding error of unit conversion and of writing a number as text.
  const slack = 1e-11 * Math.max(Math.abs(baseline), Math.abs(current));
  return Math.abs(current - baseline) > (limit.absolute ?? 0) + allowance * Math.abs(scale) + slack
    ? Math.sign(worse)
    : 0;
}

function isCurve({ quality, samples }: Measurement, { statistic }: Limit): boolean {
  return samples !== undefined && (statistic === "each-value" || (statistic === "each-step" && quality !== undefined));
}

interface LimitCheck {
  side: number;
  baseline: number;
  current: number;
  detail?: string;
}

function missesAllowed(steps: number): number {
  return steps === 1 ? 0 : Math.min(Math.max(1, Math.floor(steps / 100)), MAX_MISSES);
}

/**
 * Stands in for a step that a long log's sample left out: the value closest to the golden one in the range of the steps
 * around it. That is only an estimate, so it counts as equal within the file's own limit, even if a rule sets a tighter one.
 */
function estimateAt(step: number, gold: number, now: Measurement, own: Limit): number | undefined {
  const { steps = [], samples = [], sampleCount } = now;
  if (!sampleCount) return undefined;
  const at = firstWhere(steps.length, (index) => (steps[index] as number) > step);
  if (at < ALWAYS_KEPT.first || at === steps.length) return undefined;
  const near = samples.slice(at - NEIGHBOURS, at + NEIGHBOURS);
  const closest = Math.min(Math.max(gold, Math.min(...near)), Math.max(...near));
  return sideOf(gold, closest, own, "lower") === 0 ? gold : closest;
}

/** A loss must follow its golden curve, so leaving it in either direction is worse. A step that is absent is a miss. */
function checkCurve(expected: Measurement, now: Measurement, limit: Limit, own: Limit): LimitCheck | undefined {
  const [gold = [], samples = []] = [expected.samples, now.samples];
  const byPosition = limit.statistic === "each-value";
  const atStep = new Map(now.steps?.map((step, at) => [step, samples[at]]));
  const points = gold.map((baseline, at) => {
    const step = expected.steps?.[at] ?? at + 1;
    if (byPosition || !now.steps) return { step, baseline, current: samples[at] };
    return { step, baseline, current: atStep.get(step) ?? estimateAt(step, baseline, now, own) };
  });
  const medians = { baseline: expected.value ?? 0, current: now.value ?? 0 };
  if (byPosition && gold.length !== samples.length)
    return { side: 1, ...medians, detail: `${plural(samples.length, "value")}, where it has ${grouped(gold.length)}` };
  const allowed = byPosition || limit.worse === 0 ? 0 : missesAllowed(gold.length);
  const measured = points.flatMap(({ current, ...rest }) => (current === undefined ? [] : { ...rest, current }));
  const absent = points.length - measured.length;
  if (absent > allowed) return undefined;
  const misses = measured.filter(({ baseline, current }) => sideOf(baseline, current, limit, "lower") !== 0);
  const estimated = now.sampleCount && !byPosition ? measured.filter(({ step }) => !atStep.has(step)).length : 0;
  const missed =
    `${grouped(misses.length + absent)} of ${plural(points.length, "step")} missed` +
    (estimated > 0 ? `; ${grouped(estimated)} outside the log's sample judged by nearby steps` : "");
  const [first] = misses;
  if (first && misses.length + absent > allowed)
    return { side: 1, ...first, detail: `${missed}; shown is the first, step ${grouped(first.step)}` };
  const middle = (side: "baseline" | "current") => median(measured.map((point) => point[side]));
  return { side: 0, baseline: middle("baseline"), current: middle("current"), detail: missed };
}

function checkEachStep(
  expected: Measurement,
  now: Measurement,
  limit: Limit,
  better: Direction,
): LimitCheck | undefined {
  const measured = new Map(now.steps?.map((step, at) => [step, now.samples?.[at]]));
  const pairs = (expected.steps ?? []).flatMap((step, at) => {
    const [baseline, current] = [expected.samples?.[at], measured.get(step)];
    return baseline === undefined || current === undefined
      ? []
      : { baseline, current, side: sideOf(baseline, current, limit, better) };
  });
  // The results must reach the golden file's last step, except side figures: a log reports memory only once or twice.
  if (pairs.length === 0 || (!now.side && (now.steps?.at(-1) ?? 0) < (expected.steps?.at(-1) ?? 0))) return undefined;
  const misses = pairs.filter(({ side }) => side !== 0);
  const side = misses.length > missesAllowed(pairs.length) ? (misses.some((miss) => miss.side > 0) ? 1 : -1) : 0;
  const shown = side === 0 ? pairs : misses.filter((miss) => miss.side === side);
  const [baseline, current] = [median(shown.map((pair) => pair.baseline)), median(shown.map((pair) => pair.current))];
  return { side, baseline, current, detail: `${grouped(misses.length)} of ${plural(pairs.length, "step")} missed` };
}

function checkLimit(expected: Measurement, now: Measurement, limit: Limit, better: Direction): LimitCheck | undefined {
  if (limit.statistic === "each-step" && expected.steps && now.steps)
    return checkEachStep(expected, now, limit, better);
  const lastCounted = Math.min(limit.window?.[1] ?? 0, expected.steps?.at(-1) ?? 0);
  if (now.steps && (now.steps.at(-1) ?? 0) < lastCounted) return undefined;
  const [baseline, current] = [statisticOf(expected, limit), statisticOf(now, limit)];
  if (baseline === undefined || current === undefined) return undefined;
  const over = limit.window
    ? ` of steps ${limit.window.join(" to ")}`
    : limit.skip
      ? ` after ${limit.skip} of warm-up`
      : "";
  const detail = limit.statistic && expected.samples && `${limit.statistic.replace("-", " ")}${over}`;
  return { side: sideOf(baseline, current, limit, better), baseline, current, detail };
}

function describe(allowance: number, { absolute, scale }: Limit, unit: string): string {
  const relative = `${allowance < 1e-4 ? `${formatNumber(100 * allowance)}%` : percent(allowance)}${scale === "current" ? " of the current value" : ""}`;
  return `the golden file's limit of ${relative}${absolute ? ` plus ${formatValue(absolute, unit)}` : ""}`;
}

export function judgeGolden(
  { current, better, settings: { fail } }: PreparedSeries,
  expected: Measurement,
  own: Limit,
): Finding {
  const curve = isCurve(expected, own);
  // The limit of a curve is the tool's and not the file's, so a rule may set another.
  const ruled = curve && fail !== undefined;
  const limit = ruled ? { ...own, worse: fail, better: fail, absolute: ROUNDING } : own;
  const checks = current.flatMap(
    (measurement) =>
      (curve ? checkCurve(expected, measurement, limit, own) : checkLimit(expected, measurement, limit, better)) ?? [],
  );
  const [first] = checks;
  if (!first || checks.length < current.length) {
    const span = limit.window ?? (expected.steps && [expected.steps[0], expected.steps.at(-1)]);
    const reason = `the results lack steps that the golden file counts${span ? ` (${span.join(" to ")})` : ""}`;
    return { method: "golden", verdict: "failed", reason };
  }
  const sides = checks.map(({ side }) => side);
  const verdict = reachedByMajority(sides) > 0 ? "regressed" : reachedByHalf(sides) < 0 ? "improved" : "unchanged";
  const how = {
    regressed: curve ? "off its curve, past" : "worse, past",
    improved: "better, past",
    unchanged: "within",
  }[verdict];
  const allowance = verdict === "improved" ? (limit.better ?? 0) : limit.worse;
  return {
    method: "golden",
    verdict,
    reason: `${how} ${ruled ? `its rule's limit of ${percent(fail)}` : describe(allowance, limit, expected.unit)}${first.detail ? ` (${first.detail})` : ""}`,
    baseline: first.baseline,
    current: median(checks.map((one) => one.current)),
  };
}
