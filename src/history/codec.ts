// Encodes a run for storage, and decodes and validates it. docs/reference/stores.md describes the format.

import { gunzipSync, gzipSync } from "node:zlib";
import { isObject } from "../formats/input/json.js";
import { messageOf, PacegateError } from "../model/error.js";
import type { StoredRun } from "../model/history.js";
import { compareText } from "../model/names.js";
import { endingOf, type Measurement, steadySamples } from "../model/run.js";
import { MAX_NAME_LENGTH } from "../model/size-limits.js";
import { sha256 } from "../model/text/digest.js";
import { QUALITIES } from "../model/units.js";
import { ascending, quantile } from "../stats/quantiles.js";
import { mergeDuplicates, scrubbed, scrubbedTexts } from "./scrub.js";

const VERSION = 1;
const MAX_QUANTILES = 32;
/** The longest string that Node can hold. */
const MAX_BYTES = 2 ** 29 - 24;
const ENVELOPE = /^\{"version":1,"sha256":"([0-9a-f]{64})","run":/;

export class NewerVersion extends Error {}

/** Drops the warm-up, and replaces a long list of samples by evenly spaced quantiles. */
function downsampled(measurement: Measurement): Measurement {
  const steady = steadySamples(measurement);
  if (!steady?.length) return { ...measurement, samples: undefined };
  const sorted = ascending(steady);
  const count = Math.min(sorted.length, MAX_QUANTILES);
  const at = (index: number) => (count < sorted.length ? quantile(sorted, index / (count - 1)) : (sorted[index] ?? 0));
  const samples = Array.from({ length: count }, (_, index) => at(index));
  return { ...measurement, samples, sampleCount: measurement.sampleCount ?? steady.length };
}

function columnsOf(measurements: Measurement[]): Columns {
  const kept = measurements.map(downsampled);
  const used = FIELDS.filter((field) => kept.some((measurement) => measurement[field] !== undefined));
  return Object.fromEntries(used.map((field) => [field, kept.map((measurement) => measurement[field] ?? null)]));
}

function measurementsIn({ benchmark = [], metric = [], unit = [], better = [], value = [], params, ...rest }: Columns) {
  const rows = benchmark.map(
    (name, at): Record<string, unknown> => ({
      benchmark: name,
      metric: metric[at],
      unit: unit[at],
      better: better[at],
      value: value[at],
      params: params?.[at] ?? undefined,
    }),
  );
  // Copy only known columns. Those that a later version adds have not been validated.
  for (const field of FIELDS) {
    const column = rest[field];
    if (!column) continue;
    rows.forEach((row, at) => {
      if (column[at] != null) row[field] = column[at];
    });
  }
  return rows as unknown as Measurement[];
}

/** The id is a hash of the results. It does not depend on the date, or on the order of the measurements. */
export function encodeRun(run: StoredRun): { id: string; bytes: Uint8Array } {
  const { commit, date, seconds, reading, suite, machine, shard } = run;
  const facts = Object.entries(scrubbedTexts(run.environment ?? {})).sort();
  const environment = facts.length > 0 ? Object.fromEntries(facts) : undefined;
  const sorted = scrubbed(run.measurements).sort(
    (a, b) => compareText(a.benchmark, b.benchmark) || compareText(a.metric, b.metric),
  );
  const results = { commit, suite, machine, shard, environment, measurements: columnsOf(sorted) };
  const body = JSON.stringify({ date, seconds, reading, ...endingOf([run]), ...results });
  const bytes = gzipSync(`{"version":${VERSION},"sha256":"${sha256(body)}","run":${body}}`);
  return { id: sha256(JSON.stringify(results)).slice(0, 16), bytes };
}

/** Limits the output to the size in gzip's trailer, so that a decompression bomb cannot exhaust memory. */
function unpack(bytes: Uint8Array): Buffer {
  try {
    const size = Buffer.from(bytes.subarray(-4)).readUInt32LE();
    if (size > MAX_BYTES) throw new Error("it is cut short, or larger than any run");
    return gunzipSync(bytes, { maxOutputLength: Math.max(size, 1), chunkSize: Math.min(size + 64, 2 ** 24) });
  } catch (error) {
    throw new PacegateError(`it does not unpack: ${messageOf(error)}`);
  }
}

/** Name columns that are known to have no duplicates. Runs often share one array, which is then checked only once. */
const knownUnique = new WeakSet<unknown[]>();

/** Throws `NewerVersion`, or an error that names the damage. */
export function decodeRun(bytes: Uint8Array): StoredRun {
  const unpacked = unpack(bytes);
  const [opening, checksum] = ENVELOPE.exec(unpacked.toString("latin1", 0, 100)) ?? [];
  if (!opening) {
    const version = Number(/"version":\s*(\d+)/.exec(unpacked.toString("latin1", 0, 4096))?.[1]);
    throw version > VERSION ? new NewerVersion(`version ${version}`) : new PacegateError("it is not a stored run");
  }
  const body = unpacked.subarray(opening.length, -1);
  if (sha256(body) !== checksum) throw new PacegateError("its checksum does not match");
  const run = parseStored(body);
  const [measurements, { benchmark: names = [] }] = [measurementsIn(run.measurements), run.measurements];
  if (knownUnique.has(names)) return { ...run, measurements };
  const distinct = mergeDuplicates(measurements);
  if (distinct.length === names.length) knownUnique.add(names);
  return { ...run, measurements: distinct };
}

/** One array per field, with null where a measurement lacks it. This compresses better than one object per row. */
type Columns = Record<string, unknown[]>;
type Stored = Omit<StoredRun, "measurements"> & { measurements: Columns };
type Check = (value: unknown) => boolean;

const isText: Check = (value) => typeof value === "string";
/** Allows twice the usual length, since masking a secret can lengthen a name. */
const isName: Check = (value) => typeof value === "string" && value.length <= 2 * MAX_NAME_LENGTH;
const isTexts: Check = (value) => isObject(value) && Object.values(value).every(isText);
const isAmount: Check = (value) => Number.isFinite(value) && Number(value) > 0;
const optional = (check: Check) => (value: unknown) => value == null || check(value);

/** The stored fields of a measurement, each with its check. Their order affects the id of a run. */
const COLUMNS = {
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
  side: () => true,
  minChange: optional(Number.isFinite),
  doubt: optional(isText),
  work: optional((value) => isObject(value) && Object.values(value).every(isAmount)),
  gpu: optional(
    (gpu) =>
      isObject(gpu) &&
      optional(isText)(gpu.fault) &&
      [gpu.clock, gpu.memoryClock, gpu.slowdown].every(optional(Number.isFinite)),
  ),
  quality: optional((value) => QUALITIES.some((name) => name === value)),
  standardError: optional(Number.isFinite),
} satisfies Partial<Record<keyof Measurement, Check>>;
type Field = keyof typeof COLUMNS;
const FIELDS = Object.keys(COLUMNS) as Field[];
const REQUIRED = ["benchmark", "metric", "unit", "better", "value"];

function isColumns(columns: unknown): boolean {
  if (!isObject(columns)) return false;
  if (Object.keys(columns).length === 0) return true;
  const length = Array.isArray(columns.benchmark) ? columns.benchmark.length : -1;
  const fits = ([field, column]: [string, unknown]) =>
    Array.isArray(column) &&
    column.length === length &&
    (!Object.hasOwn(COLUMNS, field) || column.every(COLUMNS[field as Field]));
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
    optional(Number.isFinite)(run.seconds) &&
    (run.incomplete === undefined || (Array.isArray(run.incomplete) && run.incomplete.every(isText))) &&
    isColumns(run.measurements);
  if (!valid) throw new PacegateError("a field of it is missing, or of the wrong type");
  return run as Stored;
}

/** These markers cannot occur inside a JSON string, where their quotes would be escaped. */
const [OPENING, VALUES] = ['"measurements":{', '],"value":['];
let previous: { before: Buffer; after: Buffer; columns: Columns } | undefined;

/** Like `parseWhole`, but if only the values differ from the previous run, reuses its other columns. */
function parseStored(bytes: Buffer): Stored {
  const opening = bytes.indexOf(OPENING);
  const start = bytes.indexOf(VALUES, opening) + VALUES.length;
  const end = bytes.indexOf("]", start);
  if (opening < 0 || start < VALUES.length || end < 0) return parseWhole(bytes.toString());
  const [before, after] = [bytes.subarray(opening, start), bytes.subarray(end)];
  if (previous?.before.equals(before) && previous.after.equals(after)) {
    try {
      const run = parseWhole(`${bytes.toString("utf8", 0, opening)}${OPENING}}}`);
      const value: unknown[] = JSON.parse(bytes.toString("utf8", start - 1, end + 1));
      const valid = value.length === previous.columns.value?.length && value.every(COLUMNS.value);
      if (valid) return { ...run, measurements: { ...previous.columns, value } };
    } catch {
      // Fall through to the full parse, which reports the error.
    }
  }
  const run = parseWhole(bytes.toString());
  previous = Object.keys(run).at(-1) === "measurements" ? { before, after, columns: run.measurements } : undefined;
  return run;
}
