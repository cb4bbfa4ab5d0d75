// A checksum shows that a stored run is as it was written, but any program may have written it.

import { isObject } from "../formats/input/json.js";
import { PacegateError } from "../model/error.js";
import type { StoredRun } from "../model/history.js";
import { MAX_NAME_LENGTH } from "../model/size-limits.js";

/**
 * One array per field, with null where a measurement lacks the field. This compresses better than one object per row.
 */
export type Columns = Record<string, unknown[]>;
type Stored = Omit<StoredRun, "measurements"> & { measurements: Columns };
type Check = (value: unknown) => boolean;

const isText: Check = (value) => typeof value === "string";
/** Allows twice the usual length, since masking a secret can lengthen a name. */
const isName: Check = (value) => typeof value === "string" && value.length <= 2 * MAX_NAME_LENGTH;
const isTexts: Check = (value) => isObject(value) && Object.values(value).every(isText);
const optional = (check: Check) => (value: unknown) => value == null || check(value);

const COLUMNS: Record<string, Check> = {
  benchmark: isName,
  metric: isName,
  unit: isText,
  better: (value) => value === "lower" || value === "higher" || value === "unknown",
  value: optional(Number.isFinite),
  params: optional(isTexts),
  samples: optional((value) => Array.isArray(value) && value.every(Number.isFinite)),
  sampleCount: optional(Number.isFinite),
  notes: optional(isTexts),
  failure: optional(isText),
  unfinished: optional(isText),
  minChange: optional(Number.isFinite),
  doubt: optional(isText),
};
const REQUIRED = ["benchmark", "metric", "unit", "better", "value"];

function isColumns(columns: unknown): boolean {
  if (!isObject(columns)) return false;
  if (Object.keys(columns).length === 0) return true;
  const length = Array.isArray(columns.benchmark) ? columns.benchmark.length : -1;
  const fits = ([field, column]: [string, unknown]) =>
    Array.isArray(column) &&
    column.length === length &&
    (!Object.hasOwn(COLUMNS, field) || column.every(COLUMNS[field] as Check));
  return REQUIRED.every((field) => field in columns) && Object.entries(columns).every(fits);
}

/** Parses and validates a run. A matching checksum is not enough, since any program may have written the file. */
function parseWhole(text: string): Stored {
  let run: unknown;
  try {
    run = JSON.parse(text);
  } catch {
    throw new PacegateError("it is not valid JSON");
  }
  const valid =
    isObject(run) &&
    [run.commit, run.date, run.suite, run.machine].every(isText) &&
    (run.environment === undefined || isTexts(run.environment)) &&
    isColumns(run.measurements);
  if (!valid) throw new PacegateError("a field of it is missing, or of the wrong type");
  return run as Stored;
}

/** These markers cannot occur inside a JSON string, where their quotes would be escaped. */
const [OPENING, VALUES] = ['"measurements":{', '],"value":['];
let previous: { before: Buffer; after: Buffer; columns: Columns } | undefined;

/** Like `parseWhole`, but if only the values differ from the previous run, reuses its other columns. */
export function parseStored(bytes: Buffer): Stored {
  const opening = bytes.indexOf(OPENING);
  const start = bytes.indexOf(VALUES, opening) + VALUES.length;
  const end = bytes.indexOf("]", start);
  if (opening < 0 || start < VALUES.length || end < 0) return parseWhole(bytes.toString());
  const [before, after] = [bytes.subarray(opening, start), bytes.subarray(end)];
  if (previous?.before.equals(before) && previous.after.equals(after)) {
    try {
      const run = parseWhole(`${bytes.toString("utf8", 0, opening)}${OPENING}}}`);
      const value: unknown[] = JSON.parse(bytes.toString("utf8", start - 1, end + 1));
      const valid = value.length === previous.columns.value?.length && value.every(COLUMNS.value as Check);
      if (valid) return { ...run, measurements: { ...previous.columns, value } };
    } catch {
      // Fall through to the full parse, which reports the error.
    }
  }
  const run = parseWhole(bytes.toString());
  previous = Object.keys(run).at(-1) === "measurements" ? { before, after, columns: run.measurements } : undefined;
  return run;
}
