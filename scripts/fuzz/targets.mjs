// Each target writes one mutated input, and takes it as far as a command would.

import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { workerData } from "node:worker_threads";
import { gunzipSync, gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { findCommands, parseCommand } from "../../src/bot/parse.js";
import { loadConfig } from "../../src/config/load.js";
import { expertLoad } from "../../src/diagnose/experts.js";
import { diagnoseRanks } from "../../src/diagnose/ranks.js";
import { readExpertCounts } from "../../src/formats/experts/counts.js";
import { findTraces } from "../../src/formats/trace/read.js";
import { editGolden, goldenFileOf } from "../../src/golden/file.js";
import { patchOf } from "../../src/golden/patch.js";
import { decodeRun, encodeRun } from "../../src/history/codec.js";
import { readActionHistory } from "../../src/history/import/read.js";
import { TOOLS } from "../../src/history/import/tools.js";
import { unzip } from "../../src/http/zip.js";
import { compare, read } from "../../src/index.js";
import { expertsSvg } from "../../src/reports/experts/svg.js";
import { ranksSvg } from "../../src/reports/ranks/svg.js";
import { mutate } from "./mutate.mjs";
import { actionHistory, COMMENTS, CONFIG, GOLDEN } from "./seeds.mjs";

const { fixtures, work } = workerData;
const inside = (folder) =>
  readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
const filesIn = (path) => (statSync(path).isDirectory() ? inside(path).flatMap(filesIn) : [path]);
const fixturesOf = (...formats) => formats.flatMap((format) => inside(join(fixtures, format)));
const RESULTS = fixturesOf(...readdirSync(fixtures).sort());
const GOLDS = fixturesOf("tensorrt-llm", "flagscale-gold", "megatron-golden", "megatron-perf");

function written(name, content) {
  writeFileSync(join(work, name), content);
  return join(work, name);
}

/** Half the time a safetensors file keeps a true length for its header, or nothing past it would be reached. */
function mutatedFile(file, random) {
  const bytes = readFileSync(file);
  if (!file.endsWith(".safetensors") || random.below(2) === 0) return mutate(bytes, random);
  const end = 8 + bytes.readUInt32LE(0);
  const header = mutate(bytes.subarray(8, end), random);
  bytes.writeUInt32LE(header.length);
  return Buffer.concat([bytes.subarray(0, 8), header, bytes.subarray(end)]);
}

/** A copy of a file or a folder, with one file changed. */
function mutatedCopy(path, random) {
  const copy = join(work, basename(path));
  cpSync(path, copy, { recursive: true });
  const file = random.pick(filesIn(copy));
  writeFileSync(file, mutatedFile(file, random));
  return copy;
}

function checkFinite(value, key = "") {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`${key} is not finite`);
  if (typeof value !== "object" || value === null) return;
  for (const [name, part] of Object.entries(value)) checkFinite(part, Array.isArray(value) ? key : name);
}

function checked(run) {
  checkFinite(run.measurements);
  const names = new Set(run.measurements.map(({ benchmark, metric }) => JSON.stringify([benchmark, metric])));
  if (names.size < run.measurements.length) throw new Error("two measurements have one identity");
  return run;
}

const originals = new Map();
async function original(path, options) {
  if (!originals.has(path)) originals.set(path, await read([path], options));
  return originals.get(path);
}

async function judged(before, after, random) {
  const sides = { baseline: [before], current: [after] };
  const comparison = compare(sides);
  const draw = random.pick([markdownReport, terminalReport, comparisonHtml]);
  await draw({ ...sides, comparison, labels: { baseline: "a", current: "b" }, all: true });
  return comparison;
}

async function results(random) {
  const path = random.pick(RESULTS);
  const options = { machine: path.endsWith("base_perf.csv") ? "A" : undefined };
  const runs = [checked(await read([mutatedCopy(path, random)], options)), await original(path, options)];
  await judged(...(random.below(2) === 0 ? runs : runs.reverse()), random);
}

async function golden(random) {
  const path = random.pick([...GOLDS, undefined, undefined]) ?? written("own.json", GOLDEN);
  const file = GOLDS.includes(path) ? mutatedCopy(path, random) : written("golden.json", mutate(GOLDEN, random));
  const options = { machine: path.endsWith("base_perf.csv") ? "A" : undefined };
  const before = checked(await read([file], options));
  const { measurements } = await original(path, { ...options, side: "current" });
  const moved = measurements
    .filter((_, at) => at === 0 || random.below(4) > 0)
    .map((one) => ({ ...one, value: one.value * 2, samples: one.samples?.map((sample) => sample * 2) }));
  const current = { measurements: moved };
  const comparison = await judged(before, current, random);
  if (comparison.noVerdict) return;
  const edit = editGolden(goldenFileOf(file, before, before.sources[0].format, options), comparison, [current]);
  const edited = Buffer.concat([...edit.after]);
  patchOf(file, edit.before, edited);
  const after = await read([written(`edited-${basename(file)}`, edited)], options).catch(({ message }) => {
    throw new Error(`the edit spoils it: ${message.split(": ").at(-1).slice(-40)}`);
  });
  checked(after);
}

async function experts(random) {
  const path = mutatedCopy(random.pick(fixturesOf("trtllm-experts", "sglang-experts")), random);
  const load = expertLoad(await readExpertCounts(path, {}), {});
  checkFinite(load);
  expertsSvg(load);
  checked(await read([path]));
}

async function traces(random) {
  const path = mutatedCopy(random.pick(fixturesOf("kineto")), random);
  const report = diagnoseRanks((await findTraces([path])).traces);
  checkFinite(report);
  ranksSvg(report, true);
  checked(await read([path]));
}

async function imported(random) {
  const file = written("data.js", mutate(actionHistory(random.pick([...TOOLS.keys()])), random));
  for (const run of [...(await readActionHistory(file)).entries.values()].flat()) encodeRun(checked(run));
}

/** Damage to the packed bytes, to the text, or to the run under a checksum that fits it. */
async function stored(random) {
  const run = await original(fixturesOf("pacegate")[0]);
  const { bytes } = encodeRun({
    ...run,
    commit: "a".repeat(40),
    date: "2026-01-05T00:00:00Z",
    suite: "s",
    machine: "m",
  });
  const text = gunzipSync(bytes);
  const body = mutate(JSON.stringify(JSON.parse(text).run), random);
  const opening = `{"version":1,"sha256":"${createHash("sha256").update(body).digest("hex")}","run":`;
  const signed = Buffer.concat([Buffer.from(opening), body, Buffer.from("}")]);
  const damaged = random.pick([
    () => mutate(bytes, random),
    () => gzipSync(mutate(text, random)),
    () => gzipSync(signed),
  ])();
  written("run.json.gz", damaged);
  await judged(checked(decodeRun(damaged)), run, random);
}

async function zip(random) {
  const files = { "a/golden.json": Buffer.from(GOLDEN), "b.yml": [Buffer.from(CONFIG), { level: 0 }] };
  const bytes = mutate(zipSync(files, { mtime: new Date(2026, 0, 5) }), random);
  written("files.zip", bytes);
  await unzip(bytes, { mostBytes: 2 ** 20, mostFiles: 10 });
}

async function config(random) {
  const { policy } = await loadConfig(".", written("pacegate.yml", mutate(CONFIG, random)));
  const run = await original(fixturesOf("pacegate")[0]);
  compare({ baseline: [run], current: [run], policy });
}

function comments(random) {
  // GitHub's limit for a comment.
  const body = mutate(random.pick(COMMENTS), random).toString().slice(0, 65_536);
  written("comment.md", body);
  findCommands(body, "/pacegate").forEach(parseCommand);
}

export const TARGETS = { results, golden, experts, traces, import: imported, stored, zip, config, comments };
