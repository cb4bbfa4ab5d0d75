// pacegate's own golden file: its JSON, with one line for each measurement, in the order of their names.

import { type Node, parseTree } from "jsonc-parser";
import { asObject, asObjects, asText, withPlainNumbers } from "../formats/input/json.js";
import { compareText, type Identity } from "../model/names.js";
import type { Measurement, Run } from "../model/run.js";
import { metricFor, parseUnit } from "../model/units.js";
import { scaleFor } from "../model/words.js";
import { applySplices, removing, replacing, shallowList, soleDocument, withItems } from "./splice.js";
import {
  byBaselineName,
  byteCounter,
  checkBytes,
  checkCount,
  type Editor,
  formatInUnit,
  type Update,
} from "./update.js";

/** Natural order, so that token=32 sorts before token=128. It does not depend on the locale. */
function byName(a: Identity, b: Identity): number {
  const padded = (name: string) => name.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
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

/** Formats the updates as lines of the file, sorted by name. */
function newLines(updates: Update[], file?: string): (Identity & { line: string })[] {
  const counted = byteCounter(file);
  return updates
    .flatMap(({ row: { benchmark, metric, current: value }, current }) =>
      current && value !== null ? { benchmark, metric, line: counted(lineOf(current, value)) } : [],
    )
    .sort(byName);
}

export function newGoldenFile(updates: Update[], { environment }: Run): string {
  const lines = newLines(updates).map(({ line }) => line);
  const machine = environment ? `  "environment": ${JSON.stringify(environment)},\n` : "";
  const text = `{\n  "version": 1,\n  "golden": true,\n${machine}  "measurements": [\n    ${lines.join(",\n    ")}\n  ]\n}\n`;
  checkBytes(Buffer.byteLength(text));
  return text;
}

export function propertiesOf(entry: string): Node[] {
  return parseTree(withPlainNumbers(entry), [], { allowTrailingComma: true })?.children ?? [];
}

/** An entry's text with new values for some of its fields. A field that it lacks is added at its end. */
export function withFields(text: string, { offset, length }: Node, fields: Record<string, string>): string {
  const entry = text.slice(offset, offset + length);
  if (Object.keys(fields).length === 0) return entry;
  const properties = propertiesOf(entry);
  const end = properties.at(-1);
  const afterLast = end ? end.offset + end.length : 1;
  const splices = Object.entries(fields).map(([key, value]) => {
    const node = properties.find((property) => property.children?.[0]?.value === key)?.children?.[1];
    return node ? replacing(node, value) : { start: afterLast, end: afterLast, text: `, "${key}": ${value}` };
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

/** Each entry of a golden file with its name, its unit as written, and its place in the text. */
export function entriesOf(
  text: string,
  file: string,
): { list: Node; entries: (Identity & { unit: string; node: Node; sampled: boolean })[] } {
  const list = shallowList(text, "measurements", file);
  const entries = asObjects(asObject(soleDocument(text, file)).measurements).flatMap((fields, at) => {
    const [unit, node] = [asText(fields.unit) ?? "", list.children?.[at]];
    const benchmark = asText(fields.benchmark)?.trim().normalize() ?? "";
    const metric = asText(fields.metric)?.trim() ?? metricFor(parseUnit(unit));
    return node ? { benchmark, metric, unit, node, sampled: "samples" in fields } : [];
  });
  return { list, entries };
}

export const editOwn: Editor = (text, updates, { file }) => {
  const { list, entries } = entriesOf(text, file);
  const wanted = byBaselineName(updates);
  const placed = new Set<Update>();
  const kept = entries.flatMap(({ node, unit, sampled, ...name }) => {
    const update = wanted.get(name);
    if (!update) return { ...name, line: withFields(text, node, {}) };
    placed.add(update);
    const { row, current } = update;
    if (row.current === null || !current) return [];
    if (parseUnit(unit).base !== row.unit) return { ...name, line: lineOf(current, row.current) };
    const line = withFields(text, node, {
      value: formatInUnit(row.current, unit),
      ...(current.work && { work: JSON.stringify(current.work) }),
      ...(current.standardError !== undefined && { standardError: formatInUnit(current.standardError, unit) }),
    });
    return { ...name, line: sampled ? withoutSamples(line) : line };
  });
  const unplaced = updates.filter((update) => !placed.has(update));
  checkCount(kept.length + unplaced.length, file);
  const added = newLines(unplaced, file);

  // Insert each new line at its sorted position, without reordering the existing lines.
  const lines: string[] = [];
  let next = 0;
  for (const entry of kept) {
    for (let add = added[next]; add && byName(add, entry) < 0; add = added[++next]) lines.push(add.line);
    lines.push(entry.line);
  }
  return applySplices(text, [withItems(text, list, [...lines, ...added.slice(next).map(({ line }) => line)])]);
};
