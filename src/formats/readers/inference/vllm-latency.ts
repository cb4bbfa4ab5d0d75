import type { Format } from "../../format.js";
import { asNumber, asNumbers, asObject, has } from "../../input/json.js";
import type { Results } from "../../results.js";

function read(document: unknown, results: Results): void {
  const { latencies, percentiles, avg_latency } = asObject(document);
  const samples = asNumbers(latencies);
  const value = asNumber(asObject(percentiles)["50"] ?? avg_latency);
  const broken = samples.length === 0 ? value === null : !samples.every((seconds) => seconds > 0);
  results.add({ unit: "s", value, samples, failure: broken ? "an iteration has no time" : undefined });
}

export const vllmLatency: Format = {
  name: "vllm-latency",
  title: "vLLM: `vllm bench latency --output-json`",
  gated: "time",
  json: { recognises: (document) => has(document, "avg_latency", "latencies"), read },
};
