import type { Format, LineReader } from "../../format.js";
import { asNumber, asObject, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";
import { argumentsIn, offlineLoadOf } from "./serving-client.js";
import { ServingRun } from "./serving-run.js";

function read(document: unknown, results: Results): void {
  const { tokens_per_second, requests_per_second, num_requests, total_num_tokens } = asObject(document);
  const run = new ServingRun();
  // `tokens_per_second` includes the tokens of the prompts.
  run.rate("throughput.total", asNumber(tokens_per_second));
  run.rate("throughput.requests", asNumber(requests_per_second));
  run.work = { tokens: (asNumber(total_num_tokens) ?? 0) / (asNumber(num_requests) ?? 0) };
  const failure = asNumber(num_requests) === 0 ? "no request ran" : undefined;
  run.report(results, { notes: { requests: num_requests }, failure });
}

/** Old versions print one rate of tokens, which is the total. */
const PRINTED =
  /Throughput: ([\d.]{1,20}) requests\/s, ([\d.]{1,20}) (?:total )?tokens\/s(?:, ([\d.]{1,20}) output tokens\/s)?/;
const MARKER = " requests/s, ";

function start(results: Results): LineReader {
  let origin: JsonObject = {};
  let running = false;
  return {
    line(text) {
      if (text.includes("Namespace(") && text.includes("num_prompts=") && !text.includes("request_rate=")) {
        if (running) results.sign = "holds a run that printed no throughput";
        [origin, running] = [offlineLoadOf(argumentsIn(text)), true];
      }
      const [, requests, total, output] = (text.includes(MARKER) && PRINTED.exec(text)) || [];
      if (!requests) return;
      const run = new ServingRun();
      run.rate("throughput.total", asNumber(total));
      run.rate("throughput.requests", asNumber(requests));
      // The rate of requests has two decimals, which is too few below one a second.
      if (Number(requests) >= 1) run.work = { tokens: Number(total) / Number(requests) };
      if (output) run.rate("throughput", asNumber(output));
      else if (text.includes("total tokens/s")) results.sign = "is cut within its last line";
      run.report(results, { origin }, [["throughput.total"]]);
      running = false;
    },
    end() {
      if (running && !results.isEmpty) results.sign = "holds a run that printed no throughput";
    },
  };
}

export const vllmThroughput: Format = {
  name: "vllm-throughput",
  title: "vLLM: `vllm bench throughput`, from `--output-json` or the console",
  gated: "throughput.total",
  json: { recognises: (document) => has(document, "elapsed_time", "requests_per_second", "tokens_per_second"), read },
  log: { markers: [MARKER], start },
};
