// Finds the expert statistics that a path stands for.

import { basename, dirname } from "node:path";
import { PacegateError } from "../../model/error.js";
import type { ExpertCounts } from "../../model/experts.js";
import type { InputOptions } from "../../model/options.js";
import { listed } from "../../model/words.js";
import { findFiles } from "../input/files.js";
import { has, parseJson, startsAsJson } from "../input/json.js";
import { withSource } from "../input/source.js";
import type { IterationRange } from "./iterations.js";
import { sglangCounts } from "./sglang.js";
import { isRankFile, META, readTrtllmCounts } from "./trtllm.js";

function notStatistics(file: string): PacegateError {
  const advice = /\.(pt|pkl)$/.test(file)
    ? "pacegate opens no pickle: save its logical_count as JSON."
    : `Give a folder with ${META} and rank0.safetensors, or a JSON file with SGLang's logical_count.`;
  return new PacegateError(`no expert statistics found. ${advice}`, { file });
}

function readJsonCounts(path: string, range: IterationRange, input: InputOptions): Promise<ExpertCounts> {
  return withSource(
    path,
    async (source) => {
      if (!startsAsJson((await source.head()).toString().replace(/^\ufeff/, ""))) throw notStatistics(source.name);
      const document = parseJson(await source.text(), source.name)[0]?.value;
      if (!has(document, "logical_count")) throw notStatistics(source.name);
      return sglangCounts(document, source.name, range);
    },
    input,
  );
}

/** `path` is TensorRT-LLM's folder, a file in it or a folder above it, or SGLang's JSON. */
export async function readExpertCounts(
  path: string,
  range: IterationRange = {},
  input: InputOptions = {},
): Promise<ExpertCounts> {
  const files = (await findFiles([path], input)).map((file) => file.path);
  const folders = [...new Set(files.filter((file) => isRankFile(file) || basename(file) === META).map(dirname))];
  if (folders.length > 1) {
    throw new PacegateError(`it holds several runs: ${listed(folders)}. Give one of them.`, { file: path });
  }
  if (folders[0] !== undefined) return readTrtllmCounts(folders[0], range, input);
  const [only] = files;
  if (only === undefined || files.length > 1) throw notStatistics(path);
  return readJsonCounts(only, range, input);
}
