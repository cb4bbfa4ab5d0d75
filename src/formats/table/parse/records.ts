// Turns JSON of any shape into tables: a row for each record, and a dotted name for each nested field.

import { groupBy } from "../../../model/group.js";
import { MAX_MEASUREMENTS } from "../../../model/size-limits.js";
import { withoutSecrets } from "../../../model/text/secrets.js";
import { asArray, isObject, type JsonDocument, type JsonObject } from "../../input/json.js";
import { tooManyMeasurements } from "../../measurement-limit.js";
import { Memo } from "../cells.js";
import { parseHeader } from "../headers.js";
import type { Table } from "../table.js";
import { isAmongSettings, NAMES, namesParameter, STATUS, spelt } from "../vocabulary.js";

/** An object with more fields than this is a look-up table, such as a tokenizer's, and not a record. */
const MAX_FIELDS = 2000;
const MAX_CELL_LENGTH = 300;

type Fields = Map<string, string>;

/** Where a value lies in its document. */
interface Place {
  /** The keys that lead to it, without those that only wrap results. */
  path: string[];
  /** Records of one group are the rows of one table. */
  group: string;
  /** What the enclosing records say of it. */
  inherited: Fields;
  line: number;
}

/** One record, taken apart. */
interface Parts {
  fields: Fields;
  samples: Map<string, unknown[]>;
  children: [key: string, value: unknown][];
}

function kindOf(name: string) {
  const [whole, leaf] = [spelt(name), spelt(name.slice(name.lastIndexOf(".") + 1))];
  const settings = isAmongSettings(name) || NAMES.settings.test(leaf);
  const header = parseHeader(name);
  return {
    figure:
      !isAmongSettings(name) && (header.figure === true || NAMES.value.test(whole) || /^(times|samples)$/.test(leaf)),
    wrapper: NAMES.wrapper.test(leaf),
    settings,
    parameter: namesParameter(name),
    error: STATUS.error.test(leaf),
    secret: NAMES.secret.test(leaf),
    other: NAMES.otherOutput.test(leaf),
  };
}

const isNested = (value: unknown) => typeof value === "object" && value !== null;
const isFraction = (value: unknown) => typeof value === "number" && !Number.isInteger(value);

function cellOf(value: unknown): string {
  if (typeof value !== "string") return isNested(value) ? cellOf(JSON.stringify(value)) : String(value);
  // The last line of a traceback names the error.
  const text = value.trim();
  return withoutSecrets(text.slice(text.lastIndexOf("\n") + 1).slice(0, MAX_CELL_LENGTH));
}

/** pandas writes a column as an object whose keys count from 0. */
function asColumn(value: unknown): unknown[] {
  return isObject(value) && "0" in value && Object.keys(value).every((key, at) => key === String(at))
    ? Object.values(value)
    : asArray(value);
}

class Collector {
  readonly rows: { group: string; fields: Fields; line: number }[] = [];
  /** Set once a field shows that this is another tool's output. */
  foreign = false;
  private readonly kinds = new Memo(kindOf);

  constructor(private readonly file: string) {}

  visit(value: unknown, place: Place): void {
    if (this.foreign) return;
    if (Array.isArray(value)) for (const entry of this.underHeader(value)) this.visit(entry, place);
    else if (isObject(value)) this.visitRecord(value, place);
  }

  /** A list of lists whose first holds only names is a table with a header. */
  private underHeader(list: unknown[]): unknown[] {
    const [header] = list;
    if (!Array.isArray(header) || !header.every((name) => typeof name === "string")) return list;
    return list.slice(1).map((row) => Object.fromEntries(header.map((name, at) => [name, asArray(row)[at] ?? null])));
  }

  /** Rewrites columns of arrays as a list of records. Arrays that all hold figures are samples instead. */
  private byRows(record: JsonObject): JsonObject {
    const { columns: header, data } = record;
    if (Array.isArray(header) && Array.isArray(data)) return { data: [header, ...data] };
    const columns = Object.entries(record)
      .map(([key, value]) => [key, asColumn(value)] as const)
      .filter(([, cells]) => cells.length > 1 && !cells.some(isNested));
    const measured = ([key, cells]: (typeof columns)[number]) => this.kinds.of(key).figure || cells.some(isFraction);
    const length = columns.find(measured)?.[1].length ?? 0;
    const even = columns.filter(([, cells]) => cells.length === length);
    if (!even.some((column) => !measured(column) && new Set(column[1]).size > 1)) return record;
    const rows = Array.from({ length }, (_, at) => Object.fromEntries(even.map(([key, cells]) => [key, cells[at]])));
    const rest = Object.entries(record).filter(([key]) => !even.some(([name]) => name === key));
    return Object.fromEntries([...rest, ["rows", rows]]);
  }

  private holdsFigures(value: unknown): boolean {
    if (!isNested(value)) return isFraction(value);
    return Object.entries(value as object).some(([key, inner]) => {
      const { figure, settings, error } = this.kinds.of(Array.isArray(value) ? "" : key);
      return !settings && (figure || error || this.holdsFigures(inner));
    });
  }

  private takeApart(record: JsonObject, prefix: string, parts: Parts): void {
    for (const [key, value] of Object.entries(this.byRows(record))) {
      const name = prefix + key;
      const kind = this.kinds.of(name);
      this.foreign ||= kind.other;
      if (kind.secret && typeof value !== "number") continue;
      if (!isNested(value)) parts.fields.set(name, cellOf(value));
      else if (kind.error && prefix === "" && !Object.values(value as object).some(isFraction)) {
        if (Object.keys(value as object).length > 0) parts.fields.set(name, cellOf(value));
      } else if (Array.isArray(value)) {
        if (value.length === 0 && !NAMES.value.test(spelt(name))) continue;
        if (value.some(isObject) || (kind.wrapper && value.some(Array.isArray))) {
          if (!kind.settings) parts.children.push([name, value]);
        } else if (kind.figure || (!kind.settings && value.some(isFraction))) {
          parts.samples.set(name, value.flat());
          parts.fields.set(name, cellOf(value.flat()[0] ?? null));
        } else if (value.length > 0) parts.fields.set(name, cellOf(value));
      } else if (kind.wrapper && key !== "metric") this.takeApart(value as JsonObject, prefix, parts);
      else if (kind.settings || kind.wrapper || !this.holdsFigures(value) || (kind.figure && !this.isRecord(value))) {
        this.takeApart(value as JsonObject, `${name}.`, parts);
      } else parts.children.push([name, value]);
    }
  }

  /** Whether an object says what was run, and so is more than the statistics of one figure. */
  private isRecord(value: unknown): boolean {
    return Object.keys(value as object).some((key) => key === "unit" || key === "name");
  }

  private visitRecord(record: JsonObject, place: Place): void {
    const parts: Parts = { fields: new Map(), samples: new Map(), children: [] };
    this.takeApart(record, "", parts);
    const { fields, samples, children } = parts;
    if (fields.size > MAX_FIELDS) return;
    const describes = ([name, cell]: [string, string]) => {
      const { figure, parameter, error } = this.kinds.of(name);
      return error || (!figure && !samples.has(name) && (parameter || !/^-?\d*\.\d+(e-?\d+)?$/.test(cell)));
    };
    const shared = new Map([...fields].filter(describes));
    if (children.length === 0 || shared.size < fields.size) {
      this.add(fields, place);
      // Each further sample is a row of its own, since rows of one name are samples.
      for (const [name, values] of samples)
        for (const value of values.slice(1)) this.add(new Map(shared).set(name, cellOf(value)), place);
    }
    if (children.length === 0) return;
    const inherited = new Map(place.inherited);
    for (const [name, cell] of shared) inherited.set(inherited.has(name) ? `parent.${name}` : name, cell);
    for (const [key, child] of children) {
      const path = this.kinds.of(key).wrapper ? place.path : [...place.path, key];
      const group = `${place.group}/${Array.isArray(child) ? key : "*"}`;
      this.visit(child, { path, group, inherited, line: place.line });
    }
  }

  private add(own: Fields, { path, group, inherited, line }: Place): void {
    if (this.rows.length >= 2 * MAX_MEASUREMENTS) throw tooManyMeasurements(this.file);
    const named = own.has("name") || inherited.has("name") || own.has("benchmark") || inherited.has("benchmark");
    const fields = path.length > 0 ? new Map([[named ? "section" : "name", path.join("/")], ...own]) : own;
    for (const [name, cell] of inherited) {
      if (!fields.has(name)) fields.set(name, cell);
      else if (fields.get(name) !== cell && !this.kinds.of(name).error) fields.set(`parent.${name}`, cell);
    }
    this.rows.push({ group, fields, line });
  }
}

export function tablesIn(documents: JsonDocument[], file: string): Table[] {
  const collector = new Collector(file);
  for (const { value, line } of documents) collector.visit(value, { path: [], group: "", inherited: new Map(), line });
  if (collector.foreign) return [];
  return [...groupBy(collector.rows, ({ group }) => group).values()].flatMap((records) => {
    const names = new Set<string>();
    for (const { fields } of records) for (const name of fields.keys()) names.add(name);
    const header = [...names];
    if (header.length === 0 || header.length > MAX_FIELDS) return [];
    const rows = records.map(({ fields }) => header.map((name) => fields.get(name) ?? ""));
    const lineOf = (row: number) => records[Math.max(row, 0)]?.line ?? 1;
    return { header, rows, separator: "", doubtful: true, sparse: true, lineOf };
  });
}
