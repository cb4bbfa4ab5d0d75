import type { Format } from "../../format.js";
import { asObject, asText, has } from "../../input/json.js";
import type { Results } from "../../results.js";
import { countsOf, figuresOf, loadOf } from "./serving-client.js";
import { GATED_FIGURES } from "./serving-run.js";

function read(document: unknown, results: Results): void {
  const result = asObject(document);
  // Only these fields are taken, since `server_info` also holds the server's API key.
  const { model_path, tp_size, dp_size, version } = asObject(result.server_info);
  results.describe({ framework: asText(version) && `SGLang ${asText(version)}` });
  const params = { ...loadOf(result), tp: tp_size, dp: dp_size === 1 ? undefined : dp_size };
  figuresOf(result).report(results, { model: model_path, params, ...countsOf(result) });
}

export const sglang: Format = {
  name: "sglang",
  title: "SGLang: `sglang.bench_serving --output-file`",
  gated: GATED_FIGURES,
  json: { recognises: (document) => has(document, "total_output_tokens_retokenized"), read },
};
