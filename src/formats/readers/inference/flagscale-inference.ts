import type { Format, LineReader } from "../../format.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";

/** What the script prints before it iterates. Any script might print one of these, so two are required. */
const STAGES = ["=> sampling_params=", "=> Running warmup...", "=> Running benchmark..."];
const ITERATION = /\[Iter \d{1,9}\] latency=([\d.]{1,20})s/;
const MAX_SAMPLES = 100_000;

/** The unit is part of each pattern, so that a line truncated within its number does not match. */
const SUMMARY = [
  { label: "Throughput:", pattern: /Throughput: +(\S{1,20}) tokens\/s/, metric: "throughput", unit: "tokens/s" },
  { label: "Avg latency:", pattern: /Avg latency: +([\d.]{1,20})s/, metric: "latency", unit: "s" },
  { label: "P50 latency:", pattern: /P50 latency: +([\d.]{1,20})s/, metric: "latency.p50", unit: "s", side: true },
];

function start(results: Results): LineReader {
  const stages = new Set<string>();
  const samples: number[] = [];
  const values = new Map<string, number | undefined>();
  let inSummary = false;
  let counted = false;
  let none = false;

  function readSummary(text: string, line: number): void {
    if (text.includes("Total iters:")) {
      if (counted) results.warn("only the first summary of a log is read. Give each run a log of its own.", line);
      none ||= !counted && /Total iters: +0\b/.test(text);
      counted = true;
    }
    for (const { label, pattern, metric } of SUMMARY) {
      if (values.has(metric) || !text.includes(label)) continue;
      const value = parseNumber(pattern.exec(text)?.[1] ?? "");
      if (value === undefined) results.unreadable(text, line);
      values.set(metric, value);
    }
  }

  function readIteration(text: string, line: number): void {
    const seconds = parseNumber(ITERATION.exec(text)?.[1] ?? "");
    if (seconds === undefined) results.unreadable(text, line);
    else if (samples.length < MAX_SAMPLES) samples.push(seconds);
  }

  return {
    line(text, line) {
      const stage = text.includes("=> ") && !text.includes("==> ") && STAGES.find((words) => text.includes(words));
      if (stage) stages.add(stage);
      if (text.includes("Benchmark Results")) inSummary = true;
      else if (!counted && text.includes("[Iter ") && text.includes("] latency=")) readIteration(text, line);
      else if (inSummary) readSummary(text, line);
    },
    end() {
      const summarised = counted && SUMMARY.some(({ metric }) => values.get(metric) !== undefined);
      if (!summarised && samples.length === 0 && stages.size < 2) return;
      for (const { label, metric, unit, side } of SUMMARY) {
        const value = values.get(metric);
        const missing = counted ? `its summary has no value for "${label}"` : "it started, and printed no summary";
        if (value !== undefined)
          results.add({ metric, unit, value, side, failure: none ? "it ran no iteration" : undefined });
        else if (!side) results.add({ metric, unit, failure: missing });
      }
      if (samples.length > 0 && summarised)
        results.add({ metric: "latency.iteration", unit: "s", samples, side: true });
    },
  };
}

export const flagscaleInference: Format = {
  name: "flagscale-inference",
  title: "FlagScale: the log of an inference benchmark",
  gated: "throughput, latency",
  log: { markers: [...STAGES, "] latency=", "Total iters:"], start },
};
