// Encodes a run for storage, and decodes and validates it. docs/stores.md describes the format.

import { createHash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import { foldRepeats } from "../formats/repeats.js";
import { messageOf, PacegateError } from "../model/error.js";
import type { StoredRun } from "../model/history.js";
import { type Measurement, steadySamples } from "../model/run.js";
import { withoutSecrets } from "../model/secrets.js";
import { ascending, quantile } from "../stats/quantiles.js";
import { type Columns, parseStored } from "./shape.js";

const VERSION = 1;
const MAX_QUANTILES = 32;
/** The longest string that Node can hold. */
const MAX_BYTES = 2 ** 29 - 24;
const ENVELOPE = /^\{"version":1,"sha256":"([0-9a-f]{64})","run":/;

const FIELDS = [
  "benchmark",
  "metric",
  "unit",
  "better",
  "value",
  "params",
  "samples",
  "sampleCount",
  "notes",
  "failure",
  "unfinished",
  "side",
  "minChange",
  "doubt",
] as const satisfies (keyof Measurement)[];

export class NewerVersion extends Error {}

const sha256 = (content: string | Uint8Array) => createHash("sha256").update(content).digest("hex");

function scrubbedTexts(texts: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, withoutSecrets(text)]));
}

function scrubbedOne(measurement: Measurement): Measurement {
  const { benchmark, params, notes, failure } = measurement;
  return {
    ...measurement,
    benchmark: withoutSecrets(benchmark),
    ...(params && { params: scrubbedTexts(params) }),
    ...(notes && { notes: scrubbedTexts(notes) }),
    ...(failure && { failure: withoutSecrets(failure) }),
  };
}

function mergeDuplicates(measurements: Measurement[]): Measurement[] {
  return foldRepeats(measurements.map((one) => ({ measurements: [one] }))).measurements;
}

/** Masks secrets. Apply it both before storing and before checking results, so that their names still match. */
export function scrubbed(measurements: Measurement[]): Measurement[] {
  const all = measurements.map(scrubbedOne);
  // Names that differed only in a secret are now equal, so merge them as repeats.
  return all.every(({ benchmark }, at) => benchmark === measurements[at]?.benchmark) ? all : mergeDuplicates(all);
}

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
  const { commit, date, suite, machine, shard } = run;
  const facts = Object.entries(scrubbedTexts(run.environment ?? {})).sort();
  const environment = facts.length > 0 ? Object.fromEntries(facts) : undefined;
  const order = (a: string, b: string) => Number(a > b) - Number(a < b);
  const sorted = scrubbed(run.measurements).sort(
    (a, b) => order(a.benchmark, b.benchmark) || order(a.metric, b.metric),
  );
  const results = { commit, suite, machine, shard, environment, measurements: columnsOf(sorted) };
  const body = JSON.stringify({ date, ...results });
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
