import type { Format, LineReader } from "../../format.js";
import type { JsonObject } from "../../input/json.js";
import { isNoFigure, parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { argumentsIn, LATENCIES, loadOf, shortfall } from "./serving-client.js";
import { byLabel, GATED_FIGURES, type Rate, rowOf, ServingRun } from "./serving-run.js";

const BANNER = "= Serving Benchmark Result =";
const LAST_LINE = "=".repeat(40);
const STARTS = ["Starting initial single prompt test run...", "Starting main benchmark run..."];

const LATENCY = /(\S{1,12}) (TTFT|TPOT|ITL|E2EL|E2E Latency) \(ms\)$/;
const RATES: [string, Rate][] = [
  ["peak output token throughput (tok/s)", "throughput.peak"],
  ["output token throughput (tok/s)", "throughput"],
  ["input token throughput (tok/s)", "throughput.input"],
  ["total token throughput (tok/s)", "throughput.total"],
  ["request throughput (req/s)", "throughput.requests"],
  ["request goodput (req/s)", "goodput"],
];
type Count = "completed" | "failed" | "prompt" | "output" | "acceptanceRate" | "acceptanceLength";
const COUNTS: [string, Count][] = [
  ["total input tokens", "prompt"],
  ["total generated tokens", "output"],
  ["acceptance rate (%)", "acceptanceRate"],
  ["acceptance length", "acceptanceLength"],
  ["accept length", "acceptanceLength"],
  ["successful requests", "completed"],
  ["failed requests", "failed"],
];
/** Settings that are printed above the table or within it. Many SGLang versions misspell "request". */
const SETTINGS: [string, string][] = [
  ["traffic request rate", "request_rate"],
  ["request rate configured (rps)", "request_rate"],
  ["request concurrency", "max_concurrency"],
  ["reqeuest concurrency", "max_concurrency"],
];

/** One run of the client, from its first line to the end of its table. */
class ClientRun {
  readonly run = new ServingRun();
  readonly counts: Partial<Record<Count, number | null>> = {};
  readonly settings: JsonObject = {};
  /** Which of the starting lines it has printed. */
  readonly announced = new Set<string>();
  inTable = false;
}

function start(results: Results): LineReader {
  let args: JsonObject = {};
  let current: ClientRun | undefined;
  /** Each line is held back until the next, since the last line of a file may be truncated within its number. */
  let held: { text: string; line: number } | undefined;

  function readRow({ run, counts, settings, inTable }: ClientRun, text: string, line: number): void {
    const { label = "", written = "" } = rowOf(text) ?? {};
    const key = label.endsWith("Backend") && inTable ? "backend" : byLabel(label, SETTINGS);
    if (key) settings[key] ??= written;
    if (key || !inTable) return;
    const [, statistic = "", name = ""] = LATENCY.exec(label) ?? [];
    const latency = LATENCIES.get(name.toLowerCase().replace(" ", "_"));
    const [rate, count] = [byLabel(label, RATES), byLabel(label, COUNTS)];
    const value = parseNumber(written) ?? null;
    if (latency) run.latency(latency, statistic, value, "ms");
    else if (rate) run.rate(rate, value);
    else if (count) counts[count] ??= value;
    else return;
    if (value === null && !isNoFigure(written)) results.unreadable(text, line);
  }

  function finish(closed: boolean): void {
    if (!current) return;
    const { run, counts, settings, announced, inTable } = current;
    current = undefined;
    const { completed = null } = counts;
    if (announced.size === 0 && completed === null && run.figures.size === 0) return;
    // A table is complete if it has its last row, even without the closing line.
    const whole = closed || run.figures.has("itl.p99");
    const failure = whole ? undefined : inTable ? "its table is cut short" : "it started, and printed no results";
    if (!whole) results.sign = "stops before the end of its table";
    run.lengths(counts.prompt, counts.output, completed);
    run.acceptance(counts.acceptanceRate ?? null, counts.acceptanceLength ?? null);
    run.report(results, {
      model: args.model === "None" ? undefined : args.model,
      params: loadOf({ ...args, ...settings }),
      completed,
      failed: counts.failed ?? shortfall(args.num_prompts, completed),
      failure,
    });
  }

  /** Returns the run that a starting line belongs to: a new one, if the current run is already past that line. */
  function begin(words: string): ClientRun {
    if (current?.inTable || current?.announced.has(words)) finish(false);
    current ??= new ClientRun();
    return current;
  }

  return {
    line(text, line) {
      if (held && current) readRow(current, held.text, held.line);
      held = undefined;
      const starting = text.includes("Starting ") && STARTS.find((words) => text.includes(words));
      if (text.includes("Namespace(") && text.includes("num_prompts=") && text.includes("request_rate=")) {
        finish(false);
        args = argumentsIn(text);
      } else if (text.includes(BANNER)) begin(BANNER).inTable = true;
      else if (starting) begin(starting).announced.add(starting);
      else if (current?.inTable && text.trimEnd().endsWith(LAST_LINE)) finish(true);
      else if (current?.inTable || (current && text.includes("request "))) held = { text, line };
    },
    end() {
      if (held && current && /\.\d\d$/.test(held.text.trimEnd())) readRow(current, held.text, held.line);
      finish(false);
    },
  };
}

export const vllmConsole: Format = {
  name: "vllm-console",
  aliases: ["sglang-console"],
  title: "vLLM and SGLang: the printed `Serving Benchmark Result` table",
  gated: GATED_FIGURES,
  log: { markers: [BANNER, ...STARTS], start },
};
