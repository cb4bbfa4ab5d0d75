// Shared by the load generators of vLLM and of SGLang, which was forked from it and has nearly the same keys.

import { median } from "../../../stats/quantiles.js";
import { asNumber, asNumbers, asText, type JsonObject } from "../../input/json.js";
import { type Latency, modelName, type Rate, ServingRun } from "./serving-run.js";

/** The latencies as they are spelt in result keys and, in capitals, in the printed table. */
export const LATENCIES = new Map<string, Latency>([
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

const ARGUMENT = /[( ](\w{1,40})=(?:'([^']{0,400})'|([\w.+-]{1,40}))(?=[,)])/g;

/** The settings in a `Namespace(...)` line. */
export function argumentsIn(text: string): JsonObject {
  return Object.fromEntries([...text.matchAll(ARGUMENT)].map(([, key, quoted, bare]) => [key, quoted ?? bare]));
}

/** The settings that tell apart the runs of `vllm bench latency` or `throughput` in one log. */
export function offlineLoadOf(settings: JsonObject): JsonObject {
  const [batch, tp] = [settings.batch_size, settings.tensor_parallel_size].map(setting);
  return { ...loadOf(settings), model: modelName(settings.model), batch, tp };
}

/** Normalises a setting, whether it was saved or printed: 8 for "8.00", and "inf" for Infinity. */
function setting(value: unknown): string | number | undefined {
  const text = asText(value);
  if (text === undefined || /^(None|not set)$/.test(text)) return undefined;
  return /^inf(inity)?$/i.test(text) ? "inf" : (asNumber(text) ?? text);
}

/** The parameters that identify the load, taken from the client's settings. */
export function loadOf(settings: JsonObject): JsonObject {
  const get = (key: string) => setting(settings[key]);
  const dataset = get("dataset_name");
  // The settings hold lengths for every dataset, so only those of the chosen one are used.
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

/** The requests that did not complete. Older versions do not count failures, but say how many were to be sent. */
export function shortfall(prompts: unknown, completed: number | null): number | null {
  const sent = asNumber(prompts);
  return sent === null || completed === null ? null : Math.max(0, sent - completed);
}

export function countsOf(result: JsonObject): { completed: number | null; failed: number | null } {
  const completed = asNumber(result.completed);
  const errors = Array.isArray(result.errors) ? result.errors.filter(Boolean).length : null;
  return { completed, failed: asNumber(result.failed) ?? shortfall(result.num_prompts, completed) ?? errors };
}

/** A detailed result lists each request's time to first token, in seconds, with 0 for one that failed. */
function keepSamples(run: ServingRun, ttfts: unknown): void {
  const samples = asNumbers(ttfts).filter((seconds) => seconds > 0);
  const milliseconds = run.figures.get("ttft.p50")?.value;
  // The list is used only if it agrees with the summary, which leaves out requests that failed after a first token.
  if (samples.length > 0 && milliseconds && Math.abs((1000 * median(samples)) / milliseconds - 1) < 1e-6) {
    run.figures.set("ttft.p50", { unit: "s", samples });
  }
}

export function figuresOf(result: JsonObject): ServingRun {
  const run = new ServingRun();
  for (const [key, value] of Object.entries(result)) {
    const [, statistic = "", written = ""] = /^([^_]+)_(\w+)_ms$/.exec(key) ?? [];
    const [latency, rate] = [LATENCIES.get(written), RATES.get(key)];
    if (latency) run.latency(latency, statistic, asNumber(value), "ms");
    else if (rate) run.rate(rate, asNumber(value));
  }
  // Some versions have a colon in the key.
  const goodput = asNumber(result.request_goodput ?? result["request_goodput:"]);
  if (goodput !== null) run.rate("goodput", goodput);
  run.acceptance(
    asNumber(result.spec_decode_acceptance_rate),
    asNumber(result.spec_decode_acceptance_length ?? result.accept_length),
  );
  run.lengths(asNumber(result.total_input_tokens), asNumber(result.total_output_tokens), asNumber(result.completed));
  keepSamples(run, result.ttfts);
  return run;
}
