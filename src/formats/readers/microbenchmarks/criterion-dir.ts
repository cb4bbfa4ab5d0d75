import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { PacegateError } from "../../../model/error.js";
import type { InputOptions } from "../../../model/reading.js";
import { listed, quoted } from "../../../model/text/words.js";
import { median } from "../../../stats/quantiles.js";
import type { Format } from "../../format.js";
import { absolute, onDisk } from "../../input/files.js";
import { asNumber, asNumbers, asObject, asText, parseJson } from "../../input/json.js";
import { withSource } from "../../input/source.js";
import type { Results } from "../../results.js";

const NEEDED = ["benchmark.json", "sample.json", "estimates.json"];
const DATA = [...NEEDED, "tukey.json", "raw.csv"];
const CHART = /[\\/](?:report|profile)[\\/](?:[^\\/]+[\\/])?[^\\/]+\.(?:html|svg|png|gnuplot|pb)$/;

const baselineOf = (folder: string, input: InputOptions) => basename(absolute(folder, input));

/** The folders that hold one run of one benchmark: `new`, `base`, or a saved baseline. */
function runFolders(paths: string[], input: InputOptions): string[] {
  const folders = new Set(paths.filter((path) => NEEDED.includes(basename(path))).map((path) => dirname(path)));
  return [...folders].filter((folder) => {
    const present = NEEDED.filter((file) => existsSync(onDisk(join(folder, file), input)));
    return present.length >= 2 && (present.includes("estimates.json") || baselineOf(folder, input) === "new");
  });
}

function claim(paths: string[], input: InputOptions): string[] {
  const benchmarks = new Set(runFolders(paths, input).map((folder) => dirname(absolute(folder, input))));
  if (benchmarks.size === 0) return [];
  return paths.filter((path) => {
    const whole = absolute(path, input);
    return (DATA.includes(basename(path)) && benchmarks.has(dirname(dirname(whole)))) || CHART.test(whole);
  });
}

async function load(folder: string, file: string, input: InputOptions): Promise<unknown> {
  const path = join(folder, file);
  if (!existsSync(onDisk(path, input))) return undefined;
  return parseJson(await withSource(path, (source) => source.text(), input), path)[0]?.value;
}

/** Folder names are sanitised, so the name comes from benchmark.json. */
function nameIn(benchmark: unknown): string | undefined {
  const { full_id, group_id, function_id, value_str, title } = asObject(benchmark);
  const name = asText(full_id) ?? [group_id, function_id, value_str].map(asText).filter(Boolean).join("/");
  if (name === "") return undefined;
  // Two benchmarks with the same id differ only in the title's suffix, such as " #2".
  const ordinal = title === name ? undefined : asText(title)?.match(/ #\d{1,9}$/)?.[0];
  return name + (ordinal ?? "");
}

/** The samples in nanoseconds per iteration. The file holds the total time of each batch. */
function samplesIn(sample: unknown): number[] | undefined {
  // Early versions write a pair of arrays.
  const { iters, times } = Array.isArray(sample) ? { iters: sample[0], times: sample[1] } : asObject(sample);
  const counts = asNumbers(iters);
  const samples = asNumbers(times).map((total, at) => total / (counts[at] ?? Number.NaN));
  return samples.length > 0 && samples.length === counts.length && samples.every(Number.isFinite) ? samples : undefined;
}

function medianIn(estimates: unknown): number | null {
  const { median, Median } = asObject(estimates);
  return asNumber(asObject(median ?? Median).point_estimate);
}

/** `throughput` is the work of one iteration, not a rate. */
function addThroughput(name: string, throughput: unknown, nanoseconds: number, results: Results): void {
  const work = asObject(throughput);
  const both = asObject(work.ElementsAndBytes);
  const bytes = asNumber(work.Bytes ?? work.BytesDecimal ?? both.bytes) ?? (asNumber(work.Bits) ?? 0) / 8;
  const elements = asNumber(work.Elements ?? both.elements);
  const rate = (amount: number) => ({ name, value: (amount * 1e9) / nanoseconds, side: true, tellsWork: true });
  if (bytes) results.add({ ...rate(bytes), unit: "B/s" });
  if (elements) results.add({ ...rate(elements), unit: "elem/s", metric: "throughput" });
}

/** Returns the benchmark's name. */
async function readRun(folder: string, results: Results): Promise<string> {
  const benchmark = await load(folder, "benchmark.json", results.options);
  const name = nameIn(benchmark);
  if (name === undefined) {
    const message = "this file is missing, or names no benchmark. Keep criterion's folder whole, or run it again.";
    throw new PacegateError(message, { file: join(folder, "benchmark.json") });
  }
  const sample = await load(folder, "sample.json", results.options);
  const samples = samplesIn(sample);
  if (sample !== undefined && !samples) results.warn(`the samples of ${quoted(name)} cannot be read.`);
  const value = samples ? median(samples) : medianIn(await load(folder, "estimates.json", results.options));
  results.add({ name, unit: "ns", value, samples, failure: value === null ? "it has no value" : undefined });
  if (value) addThroughput(name, asObject(benchmark).throughput, value, results);
  return name;
}

/** `new` is the latest run. A saved baseline is read only if no other run was given. */
function latestOf(folders: string[], results: Results): string[] {
  const baselines = [...new Set(folders.map((folder) => baselineOf(folder, results.options)))];
  if (baselines.length === 1) return folders;
  if (!baselines.includes("new")) {
    const advice = `Choose one with a glob, such as "**/${baselines[0]}/*.json".`;
    throw results.error(`there is no run called new, and several others: ${listed(baselines)}. ${advice}`);
  }
  const latest = folders.filter((folder) => baselineOf(folder, results.options) === "new");
  const current = new Set(latest.map((folder) => dirname(folder)));
  const stale = [...new Set(folders.map((folder) => dirname(folder)))].filter((folder) => !current.has(folder));
  if (stale.length > 0) results.warn(`there is no run called new in ${listed(stale)}, so nothing is read from there.`);
  return latest;
}

async function read(paths: string[], results: Results): Promise<void> {
  const names = new Set<string>();
  for (const folder of latestOf(runFolders(paths, results.options), results)) {
    const name = await readRun(folder, results);
    if (names.has(name)) results.warn(`${quoted(name)} is in more than one folder. Their samples are pooled.`);
    names.add(name);
  }
}

export const criterionDir: Format = {
  name: "criterion-dir",
  aliases: ["criterion", "cargo"],
  title: "Rust: criterion's `target/criterion` folder",
  gated: "time",
  folder: { claim, read },
};
