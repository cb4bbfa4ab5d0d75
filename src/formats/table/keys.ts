// Reads a row's parameters from its key columns, and builds the benchmark's name from them.

import { groupBy } from "../../model/group.js";
import { nameOf, namePart, paramOf, paramOrder } from "../../model/names.js";
import type { Measurement } from "../../model/run.js";
import type { DecimalMark } from "../input/numbers.js";
import { Hash } from "../measurement-limit.js";
import { cleanText, keyText, Memo } from "./cells.js";
import type { Column } from "./columns/column.js";
import type { Table } from "./table.js";
import { NAMES } from "./vocabulary.js";

interface KeyCell {
  value: string;
  part: string;
  hash: Hash;
}

interface Key {
  index: number;
  param: string;
  memo: Memo<KeyCell>;
  /** Its cell in the latest row. */
  latest: KeyCell;
  /** Its cell in the latest row for which a name was built. */
  named: KeyCell;
}

type Named = Required<Pick<Measurement, "benchmark" | "params">>;

const FRACTION = /^\d+\.\d*[1-9]0*$/;

/** The cells that the column also spells with fewer zeros, as 2.10 beside 2.1. These are versions, and not one number. */
function versionsIn({ rows }: Table, { index, sample }: Column): Set<string> {
  if (!sample.some((cell) => FRACTION.test(cell.trim()))) return new Set();
  const cells = new Set(Array.from(rows, (row) => row[index]?.trim() ?? ""));
  const spellings = groupBy(cells, (cell) => (FRACTION.test(cell) ? cell.replace(/0+$/, "") : undefined));
  return new Set([...spellings.values()].filter(({ length }) => length > 1).flat());
}

function keyOf(table: Table, column: Column, marks: DecimalMark[]): Key {
  const { index, param } = column;
  const versions = versionsIn(table, column);
  const memo = new Memo((cell) => {
    const value = NAMES.verbatim.test(param) || versions.has(cell.trim()) ? cleanText(cell) : keyText(cell, marks);
    const part = param === "name" ? value : namePart(param, value);
    return { value, part, hash: Hash.of(value && `${part} `) };
  });
  return { index, param, memo, latest: memo.of(""), named: memo.of("") };
}

function scoped(params: Record<string, string>, scope: Record<string, string>): Named {
  for (const [param, value] of Object.entries(scope)) {
    params[param] = paramOf(params, param) === undefined ? value : `${value}/${params[param]}`;
  }
  return { benchmark: nameOf(params), params };
}

function partsOf(keys: Key[]): string[] {
  const parts: string[] = [];
  for (const { latest } of keys) if (latest.value !== "") parts.push(latest.part);
  return parts;
}

export class KeyReader {
  private readonly keys: Key[];
  // Kept from row to row: copying an object is several times quicker than building it.
  private readonly latest: Record<string, string>;
  /** The only key that changed in the latest row, and the rest of that row's name. */
  private sweep?: { key: Key; before: string; after: string };

  constructor(
    private readonly table: Table,
    columns: Column[],
    mark: DecimalMark,
    /** The name for a row without keys. */
    private readonly name: string | undefined,
  ) {
    const marks: DecimalMark[] = mark === "point" && table.separator !== ";" ? [mark] : [mark, "comma", "point"];
    this.keys = columns.toSorted((a, b) => paramOrder(a.param, b.param)).map((column) => keyOf(table, column, marks));
    this.latest = Object.fromEntries(this.keys.map(({ param }) => [param, ""]));
  }

  /** Rows with the same name have the same hash. */
  hashOf(cells: string[]): Hash {
    const hash = new Hash();
    for (const { index, memo } of this.keys) hash.append(memo.of(cells[index] ?? "").hash);
    return this.orDefault(hash);
  }

  /** The hash of the row that was identified last. It needs no second look at the cells. */
  latestHash(): Hash {
    const hash = new Hash();
    for (const key of this.keys) hash.append(key.latest.hash);
    return this.orDefault(hash);
  }

  /** A row without keys gets the default name, and must hash like a row whose key spells out that name. */
  private orDefault(hash: Hash): Hash {
    return hash.low === 0 && hash.high === 0 ? Hash.of(`${this.name ?? "run"} `) : hash;
  }

  /** `like` is a row of another table. If this row has the same name, the two share it, and none is built. */
  identify(cells: string[], like?: Measurement): Named {
    for (const key of this.keys) key.latest = key.memo.of(cells[key.index] ?? "");
    return like && !this.table.scope && this.isNameOf(like) ? like : this.named();
  }

  private isNameOf(other: Measurement): other is Measurement & Named {
    const { params, benchmark } = other;
    let at = this.nextFilled(0);
    let length = -1;
    // Walking an object's own order is several times quicker than looking up each parameter.
    for (const param in params) {
      const key = this.keys[at];
      if (key?.param !== param || key.latest.value !== params[param]) return false;
      length += key.latest.part.length + 1;
      at = this.nextFilled(at + 1);
    }
    // Equal parameters alone are not enough, since a row without keys has a default name.
    return at === this.keys.length && benchmark.length === length;
  }

  private nextFilled(from: number): number {
    let at = from;
    while (at < this.keys.length && this.keys[at]?.latest.value === "") at++;
    return at;
  }

  private named(): Named {
    const { keys, latest, name, table } = this;
    let changed: Key | undefined;
    let changes = 0;
    let count = 0;
    for (const key of keys) {
      if (key.latest.value !== "") count++;
      if (key.latest === key.named) continue;
      key.named = key.latest;
      latest[key.param] = key.latest.value;
      changed = key;
      changes++;
    }
    const params = count === keys.length ? { ...latest } : this.filled();
    if (table.scope) return scoped(params, table.scope);
    const benchmark = this.joined(changes === 1 ? changed : undefined);
    if (count > 0) return { benchmark, params };
    return name === undefined ? { benchmark: "run", params } : { benchmark: name, params: { name } };
  }

  /** In a sweep, one key changes from row to row. Those names share the text around it, which saves time and memory. */
  private joined(changed: Key | undefined): string {
    const { keys } = this;
    if (!changed?.latest.value) {
      this.sweep = undefined;
      return partsOf(keys).join(" ");
    }
    if (this.sweep?.key !== changed) {
      const at = keys.indexOf(changed);
      const before = [...partsOf(keys.slice(0, at)), ""].join(" ");
      this.sweep = { key: changed, before, after: ["", ...partsOf(keys.slice(at + 1))].join(" ") };
    }
    return this.sweep.before + changed.latest.part + this.sweep.after;
  }

  private filled(): Record<string, string> {
    const params: Record<string, string> = {};
    for (const { param, latest } of this.keys) if (latest.value !== "") params[param] = latest.value;
    return params;
  }
}
