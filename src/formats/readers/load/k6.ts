import type { Figure } from "../../figure.js";
import type { Format } from "../../format.js";
import { asArray, asNumber, asObject, asObjects, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";
import { ServingRun, statisticOf } from "../inference/serving-run.js";
import { K6_MARKERS, startConsole } from "./k6-console.js";

/** The trend that stands for the latency is the first of these that the test has. */
const LATENCIES = ["http_req_duration", "grpc_req_duration", "iteration_duration"];
/** `--summary-export` does not say which trends are times. These built-in ones are. */
const TIMES = /^(?:http_req_|ws_connecting|ws_ping)|^(?:iteration|group|grpc_req|ws_session)_duration/;
/** Every test has these, and the console prints them only on request. */
const DETAILS = /^(?:http_req_(?:blocked|connecting|receiving|sending|tls_handshaking|waiting)|group_duration)/;

/** `--summary-export` has a metric's values at its top, and the other forms under `values`. */
const valuesOf = (metric: unknown) => asObject(asObject(metric).values ?? metric);

function statisticsOf(metric: unknown): [statistic: string, value: number | null][] {
  const values = valuesOf(metric);
  if (!Object.keys(values).some((key) => /^(?:avg|med|p\(?\d)/.test(key))) return [];
  return Object.entries(values).flatMap(([key, value]) => {
    const statistic = statisticOf(key.replace(/[()]/g, ""));
    return statistic ? [[statistic, asNumber(value)]] : [];
  });
}

/** `--summary-export` writes true for a threshold that was crossed, and `handleSummary` is given `ok: false`. */
function failureOf(metrics: JsonObject): string | undefined {
  const crossed = Object.entries(metrics).flatMap(([name, metric]) =>
    Object.entries(asObject(asObject(metric).thresholds))
      .filter(([, outcome]) => outcome === true || asObject(outcome).ok === false)
      .map(([threshold]) => `${name} ${threshold}`.trim()),
  );
  return crossed.length > 0 ? `a threshold was crossed: ${crossed.sort().join(", ")}` : undefined;
}

function latenciesOf(metric: unknown): ServingRun {
  const run = new ServingRun();
  for (const [statistic, value] of statisticsOf(metric)) run.latency("latency", statistic, value, "ms");
  return run;
}

function report(metrics: JsonObject, results: Results, outcome: Pick<Figure, "origin" | "failure"> = {}): void {
  const number = (name: string, key: string) => asNumber(valuesOf(metrics[name])[key]);
  const latency = LATENCIES.find((name) => has(metrics, name)) ?? "";
  const run = latenciesOf(metrics[latency]);
  if (has(metrics, "http_reqs")) run.rate("throughput.requests", number("http_reqs", "rate"));
  if (has(metrics, "iterations")) run.keep("throughput.iterations", number("iterations", "rate"), "ops/s");
  const checks = number("checks", "fails") ?? number("checks_failed", "passes");
  if (checks !== null)
    run.figures.set("checks.failed", { value: checks, unit: "checks", better: "lower", quality: "count" });
  const latencyGate = ["latency.p50", "latency.mean", "latency.p95", "latency.p90", "latency.p99"];

  for (const [name, metric] of Object.entries(metrics)) {
    const [stem, tags] = name.split(/\{(.*)\}$/, 2);
    if (name === latency || DETAILS.test(name) || tags === "expected_response:true") continue;
    // A threshold on a tag gives that part of the requests a latency of its own.
    if (stem === latency) {
      latenciesOf(metric).report(results, { params: { tags }, origin: outcome.origin }, [latencyGate]);
      continue;
    }
    const unit = TIMES.test(name) || asObject(metric).contains === "time" ? "ms" : "";
    for (const [statistic, value] of statisticsOf(metric)) run.keep(`${name}.${statistic}`, value, unit);
  }
  // A rate "passes" when its condition holds, and the condition here is that the request failed.
  const [sent, failed] = [number("http_reqs", "count"), number("http_req_failed", "passes")];
  const counts = { completed: sent === null || failed === null ? null : sent - failed, failed };
  const gated = [["throughput.requests", "throughput.iterations"], latencyGate, ["checks.failed"]];
  run.report(results, { ...outcome, ...counts, failure: outcome.failure ?? failureOf(metrics) }, gated);
}

/** The machine-readable summary lists its metrics, and leaves the rate of a counter to be worked out. */
function listedMetrics({ config, results }: JsonObject): JsonObject {
  const { metrics, checks } = asObject(results);
  const seconds = asNumber(asObject(config).duration) ?? 0;
  const entries = [...asObjects(metrics), ...asObjects(asObject(checks).metrics)].map((metric) => {
    const values = valuesOf(metric);
    const rate = (asNumber(values.count) ?? Number.NaN) / seconds;
    return [metric.name, { ...metric, values: { rate, passes: values.matches, ...values } }];
  });
  return Object.fromEntries(entries);
}

function recognises(document: unknown): boolean {
  const { metrics, metadata, results } = asObject(document);
  if (has(metadata, "k6Version") || has(metadata, "k6_version")) return asArray(asObject(results).metrics).length > 0;
  return (
    has(document, "root_group", "metrics") || LATENCIES.some((name) => statisticsOf(asObject(metrics)[name]).length > 0)
  );
}

export const k6: Format = {
  name: "k6",
  title: "k6: `--summary-export`, the data of `handleSummary`, and the console output",
  gated: "throughput.requests, latency.p50, requests.failed, checks.failed",
  json: {
    recognises,
    read: (document, results) =>
      report(has(document, "metrics") ? asObject(document.metrics) : listedMetrics(asObject(document)), results),
  },
  log: { markers: K6_MARKERS, start: (results) => startConsole(results, report) },
};
