// What `compare --patch` and `accept` share: the edit that a comparison makes to a golden file.

import { existsSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { foldRepeats } from "../formats/repeats.js";
import { EDITORS, edited } from "../golden/file.js";
import { patchOf } from "../golden/patch.js";
import { byBaselineName, type Update, updatesOf } from "../golden/update.js";
import type { Comparison } from "../model/comparison.js";
import { utf16Of } from "../model/encoding.js";
import { PacegateError } from "../model/error.js";
import type { Measurement } from "../model/run.js";
import { plural } from "../model/words.js";
import { save } from "./output.js";
import type { Sides } from "./sides.js";

export interface GoldenEdit {
  updates: Update[];
  before: Buffer;
  after: Buffer;
}

/** A log that reports memory once can stand in for a file that gates it at every step. */
function shortenings(held: Measurement[], updates: Update[]): string[] {
  const wanted = byBaselineName(updates);
  return held.flatMap((gold) => {
    const [before, after] = [gold.steps?.length ?? 0, wanted.get(gold)?.current?.samples?.length];
    if (after === undefined || 2 * after >= before) return [];
    const cause = `${gold.metric} goes from ${plural(before, "step")} to ${after} in the golden file`;
    return `${cause}. To keep them, take it from results that have every step, or leave it out with --only.`;
  });
}

export function editGolden(file: string, sides: Sides, comparison: Comparison, only?: string[]): GoldenEdit {
  const editor = EDITORS[sides.sources[0]?.format ?? ""];
  if (!editor || !sides.baseline[0]?.golden || !statSync(file, { throwIfNoEntry: false })?.isFile()) {
    const message = "this is not a golden file, so it is not edited. `pacegate accept NEW-FILE RESULTS` writes one.";
    throw new PacegateError(message, { file });
  }
  const updates = updatesOf(comparison, foldRepeats(sides.current), only);
  sides.warnings.push(...shortenings(sides.baseline[0].measurements, updates));
  const edit = (text: string) => (updates.length > 0 ? editor(text, updates, { file, machine: sides.machine }) : text);
  return { updates, ...edited(file, edit) };
}

/** Where TensorRT-LLM's own script leaves its patch. */
export function besideResults([first = "."]: string[]): string {
  const found = statSync(first, { throwIfNoEntry: false });
  return join(found?.isDirectory() ? first : found?.isFile() ? dirname(first) : ".", "perf_patch.patch");
}

/** False if there is nothing to change. A patch left from an earlier run is then removed, lest it be applied. */
export function writePatch(path: string, file: string, { before, after }: GoldenEdit): boolean {
  if (existsSync(path) && realpathSync(path) === realpathSync(file)) {
    throw new PacegateError(
      "--patch names the patch to write, not the file to patch. To edit that, use `pacegate accept`.",
      { file },
    );
  }
  if (before.equals(after)) {
    if (existsSync(path) && statSync(path).isFile() && /^--- "?a\//.test(readFileSync(path, "latin1"))) rmSync(path);
    return false;
  }
  if (utf16Of(before))
    throw new PacegateError("git cannot patch UTF-16. Use `pacegate accept`, or save it as UTF-8.", { file });
  save(path, patchOf(file, before, after));
  return true;
}
