import type { Figure } from "../../figure.js";
import type { Format } from "../../format.js";
import { asNumber, asObject, asText, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";
import { type Latency, modelName, type Rate, ServingRun } from "./serving-run.js";
import { startConsole, TRTLLM_MARKERS } from "./trtllm-console.js";

const RATES: [string, Rate][] = [
  ["system_output_throughput_tok_s", "throughput"],
  ["system_total_throughput_tok_s", "throughput.total"],
  ["output_throughput_per_user_tok_s", "throughput.user"],
  ["output_throughput_per_gpu_tok_s", "throughput.gpu"],
  ["request_throughput_req_s", "throughput.requests"],
];
/** These are all in ms, whether or not the key says so. */
const LATENCIES: [string, Latency][] = [
  ["ttft_percentiles", "ttft"],
  ["tpot_percentiles", "tpot"],
  ["request_latency_percentiles_ms", "latency"],
];

function figuresOf(figures: JsonObject): ServingRun {
  const run = new ServingRun();
  for (const [key, rate] of RATES) if (has(figures, key)) run.rate(rate, asNumber(figures[key]));
  for (const [key, latency] of LATENCIES) {
    for (const [statistic, value] of Object.entries(asObject(figures[key]))) {
      run.latency(latency, statistic, asNumber(value), "ms");
    }
  }
  return run;
}

function read(document: unknown, results: Results, { origin, failure }: Pick<Figure, "origin" | "failure"> = {}): void {
  const report = asObject(document);
  const [engine, world, dataset] = [asObject(report.engine), asObject(report.world_info), asObject(report.dataset)];
  results.describe({
    gpu: asObject(report.machine).name,
    gpu_count: world.world_size,
    framework: `TensorRT-LLM ${asText(engine.version) ?? ""}`,
    backend: engine.backend,
  });
  const rounded = (length: unknown) => Math.round(asNumber(length) ?? 0) || undefined;
  const split = (size: unknown) => (size === 1 ? undefined : size);
  const completed = asNumber(asObject(report.request_info).num_requests);
  const { dtype, quantization, kv_cache_dtype } = engine;
  const run = figuresOf({ ...asObject(report.performance), ...asObject(report.streaming_metrics) });
  run.lengths(asNumber(dataset.avg_isl), asNumber(dataset.avg_osl));
  const meanOf = (key: string) => asNumber(asObject(asObject(report.decoding_stats)[key]).average);
  const accepted = meanOf("draft_acceptance_rate_percentiles");
  run.acceptance(accepted && 100 * accepted, meanOf("acceptance_length_percentiles"));
  // The file's path names the run: the concurrency is not recorded, so only paths tell the files of a sweep apart.
  run.report(results, {
    params: {
      model: modelName(engine.model),
      tp: world.tp_size,
      pp: split(world.pp_size),
      ep: split(world.ep_size),
      input: rounded(dataset.avg_isl),
      output: rounded(dataset.avg_osl),
    },
    origin,
    failure,
    notes: { dtype, quantization, kv_cache_dtype, max_batch_size: world.max_batch_size },
    completed,
  });
}

export const trtllmBench: Format = {
  name: "trtllm-bench",
  aliases: ["trtllm"],
  title: "TensorRT-LLM: `trtllm-bench`, from `--report_json` or the console",
  gated: "throughput, ttft.p50, tpot.p50, requests.completed",
  json: { recognises: (document) => has(document, "engine", "world_info", "performance"), read },
  log: { markers: TRTLLM_MARKERS, start: (results) => startConsole(results, read) },
};
