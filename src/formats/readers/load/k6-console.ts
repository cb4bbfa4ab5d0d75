// Turns the summary that k6 prints, before and after version 1, into the metrics of its JSON.

import type { Figure } from "../../figure.js";
import type { LineReader } from "../../format.js";
import { asObject, type JsonObject } from "../../input/json.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";

export const K6_MARKERS = ["http_req_duration.", "iteration_duration.", "█ TOTAL RESULTS"];

const ROW = /^(?:([✓✗]) )?(\w+|\{ .{1,200} \})\.{2,}: (.*)$/;
const MILLISECONDS: Record<string, number> = { h: 3.6e6, m: 6e4, s: 1e3, ms: 1, ns: 1e-6 };

/** Reads Go's durations, such as "1m2.5s". Any other unit that ends in "s" is "µs", however it was garbled. */
function millisecondsIn(written: string): number | undefined {
  if (!/^\d.*s$/.test(written)) return undefined;
  const parts = [...written.matchAll(/([\d.]+)([^\d.]+)/g)];
  return parts.reduce((sum, [, digits, unit = ""]) => sum + Number(digits) * (MILLISECONDS[unit] ?? 1e-3), 0);
}

function metricOf(name: string, text: string): JsonObject {
  const pairs = [...text.matchAll(/(?:^| )([\w().]{1,12})=(\S{1,20})/g)];
  if (pairs.length > 0) {
    const isTime = pairs.some(([, , written = ""]) => millisecondsIn(written) !== undefined);
    const values = pairs.map(([, key, written = ""]) => [key, isTime ? millisecondsIn(written) : parseNumber(written)]);
    return { contains: isTime ? "time" : "default", values: Object.fromEntries(values) };
  }
  const [, passes, fails] = /% +✓ (\d+) +✗ (\d+)/.exec(text) ?? [];
  const [, some, all] = /% +\(?(\d+) out of (\d+)/.exec(text) ?? [];
  const [, count, rate] = /^(\d+) +\(?([\d.]+)\/s/.exec(text) ?? [];
  if (name === "checks" && all) return { values: { fails: Number(all) - Number(some) } };
  return { values: { passes: passes ?? some, fails, count, rate } };
}

type Report = (metrics: JsonObject, results: Results, outcome: Pick<Figure, "origin" | "failure">) => void;

export function startConsole(results: Results, report: Report): LineReader {
  let metrics = new Map<string, JsonObject>();
  let crossed: [metric: string, threshold: string][] = [];
  let script: string | undefined;
  let running = false;
  /** The metric that a submetric or a threshold belongs to. */
  let parent = "";
  let section = "";

  function finish(): void {
    if (metrics.size > 0) {
      const rate = metrics.has("http_req_duration") ? "http_reqs" : "iterations";
      const failure = metrics.has(rate) ? undefined : "its summary is cut short";
      if (!metrics.has("iterations") || !metrics.has("data_sent")) results.sign = "stops within k6's summary";
      for (const [name, threshold] of crossed) {
        const metric = metrics.get(name);
        metrics.set(name, { ...metric, thresholds: { ...asObject(metric?.thresholds), [threshold]: true } });
      }
      report(Object.fromEntries(metrics), results, { origin: { script }, failure });
    } else if (running) results.sign = "holds a test that printed no summary";
    [metrics, crossed, running] = [new Map(), [], false];
  }

  function readRow([, mark, label = "", rest = ""]: RegExpExecArray): void {
    const isPart = label.startsWith("{");
    const name = isPart ? `${parent}{${label.slice(2, -2)}}` : label;
    if (metrics.has(name)) finish();
    if (!isPart) parent = label;
    metrics.set(name, metricOf(name, rest));
    if (mark === "✗") crossed.push([name, ""]);
  }

  return {
    line(raw) {
      const text = raw.slice(0, 1000).trim();
      if (/^script: \S/.test(text)) {
        finish();
        [script, running, section] = [text.slice("script: ".length).split(/[\\/]/).at(-1), true, ""];
      } else if (/^█ (?:THRESHOLDS|TOTAL RESULTS|SCENARIO:|GROUP:)/.test(text)) {
        // The sections of scenarios and groups repeat the metrics for a part of the test.
        section = text.includes(":") ? "part" : text.slice(2);
        if (section !== "part" && metrics.size > 0) finish();
      } else if (section === "THRESHOLDS") {
        const threshold = /^✗ '(.*)'/.exec(text)?.[1];
        if (threshold) crossed.push([parent, threshold]);
        else if (/^\w/.test(text)) parent = text;
      } else if (section !== "part") {
        const row = text.includes("..: ") ? ROW.exec(text) : null;
        if (row) readRow(row);
      }
    },
    found: () => metrics.has("http_req_duration") || metrics.has("iteration_duration"),
    end: finish,
  };
}
