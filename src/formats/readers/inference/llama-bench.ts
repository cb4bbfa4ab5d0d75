import { quoted } from "../../../model/text/words.js";
import type { Format, LineReader } from "../../format.js";
import { asEntries, asNumber, asNumbers, asText, has, type JsonObject } from "../../input/json.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";
import { type MarkdownTable, markdownTables } from "../../table/parse/markdown.js";
import { hasColumns, recordsOf, type Table } from "../../table/table.js";

/** The names that the Markdown table gives to settings, which are used for every output form. */
const SHORT_NAMES = new Map(
  Object.entries({
    n_gpu_layers: "ngl",
    n_threads: "threads",
    split_mode: "sm",
    no_kv_offload: "nkvo",
    flash_attn: "fa",
    use_mmap: "mmap",
    use_direct_io: "dio",
    load_mode: "lm",
    embeddings: "embd",
    no_op_offload: "nopo",
    no_host: "noh",
    devices: "dev",
    tensor_split: "ts",
    tensor_buft_overrides: "ot",
    fit_target: "fitt",
    fit_min_ctx: "fitc",
  }),
);
/** The Markdown table omits a setting at its default, so names do too. An unlisted setting's default is `OFF`. */
const DEFAULTS = new Map(
  Object.entries({
    n_batch: /^2048$/,
    n_ubatch: /^512$/,
    poll: /^50$/,
    type_k: /^f16$/,
    type_v: /^f16$/,
    ngl: /^(99|-1)$/,
    sm: /^layer$/,
    mmap: /^1$/,
  }),
);
const OFF = /^(0|0x0|0\.00|auto|none)$/;
/** Older versions have a column for each backend. */
const BACKENDS = ["cuda", "opencl", "vulkan", "kompute", "metal", "sycl", "rpc", "gpu_blas", "blas"];
const NO_SETTING =
  /^(avg|stddev|samples|build|model|test)(_|$)|_info$|^(n_(prompt|gen|depth)|backends?|size|params|t\/s)$/;
const FIGURE = { metric: "throughput", unit: "tokens/s" };

function settingText(value: unknown): string {
  return (asText(value) ?? "").replace(/^true$/i, "1").replace(/^false$/i, "0");
}

function settingsOf(test: JsonObject): Record<string, string> {
  const settings = Object.entries(test)
    .filter(([field]) => !NO_SETTING.test(field) && !BACKENDS.includes(field))
    .map(([field, value]) => [SHORT_NAMES.get(field) ?? field, settingText(value)] as const);
  return Object.fromEntries(settings.filter(([name, value]) => !(DEFAULTS.get(name) ?? OFF).test(value)));
}

/** Formats a size as the Markdown table does. Only the size tells apart some quantisations of a model. */
function sizeText(bytes: number | null): string | undefined {
  if (bytes === null) return undefined;
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(2)} MiB` : `${(bytes / 2 ** 30).toFixed(2)} GiB`;
}

function testName(test: JsonObject): string {
  const [prompt, generated, depth] = [test.n_prompt, test.n_gen, test.n_depth].map(asNumber);
  const phases = [prompt && `pp${prompt}`, generated && `tg${generated}`].filter(Boolean);
  return phases.join("+") + (depth ? ` @ d${depth}` : "");
}

/** The backend is not part of a name, so the tests of two backends in one file would be merged as repeats. */
function describeBackend(backend: string | undefined, results: Results, line?: number): void {
  const earlier = results.environment.backend;
  if (backend && earlier && backend !== earlier) {
    const both = `${quoted(earlier)} and ${quoted(backend)}`;
    results.warn(`the backends ${both} share this file, and their tests count as repeats. Give each a suite.`, line);
  }
  results.describe({ backend });
}

function readTest(test: JsonObject, results: Results, line?: number): void {
  const name = testName(test);
  if (name === "") {
    results.warn("a test has neither n_prompt nor n_gen, and is skipped.", line);
    return;
  }
  const backend = asText(test.backends) ?? BACKENDS.filter((flag) => settingText(test[flag]) === "1").join(",");
  describeBackend(backend, results, line);
  results.describe({ cpu: test.cpu_info, gpu: test.gpu_info, build: test.build_commit });
  // A spreadsheet may have saved the CSV with decimal commas.
  const value = asNumber(test.avg_ts) ?? parseNumber(asText(test.avg_ts) ?? "", "comma") ?? null;
  const params = { ...settingsOf(test), model: test.model_type, size: sizeText(asNumber(test.model_size)) };
  const failure = value === null ? "it has no avg_ts" : undefined;
  results.add({ ...FIGURE, name, params, value, samples: asNumbers(test.samples_ts), failure });
}

function readCsv(table: Table, results: Results): void {
  for (const { row, cells } of recordsOf(table, results.file)) readTest(cells, results, table.lineOf(row));
}

function readMarkdown({ header, rows, malformedRows, lineOf }: MarkdownTable, results: Results): void {
  for (const [row, cells] of rows.entries()) {
    const test = Object.fromEntries(header.map((field, at) => [field, cells[at]]));
    if (cells.length !== header.length || !test.test) {
      results.unreadable(cells.join(" | "), lineOf(row));
      continue;
    }
    // Consoles garble the ± that follows the mean.
    const value = parseNumber(/^[\d.,]*/.exec(test["t/s"] ?? "")?.[0] ?? "");
    describeBackend(test.backend, results, lineOf(row));
    results.add({
      ...FIGURE,
      name: test.test.replace(/^(pp|tg) /, "$1"),
      params: { ...settingsOf(test), model: test.model, size: test.size },
      value,
      failure: value === undefined ? `its t/s is ${quoted(test["t/s"] ?? "")}` : undefined,
    });
  }
  for (const { text, line } of malformedRows) results.unreadable(text, line);
}

function start(results: Results): LineReader {
  const tables = markdownTables(
    (header) => header[0] === "model" && header.at(-2) === "test" && header.at(-1) === "t/s",
    (table) => readMarkdown(table, results),
  );
  let failure: string | undefined;
  return {
    line(text, line) {
      tables.line(text, line);
      if (text.startsWith("build: ")) results.describe({ build: /^build: ([\da-f]{7,40}) \(/.exec(text)?.[1] });
      else if (text.includes(": error: failed to ")) failure ??= `it stopped: ${quoted(text.trim())}`;
    },
    end() {
      tables.end();
      // The error does not say which test failed, so the failure gets the tool's name.
      if (failure && !results.isEmpty) results.add({ name: "llama-bench", unit: "tokens/s", failure });
    },
  };
}

export const llamaBench: Format = {
  name: "llama-bench",
  title: "llama.cpp's llama-bench: Markdown, CSV, JSON and JSONL",
  gated: "tokens a second",
  json: {
    recognises: (document) => has(Array.isArray(document) ? document[0] : document, "avg_ts", "n_prompt"),
    read(document, results) {
      for (const test of asEntries(document)) readTest(test, results);
    },
  },
  table: { recognises: (table) => hasColumns(table, "avg_ts", "n_prompt"), read: readCsv },
  log: { markers: [" t/s |", "|t/s|"], start },
};
