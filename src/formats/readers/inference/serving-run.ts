// Shared by the readers of serving benchmarks and load generators, so that a quantity has the same metric name in every tool.

import type { Figure } from "../../figure.js";
import { asText } from "../../input/json.js";
import type { Results } from "../../results.js";

/** The latencies of a request: to its first token, per later token, between chunks of its stream, and end to end. */
export type Latency = "ttft" | "tpot" | "itl" | "latency";

const RATE_UNITS = {
  /** Counts output tokens only. */
  throughput: "tokens/s",
  "throughput.input": "tokens/s",
  "throughput.total": "tokens/s",
  "throughput.peak": "tokens/s",
  "throughput.user": "tokens/s/user",
  "throughput.gpu": "tokens/s/GPU",
  "throughput.requests": "req/s",
  "throughput.samples": "samples/s",
  "throughput.scheduled": "samples/s",
  goodput: "req/s",
};

export type Rate = keyof typeof RATE_UNITS;

/** From each list, the first metric that a run has is gated. The others measure much the same thing. */
const GATED = [
  ["throughput", "throughput.total", "throughput.requests"],
  ["ttft.p50", "latency.p50"],
  ["tpot.p50", "itl.p50"],
  ["goodput"],
];
export const GATED_FIGURES = "throughput, ttft.p50, tpot.p50, goodput, requests.failed";

const FAILED_REQUESTS: Figure = { unit: "requests", better: "lower", highest: true, quality: "count" };

const STATISTICS = new Map([
  ["median", "p50"],
  ["med", "p50"],
  ["mean", "mean"],
  ["avg", "mean"],
  ["average", "mean"],
  ["min", "min"],
  ["minimum", "min"],
  ["max", "max"],
  ["maximum", "max"],
]);

/** "Median", "P50" and "p50.00" are all "p50". Undefined for anything else, such as a spread. */
export function statisticOf(written: string): string | undefined {
  const percentile = /^p(\d{1,3}(?:\.\d{1,6})?)$/i.exec(written)?.[1];
  return percentile ? `p${Number(percentile)}` : STATISTICS.get(written.toLowerCase());
}

/** A model that was loaded from disk is named by its folder, since the rest of the path differs between machines. */
export function modelName(written: unknown): string | undefined {
  const model = asText(written);
  if (model === undefined || !/^([/~.]|[a-z]:\\)/i.test(model)) return model;
  const folders = model.split(/[/\\]/).filter(Boolean);
  const cached = folders.find((folder) => folder.startsWith("models--"));
  return cached ? cached.split("--").slice(1).join("/") : folders.at(-1);
}

interface Outcome extends Pick<Figure, "name" | "params" | "origin" | "notes" | "failure"> {
  /** The model, which names the run unless it has a `name`. */
  model?: unknown;
  /** Counts of requests. Null or left out where the harness does not say. */
  completed?: number | null;
  failed?: number | null;
}

/** The figures of one run against a server. If a metric is given twice, the first value is kept. */
export class ServingRun {
  readonly figures = new Map<string, Pick<Figure, "unit" | "value" | "samples" | "better" | "minChange" | "quality">>();
  /** The mean lengths of a request. */
  work?: Figure["work"];

  /** `prompt` and `output` are the tokens of all `requests` together. */
  lengths(prompt: number | null | undefined, output: number | null | undefined, requests: number | null = 1): void {
    const each = (tokens?: number | null) => (tokens ?? 0) / (requests ?? 0);
    this.work = { "prompt tokens": each(prompt), "output tokens": each(output) };
  }

  /** Speculative decoding: the percentage of drafted tokens that were accepted, and the tokens that a step yields. */
  acceptance(rate: number | null, length: number | null): void {
    if (rate !== null) this.keep("acceptance.rate", rate, "%", "higher");
    if (length !== null) this.keep("acceptance.length", length, "tokens", "higher");
  }

  /** Returns the metric, or undefined for a statistic that is not kept. */
  latency(latency: Latency, statistic: string, value: number | null, unit: string): string | undefined {
    const suffix = statisticOf(statistic);
    return suffix && this.keep(`${latency}.${suffix}`, value, unit);
  }

  rate(rate: Rate, value: number | null): string {
    return this.keep(rate, value, RATE_UNITS[rate]);
  }

  keep(metric: string, value: number | null, unit: string, better?: Figure["better"]): string {
    if (!this.figures.has(metric)) this.figures.set(metric, { value, unit, better });
    return metric;
  }

  /** Adds the run to the results. `gated` holds lists of metrics, of which the first that the run has is gated. */
  report(results: Results, outcome: Outcome, gated: string[][] = GATED): void {
    const { completed = null, failed = null, origin, notes } = outcome;
    const chosen = gated.flatMap((metrics) => metrics.find((metric) => this.figures.has(metric)) ?? []);
    let failure = completed === 0 ? "no request succeeded" : outcome.failure;
    if (chosen.length === 0) {
      failure ??= "the run has no values";
      chosen.push(this.rate("throughput", null));
    }
    const model = modelName(outcome.model);
    const name = outcome.name ?? results.options.name ?? model;
    const params = name === model ? outcome.params : { ...outcome.params, model };
    const add = (metric: string, figure: Omit<Figure, "name">, side: boolean) => {
      // Other lengths do not excuse a request that failed.
      const work = metric.startsWith("requests.") ? undefined : this.work;
      results.add({ ...figure, name, params, origin, notes, work, metric, failure, side });
    };

    for (const metric of chosen) add(metric, this.figures.get(metric) ?? { unit: "" }, false);
    if (failed !== null) add("requests.failed", { ...FAILED_REQUESTS, value: failed }, false);
    // Where failures are not counted, fewer successes are the only sign of them.
    if (completed !== null) {
      add("requests.completed", { unit: "requests", better: "higher", value: completed }, failed !== null);
    }
    for (const [metric, figure] of this.figures) if (!chosen.includes(metric)) add(metric, figure, true);
  }
}

const MAX_ROW_LENGTH = 400;

/** Splits `Label (unit):   value`. The label may still have a log's prefix before it, so match it by its end. */
export function rowOf(text: string): { label: string; written: string } | undefined {
  const colon = text.length <= MAX_ROW_LENGTH ? text.lastIndexOf(":") : -1;
  return colon < 0 ? undefined : { label: text.slice(0, colon).trim(), written: text.slice(colon + 1).trim() };
}

/** Looks up a row's label. The keys of `known` are in lower case, and the first that ends the label wins. */
export function byLabel<T>(label: string, known: [string, T][]): T | undefined {
  const lower = label.toLowerCase();
  return known.find(([end]) => lower.endsWith(end))?.[1];
}
