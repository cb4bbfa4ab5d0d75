// vLLM's load generator, and SGLang's, which grew out of it and kept its settings and most of its result keys.

import { median } from "../../stats/quantiles.js";
import { asArray, asNumber, asNumbers, asText, type JsonObject } from "../input/json.js";
import { type Delay, type Rate, ServingRun } from "./run.js";

/** As they are spelt in result keys and, in capitals, in the printed table. */
export const DELAYS = new Map<string, Delay>([
  ["ttft", "ttft"],
  ["tpot", "tpot"],
  ["itl", "itl"],
  ["e2el", "latency"],
  ["e2e_latency", "latency"],
]);

const RATES = new Map<string, Rate>([
  ["output_throughput", "throughput"],
  ["input_throughput", "throughput.input"],
  ["total_throughput", "throughput.total"],
  ["total_token_throughput", "throughput.total"],
  ["max_output_tokens_per_s", "throughput.peak"],
  ["request_throughput", "throughput.requests"],
]);

/** One spelling for a setting, whether it was saved or printed: 8 for "8.00", and "inf" for Infinity. */
function setting(value: unknown): string | number | undefined {
  const text = asText(value);
  if (text === undefined || /^(None|not set)$/.test(text)) return undefined;
  return /^inf(inity)?$/i.test(text) ? "inf" : (asNumber(text) ?? text);
}

/** The parameters that tell one load from another, from the client's settings. */
export function loadOf(settings: JsonObject): JsonObject {
  const get = (key: string) => setting(settings[key]);
  const dataset = get("dataset_name");
  // Every dataset's lengths are filled in, whichever one is used.
  const family = String(dataset).replace(/^(random.*|image)$/, "random");
  const unless = (usual: unknown, value: unknown) => (value === usual ? undefined : value);
  return {
    label: get("label") ?? get("tag"),
    backend: get("backend") ?? get("endpoint_type"),
    dataset,
    input: get("input_len") ?? get(`${family}_input_len`),
    output: get("output_len") ?? get(`${family}_output_len`),
    range: unless(0, get(`${family}_range_ratio`)),
    prefix: unless(0, get(`${family}_prefix_len`)),
    prompts: get("num_prompts"),
    rate: get("request_rate"),
    burstiness: unless(1, get("burstiness")),
    concurrency: get("max_concurrency"),
  };
}

/** Older versions do not count failures, but say how many requests they were to send. */
export function shortfall(prompts: unknown, completed: number | null): number | null {
  const sent = asNumber(prompts);
  return sent === null || completed === null ? null : Math.max(0, sent - completed);
}

export function countsOf(result: JsonObject): { completed: number | null; failed: number | null } {
  const completed = asNumber(result.completed);
  const errors = Array.isArray(result.errors) ? asArray(result.errors).filter(Boolean).length : null;
  return { completed, failed: asNumber(result.failed) ?? shortfall(result.num_prompts, completed) ?? errors };
}

/** A detailed result lists each request's time to first token, in seconds, with 0 for one that failed. */
function keepSamples(run: ServingRun, ttfts: unknown): void {
  const samples = asNumbers(ttfts).filter((seconds) => seconds > 0);
  const milliseconds = run.figures.get("ttft.p50")?.value;
  // A request that failed after its first token is in the list and not in the summary.
  if (samples.length > 0 && milliseconds && Math.abs((1000 * median(samples)) / milliseconds - 1) < 1e-6) {
    run.figures.set("ttft.p50", { unit: "s", samples });
  }
}

export function figuresOf(result: JsonObject): ServingRun {
  const run = new ServingRun();
  for (const [key, value] of Object.entries(result)) {
    const [, statistic = "", written = ""] = /^([^_]+)_(\w+)_ms$/.exec(key) ?? [];
    const [delay, rate] = [DELAYS.get(written), RATES.get(key)];
    if (delay) run.delay(delay, statistic, asNumber(value), "ms");
    else if (rate) run.rate(rate, asNumber(value));
  }
  // Some versions have a colon in the key.
  const goodput = asNumber(result.request_goodput ?? result["request_goodput:"]);
  if (goodput !== null) run.rate("goodput", goodput);
  keepSamples(run, result.ttfts);
  return run;
}
