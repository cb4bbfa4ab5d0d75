// Turns the summary that trtllm-bench prints into the report that `--report_json` would have written.

import type { Figure } from "../../figure.js";
import type { LineReader } from "../../format.js";
import { occurrences } from "../../identity.js";
import { asNumber, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";
import { rowOf } from "./serving-run.js";

export const TRTLLM_MARKERS = ["= WORLD + RUNTIME INFORMATION", "= PERFORMANCE OVERVIEW"];

const FIRST_HEADING = /^= (?:ENGINE DETAILS|\w+ BACKEND)$/i;
/** Each row's label, and its place in the report. */
const ROWS: [RegExp, section: string, key: string][] = [
  [/^Model$/, "engine", "model"],
  [/^TensorRT.LLM Version$/, "engine", "version"],
  [/^Dtype$/, "engine", "dtype"],
  [/^KV Cache Dtype$/, "engine", "kv_cache_dtype"],
  [/^Quantization$/, "engine", "quantization"],
  [/^TP Size$/, "world_info", "tp_size"],
  [/^PP Size$/, "world_info", "pp_size"],
  [/^EP Size$/, "world_info", "ep_size"],
  [/^Max Runtime Batch Size$/, "world_info", "max_batch_size"],
  [/^Number of requests$/, "request_info", "num_requests"],
  [/^Average Input Length/, "dataset", "avg_isl"],
  [/^Average Output Length/, "dataset", "avg_osl"],
  [/^Request Throughput \(req\/sec\)/, "performance", "request_throughput_req_s"],
  [/^(Total Output|Token) Throughput \(tokens\/sec\)/, "performance", "system_output_throughput_tok_s"],
  [/^Total Token Throughput \(tokens\/sec\)/, "performance", "system_total_throughput_tok_s"],
  [/^Per User Output Throughput/, "performance", "output_throughput_per_user_tok_s"],
  [/^Per GPU Output Throughput/, "performance", "output_throughput_per_gpu_tok_s"],
];
const ACCEPTANCE = new Map([
  ["[DAR] AVERAGE", "draft_acceptance_rate_percentiles"],
  ["[AL] AVERAGE", "acceptance_length_percentiles"],
]);
const PERCENTILE = /^\[(TTFT|TPOT|Latency)\] (\w+)$/;

type Report = Record<string, JsonObject>;
type Read = (report: Report, results: Results, outcome: Pick<Figure, "origin" | "failure">) => void;

export function startConsole(results: Results, read: Read): LineReader {
  let report: Report = {};
  /** It has the heading that only trtllm-bench prints, as opposed to one that any script might. */
  let begun = false;
  let totalled = false;
  let closed = false;
  let concurrency: number | undefined;
  const number = occurrences();

  function finish(): void {
    if (begun || report.performance) {
      const failure = totalled ? undefined : "its summary is cut short";
      // Later versions print the percentiles after the totals, and the request latency last.
      if (!closed && (!totalled || report.performance?.system_total_throughput_tok_s))
        results.sign = "stops within its summary";
      // The concurrency that was asked for is not printed, and the one that was reached varies a little.
      const variant = String(concurrency && Math.round(Math.log2(concurrency)));
      const identity = JSON.stringify([report.engine?.model, report.dataset, report.world_info?.tp_size]);
      read(report, results, { origin: { occurrence: number(identity, variant) }, failure });
    }
    [report, begun, totalled, closed, concurrency] = [{}, false, false, false, undefined];
  }

  function readRow(label: string, written: string): void {
    const value = written === "None" ? undefined : (asNumber(written) ?? written);
    const [, section, key] = ROWS.find(([pattern]) => pattern.test(label)) ?? [];
    const [, latency, statistic = ""] = PERCENTILE.exec(label) ?? [];
    const accepted = ACCEPTANCE.get(label);
    if (section && key) report[section] = { [key]: value, ...report[section] };
    else if (accepted) report.decoding_stats = { ...report.decoding_stats, [accepted]: { average: value } };
    else if (label === "Total Latency (ms)") totalled = true;
    else if (label === "Number of concurrent requests") concurrency = asNumber(written) ?? undefined;
    // A figure has four decimals, unless the log was cut within it.
    else if (latency && /\.\d{4}$/.test(written)) {
      const block = latency === "Latency" ? "request_latency_percentiles_ms" : `${latency.toLowerCase()}_percentiles`;
      const before = report.streaming_metrics?.[block] as JsonObject | undefined;
      report.streaming_metrics = { ...report.streaming_metrics, [block]: { ...before, [statistic]: value } };
      closed ||= latency === "Latency" && statistic === "AVERAGE";
    }
  }

  /** Rows are read only below a heading of the summary, since the log above it is long. */
  let within = false;
  return {
    line(raw) {
      const text = raw.trim();
      if (text.startsWith("= ")) {
        if (FIRST_HEADING.test(text) || (totalled && TRTLLM_MARKERS.includes(text))) finish();
        within = !/^= (?:LATENCY OVERVIEW|DATASET DETAILS)/.test(text);
        begun ||= text === TRTLLM_MARKERS[0];
      }
      const row = within ? rowOf(text) : undefined;
      if (row) readRow(row.label, row.written);
    },
    found: () => totalled,
    end: finish,
  };
}
