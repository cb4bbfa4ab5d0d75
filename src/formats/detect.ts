// Detects a file's format from its content, and reads it.

import { PacegateError } from "../model/error.js";
import { decodeText } from "../model/text/encoding.js";
import { withoutSecrets } from "../model/text/secrets.js";
import { quoted } from "../model/text/words.js";
import { crashIn, errorIn } from "./endings.js";
import type { Format, Reading } from "./format.js";
import { holdsWholeValue, isObject, type JsonDocument, parseJson, startsAsJson } from "./input/json.js";
import { countLines, plainText, withoutPrefixes } from "./input/lines.js";
import type { Source } from "./input/source.js";
import { readLog } from "./logs.js";
import type { Overrides } from "./overrides.js";
import { NoResults, Results } from "./results.js";
import { findLayout, parseDelimited, quoteParserFor } from "./table/parse/delimited.js";

/** JSON amid other output is looked for only in files of up to this size. */
const MAX_EMBEDDED_BYTES = 16 * 2 ** 20;
/** How much of a file is searched for a JSON preamble, such as a log's settings, or for a wide table's rows. */
const MAX_PREAMBLE_BYTES = 2 ** 20;

const OTHER_FILES: [RegExp, string][] = [
  [/^PK\x03\x04/, "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV."],
  [/^\s*window\.BENCHMARK_DATA\b/, "a history of github-action-benchmark. `pacegate import` brings it in."],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer, not the file itself. Run `git lfs pull`."],
  [/^\s*<(!doctype html|html)/i, "a web page. If it was downloaded, check the address and the token."],
];

/** What a program leaves if it dies before its first result. */
const EMPTY_JSON = /^\s*(\{\s*\}|\[\s*\]|null)\s*$/;
export const IS_EMPTY = "is empty";
/** A stack trace may follow the error that ended a log. An error further up is one that the run survived. */
const CRASH_LINES = 20;

/** A line at which a JSON document may start, among other output. */
const JSON_LINE = /^(\{ *("|$)|\[ *(\{|$))/m;

/** One file, and the formats that it may be in. */
interface Detection {
  source: Source;
  formats: Format[];
  newResults: () => Results;
  /** What a JSON document in no known format reports as having gone wrong. */
  error?: string;
  /** The JSON in the file, if it is in no known format. */
  documents?: JsonDocument[];
}

function readDocuments(documents: JsonDocument[], detection: Detection): Reading[] {
  const { formats, newResults } = detection;
  const readings = new Map<Format, Reading>();
  const unknown: number[] = [];
  let last: { keys: string; format?: Format } | undefined;
  for (const { value, line } of documents) {
    // Asking every format about each of a million lines would take longer than reading them.
    const keys = isObject(value) ? Object.keys(value).join() : "";
    const likely = keys !== "" && keys === last?.keys ? last.format : undefined;
    const format: Format | undefined = likely?.json?.recognises(value)
      ? likely
      : formats.find(({ json }) => json?.recognises(value));
    last = { keys, format };
    if (!format) {
      unknown.push(line);
      detection.error ??= errorIn(value);
      continue;
    }
    const reading = readings.get(format) ?? { format, results: newResults() };
    readings.set(format, reading);
    format.json?.read(value, reading.results);
  }
  const [first] = readings.values();
  if (!first) detection.documents = documents;
  for (const line of unknown) first?.results.warn("this JSON is in no known format, and is skipped.", line);
  return [...readings.values()];
}

const layoutOf = async (head: string) => findLayout(head, await quoteParserFor(head));

async function readTable(head: string, { source, formats, newResults }: Detection): Promise<Reading[]> {
  if (!formats.some(({ table }) => table)) return [];
  // A header is recognised by the rows below it, so a very wide table needs more of the file.
  const layout = await layoutOf(countLines(head) < 3 ? decodeText(await source.head(MAX_PREAMBLE_BYTES)) : head);
  if (!layout) return [];
  const text = await source.text();
  const table = parseDelimited(text, layout, source.name, await quoteParserFor(text));
  const format = formats.find((candidate) => candidate.table?.recognises(table));
  if (!format) return [];
  const results = newResults();
  format.table?.read(table, results);
  return [{ format, results }];
}

/** JSON that a harness printed between other lines, or that was copied with its code fence. */
async function readEmbeddedJson(detection: Detection): Promise<Reading[]> {
  const bytes = await detection.source.head(MAX_EMBEDDED_BYTES);
  if (bytes.length >= MAX_EMBEDDED_BYTES) return [];
  const text = plainText(decodeText(bytes));
  const start = text.search(JSON_LINE);
  if (start < 0) return [];
  // Lines that cannot be JSON are blanked rather than removed, which keeps the line numbers.
  const json = text
    .slice(start)
    .replace(/^(?! *([{}\]"]|\[ *([[{"]|$))|[ \t]+([-\d[]|true|false|null|NaN|Inf)).+/gm, "");
  try {
    return readDocuments(parseJson("\n".repeat(countLines(text, start)) + json, detection.source.name), detection);
  } catch (error) {
    if (error instanceof PacegateError) return [];
    throw error;
  }
}

async function readText(head: string, detection: Detection): Promise<Reading[]> {
  const { source, formats, newResults } = detection;
  const onlyTable = !formats.some(({ log }) => log) && (await isAllTable(head));
  const logs = onlyTable ? [] : await readLog(source, formats, newResults);
  if (logs.length > 0) return logs;
  const embedded = JSON_LINE.test(withoutPrefixes(head)) ? await readEmbeddedJson(detection) : [];
  if (embedded.length > 0) return embedded;
  try {
    const table = await readTable(head, detection);
    return table.length > 0 ? table : await readLastResort(detection, true);
  } catch (error) {
    // A boxed table, or a log with commas, can look like damaged CSV.
    const { separator, titleRows = 0 } = (await layoutOf(head)) ?? {};
    const mayBeLog = error instanceof NoResults || separator === "|" || titleRows > 0;
    const printed = mayBeLog ? await readLastResort(detection, true) : [];
    if (printed.length === 0) throw error;
    return printed;
  }
}

async function readJson(detection: Detection): Promise<Reading[]> {
  const { source, formats, newResults } = detection;
  let documents: JsonDocument[];
  try {
    documents = parseJson(await source.text(), source.name);
  } catch (error) {
    // A log may begin with its settings as JSON, and JSON may be followed by other output.
    const logs = await readLog(source, formats, newResults);
    const readings = logs.length > 0 ? logs : await readEmbeddedJson(detection);
    if (readings.length === 0) throw error;
    return readings;
  }
  const readings = readDocuments(documents, detection);
  if (readings.length > 0) return readings;
  const logs = await readLog(source, formats, newResults);
  return logs.length > 0 ? logs : readLastResort(detection, false);
}

function unknownFile(head: string, { source, formats, error }: Detection, sign?: string): NoResults {
  const place = { file: source.name };
  const other = OTHER_FILES.find(([signature]) => signature.test(head));
  if (other) return new NoResults(`this is ${other[1]}`, place);
  const start = quoted(withoutSecrets(head.trimStart().slice(0, 400).replace(/\s+/g, " ")));
  const crash = error ?? crashIn(source.tail()) ?? crashIn(head);
  if (crash) {
    const cause = `no benchmark results found, but the error ${crash}`;
    return new NoResults(`${cause}. Fix that, and run the benchmark again.`, place, `holds the error ${crash}`);
  }
  const [only] = formats;
  if (only && formats.length === 1) {
    return new NoResults(`no ${only.name} results found. It starts ${start}. Try it without --format.`, place, sign);
  }
  return new NoResults(
    `no benchmark results found. It starts ${start}. Check that the benchmark ran. If it did, do one of these: ` +
      "save the harness's JSON or CSV output (`pacegate read --help` lists the formats); " +
      "read this file with a regular expression, under `extract` in pacegate.yml; " +
      "put a unit in a JSON field's name, as in time_ms; or write a CSV file with a header such as name,ms.",
    place,
    sign,
  );
}

/** Only a log may exceed the size limit of a result file. One long JSON value or one long table is not a log. */
async function refuseLargeResultFile(head: string, { source, formats }: Detection): Promise<void> {
  if (!(await source.isLarge())) return;
  const start = decodeText(await source.head(MAX_PREAMBLE_BYTES));
  if (startsAsJson(head) ? !holdsWholeValue(start) || isAllJsonLines(start, formats) : await isAllTable(head))
    await source.refuseIfLarge();
}

/** JSON Lines that hold a log's marker do not count, since `go test -json` writes a log in that form. */
function isAllJsonLines(start: string, formats: Format[]): boolean {
  const markers = formats.flatMap(({ log }) => (log && !log.fallback ? log.markers : []));
  return !/\n[^{\r\n]/.test(start) && !markers.some((marker) => start.includes(marker));
}

export async function isAllTable(head: string): Promise<boolean> {
  const layout = await layoutOf(head);
  if (!layout) return false;
  const lines = head
    .replace(/"[^"\n]*"/g, "")
    .split("\n")
    .slice(layout.titleRows, -1);
  return new Set(lines.map((line) => line.split(layout.separator).length)).size === 1;
}

/** Tries the JSON that no format knew, and then whatever the text has by way of tables. */
async function readLastResort(
  { source, formats, newResults, documents }: Detection,
  isLog: boolean,
): Promise<Reading[]> {
  for (const format of formats) {
    if (!format.lastResort) continue;
    const results = newResults();
    if (documents) await format.lastResort.json?.(documents, results);
    const bytes = isLog && format.lastResort.text && (await source.head(MAX_EMBEDDED_BYTES));
    if (bytes && bytes.length < MAX_EMBEDDED_BYTES) {
      await format.lastResort.text?.(plainText(decodeText(bytes)), results);
    }
    if (!results.isEmpty) return [{ format, results }];
  }
  return [];
}

async function readAnyShape(head: string, detection: Detection): Promise<Reading[]> {
  const { source, formats, newResults } = detection;
  const format = formats.find(({ text }) => text?.recognises(head, source.name));
  if (!format) return startsAsJson(head) ? readJson(detection) : readText(head, detection);
  const results = newResults();
  await format.text?.read(await source.text(), results);
  return [{ format, results }];
}

/** A golden file that lists all benchmarks may be empty: every result then counts as added. */
const isEmpty = ({ results: { measurements, golden } }: Reading) =>
  measurements.length === 0 && (!golden || golden.lists === "some");

/** Detects the formats in one input, and reads it. `label` names the figures that have no name. */
export async function readSource(source: Source, formats: Format[], overrides: Overrides, label?: string) {
  // A reader that finds no result may still have seen its harness start.
  const tried: Results[] = [];
  const newResults = () => {
    const results = new Results(source.name, overrides, label);
    tried.push(results);
    return results;
  };
  const detection: Detection = { source, formats, newResults };
  const [head, place] = [decodeText(await source.head()), { file: source.name }];
  if (head.trim() === "" && head.length < 4096) {
    throw new NoResults("the file is empty. Check that the benchmark ran to its end.", place, IS_EMPTY);
  }
  await refuseLargeResultFile(head, detection);
  const readings = await readAnyShape(head, detection).catch((error) => {
    // A traceback can look like a table that has no figures.
    throw error instanceof NoResults && crashIn(head) ? unknownFile(head, detection) : error;
  });
  const [first] = readings;
  const sign = tried.find((results) => results.sign)?.sign;
  if (!first) throw unknownFile(head, detection, EMPTY_JSON.test(head) ? IS_EMPTY : sign);
  if (readings.every(isEmpty)) {
    const empty = `is ${first.format.name} output with no results in it`;
    throw new NoResults(`this ${empty}. Check that the benchmark ran to its end.`, place, empty);
  }
  // A document's own cells may quote an error, so only a log is searched for one.
  const isLog = (first.format.log ?? first.format.lastResort) && !startsAsJson(head);
  const crash = detection.error ?? (isLog ? crashIn(source.tail(), CRASH_LINES) : undefined);
  first.results.sign = sign ?? (crash && `holds the error ${crash}`);
  return readings;
}
