// Reads how many tokens went to each expert of a mixture-of-experts model, as SGLang and TensorRT-LLM record it.

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { ExpertCounts } from "../../model/analyses/experts.js";
import { PacegateError } from "../../model/error.js";
import type { InputOptions } from "../../model/reading.js";
import { listed, plural, quoted } from "../../model/text/words.js";
import { bytesAt, findFiles, onDisk, withFile } from "../input/files.js";
import { asArray, asNumber, asObject, has, parseJson, startsAsJson } from "../input/json.js";
import { type Source, withSource } from "../input/source.js";
import { addTensors, type Header, readHeader, type Tensor } from "./safetensors.js";

/** An inclusive range. */
export interface IterationRange {
  first?: number;
  last?: number;
}

/** The recorded iterations, which are in ascending order, that lie in the range. */
function chosenIterations(recorded: number[], { first = 0, last = Infinity }: IterationRange, file: string) {
  const chosen = recorded.filter((iteration) => iteration >= first && iteration <= last);
  if (chosen.length > 0) return chosen;
  const held = `${recorded[0]}-${recorded.at(-1)}`;
  throw new PacegateError(`no iteration is in the range that was given. Choose within ${held}.`, { file });
}

/** Unlike `isCount`, this allows fractions. */
const isLoad = (value: unknown) => typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER;

/** SGLang's `logical_count` as JSON: [layers][experts] or [steps][layers][experts], summed over the ranks. */
export function sglangCounts(document: unknown, file: string, range: IterationRange = {}): ExpertCounts {
  const outer = asArray(asObject(document).logical_count);
  const stepped = Array.isArray(asArray(outer[0])[0]);
  const steps = stepped ? outer.map(asArray) : [outer];
  const layers = (steps[0] ?? []).map((_, layer) => layer);
  const experts = asArray(steps[0]?.[0]).length;
  const fault = (what: string) =>
    new PacegateError(`logical_count${what}. Save it as [layers][experts] or [steps][layers][experts].`, { file });
  if (experts === 0) throw fault(" holds no counts by layer");

  const iterations = chosenIterations([...steps.keys()], range, file);
  const rows = iterations.flatMap((step) => {
    const [ofStep = [], place] = [steps[step], stepped ? `[${step}]` : ""];
    if (ofStep.length !== layers.length) throw fault(`${place} does not have ${plural(layers.length, "layer")}`);
    return ofStep.map(asArray).map((row, layer) => {
      if (row.length === experts && row.every(isLoad)) return row as number[];
      throw fault(`${place}[${layer}] is not ${plural(experts, "count")} of 0 or more`);
    });
  });
  const counts = new Float64Array(rows.length * experts);
  for (const [at, row] of rows.entries()) counts.set(row, at * experts);
  return { path: file, experts, iterations, layers, counts };
}

// TensorRT-LLM writes meta_info.json, and for each rank a file with one tensor for each ITERATION_LAYER.
const META = "meta_info.json";
const RANK_FILE = /^rank(0|[1-9]\d{0,8})\.safetensors$/;
const KEY = /^(0|[1-9]\d{0,14})_(0|[1-9]\d{0,14})$/;

const isRankFile = (path: string) => RANK_FILE.test(basename(path));
export const isStatisticsFile = (path: string) => isRankFile(path) || basename(path) === META;

export function looksLikeExpertStatistics(path: string, input: InputOptions): boolean {
  const head = withFile(path, input, (descriptor) => bytesAt(descriptor, 0, 4096)).toString("latin1");
  return (isRankFile(path) ? /"\d+_\d+": ?\{/ : /"num_experts_per_token"/).test(head);
}

const distinctSorted = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b);

async function readMeta(folder: string, input: InputOptions): Promise<{ experts?: number; ranks: number }> {
  const file = join(folder, META);
  if (!existsSync(onDisk(file, input)))
    throw new PacegateError("this file is missing. Copy it from rank 0's machine.", { file });
  const text = await withSource(file, (source) => source.text(), input);
  // Rank 0 writes null if its pipeline stage has only dense layers.
  if (text.trim() === "null") return { ranks: 0 };
  const meta = asObject(parseJson(text, file)[0]?.value);
  const experts = asNumber(meta.num_experts) ?? 0;
  if (Number.isSafeInteger(experts) && experts > 0) return { experts, ranks: asNumber(meta.world_size) ?? 0 };
  throw new PacegateError("num_experts must be a whole number above 0. Record the run again.", { file });
}

/** A missing last rank can be detected only from `world_size`, which TensorRT-LLM itself does not write. */
function rankFiles(folder: string, worldSize: number, input: InputOptions): string[] {
  const ranks = distinctSorted(
    readdirSync(onDisk(folder, input)).flatMap((name) => RANK_FILE.exec(name)?.slice(1).map(Number) ?? []),
  );
  const expected = Math.max(worldSize, (ranks.at(-1) ?? 0) + 1);
  const fault = (message: string) => new PacegateError(message, { file: folder });
  if (ranks.length < expected) {
    const first = [...ranks, -1].findIndex((rank, at) => rank !== at);
    const more = expected - ranks.length - 1;
    const missing = `rank${first}.safetensors ${more > 0 ? `and ${plural(more, "other rank")} are` : "is"} missing`;
    throw fault(`${missing}. Gather the files of every machine, and check that each rank ran to the last iteration.`);
  }
  if (worldSize > 0 && ranks.length > worldSize) {
    const counts = `${plural(ranks.length, "rank file")} of a run with ${plural(worldSize, "rank")}`;
    throw fault(`there are ${counts}. Remove those of the earlier run.`);
  }
  return ranks.map((rank) => join(folder, `rank${rank}.safetensors`));
}

function keyOf({ name, length }: Tensor, experts: number, file: string): { iteration: number; layer: number } {
  const [, iteration, layer] = KEY.exec(name) ?? [];
  if (iteration === undefined) {
    const message = `the tensor ${quoted(name)} is not named ITERATION_LAYER. Check that these are expert statistics.`;
    throw new PacegateError(message, { file });
  }
  if (length === experts) return { iteration: Number(iteration), layer: Number(layer) };
  const fault = `the tensor ${quoted(name)} has ${plural(length, "count")}, but the run has ${plural(experts, "expert")}`;
  throw new PacegateError(`${fault}. Check that the files are of one run.`, { file });
}

interface RankFile {
  file: string;
  keyed: { tensor: Tensor; iteration: number; layer: number }[];
}

function readHeaders(files: string[], stated: number | undefined, input: InputOptions): RankFile[] {
  let experts = stated;
  let last: { header: Header; keyed: RankFile["keyed"] } | undefined;
  return files.map((file) => {
    const header = readHeader(file, input, last?.header);
    if (header !== last?.header) {
      experts ??= header.tensors[0]?.length;
      last = { header, keyed: header.tensors.map((tensor) => ({ tensor, ...keyOf(tensor, experts ?? 0, file) })) };
    }
    return { file, keyed: last.keyed };
  });
}

function checkNoGap(iterations: number[], folder: string): void {
  const at = iterations.findIndex((iteration, at) => iteration - at !== iterations[0]);
  if (at < 0) return;
  const gap = `there is a gap in the iterations: ${iterations[at]} follows ${iterations[at - 1]}`;
  const advice = "Record the run again, or give `pacegate experts` one side of it with --iterations.";
  throw new PacegateError(`${gap}. ${advice}`, { file: folder });
}

/** Refuses a rank that lacks some counts, which would make the load look lighter than it was. */
function checkComplete({ file, keyed }: RankFile, iterations: number[], layers: number[]): void {
  if (keyed.length === iterations.length * layers.length) return;
  const names = new Set(keyed.map(({ tensor }) => tensor.name));
  for (const iteration of iterations) {
    const layer = layers.find((each) => !names.has(`${iteration}_${each}`));
    if (layer === undefined) continue;
    const advice = "Record the run again, or give `pacegate experts` the whole ones with --iterations.";
    throw new PacegateError(`iteration ${iteration} has no counts for layer ${layer}. ${advice}`, { file });
  }
}

function valuesOf(ranks: RankFile[], part: "iteration" | "layer"): number[] {
  return distinctSorted(
    [...new Set(ranks.map(({ keyed }) => keyed))].flatMap((keyed) => keyed.map((key) => key[part])),
  );
}

/** Splits the ranks into pipeline stages: a new one begins with a rank that shares no layer with the stage before. */
function stagesOf(ranks: RankFile[], folder: string): RankFile[][] {
  const starts: number[] = [];
  const stageOf = new Map<number, number>();
  const fault = (message: string) => new PacegateError(message, { file: folder });
  for (const [at, rank] of ranks.entries()) {
    const layers = valuesOf([rank], "layer");
    if (layers.length > 0 && layers.every((layer) => stageOf.get(layer) !== starts.length)) starts.push(at);
    for (const layer of layers) {
      if ((stageOf.get(layer) ?? starts.length) !== starts.length) {
        const advice = "Check that the files are of one run, whose stages have consecutive ranks.";
        throw fault(`layer ${layer} is in two pipeline stages, the second at rank ${at}. ${advice}`);
      }
      stageOf.set(layer, starts.length);
    }
  }
  const [first = 0, second] = starts;
  if (second === undefined) return [ranks];
  const size = second - first;
  const sizes = starts.map((start, at) => (starts[at + 1] ?? ranks.length) - start);
  // Stages of dense layers come first, and their files are empty.
  if (first % size !== 0 || sizes.some((each) => each !== size)) {
    const found = listed((first % size === 0 ? sizes : [first, ...sizes]).map(String), 16);
    throw fault(`the pipeline stages differ in size: they have ${found} ranks. Gather the files of every machine.`);
  }
  return Array.from({ length: ranks.length / size }, (_, stage) => ranks.slice(stage * size, (stage + 1) * size));
}

/** Checks every header before it reads any data, so that a fault shows at once. */
export async function readTrtllmCounts(
  folder: string,
  range: IterationRange,
  input: InputOptions,
): Promise<ExpertCounts> {
  const meta = await readMeta(folder, input);
  const all = readHeaders(rankFiles(folder, meta.ranks, input), meta.experts, input);
  const recorded = valuesOf(all, "iteration");
  if (recorded.length === 0) {
    const advice = "Check that the run reached the iterations in EXPERT_STATISTIC_ITER_RANGE.";
    throw new PacegateError(`no iteration was recorded. ${advice}`, { file: folder });
  }
  const iterations = chosenIterations(recorded, range, folder);
  const iterationAt = new Map(iterations.map((iteration, at) => [iteration, at]));
  const ranks = all.map(({ file, keyed }) => ({ file, keyed: keyed.filter((key) => iterationAt.has(key.iteration)) }));
  const layers = valuesOf(ranks, "layer");
  const pipeline = stagesOf(ranks, folder);
  // A pipeline with few requests has iterations in which no batch runs.
  if (pipeline.length === 1) checkNoGap(iterations, folder);
  const stages = pipeline.map((stage) => {
    const own = valuesOf(stage, "layer");
    for (const rank of stage) checkComplete(rank, iterations, own);
    return own;
  });
  const experts = ranks.at(-1)?.keyed[0]?.tensor.length ?? 0;

  const layerAt = new Map(layers.map((layer, at) => [layer, at]));
  const counts = new Float64Array(iterations.length * layers.length * experts);
  for (const { file, keyed } of ranks) {
    const placed = keyed.map(({ tensor, iteration, layer }): [Tensor, number] => [
      tensor,
      ((iterationAt.get(iteration) ?? 0) * layers.length + (layerAt.get(layer) ?? 0)) * experts,
    ]);
    addTensors(file, placed, counts, input);
  }
  return { path: folder, experts, ranks: ranks.length / stages.length, stages, iterations, layers, counts };
}

function notStatistics(file: string): PacegateError {
  const advice = /\.(pt|pkl)$/.test(file)
    ? "pacegate opens no pickle: save its logical_count as JSON."
    : `Give a folder with ${META} and rank0.safetensors, or a JSON file with SGLang's logical_count.`;
  return new PacegateError(`no expert statistics found. ${advice}`, { file });
}

async function readJsonCounts(source: Source, range: IterationRange): Promise<ExpertCounts> {
  if (!startsAsJson((await source.head()).toString().replace(/^\ufeff/, ""))) throw notStatistics(source.name);
  const document = parseJson(await source.text(), source.name)[0]?.value;
  if (!has(document, "logical_count")) throw notStatistics(source.name);
  return sglangCounts(document, source.name, range);
}

/** `path` is TensorRT-LLM's folder, a file in it or a folder above it, or SGLang's JSON. */
export async function readExpertCounts(
  path: string,
  range: IterationRange = {},
  input: InputOptions = {},
): Promise<ExpertCounts> {
  const files = (await findFiles([path], input)).map((file) => file.path);
  const folders = [...new Set(files.filter(isStatisticsFile).map(dirname))];
  if (folders.length > 1) {
    throw new PacegateError(`it holds several runs: ${listed(folders)}. Give one of them.`, { file: path });
  }
  if (folders[0] !== undefined) return readTrtllmCounts(folders[0], range, input);
  const [only] = files;
  if (only === undefined || files.length > 1) throw notStatistics(path);
  return withSource(only, (source) => readJsonCounts(source, range), input);
}
