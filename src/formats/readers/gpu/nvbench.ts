import type { Format } from "../../format.js";
import { namedEntries, occurrences } from "../../identity.js";
import { asArray, asNumber, asObject, asObjects, asText, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";

const MAX_AXES = 64;

/** Each figure's metric, unit and summaries, by tag or in the 2021 layout by title. The first one found is used. */
const FIGURES: [metric: string, unit: string, ...summaries: string[]][] = [
  ["time", "s", "nv/cold/time/gpu/mean", "Average GPU Time (Cold)", "nv/cpu_only/time/cpu/mean"],
  ["time.median", "s", "nv/cold/time/gpu/median", "nv/cpu_only/time/cpu/median"],
  ["time.cpu", "s", "nv/cold/time/cpu/mean", "Average CPU Time (Cold)"],
  ["time.batch", "s", "nv/batch/time/gpu/mean", "Average GPU Time (Batch)"],
  ["throughput", "items/s", "nv/cold/bw/item_rate", "nv/cpu_only/bw/item_rate", "Element Throughput"],
  ["bandwidth", "B/s", "nv/cold/bw/global/bytes_per_second", "Average Global Memory Throughput"],
  // cuDF and related libraries add this one.
  ["memory", "B", "peak_memory_usage"],
];

/** The entries of a list, each with its name. The 2021 layout has an object keyed by name instead. */
function named(list: unknown, key: string): [string, JsonObject][] {
  if (Array.isArray(list)) return asObjects(list).map((entry) => [asText(entry[key]) ?? "", entry]);
  return Object.entries(asObject(list)).map(([name, entry]) => [name, asObject(entry)]);
}

function summaryValue(summary: JsonObject): number | null {
  return asNumber(new Map(named(summary.data ?? summary, "name")).get("value")?.value);
}

/** Splits `Device=0 T=U8 Elements=2^20`, which is more readable than `axis_values`. Each part may hold spaces. */
function paramsOf(stateName: string, state: JsonObject): Record<string, string> {
  const text = ` ${stateName}`;
  const axes = named(state.axis_values, "name").slice(0, MAX_AXES);
  const starts = [...new Set(["Device", ...axes.map(([axis]) => axis)])]
    .map((axis) => ({ axis, at: text.indexOf(` ${axis}=`) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at);
  const entries = starts.map(({ axis, at }, index) => [
    axis === "name" ? "Name" : axis,
    text.slice(at + axis.length + 2, starts[index + 1]?.at),
  ]);
  return { state: text.slice(0, starts[0]?.at), ...Object.fromEntries(entries) };
}

function readState(name: string, stateName: string, state: JsonObject, occurrence: number, results: Results): void {
  const identity = { name, params: paramsOf(stateName, state), origin: { occurrence } };
  if (state.is_skipped) {
    // NVBench reports an exception as a skip.
    const reason = asText(state.skip_reason);
    if (reason?.startsWith("Unexpected error")) results.add({ ...identity, unit: "s", failure: reason });
    return;
  }
  const summaries = new Map(named(state.summaries, "tag"));
  for (const [metric, unit, ...tags] of FIGURES) {
    const summary = tags.map((tag) => summaries.get(tag)).find(Boolean);
    const value = summary ? summaryValue(summary) : null;
    const side = metric !== "time";
    if (value !== null) results.add({ ...identity, metric, unit, value, side, tellsWork: unit.endsWith("/s") });
    else if (!side) results.add({ ...identity, unit, failure: "it was not skipped, and has no time" });
  }
}

function read(document: unknown, results: Results): void {
  const { devices, benchmarks } = asObject(document);
  const gpus = asObjects(devices).flatMap(({ name }) => asText(name) ?? []);
  results.describe({ gpu: [...new Set(gpus)].join(", "), gpu_count: gpus.length || undefined });
  const number = occurrences();
  for (const { name, entry } of namedEntries(benchmarks, (e) => e.name, results, "benchmark # has no name")) {
    for (const [stateName, state] of named(entry.states, "name"))
      readState(name, stateName, state, number(`${name} ${stateName}`), results);
  }
}

export const nvbench: Format = {
  name: "nvbench",
  title: "NVBench: `--json`",
  gated: "cold GPU time",
  json: {
    recognises: (document) => has(document, "benchmarks") && has(asArray(document.benchmarks)[0], "states"),
    read,
  },
};
