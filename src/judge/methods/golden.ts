// Judging by a golden file's own limit, exactly as the tool that it came from reads it.

import { worseBy } from "../../model/comparison.js";
import type { Limit } from "../../model/golden.js";
import type { Measurement } from "../../model/run.js";
import { formatValue, grouped, percent, plural } from "../../model/words.js";
import { ascending, mean, median, quantile } from "../../stats/quantiles.js";
import type { ComparableSeries } from "../series.js";
import { type Finding, reachedByMajority } from "./finding.js";

/** Where a window holds no step, this many steps from its start stand in. */
const FALLBACK_STEPS = 4;
/** Step by step, one step in a hundred may miss. */
const MAX_MISSES = 50;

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

/** Undefined if no sample counts. */
function statisticOf({ value, samples, steps }: Measurement, limit: Limit): number | undefined {
  if (!samples || !limit.statistic || limit.statistic === "each-step") return value ?? undefined;
  const values = counted(samples, steps, limit);
  return values.length > 0 ? SUMMARIES[limit.statistic](values) : undefined;
}

/** 1 past the limit for the worse, -1 for the better, and 0 within it. */
function sideOf(baseline: number, current: number, limit: Limit, better: ComparableSeries["better"]): number {
  const worse = worseBy(baseline, current, better);
  const allowance = worse > 0 ? limit.worse : limit.better;
  if (allowance === undefined) return 0;
  const ratioScale = better === "lower" ? baseline : current;
  const scale = limit.scale === "current" ? current : limit.scale === "ratio" ? ratioScale : baseline;
  // Converting units and writing a figure down both disturb the last digits.
  const slack = 1e-11 * Math.max(Math.abs(baseline), Math.abs(current));
  return Math.abs(current - baseline) > (limit.absolute ?? 0) + allowance * Math.abs(scale) + slack
    ? Math.sign(worse)
    : 0;
}

interface Held {
  side: number;
  baseline: number;
  current: number;
  detail?: string;
}

function holdEachStep(
  gold: Measurement,
  now: Measurement,
  limit: Limit,
  better: ComparableSeries["better"],
): Held | undefined {
  const measured = new Map(now.steps?.map((step, at) => [step, now.samples?.[at]]));
  const pairs = (gold.steps ?? []).flatMap((step, at) => {
    const [baseline, current] = [gold.samples?.[at], measured.get(step)];
    return baseline === undefined || current === undefined
      ? []
      : { baseline, current, side: sideOf(baseline, current, limit, better) };
  });
  // A log reports memory once or twice, as a side figure. Actual values must have every step.
  if (pairs.length === 0 || (!now.side && (now.steps?.at(-1) ?? 0) < (gold.steps?.at(-1) ?? 0))) return undefined;
  const misses = pairs.filter(({ side }) => side !== 0);
  const allowed = pairs.length === 1 ? 0 : Math.min(Math.max(1, Math.floor(pairs.length / 100)), MAX_MISSES);
  const side = misses.length > allowed ? (misses.some((miss) => miss.side > 0) ? 1 : -1) : 0;
  const shown = side === 0 ? pairs : misses.filter((miss) => miss.side === side);
  const [baseline, current] = [median(shown.map((pair) => pair.baseline)), median(shown.map((pair) => pair.current))];
  return { side, baseline, current, detail: `${grouped(misses.length)} of ${plural(pairs.length, "step")} missed` };
}

function hold(gold: Measurement, now: Measurement, limit: Limit, better: ComparableSeries["better"]): Held | undefined {
  if (limit.statistic === "each-step" && gold.steps && now.steps) return holdEachStep(gold, now, limit, better);
  const lastCounted = Math.min(limit.window?.[1] ?? 0, gold.steps?.at(-1) ?? 0);
  if (now.steps && (now.steps.at(-1) ?? 0) < lastCounted) return undefined;
  const [baseline, current] = [statisticOf(gold, limit), statisticOf(now, limit)];
  if (baseline === undefined || current === undefined) return undefined;
  const over = limit.window
    ? ` of steps ${limit.window.join(" to ")}`
    : limit.skip
      ? ` after ${limit.skip} of warm-up`
      : "";
  const detail = limit.statistic && gold.samples && `${limit.statistic.replace("-", " ")}${over}`;
  return { side: sideOf(baseline, current, limit, better), baseline, current, detail };
}

function describe(allowance: number, { absolute, scale }: Limit, unit: string): string {
  const relative = `${percent(allowance)}${scale === "current" ? " of the current figure" : ""}`;
  return `the golden file's limit of ${relative}${absolute ? ` plus ${formatValue(absolute, unit)}` : ""}`;
}

export function judgeGolden({ current, better }: ComparableSeries, gold: Measurement, limit: Limit): Finding {
  const held = current.flatMap((measurement) => hold(gold, measurement, limit, better) ?? []);
  const [first] = held;
  if (!first || held.length < current.length) {
    const span = limit.window ?? (gold.steps && [gold.steps[0], gold.steps.at(-1)]);
    const reason = `the results lack steps that the golden file counts${span ? ` (${span.join(" to ")})` : ""}`;
    return { method: "golden", verdict: "failed", reason };
  }
  const sides = held.map(({ side }) => side);
  const verdict =
    reachedByMajority(sides) > 0
      ? "regressed"
      : reachedByMajority(sides.map((side) => -side)) > 0
        ? "improved"
        : "unchanged";
  const how = { regressed: "worse, past", improved: "better, past", unchanged: "within" }[verdict];
  const allowance = verdict === "improved" ? (limit.better ?? 0) : limit.worse;
  return {
    method: "golden",
    verdict,
    reason: `${how} ${describe(allowance, limit, gold.unit)}${first.detail ? ` (${first.detail})` : ""}`,
    baseline: first.baseline,
    current: median(held.map((one) => one.current)),
  };
}
