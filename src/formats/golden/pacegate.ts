// pacegate's own JSON. It holds results, or with the key `golden` a committed baseline with limits.

import { VERDICTS } from "../../model/comparison.js";
import { environmentKey, givenEnvironment } from "../../model/environment.js";
import { messageOf, PacegateError } from "../../model/error.js";
import { type Golden, LISTINGS, type Limit, SCALES, STATISTICS } from "../../model/golden.js";
import { parseLimit } from "../../model/policy.js";
import type { Direction, FileValue, GpuState, Measurement } from "../../model/run.js";
import { parseShard } from "../../model/shard.js";
import { quoted } from "../../model/text/words.js";
import { metricFor, parseUnit, QUALITIES, toBase } from "../../model/units.js";
import { workIn } from "../figure.js";
import type { Format } from "../format.js";
import {
  asArray,
  asNumber,
  asNumbers,
  asObject,
  asObjects,
  asText,
  has,
  isObject,
  type JsonObject,
} from "../input/json.js";
import { isNoFigure } from "../input/numbers.js";
import { refuseTooMany } from "../measurement-limit.js";
import type { Results } from "../results.js";

const VERSION = 1;
const DIRECTIONS: Direction[] = ["lower", "higher", "unknown"];
/** A golden file also lists what must be measured, so a removed benchmark fails. */
const OWN_GOLDEN: Golden = { failOn: ["regressed", "failed", "removed"], lists: "gated" };

/** `golden` is `true` in our own golden files, and an object where `read --json` printed another tool's. */
function goldenIn(written: unknown): Golden | undefined {
  if (!isObject(written)) return written === true ? OWN_GOLDEN : undefined;
  const failOn = asArray(written.failOn).flatMap((name) => VERDICTS.find((verdict) => verdict === name) ?? []);
  return {
    failOn: failOn.length > 0 ? failOn : OWN_GOLDEN.failOn,
    lists: LISTINGS.find((name) => name === written.lists) ?? "gated",
  };
}

/** Parses a limit that is written as "10%", or as an object with the fields of a `Limit`. */
function limitIn(written: unknown): Limit | undefined {
  if (written === undefined || written === null) return undefined;
  if (!isObject(written)) {
    const allowance = parseLimit(asText(written) ?? "");
    return { worse: allowance, better: Math.min(allowance, 0.5), scale: "ratio" };
  }
  const [worse, better, absolute, skip] = [written.worse, written.better, written.absolute, written.skip].map(asNumber);
  if (typeof worse !== "number" || worse < 0) throw new PacegateError('write one such as "10%".');
  const scale = SCALES.find((name) => name === written.scale);
  const statistic = STATISTICS.find((name) => name === written.statistic);
  const [from, to] = asNumbers(written.window).filter(Number.isFinite);
  return {
    worse,
    ...(typeof better === "number" && { better }),
    ...(typeof absolute === "number" && { absolute }),
    ...(scale && { scale }),
    ...(statistic && { statistic }),
    ...(typeof skip === "number" && { skip }),
    ...(from !== undefined && to !== undefined && { window: [from, to] }),
  };
}

function textRecord(value: unknown): Record<string, string> | undefined {
  if (!isObject(value)) return undefined;
  const entries = Object.entries(value).map(([key, entry]) => [key, asText(entry)]);
  return Object.fromEntries(entries.filter(([, text]) => text !== undefined));
}

/** `"failure": false` says that there was none. */
const reasonIn = (written: unknown) => (asText(written) === "false" ? undefined : asText(written));

function fileValuesIn(written: unknown): FileValue[] {
  return asObjects(written).flatMap((entry) => {
    const [file, value] = [asText(entry.file), asNumber(entry.value)];
    if (!file || value === null) return [];
    return { file, value, ...(entry.old === true && { old: true }), ...(entry.traced === true && { traced: true }) };
  });
}

function gpuStateIn(written: JsonObject): GpuState {
  const [clock, memoryClock, slowdown] = [written.clock, written.memoryClock, written.slowdown].map((figure) => {
    const number = asNumber(figure) ?? 0;
    return number > 0 ? number : undefined;
  });
  return { clock, memoryClock, fault: asText(written.fault), slowdown };
}

function measurementOf(fields: JsonObject, index: number, results: Results): Measurement {
  const benchmark = asText(fields.benchmark)?.trim().normalize();
  const mistake = (cause: string) => results.error(`measurement ${index + 1} ${cause}`);
  if (!benchmark) throw mistake('has no "benchmark". Give it a name.');
  if (!has(fields, "value") && !fields.samples && !fields.failure) {
    throw mistake('has no "value", "samples" or "failure". Give it one.');
  }
  const value = asNumber(fields.value);
  if (value === null && fields.value != null && !isNoFigure(asText(fields.value) ?? "{}")) {
    throw mistake(`has the value ${quoted(JSON.stringify(fields.value))}. Write a number, or null.`);
  }
  const unit = parseUnit(asText(fields.unit) ?? "");
  const usual = fields.quality && fields.quality !== "score" ? "lower" : unit.better;
  const better = DIRECTIONS.find((name) => name === (asText(fields.better)?.trim().toLowerCase() ?? usual));
  if (!better) throw mistake(`has "better": ${JSON.stringify(fields.better)}. Write "lower" or "higher".`);
  const samples = asNumbers(fields.samples).map((sample) => toBase(sample, unit));
  if (!samples.every(Number.isFinite)) throw mistake("has a sample that is not a number. Leave it out.");
  let limit: Limit | undefined;
  try {
    limit = limitIn(fields.limit);
  } catch (error) {
    throw mistake(`has a limit that cannot be read: ${messageOf(error)}`);
  }
  const steps = asNumbers(fields.steps);
  if (!steps.every(Number.isFinite)) throw mistake("has a step that is not a number. Leave it out.");
  const warmup = asNumber(fields.warmup) ?? 0;
  const sampleCount = asNumber(fields.sampleCount) ?? 0;
  const minChange = asNumber(fields.minChange);
  const [params, notes] = [textRecord(fields.params), textRecord(fields.notes)];
  const [failure, unfinished, doubt] = [reasonIn(fields.failure), reasonIn(fields.unfinished), reasonIn(fields.doubt)];
  const work = fields.work == null ? undefined : workIn(asObject(fields.work));
  if (
    fields.work != null &&
    (!isObject(fields.work) || Object.keys(work ?? {}).length < Object.keys(fields.work).length)
  )
    throw mistake('has a "work" that cannot be read. Write amounts above zero, as in {"bytes": 4096}.');
  const quality = QUALITIES.find((name) => name === fields.quality);
  if (fields.quality != null && !quality)
    throw mistake(`has "quality": ${JSON.stringify(fields.quality)}. Write one of ${QUALITIES.join(", ")}.`);
  const standardError = asNumber(fields.standardError);
  const files = fields.files ? fileValuesIn(fields.files) : undefined;
  return {
    benchmark,
    metric: asText(fields.metric)?.trim() ?? metricFor(unit),
    unit: unit.base,
    better,
    value: value === null ? null : toBase(value, unit),
    ...(params && { params }),
    ...(Array.isArray(fields.guessed) && { guessed: fields.guessed.flatMap((name) => asText(name) ?? []) }),
    ...(samples.length > 0 && { samples }),
    ...(steps.length > 0 && steps.length === samples.length && { steps }),
    ...(warmup > 0 && { warmup }),
    ...(steps.length > 0 && sampleCount > samples.length && { sampleCount }),
    ...(notes && { notes }),
    ...(work && { work }),
    ...(failure && { failure }),
    ...(unfinished && { unfinished }),
    ...(doubt && { doubt }),
    ...(isObject(fields.gpu) && { gpu: gpuStateIn(fields.gpu) }),
    ...(files && { files }),
    ...(fields.side === true && { side: true }),
    ...(limit && { limit: { ...limit, ...(limit.absolute && { absolute: toBase(limit.absolute, unit) }) } }),
    ...(quality && { quality }),
    ...(standardError !== null && { standardError: toBase(standardError, unit) }),
    ...(minChange !== null && { minChange: toBase(minChange, unit) }),
  };
}

/** The facts that `ownKeys` names. They came from `--env`, and are checked and masked as they were there. */
function ownFactsIn({ environment, ownKeys }: JsonObject, results: Results): Record<string, string> {
  const keys = new Set(asArray(ownKeys));
  const facts = Object.entries(textRecord(environment) ?? {}).filter(([key]) => keys.has(key));
  try {
    return givenEnvironment(Object.fromEntries(facts));
  } catch (error) {
    throw results.error(`"ownKeys" cannot be read: ${messageOf(error)}`);
  }
}

function read(document: unknown, results: Results): void {
  const { version, measurements, commit, date, environment, machine, golden, shard, suite } = asObject(document);
  if (version !== undefined && asNumber(version) !== VERSION) {
    throw results.error(`this is version ${asText(version)} of the format, not ${VERSION}. Upgrade pacegate.`);
  }
  const { incomplete, closed } = asObject(document);
  results.incomplete = [results.incomplete ?? [], asArray(incomplete).flatMap((sign) => asText(sign) ?? [])].flat();
  if (typeof closed === "boolean") results.closed = closed;
  results.commit = asText(commit);
  results.date = asText(date);
  results.machine = asText(machine);
  results.suite = asText(suite);
  if (isObject(shard)) results.shard = parseShard(`${asText(shard.index)}/${asText(shard.count)}`);
  if (asObject(document).subset === true) results.subset = true;
  if (results.options.side !== "current") results.golden = goldenIn(golden);
  else results.goldenAsResults = Boolean(golden);
  for (const [written, value] of Object.entries(asObject(environment))) {
    const key = environmentKey(written);
    if (key) results.describe({ [key]: value });
  }
  results.describe(ownFactsIn(asObject(document), results));
  const entries = asObjects(measurements);
  refuseTooMany(entries, results.file, (entry) =>
    [entry.benchmark, entry.metric].map((name) => asText(name)?.trim() ?? ""),
  );
  for (const [index, entry] of entries.entries()) results.put(measurementOf(entry, index, results));
}

export const pacegate: Format = {
  name: "pacegate",
  title: "pacegate's own JSON, as `read --json` prints it, and its golden file",
  gated: "all but side figures",
  json: { recognises: (document) => Array.isArray(asObject(document).measurements), read },
};
