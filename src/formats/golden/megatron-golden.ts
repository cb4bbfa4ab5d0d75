import type { Limit } from "../../model/golden.js";
import type { Format } from "../format.js";
import { asNumber, asNumbers, asObject, has, isObject, type JsonObject } from "../input/json.js";
import { type Context, type Entry, type GoldenDocument, goldenReader } from "./document.js";

const TWO_SIDED = { worse: 0.05, better: 0.05 };
/** A run whose last step is at most this is short, and is judged on an earlier window of steps. */
const SHORT_RUN = 25;

const FIGURES = {
  "iteration-time": { metric: "time", unit: "s" },
  "mem-allocated-bytes": { metric: "memory", unit: "B" },
  "mem-max-allocated-bytes": { metric: "memory.max", unit: "B" },
  throughput: { metric: "throughput", unit: "tokens/s" },
};

/** The curves that show whether training gives the same results, with the fraction by which a step may differ. */
const CURVES = {
  "lm loss": { metric: "loss", tolerance: 0.05 },
  "mtp_1 loss": { metric: "loss.mtp_1", tolerance: 0.05 },
  "num-zeros": { metric: "num-zeros", tolerance: 0.2 },
};

function timeLimit(steps: number[]): Limit {
  const last = steps.at(-1) ?? 0;
  const window: [number, number] = last <= SHORT_RUN ? [5, 20] : [30, 45];
  return { ...TWO_SIDED, statistic: "median", ...(last >= window[0] && { window }) };
}

function trainingEntry(key: string, figure: Entry["figure"], gold: JsonObject, { side }: Context): Entry {
  const finite = Object.entries(asObject(gold.values))
    .map(([step, value]) => ({ step: Number(step), value: asNumber(value) }))
    .filter(({ step, value }) => Number.isFinite(step) && value !== null);
  const [steps, samples] = [finite.map(({ step }) => step), finite.map(({ value }) => value ?? 0)];
  const limit: Limit = figure.metric === "time" ? timeLimit(steps) : { ...TWO_SIDED, statistic: "each-step" };
  // The first steps have no time yet. After them, "nan" is a step that went wrong.
  const broken = Object.entries(asObject(gold.values)).find(
    ([step, value]) => Number(step) > (steps[0] ?? 0) && asNumber(value) === null,
  );
  const failure = broken && side === "current" ? `step ${broken[0]} has no finite value` : undefined;
  return { figure: { ...figure, steps, samples, limit, failure }, path: [key, "values"], whole: [key] };
}

/** Beside figures of speed these are side figures, so that a gate for speed stays one. */
function curveEntries(document: JsonObject, side: boolean, context: Context): Entry[] {
  const times = asObject(asObject(document["iteration-time"]).values);
  return Object.entries(CURVES).flatMap(([key, { metric, tolerance }]): Entry[] => {
    const gold = document[key];
    if (!has(gold, "values")) return [];
    const entry = trainingEntry(key, { metric, unit: "", better: "lower", quality: "score", side }, gold, context);
    const { steps = [], samples = [] } = entry.figure;
    // "nan" also stands for a step that was not run or logged, which then has no time either.
    const [broken] =
      Object.entries(asObject(gold.values)).find(
        ([step, value]) =>
          asNumber(value) === null && (asNumber(times[step]) !== null || !(Number(step) < (steps[0] ?? 0))),
      ) ?? [];
    const failure =
      broken && context.side === "current" && metric.startsWith("loss")
        ? `its loss is NaN or infinite at step ${broken}`
        : undefined;
    if (!failure && (context.side === "current" ? samples.length === 0 : !samples.some((value) => value > 0)))
      return [];
    const limit: Limit = { worse: tolerance, better: tolerance, statistic: "each-step" };
    return [{ ...entry, figure: { ...entry.figure, limit, failure } }];
  });
}

function entriesIn(document: JsonObject, context: Context): Entry[] {
  const figures = Object.entries(FIGURES).flatMap(([key, figure]): Entry[] => {
    const gold = document[key];
    if (gold === undefined) return [];
    if (isObject(gold)) return [trainingEntry(key, figure, gold, context)];
    // Inference has no limits in the file, so pacegate's own apply.
    const value = Array.isArray(gold) ? { samples: asNumbers(gold) } : { value: asNumber(gold) };
    return [{ figure: { ...figure, ...value }, path: [key] }];
  });
  const requests = Object.entries(document).flatMap(([request, gold]): Entry[] => {
    if (!has(gold, "latency", "generated_tokens")) return [];
    const figure = { params: { request }, metric: "latency", unit: "s", value: asNumber(gold.latency) };
    return [{ figure, path: [request, "latency"] }];
  });
  return [...figures, ...requests, ...curveEntries(document, figures.length > 0, context)];
}

export const megatronGoldenDocument: GoldenDocument = {
  golden: { failOn: ["regressed", "improved", "failed", "removed"], lists: "some" },
  recognises: (document) =>
    Object.values(asObject(document)).some(
      (gold) => has(gold, "start_step", "values") || has(gold, "input_prompt", "generated_tokens"),
    ),
  entries: (document, context) => ({ entries: entriesIn(asObject(document), context) }),
};

export const megatronGolden: Format = {
  name: "megatron-golden",
  title: "Megatron-LM: golden values, and a test's actual values",
  gated: "time and memory, by [its own limits](golden.md); [loss](verdicts.md#loss-curves) on request",
  json: goldenReader(megatronGoldenDocument),
};
