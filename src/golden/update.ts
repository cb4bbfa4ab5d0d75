// What the editors of golden files share: the rows to accept, and the size limits on the result.

import { type Comparison, type Row, VERDICTS, type Verdict } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { byIdentity, IdentityMap, matches } from "../model/names.js";
import type { Measurement, Run } from "../model/run.js";
import { MAX_FILE_BYTES, MAX_MEASUREMENTS } from "../model/size-limits.js";
import { grouped } from "../model/text/words.js";
import { parseUnit } from "../model/units.js";

/** A row of a comparison that is to be accepted into a golden file. */
export interface Update {
  row: Row;
  /** What was measured. A removed row has none. */
  current?: Measurement;
}

interface EditContext {
  file: string;
  /** The platform or device whose figures were judged. */
  machine?: string;
}

/** Returns a golden file's new text, whole or in pieces. Everything but the updated figures is left unchanged. */
export type Editor = (text: string, updates: Update[], context: EditContext) => string | Iterable<string>;

/** The verdicts whose rows can be accepted. A failed row never can. */
const ACCEPTED: Verdict[] = ["regressed", "suspect", "improved", "added", "removed"];

const wordsIn = (entry: string) => entry.split(",").map((word) => word.trim());
const isVerdictList = (entry: string) => wordsIn(entry).every((word) => VERDICTS.some((verdict) => verdict === word));

/** `only` holds verdicts and patterns for a benchmark or a metric. A row must fit one of each kind that is given. */
function selector(only: string[]): (row: Row) => boolean {
  const verdicts = only.filter(isVerdictList).flatMap(wordsIn);
  const patterns = only.filter((entry) => !isVerdictList(entry));
  return ({ verdict, benchmark, metric }) =>
    (verdicts.length === 0 || verdicts.includes(verdict)) &&
    (patterns.length === 0 ||
      patterns.some((pattern) => matches(pattern, benchmark) || matches(pattern.toLowerCase(), metric)));
}

/** Whether the row has a usable value. A missing value, or a time of zero, could not gate later results. */
export function hasFigure({ current, unit }: Row, measurement?: Measurement): boolean {
  return current !== null && (unit !== "s" || current > 0 || measurement?.minChange !== undefined);
}

export function updatesOf({ rows }: Comparison, current: Run, only: string[] = []): Update[] {
  const unmatched = only.find((entry) => !isVerdictList(entry) && !rows.some(selector([entry])));
  if (unmatched) throw new PacegateError(`--only ${unmatched} matches no name, and is none of ${ACCEPTED.join(", ")}.`);
  const measured = byIdentity(current.measurements);
  return rows
    .filter(({ verdict }) => ACCEPTED.includes(verdict))
    .filter(selector(only))
    .map((row) => ({ row, current: measured.get(row) }))
    .filter((update) => update.row.verdict === "removed" || hasFigure(update.row, update.current));
}

/** Indexes updates by their name in the golden file, which for a renamed benchmark is the old name. */
export function byBaselineName(updates: Update[]): IdentityMap<Update> {
  const index = new IdentityMap<Update>();
  for (const update of updates) index.set(update.row.formerly ?? update.row, update);
  return index;
}

/** Formats a value in a file's unit, rounded to remove the floating-point error of the conversion. */
export function formatInUnit(value: number, unit: string): string {
  return String(Number((value / parseUnit(unit).scale).toPrecision(12)));
}

function refusal(excess: string, file?: string): PacegateError {
  const cause = `the golden file would ${excess}, the limit for reading it, so nothing is written`;
  return new PacegateError(`${cause}. Keep one golden file for each shard, or choose rows with --only.`, { file });
}

/** Refuses to write a golden file that would be too large to read back. */
export function checkBytes(bytes: number, file?: string): void {
  if (bytes > MAX_FILE_BYTES) throw refusal("be larger than 256 MiB", file);
}

export function checkCount(measurements: number, file: string): void {
  if (measurements > MAX_MEASUREMENTS) throw refusal(`hold more than ${grouped(MAX_MEASUREMENTS)} measurements`, file);
}

const CHUNK_LENGTH = 2 ** 16;

/** Joins short pieces of text, so that each line does not cost a write of its own. */
export function* inChunks(pieces: string | Iterable<string>): Generator<string> {
  let chunk = "";
  for (const piece of typeof pieces === "string" ? [pieces] : pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}
