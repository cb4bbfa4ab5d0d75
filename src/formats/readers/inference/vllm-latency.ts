import type { Format, LineReader } from "../../format.js";
import { asNumber, asNumbers, asObject, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";
import { argumentsIn, offlineLoadOf } from "./serving-client.js";

function read(document: unknown, results: Results): void {
  const { latencies, percentiles, avg_latency } = asObject(document);
  const samples = asNumbers(latencies);
  const value = asNumber(asObject(percentiles)["50"] ?? avg_latency);
  const broken = samples.length === 0 ? value === null : !samples.every((seconds) => seconds > 0);
  results.add({ unit: "s", value, samples, failure: broken ? "an iteration has no time" : undefined });
}

const PRINTED = /(Avg|\b50% percentile) latency: ([\d.e+-]{1,30}) seconds/;
const SETTINGS = "num_iters_warmup=";

function start(results: Results): LineReader {
  let origin: JsonObject = {};
  /** The run that is open. Old versions print only the mean, which then stands in for the median. */
  let run: { value?: number | null } | undefined;

  function finish(): void {
    const failure = typeof run?.value === "number" ? undefined : "it started, and printed no latency";
    const work = { "prompt tokens": origin.input, "output tokens": origin.output, "batch size": origin.batch };
    if (run) results.add({ origin, unit: "s", value: run.value, failure, work });
    run = undefined;
  }

  return {
    line(text) {
      if (text.includes(SETTINGS) && text.includes("Namespace(") && text.includes("batch_size=")) {
        finish();
        [origin, run] = [offlineLoadOf(argumentsIn(text)), {}];
      }
      const [, statistic, digits] = (text.includes(" latency: ") && PRINTED.exec(text)) || [];
      if (statistic === "Avg" && run?.value !== undefined) finish();
      if (statistic) run = { value: asNumber(digits) };
    },
    found: () => run?.value !== undefined,
    end: finish,
  };
}

export const vllmLatency: Format = {
  name: "vllm-latency",
  title: "vLLM: `vllm bench latency`, from `--output-json` or the console",
  gated: "time",
  json: { recognises: (document) => has(document, "avg_latency", "latencies"), read },
  log: { markers: ["Avg latency: ", SETTINGS], start },
};
