import { quoted } from "../../../model/text/words.js";
import { parseUnit } from "../../../model/units.js";
import { sum } from "../../../stats/quantiles.js";
import type { Format } from "../../format.js";
import { asArray, asNumber, asObject, asObjects, asText, has, isObject, type JsonObject } from "../../input/json.js";
import { isNoFigure, parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { decimalMarkOf } from "../../table/decimal.js";
import type { Table } from "../../table/table.js";
import { GATED_FIGURES, type Latency, type Rate, ServingRun } from "./serving-run.js";

const LATENCIES: [string, Latency][] = [
  ["time_to_first_token", "ttft"],
  // This is the mean for each request, which other tools call TPOT. What they call ITL is the gap between chunks.
  ["inter_token_latency", "tpot"],
  ["inter_chunk_latency", "itl"],
  ["request_latency", "latency"],
];
const RATES: [string, Rate][] = [
  ["output_token_throughput", "throughput"],
  ["total_token_throughput", "throughput.total"],
  ["output_token_throughput_per_user", "throughput.user"],
  ["request_throughput", "throughput.requests"],
  ["goodput", "goodput"],
  ["request_goodput", "goodput"],
];
const STATISTICS = ["avg", "p50", "p90", "p95", "p99", "max"];

const meanOf = (block: unknown) => asNumber(asObject(block).avg);

/** Each block is `{ unit, avg, p50, ... }`, or null for what was not measured. */
function figuresOf(blocks: JsonObject, results: Results): ServingRun {
  const run = new ServingRun();
  for (const [key, rate] of RATES) if (has(blocks[key], "avg")) run.rate(rate, asNumber(blocks[key].avg));
  for (const [key, latency] of LATENCIES) {
    const block = blocks[key];
    if (!isObject(block)) continue;
    const unit = asText(block.unit) ?? "";
    if (parseUnit(unit).base !== "s")
      throw results.error(`the unit of ${key}, ${quoted(unit)}, is not a unit of time. Correct it.`);
    for (const name of STATISTICS) if (has(block, name)) run.latency(latency, name, asNumber(block[name]), unit);
  }
  run.lengths(meanOf(blocks.input_sequence_length), meanOf(blocks.output_sequence_length));
  return run;
}

/** AIPerf leaves out a count that is zero. GenAI-Perf does not count errors. */
function countsOf(blocks: JsonObject, countsErrors: boolean): { completed: number | null; failed: number | null } {
  const listed = sum(asObjects(blocks.error_summary).map((error) => asNumber(error.count) ?? 0));
  const failed = meanOf(blocks.error_request_count) ?? (countsErrors ? listed : null);
  return { completed: meanOf(blocks.request_count) ?? (failed && !blocks.request_latency ? 0 : null), failed };
}

/** The load of the phases that are measured, in versions that have phases. Those of several are listed in order. */
function loadOfPhases(written: unknown): JsonObject {
  const named = Object.entries(asObject(written)).map(([name, phase]): JsonObject => ({ name, ...asObject(phase) }));
  const phases = [...asObjects(written), ...named].filter(
    ({ name, kind, exclude_from_results }) => (kind ?? name) !== "warmup" && exclude_from_results !== true,
  );
  const all = (key: string) => phases.flatMap((phase) => asText(phase[key]) ?? []).join(",");
  return phases.length > 0 ? { concurrency: all("concurrency"), request_rate: all("rate"), users: all("users") } : {};
}

/** AIPerf nests its settings in two ways, and GenAI-Perf in a third; older GenAI-Perf has a flat list. */
function identityOf(config: JsonObject): { model: string | undefined; params: JsonObject } {
  const [endpoint, input] = [asObject(config.endpoint), asObject(config.input)];
  const load = {
    ...config,
    ...asObject(asObject(config.perf_analyzer).stimulus),
    ...asObject(config.loadgen),
    ...loadOfPhases(config.phases),
  };
  const prompt = { ...input, ...asObject(input.prompt), ...asObject(asObjects(config.datasets)[0]?.prompts) };
  const length = (block: unknown, flat: unknown) => {
    const mean = asNumber(asObject(block).mean ?? asObject(block).value ?? flat ?? block) ?? 0;
    return mean > 0 ? mean : undefined;
  };
  const items = asObjects(asObject(config.models).items).map(({ name }) => name);
  const models = [endpoint.model_names ?? config.model_names ?? config.model ?? items].flat().map(asText);
  return {
    model: models.join(",") || undefined,
    params: {
      endpoint: endpoint.type ?? config.endpoint_type,
      concurrency: load.concurrency,
      rate: load.request_rate,
      users: load.users,
      input: length(prompt.isl ?? prompt.input_tokens ?? prompt.synthetic_tokens, config.synthetic_input_tokens_mean),
      output: length(prompt.osl ?? prompt.output_tokens, config.output_tokens_mean),
    },
  };
}

function gpusIn(telemetry: unknown): JsonObject[] {
  const endpoints = asObjects(Object.values(asObject(asObject(telemetry).endpoints)));
  const gpus = endpoints.flatMap((endpoint) => asObjects(Object.values(asObject(endpoint.gpus))));
  // Two exporters may report the same GPU.
  return [...new Map(gpus.map((gpu) => [gpu.gpu_uuid ?? gpu, gpu])).values()];
}

function readJson(document: unknown, results: Results): void {
  const blocks = asObject(document);
  const gpus = gpusIn(blocks.telemetry_data);
  results.describe({ gpu: gpus[0]?.gpu_name, gpu_count: gpus.length || undefined });
  figuresOf(blocks, results).report(results, {
    ...identityOf(asObject(blocks.input_config)),
    ...countsOf(blocks, has(blocks, "error_summary") || has(blocks, "was_cancelled")),
    failure: blocks.was_cancelled === true ? "the run was cancelled" : undefined,
  });
}

/** "Time to First Token (ms)" is the block `time_to_first_token`. */
function parseLabel(cell = ""): { key: string; unit?: string } {
  const [name = "", unit] = cell.split(/[()]/, 2);
  return { key: name.trim().toLowerCase().replace(/\s+/g, "_"), unit: unit?.trim() };
}

/** The GPU telemetry at the end has the widest header and is taken for the table, so the results are in `above`. */
function allRows({ above = [], header, rows }: Table): string[][] {
  return [...above, header, ...rows];
}

function recognisesTable(table: Table): boolean {
  const first = Array.from({ length: Math.min(table.rows.length, 200) }, (_, row) => table.rows.at(row) ?? []);
  const top = allRows({ ...table, rows: first });
  const starts = (key: string) => top.filter(([cell]) => parseLabel(cell).key === key);
  const headers = starts("metric").map((cells) => cells.map((cell) => cell.trim().toLowerCase()));
  const summarised = headers.some(([, column, ...rest]) => column === "avg" && rest.includes("p50"));
  return summarised
    ? starts("request_latency").length > 0
    : headers.some(([, column]) => column === "value") && starts("error_request_count").length > 0;
}

function readTable(table: Table, results: Results): void {
  const rows = allRows(table);
  const lineOf = (at: number) => table.lineOf(at - (rows.length - table.rows.length));
  const mark = decimalMarkOf({ ...table, rows, lineOf }, [...rows.keys()], [...table.header.keys()].slice(1), results);
  const blocks = new Map<string, JsonObject>();
  let columns: string[] = [];
  let countsErrors = false;
  for (const [at, [label, ...cells]] of rows.entries()) {
    const { key, unit } = parseLabel(label);
    if (key === "metric" || key === "endpoint") {
      columns = cells.map((cell) => parseLabel(cell).key.replace(/^value$/, "avg"));
      countsErrors ||= columns.includes("std");
    } else if (key !== "" && !blocks.has(key) && cells.length > columns.findLastIndex(Boolean)) {
      const values = cells.map((cell) => parseNumber(cell, mark));
      const garbled = columns[0] === "avg" && cells.some((cell, n) => values[n] === undefined && !isNoFigure(cell));
      if (garbled) results.unreadable(label ?? "", lineOf(at));
      blocks.set(key, { ...Object.fromEntries(columns.map((name, n) => [name, values[n]])), unit });
    }
  }
  const found = Object.fromEntries(blocks);
  // This row comes after the error count and the token throughput, so a file that has it is complete enough.
  const failure = blocks.has("request_throughput") ? undefined : "the file is cut short";
  if (failure) results.sign = "is cut short";
  figuresOf(found, results).report(results, { ...countsOf(found, countsErrors), failure });
}

export const aiperf: Format = {
  name: "aiperf",
  aliases: ["genai-perf"],
  title: "AIPerf and GenAI-Perf: the summary, as JSON or CSV",
  gated: GATED_FIGURES,
  json: {
    recognises: (document) =>
      has(asObject(document).request_latency, "unit", "avg") ||
      (has(document, "input_config") && asArray(document.error_summary).length > 0),
    read: readJson,
  },
  table: { recognises: recognisesTable, read: readTable },
};
