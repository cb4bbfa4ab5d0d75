import type { Format } from "../../format.js";
import { asNumber, asObject, has } from "../../input/json.js";
import type { Results } from "../../results.js";
import { ServingRun } from "./serving-run.js";

function read(document: unknown, results: Results): void {
  const { tokens_per_second, requests_per_second, num_requests } = asObject(document);
  const run = new ServingRun();
  // `tokens_per_second` includes the tokens of the prompts.
  run.rate("throughput.total", asNumber(tokens_per_second));
  run.rate("throughput.requests", asNumber(requests_per_second));
  const failure = asNumber(num_requests) === 0 ? "no request ran" : undefined;
  run.report(results, { notes: { requests: num_requests }, failure });
}

export const vllmThroughput: Format = {
  name: "vllm-throughput",
  title: "vLLM: `vllm bench throughput --output-json`",
  gated: "throughput.total",
  json: { recognises: (document) => has(document, "elapsed_time", "requests_per_second", "tokens_per_second"), read },
};
