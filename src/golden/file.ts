// A golden file on disk: edited in its own encoding.

import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { flagscaleDocument } from "../formats/golden/flagscale-gold.js";
import { megatronGoldenDocument } from "../formats/golden/megatron-golden.js";
import { megatronPerfDocument } from "../formats/golden/megatron-perf.js";
import { utf16Of } from "../model/encoding.js";
import { PacegateError } from "../model/error.js";
import { checkBytes } from "./bounds.js";
import { documentEditor } from "./documents.js";
import { editOwn } from "./own.js";
import { editTensorrtLlm } from "./tensorrt-llm.js";
import type { Editor } from "./update.js";

/** By the name of the format. */
export const EDITORS: Record<string, Editor> = {
  pacegate: editOwn,
  "tensorrt-llm": editTensorrtLlm,
  "flagscale-gold": documentEditor(flagscaleDocument),
  "megatron-golden": documentEditor(megatronGoldenDocument),
  "megatron-perf": documentEditor(megatronPerfDocument),
};

/** The file's bytes before and after a change to its text. */
export function edited(file: string, change: (text: string) => string): { before: Buffer; after: Buffer } {
  const before = readFileSync(file);
  if (before[0] === 0x1f && before[1] === 0x8b)
    throw new PacegateError("a gzipped file cannot be edited. Unpack it.", { file });
  const utf16 = utf16Of(before);
  const encoding = utf16 ? "utf16le" : isUtf8(before) ? "utf8" : "latin1";
  const ordered = (bytes: Buffer) => (utf16 === "utf-16be" ? Buffer.from(bytes).swap16() : bytes);
  const after = ordered(Buffer.from(change(ordered(before).toString(encoding)), encoding));
  checkBytes(after.length, file);
  return { before, after };
}
