import { basename, dirname } from "node:path";
import type { Format } from "../../format.js";
import { asNumber, asObject, has, type JsonObject } from "../../input/json.js";
import { folded, namesIn } from "../../overrides.js";
import type { Results } from "../../results.js";
import { countsOf, figuresOf, loadOf } from "./serving-client.js";
import { GATED_FIGURES } from "./serving-run.js";

const OWN_KEYS = ["date", "backend", "endpoint_type", "label", "model_id", "tokenizer_id", "request_rate"];
/** Words in a key that mark its value as private, or as changing from run to run. */
const UNSTABLE_KEY =
  /(^|_)(date|datetime|time|timestamp|commit|sha|hash|branch|ref|pr|version|build|image|run|job|id|uuid|host|hostname|node|pod|runner|user|username|url|key|apikey|token|secret|password|auth)(_|$)/;
const UNSTABLE_VALUE = /^\/|:\/\/|20\d\d-?[01]\d-?[0-3]\d|^(?=.*[a-f])[\da-f]{7,64}$/;

function isStable(key: string, value: string): boolean {
  const words = key.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/\W/g, "_");
  return !UNSTABLE_KEY.test(words.toLowerCase()) && !UNSTABLE_VALUE.test(value);
}

/** `--metadata` adds top-level strings, which may be all that tells two deployments apart. */
function metadataOf(result: JsonObject, load: JsonObject, { options }: Results): JsonObject {
  const [keys, notes] = [namesIn(options.key).map(folded), namesIn(options.note).map(folded)];
  const entries = Object.entries(result).filter(([key, value]) => {
    if (typeof value !== "string" || OWN_KEYS.includes(key) || notes.includes(folded(key))) return false;
    return keys.includes(folded(key)) || isStable(key, value);
  });
  const taken = (key: string) => key === "name" || (Object.hasOwn(load, key) && load[key] !== undefined);
  return Object.fromEntries(entries.map(([key, value]) => [taken(key) ? `metadata.${key}` : key, value]));
}

/** The file does not record the dataset, so the mean prompt length is the only sign that it changed. */
function promptLength({ total_input_tokens, completed }: JsonObject): number | undefined {
  const length = Math.round((asNumber(total_input_tokens) ?? 0) / (asNumber(completed) ?? 0));
  return length > 0 && Number.isFinite(length) ? length : undefined;
}

/** For each file, the prompt length with which each benchmark first ran. */
const firstLengths = () => new Map<string, number>();

function warnOfDifferentPrompts(identity: string, length: number, results: Results): void {
  const lengths = results.stateOf(firstLengths);
  const first = lengths.get(identity) ?? length;
  lengths.set(identity, first);
  if (Math.abs(length / first - 1) <= 0.2) return;
  results.warn(
    `runs with prompts of ${first} and of ${length} tokens have the same settings, and count as repeats. ` +
      "Tell them apart with vLLM's --metadata or --label.",
  );
}

/** `vllm bench sweep` appends the number of the run, and then the settings that it varies. */
function sweptSettings(result: JsonObject): JsonObject {
  const entries = Object.entries(result);
  const at = entries.findIndex(([key]) => key === "run_number");
  const settings = at < 0 ? [] : entries.slice(at + 1).filter(([, value]) => typeof value !== "string");
  // A file that was saved again with sorted keys has figures there too.
  const sorted = settings.some(([key]) => key === "total_input_tokens" || key.endsWith("_ms"));
  return sorted ? {} : Object.fromEntries(settings);
}

/** A sweep writes each run to `run=N.json`, and all of them again to a summary in each folder above. */
function companions(paths: string[]): string[] {
  const above = new Set<string>();
  for (const path of paths.filter((path) => /^run=\d+\.json$/.test(basename(path)))) {
    for (let folder = dirname(path); !above.has(folder); folder = dirname(folder)) above.add(folder);
  }
  return paths.filter((path) => /^summary\.(csv|json)$/.test(basename(path)) && above.has(dirname(path)));
}

function read(document: unknown, results: Results): void {
  const result = asObject(document);
  const { label, backend, endpoint_type, num_prompts, request_rate, burstiness, max_concurrency } = result;
  const load = loadOf({ label, backend, endpoint_type, num_prompts, request_rate, burstiness, max_concurrency });
  const params = { ...sweptSettings(result), ...load, ...metadataOf(result, load, results) };
  const length = promptLength(result);
  if (length) warnOfDifferentPrompts(JSON.stringify([result.model_id, params]), length, results);
  const notes = { "prompt tokens": length };
  figuresOf(result).report(results, { model: result.model_id, params, notes, ...countsOf(result) });
}

export const vllmServe: Format = {
  name: "vllm-serve",
  title: "vLLM: `vllm bench serve --save-result`, and the folder of `vllm bench sweep serve`",
  gated: GATED_FIGURES,
  companions,
  json: {
    recognises: (document) =>
      has(document, "model_id") &&
      (has(document, "median_ttft_ms") || has(document, "completed", "request_throughput")),
    read,
  },
};
