// pacegate's own golden file: its JSON, with one line for each measurement, in the order of their names.

import { type Node, parseTree } from "jsonc-parser";
import { asObject, asText, parseJson, withPlainNumbers } from "../formats/input/json.js";
import { compareText, type Identity, sharedStart } from "../model/names.js";
import type { Measurement, Run } from "../model/run.js";
import { scaleFor } from "../model/text/words.js";
import { metricFor, parseUnit } from "../model/units.js";
import { applySplices, removing, replacing, separatorOf, shallowList, textOf, withItems } from "./splice.js";
import { byBaselineName, checkBytes, checkCount, type Editor, formatInUnit, type Update } from "./update.js";

/** Natural order, so that token=32 sorts before token=128. It does not depend on the locale. */
function byName(a: Identity, b: Identity): number {
  // Names mostly begin alike, and padding is slow, so it starts at the number or the letter where they differ.
  let from = sharedStart(a.benchmark, b.benchmark);
  while (/\d/.test(a.benchmark[from - 1] ?? "")) from--;
  const padded = (name: string) => name.slice(from).replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  return (
    compareText(padded(a.benchmark), padded(b.benchmark)) ||
    compareText(a.benchmark, b.benchmark) ||
    compareText(a.metric, b.metric)
  );
}

function lineOf(measurement: Measurement, value: number): string {
  const { benchmark, metric, unit: base, better, params, minChange, quality, standardError, work } = measurement;
  const unit = scaleFor(value, base).unit.replace("µ", "u");
  const fields = {
    benchmark,
    metric,
    value: Number(formatInUnit(value, unit)),
    unit,
    better,
    minChange: minChange === undefined ? undefined : Number(formatInUnit(minChange, unit)),
    quality,
    standardError: standardError === undefined ? undefined : Number(formatInUnit(standardError, unit)),
    params,
    work,
  };
  const filled = Object.entries(fields).filter(([, field]) => field !== undefined);
  return `{ ${filled.map(([key, field]) => `"${key}": ${JSON.stringify(field)}`).join(", ")} }`;
}

/** The updates that give a line of the file, sorted by name. */
function inOrder(updates: Update[]): Update[] {
  return updates.filter(({ row, current }) => current && row.current !== null).sort((a, b) => byName(a.row, b.row));
}

const newLine = ({ row, current }: Update) => lineOf(current as Measurement, row.current as number);

/** The file is made a line at a time, so that a million lines are never in memory together. */
export function* newGoldenFile(updates: Update[], { environment }: Run): Generator<string> {
  let bytes = 0;
  // The size is checked at each line, so as to fail before memory runs out.
  const counted = (line: string) => {
    bytes += Buffer.byteLength(line);
    checkBytes(bytes);
    return line;
  };
  const machine = environment ? `  "environment": ${JSON.stringify(environment)},\n` : "";
  yield counted(`{\n  "version": 1,\n  "golden": true,\n${machine}  "measurements": [\n    `);
  for (const [at, update] of inOrder(updates).entries()) yield counted((at > 0 ? ",\n    " : "") + newLine(update));
  yield counted("\n  ]\n}\n");
}

export function propertiesOf(entry: string): Node[] {
  return parseTree(withPlainNumbers(entry), [], { allowTrailingComma: true })?.children ?? [];
}

export function fieldIn(properties: Node[], key: string): Node | undefined {
  return properties.find(({ children }) => children?.[0]?.value === key)?.children?.[1];
}

/** An entry's text with new values for some of its fields. A field that it lacks is added at its end. */
export function withFields(text: string, node: Node, fields: Record<string, string>): string {
  const entry = textOf(text, node);
  const properties = propertiesOf(entry);
  const end = properties.at(-1);
  const afterLast = end ? end.offset + end.length : 1;
  const splices = Object.entries(fields).map(([key, value]) => {
    const old = fieldIn(properties, key);
    return old ? replacing(old, value) : { start: afterLast, end: afterLast, text: `, "${key}": ${value}` };
  });
  return applySplices(entry, splices);
}

/** Removes an entry's samples, which would otherwise take precedence over its new value. */
function withoutSamples(entry: string): string {
  const properties = propertiesOf(entry);
  const gone = properties.filter(({ children }) => ["samples", "steps", "warmup"].includes(children?.[0]?.value));
  const object = gone[0]?.parent;
  return object ? applySplices(entry, removing(object, new Set(gone))) : entry;
}

/** An entry of a golden file, with its unit as written and its place in the text. */
interface Entry extends Identity {
  unit: string;
  node: Node;
  sampled: boolean;
}

/** Parses one entry at a time, since the whole document would take several times the text's size. */
export function* entriesOf(
  text: string,
  file: string,
  list = shallowList(text, "measurements", file),
): Generator<Entry> {
  for (const node of list.children ?? []) {
    const fields = asObject(parseJson(textOf(text, node), file)[0]?.value);
    const unit = asText(fields.unit) ?? "";
    const benchmark = asText(fields.benchmark)?.trim().normalize() ?? "";
    const metric = asText(fields.metric)?.trim() ?? metricFor(parseUnit(unit));
    yield { benchmark, metric, unit, node, sampled: "samples" in fields };
  }
}

/** An entry's text once an update is applied, or undefined if that removes it. */
function updatedLine(text: string, { node, unit, sampled }: Entry, { row, current }: Update): string | undefined {
  if (row.current === null || !current) return undefined;
  if (parseUnit(unit).base !== row.unit) return lineOf(current, row.current);
  const line = withFields(text, node, {
    value: formatInUnit(row.current, unit),
    ...(current.work && { work: JSON.stringify(current.work) }),
    ...(current.standardError !== undefined && { standardError: formatInUnit(current.standardError, unit) }),
  });
  return sampled ? withoutSamples(line) : line;
}

/** The lines of the edited list. Each new line goes to its sorted position, and the existing lines keep their order. */
function* linesOf(text: string, file: string, list: Node, updates: Update[]): Generator<string> {
  const wanted = byBaselineName(updates);
  const placed = new Set<Update>();
  let count = 0;
  for (const entry of entriesOf(text, file, list)) {
    const update = wanted.get(entry);
    if (update) placed.add(update);
    if (!update || (update.current && update.row.current !== null)) count++;
  }
  const unplaced = updates.filter((update) => !placed.has(update));
  checkCount(count + unplaced.length, file);
  const added = inOrder(unplaced);
  let next = 0;
  for (const entry of entriesOf(text, file, list)) {
    const update = wanted.get(entry);
    const line = update ? updatedLine(text, entry, update) : textOf(text, entry.node);
    if (line === undefined) continue;
    for (let add = added[next]; add && byName(add.row, entry) < 0; add = added[++next]) yield newLine(add);
    yield line;
  }
  for (const add of added.slice(next)) yield newLine(add);
}

export const editOwn: Editor = function* (text, updates, { file }) {
  const list = shallowList(text, "measurements", file);
  // A placeholder is put in the list to find the whitespace that goes before the first line and after the last.
  const { start, end, text: frame } = withItems(text, list, ["*"]);
  const [opening = "", closing = ""] = frame.split("*");
  const separator = separatorOf(text, list);
  let count = 0;
  yield text.slice(0, start);
  for (const line of linesOf(text, file, list, updates)) yield (count++ > 0 ? separator : opening) + line;
  yield (count > 0 ? closing : "") + text.slice(end);
};
