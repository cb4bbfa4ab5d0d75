import { PacegateError } from "../../model/error.js";
import type { Limit } from "../../model/golden.js";
import { quoted } from "../../model/text/words.js";
import type { Format } from "../format.js";
import { asNumber, asNumbers, asObject, has, isObject, type JsonObject } from "../input/json.js";
import { type Context, choosePlatform, type Entry, type GoldenDocument, goldenReader } from "./document.js";

const TOLERANCE = 0.1;
const WARMUP_VALUES = 5;
const AGGREGATIONS = ["mean", "median", "harmonic-mean"] as const;

/** The figures of the old layout. Its "tokens/sec" is really the batch size divided by the step time. */
const OLD_LAYOUT_FIGURES: Record<string, { metric: string; unit: string }> = {
  "tokens/sec": { metric: "samples/s", unit: "samples/s" },
  iteration_time_ms: { metric: "time", unit: "ms" },
  throughput: { metric: "throughput", unit: "tokens/s" },
  avg_latency: { metric: "latency", unit: "s" },
};
/** The new layout names each figure by its label in the log. */
const LABELS: [RegExp, { metric: string; unit: string }][] = [
  [/^elapsed time per iteration \(ms\)/, { metric: "time", unit: "ms" }],
  [/TFLOP/, { metric: "flops", unit: "TFLOP/s/GPU" }],
  [/tokens\/s\/GPU/, { metric: "tokens/s", unit: "tokens/s/GPU" }],
  [/^samples per second/, { metric: "samples/s", unit: "samples/s" }],
];

function isOldLayout(document: unknown): document is JsonObject {
  if (has(document, "throughput", "avg_latency")) return Object.keys(document).length === 2;
  return ["tokens/sec", "iteration_time_ms"].some((key) => has(asObject(document)[key], "values"));
}

function oldLayoutEntries(document: JsonObject): Entry[] {
  const limit: Limit = { worse: TOLERANCE, better: TOLERANCE };
  const seriesLimit: Limit = { ...limit, statistic: "trimmed-median" };
  return Object.entries(OLD_LAYOUT_FIGURES).flatMap(([key, figure]): Entry[] => {
    const gold = document[key];
    if (gold === undefined) return [];
    if (!isObject(gold)) return [{ figure: { ...figure, value: asNumber(gold), limit }, path: [key] }];
    const series: Entry["figure"] = { ...figure, samples: asNumbers(gold.values), limit: seriesLimit };
    return [{ figure: series, path: [key, "values"], whole: [key] }];
  });
}

const isMetric = ([label, gold]: [string, unknown]) => label.includes(":") && has(gold, "values");

/** The paths of the objects that hold metrics. The levels for the platform and the device are optional. */
function platformsIn(node: unknown, path: string[] = []): string[][] {
  const entries = Object.entries(asObject(node));
  if (entries.some(isMetric)) return [path];
  return path.length < 2 ? entries.flatMap(([key, child]) => platformsIn(child, [...path, key])) : [];
}

function newLayoutEntry(label: string, gold: JsonObject, platform: string[], { file, side }: Context): Entry {
  const { type = "upper_bound", tolerance = TOLERANCE, aggregation = "mean" } = asObject(gold.threshold);
  const mistake = (key: string, value: unknown, allowed: string) =>
    new PacegateError(`${quoted(label)} has the ${key} ${JSON.stringify(value)}. Write ${allowed}.`, { file });
  const allowance = asNumber(tolerance) ?? -1;
  if (type !== "upper_bound" && type !== "lower_bound") throw mistake("type", type, "upper_bound or lower_bound");
  if (allowance < 0) throw mistake("tolerance", tolerance, "a fraction such as 0.1");
  const statistic = AGGREGATIONS.find((name) => name.replace("-", "_") === aggregation);
  if (!statistic) throw mistake("aggregation", aggregation, "mean, median or harmonic_mean");

  const samples = asNumbers(gold.values);
  // A missing value is refused: dropping it would shift the warm-up, which is counted by position.
  const gap = side === "current" || !samples.some(Number.isFinite) ? -1 : samples.findIndex(Number.isNaN);
  const missing = `value ${gap + 1} of ${quoted(label)} is not a number`;
  if (gap >= 0) throw new PacegateError(`${missing}. Write the measured value there.`, { file });
  const skip = Math.min(WARMUP_VALUES, samples.length);
  const known = LABELS.find(([pattern]) => pattern.test(label))?.[1];
  return {
    figure: {
      ...(known ?? { metric: label.replace(/:\s*$/, ""), unit: "" }),
      better: type === "upper_bound" ? "lower" : "higher",
      samples,
      warmup: samples.length > skip ? skip : 0,
      limit: { worse: allowance, better: allowance, statistic, skip },
    },
    path: [...platform, label, "values"],
    whole: [...platform, label],
  };
}

/** FlagScale calls numpy's `allclose` with the gold first, so its tolerance is a share of the measured value. */
const LOSS_LIMIT: Limit = { worse: 1e-5, better: 1e-5, absolute: 1e-8, scale: "current", statistic: "each-value" };

/** Beside figures of speed the loss is a side figure, so that a gate for speed stays one. */
function lossEntries(gold: JsonObject, whole: string[], side: boolean, context: Context): Entry[] {
  const samples = asNumbers(gold.values);
  const broken = samples.findIndex((value) => !Number.isFinite(value));
  if (side && context.side !== "current" && (broken >= 0 || !samples.some((value) => value > 0))) {
    context.warn("its loss is empty or holds what is not a number, and is skipped.");
    return [];
  }
  const failure = broken >= 0 ? `its loss is NaN or infinite at value ${broken + 1}` : undefined;
  if (failure && context.side !== "current")
    throw new PacegateError(`${failure}. Write the measured value there.`, { file: context.file });
  const figure = { metric: "loss", unit: "", better: "lower", quality: "score", side, samples, failure } as const;
  return [{ figure: { ...figure, limit: LOSS_LIMIT }, path: [...whole, "values"], whole }];
}

export const flagscaleDocument: GoldenDocument = {
  golden: { failOn: ["regressed", "failed", "removed"], lists: "some" },
  recognises: (document) => isOldLayout(document) || platformsIn(document).length > 0,
  entries(document, context) {
    if (isOldLayout(document)) return { entries: oldLayoutEntries(document) };
    const platform = choosePlatform(platformsIn(document), context);
    const node = platform.reduce((parent, key) => asObject(parent)[key], document);
    const metrics = Object.entries(asObject(node)).filter(isMetric);
    const entries = metrics.flatMap(([label, gold]) => {
      if (!/loss/i.test(label)) return newLayoutEntry(label, asObject(gold), platform, context);
      const timed = metrics.some(([other]) => !/loss/i.test(other));
      if (/^lm loss:\s*$/.test(label)) return lossEntries(asObject(gold), [...platform, label], timed, context);
      context.warn(`${quoted(label)} is not read from training logs, and is skipped.`);
      return [];
    });
    return { entries, machine: platform.join("/") || undefined };
  },
};

export const flagscaleGold: Format = {
  name: "flagscale-gold",
  title: "FlagScale: gold files for training and inference, of both designs",
  gated: "each metric, by [its own limit](golden.md)",
  json: goldenReader(flagscaleDocument),
};
