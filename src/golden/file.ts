// A golden file: reading it, and editing it in its own encoding.

import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { flagscaleDocument } from "../formats/golden/flagscale-gold.js";
import { megatronGoldenDocument } from "../formats/golden/megatron-golden.js";
import { megatronPerfDocument } from "../formats/golden/megatron-perf.js";
import { readRepeats } from "../formats/read.js";
import { foldRepeats } from "../formats/repeats.js";
import type { Comparison } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import type { ReadOptions } from "../model/reading.js";
import type { Measurement, Run } from "../model/run.js";
import { utf16Of } from "../model/text/encoding.js";
import { plural } from "../model/text/words.js";
import { documentEditor } from "./documents.js";
import { editOwn } from "./own.js";
import { editTensorrtLlm } from "./tensorrt-llm.js";
import { byBaselineName, checkBytes, type Editor, inChunks, type Update, updatesOf } from "./update.js";

/** By the name of the format. */
export const EDITORS: Record<string, Editor> = {
  pacegate: editOwn,
  "tensorrt-llm": editTensorrtLlm,
  "flagscale-gold": documentEditor(flagscaleDocument),
  "megatron-golden": documentEditor(megatronGoldenDocument),
  "megatron-perf": documentEditor(megatronPerfDocument),
};

export interface GoldenFile {
  /** The path to show in messages. */
  path: string;
  run: Run;
  /** The platform or device that was selected in it. */
  machine?: string;
  /** Both are absent for plain results that serve as a baseline, which are never edited. */
  editor?: Editor;
  bytes?: Buffer;
}

interface GoldenEdit {
  updates: Update[];
  before: Buffer;
  /** The new content. Its chunks are produced on demand, so it can be iterated only once. */
  after: Iterable<Buffer>;
  warnings: string[];
}

/** Describes a baseline that has been read from `path`. */
export function goldenFileOf(path: string, run: Run, format = "", { cwd = ".", machine }: ReadOptions): GoldenFile {
  const editable = run.golden && EDITORS[format] && statSync(resolve(cwd, path), { throwIfNoEntry: false })?.isFile();
  return { path, run, machine, ...(editable && { editor: EDITORS[format], bytes: readFileSync(resolve(cwd, path)) }) };
}

/** Reads a suite's golden file, given the options for reading that suite's results. */
export async function readGolden(path: string, ofResults: ReadOptions): Promise<GoldenFile> {
  const options = { ...ofResults, format: undefined, extract: undefined, env: undefined };
  const { runs, sources } = await readRepeats([path], options);
  return goldenFileOf(path, foldRepeats(runs), sources[0]?.format, options);
}

/** Warns if an update would cut a per-step series to under half, as when a log reports memory only once. */
function lostSteps(baseline: Measurement[], updates: Update[]): string[] {
  const wanted = byBaselineName(updates);
  return baseline.flatMap((gold) => {
    const [before, after] = [gold.steps?.length ?? 0, wanted.get(gold)?.current?.samples?.length];
    if (after === undefined || 2 * after >= before) return [];
    const cause = `${gold.metric} goes from ${plural(before, "step")} to ${after} in the golden file`;
    return `${cause}. To keep them, take it from results that have every step, or leave it out with --only.`;
  });
}

/** Computes the file's content after accepting a comparison's changed rows. Nothing is written. */
export function editGolden(golden: GoldenFile, comparison: Comparison, current: Run[], only?: string[]): GoldenEdit {
  const { path: file, run, machine, editor, bytes: before } = golden;
  if (!editor || !before) {
    const message = "this is not a golden file, so it is not edited. `pacegate accept NEW-FILE RESULTS` writes one.";
    throw new PacegateError(message, { file });
  }
  const updates = updatesOf(comparison, foldRepeats(current), only);
  const after = edited(file, before, (text) => (updates.length > 0 ? editor(text, updates, { file, machine }) : text));
  return { updates, before, after, warnings: lostSteps(run.measurements, updates) };
}

/** Applies `change` to a file's text, and yields the result in the file's original encoding. */
export function* edited(file: string, before: Buffer, change: (text: string) => ReturnType<Editor>): Generator<Buffer> {
  if (before[0] === 0x1f && before[1] === 0x8b)
    throw new PacegateError("a gzipped file cannot be edited. Unpack it.", { file });
  const utf16 = utf16Of(before);
  const encoding = utf16 ? "utf16le" : isUtf8(before) ? "utf8" : "latin1";
  const ordered = (bytes: Buffer) => (utf16 === "utf-16be" ? Buffer.from(bytes).swap16() : bytes);
  let size = 0;
  for (const chunk of inChunks(change(ordered(before).toString(encoding)))) {
    const bytes = ordered(Buffer.from(chunk, encoding));
    size += bytes.length;
    checkBytes(size, file);
    yield bytes;
  }
}
