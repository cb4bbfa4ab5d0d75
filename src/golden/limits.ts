// Limits from measured noise, written into pacegate's own golden file.

import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Node } from "jsonc-parser";
import { replaceFile } from "../disk/whole-file.js";
import type { Detectability } from "../model/analyses/calibration.js";
import { PacegateError } from "../model/error.js";
import { byIdentity, type Identity } from "../model/names.js";
import type { Run } from "../model/run.js";
import { edited } from "./file.js";
import { entriesOf, fieldIn, newGoldenFile, propertiesOf, withFields } from "./own.js";
import { applySplices, replacing, type Splice, textOf } from "./splice.js";
import { checkBytes } from "./update.js";

export interface WrittenLimits {
  file: string;
  created: boolean;
  /** How many entries were given a limit. */
  limits: number;
  /** The entries that were left unchanged because their noise is not known. */
  unmeasured: Identity[];
}

/** Sets an entry's limit. If the old limit is an object, only its `worse` field changes. */
function limitSplice(text: string, entry: Node, limit: number): Splice {
  const own = textOf(text, entry);
  const old = fieldIn(propertiesOf(own), "limit");
  return old?.type === "object"
    ? replacing({ ...old, offset: entry.offset + old.offset }, withFields(own, old, { worse: String(limit) }))
    : replacing(entry, withFields(text, entry, { limit: `"${Math.round(limit * 100)}%"` }));
}

function withLimits(text: string, file: string, benchmarks: Detectability[]) {
  const calibrated = byIdentity(benchmarks);
  const splices: Splice[] = [];
  const unmeasured: Identity[] = [];
  for (const { benchmark, metric, node } of entriesOf(text, file)) {
    const limit = calibrated.get({ benchmark, metric })?.limit;
    if (limit === undefined) unmeasured.push({ benchmark, metric });
    else splices.push(limitSplice(text, node, limit));
  }
  if (splices.length === 0) {
    const advice = "A benchmark needs 10 stored runs under the same name, and --method auto.";
    throw new PacegateError(`no limit to write: the history gives the noise of none of its rows. ${advice}`, { file });
  }
  const limited = applySplices(text, splices);
  checkBytes(Buffer.byteLength(limited), file);
  return { text: limited, limits: splices.length, unmeasured };
}

function fileOfLevels(benchmarks: Detectability[], newest: Run): string {
  const measured = byIdentity(newest.measurements);
  const updates = benchmarks.map(({ benchmark, metric, unit, better, params, level }) => {
    const [series, value] = [{ benchmark, metric, unit, better, params }, Number(level.toPrecision(6))];
    const figures = { baseline: null, current: value, change: null };
    return {
      row: { ...series, ...figures, method: "golden", verdict: "added", reason: "" } as const,
      current: { ...measured.get(series), ...series, value },
    };
  });
  return [...newGoldenFile(updates, newest)].join("");
}

/** Updates only the limits of an existing file. A missing file is created from the benchmarks' usual values. */
export function writeLimits(cwd: string, file: string, benchmarks: Detectability[], newest: Run): WrittenLimits {
  const path = resolve(cwd, file);
  const written: WrittenLimits = { file, created: !existsSync(path), limits: 0, unmeasured: [] };
  const change = (before: string) => {
    const { text, ...counts } = withLimits(before, file, benchmarks);
    Object.assign(written, counts);
    return text;
  };
  replaceFile(
    file,
    written.created ? change(fileOfLevels(benchmarks, newest)) : edited(file, readFileSync(path), change),
    cwd,
  );
  return written;
}
