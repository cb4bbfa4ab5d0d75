import type { Format, LineReader } from "../../format.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { byLabel, type Latency, type Rate, rowOf, ServingRun } from "./serving-run.js";

const BANNER = "MLPerf Results Summary";

/** "90th percentile latency (ns)", "99.00 percentile first token latency (ns)", "Mean Time per Output Token (ns)". */
const LATENCY = /(?:^|\s)(?:(min|max|mean)|([\d.]{1,8})(?:th)?) ([a-z ]{1,40}) \(ns\)$/i;
const LATENCIES: [string, Latency][] = [
  ["first token latency", "ttft"],
  ["first token percentile latency", "ttft"],
  ["output token", "tpot"],
  ["latency", "latency"],
];
const RATES: [string, Rate][] = [
  ["scheduled samples per second", "throughput.scheduled"],
  ["samples per second", "throughput.samples"],
  ["qps w/o loadgen overhead", "throughput.samples"],
  ["tokens per second", "throughput"],
  ["tokens per second (inferred)", "throughput"],
];
/** In the Server scenario the rate mostly echoes the target, so the latencies that it limits are gated too. */
const SERVER_GATED = [["throughput.samples", "throughput.scheduled"], ["ttft.p99", "latency.p99"], ["tpot.p99"]];

interface Summary {
  run: ServingRun;
  scenario?: string;
  headline?: string;
  validity?: string;
  unmet: string[];
}

/** Returns the metric, if the row is a figure. */
function readFigure(run: ServingRun, label: string, value: number | null): string | undefined {
  const [, statistic, percentile, name = ""] = LATENCY.exec(label) ?? [];
  const [latency, rate] = [byLabel(name, LATENCIES), byLabel(label, RATES)];
  if (latency) return run.latency(latency, statistic ?? `p${percentile}`, value, "ns");
  if (rate) return run.rate(rate, value);
  // The headline of MultiStream before version 2.
  return label.endsWith("Samples per query") ? run.keep("streams", value, "samples", "higher") : undefined;
}

function failureOf({ validity, unmet }: Summary): string | undefined {
  if (validity === "VALID") return undefined;
  if (validity !== "INVALID") return "the summary is cut short";
  return `the result is INVALID${unmet.length > 0 ? `; not satisfied: ${unmet.join(", ")}` : ""}`;
}

function start(results: Results): LineReader {
  let summary: Summary | undefined;
  /** Each line is held back until the next, since the last line of a file may be truncated within its number. */
  let held: { text: string; line: number } | undefined;

  function readRow(into: Summary, text: string, line: number, last: boolean): void {
    const { label = "", written = "" } = rowOf(text) ?? {};
    const condition = /\b(\w+ \w+) satisfied$/.exec(label)?.[1];
    if (label.endsWith("Scenario")) into.scenario ??= written.replaceAll(" ", "");
    else if (label.endsWith("Result is")) into.validity ??= written;
    else if (condition && written === "NO" && into.unmet.length < 4) into.unmet.push(condition.toLowerCase());
    else {
      const value = last ? null : (parseNumber(written) ?? null);
      const metric = readFigure(into.run, label, value);
      into.headline ??= metric;
      if (metric && value === null) results.unreadable(text, line);
    }
  }

  function finish(): void {
    if (summary?.scenario) {
      const { run, scenario, headline = "" } = summary;
      const gated = scenario === "Server" ? SERVER_GATED : [[headline]];
      run.report(results, { params: { scenario }, failure: failureOf(summary) }, gated);
    }
    summary = undefined;
  }

  return {
    line(text, line) {
      if (held && summary) readRow(summary, held.text, held.line, false);
      held = undefined;
      if (text.includes(BANNER)) {
        finish();
        summary = { run: new ServingRun(), unmet: [] };
      }
      // The lines after this heading are targets, which look like results.
      else if (summary && text.includes("Test Parameters Used")) finish();
      else if (summary) held = { text, line };
    },
    end() {
      if (held && summary) readRow(summary, held.text, held.line, true);
      if (summary) results.sign = "stops within its summary";
      finish();
    },
  };
}

export const mlperfLoadgen: Format = {
  name: "mlperf-loadgen",
  aliases: ["mlperf"],
  title: "MLPerf Inference: `mlperf_log_summary.txt`, or a log that holds it",
  gated: "the scenario's headline",
  log: { markers: [BANNER], start },
};
