import type { Format } from "../../format.js";
import { asNumber, asObject, asText, has } from "../../input/json.js";
import type { Results } from "../../results.js";
import { countsOf, figuresOf, loadOf } from "./serving-client.js";
import { GATED_FIGURES } from "./serving-run.js";

function read(document: unknown, results: Results): void {
  const result = asObject(document);
  // Only these fields are taken, since `server_info` also holds the server's API key.
  const { model_path, tp_size, pp_size, dp_size, enable_dp_attention, version } = asObject(result.server_info);
  results.describe({ framework: asText(version) && `SGLang ${asText(version)}` });
  const params = { ...loadOf(result), tp: tp_size, dp: dp_size === 1 ? undefined : dp_size };
  const run = figuresOf(result);
  // With data-parallel attention the replicas share the GPUs of one tensor-parallel group.
  const replicas = enable_dp_attention === true ? 1 : (asNumber(dp_size) ?? 1);
  const gpus = (asNumber(tp_size) ?? 0) * (asNumber(pp_size) ?? 1) * replicas;
  const throughput = asNumber(result.output_throughput);
  if (gpus > 0 && throughput !== null) run.rate("throughput.gpu", throughput / gpus);
  run.report(results, { model: model_path, params, ...countsOf(result) });
}

export const sglang: Format = {
  name: "sglang",
  title: "SGLang: `sglang.bench_serving --output-file`",
  gated: GATED_FIGURES,
  json: { recognises: (document) => has(document, "total_output_tokens_retokenized"), read },
};
