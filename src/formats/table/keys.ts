// Reads a row's parameters from its key columns, and builds the benchmark's name from them.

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
}

type Named = Required<Pick<Measurement, "benchmark" | "params">>;

function keyOf({ index, param }: Column, marks: DecimalMark[]): Key {
  const memo = new Memo((cell) => {
    const value = NAMES.verbatim.test(param) ? cleanText(cell) : keyText(cell, marks);
    const part = param === "name" ? value : namePart(param, value);
    return { value, part, hash: Hash.of(value && `${part} `) };
  });
  return { index, param, memo, latest: memo.of("") };
}

function scoped(params: Record<string, string>, scope: Record<string, string>): Named {
  for (const [param, value] of Object.entries(scope)) {
    params[param] = paramOf(params, param) === undefined ? value : `${value}/${params[param]}`;
  }
  return { benchmark: nameOf(params), params };
}

export class KeyReader {
  private readonly keys: Key[];
  // Kept from row to row: copying an object is several times quicker than building it.
  private readonly latest: Record<string, string>;
  private readonly parts: string[] = [];

  constructor(
    private readonly table: Table,
    columns: Column[],
    mark: DecimalMark,
    /** The name for a row without keys. */
    private readonly name: string | undefined,
  ) {
    const marks: DecimalMark[] = mark === "point" && table.separator !== ";" ? [mark] : [mark, "comma", "point"];
    this.keys = columns.toSorted((a, b) => paramOrder(a.param, b.param)).map((column) => keyOf(column, marks));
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
    const { keys, latest, parts, name } = this;
    const theirs = this.table.scope ? undefined : like?.params;
    let count = 0;
    let length = -1;
    let same = true;
    for (const key of keys) {
      const cell = key.memo.of(cells[key.index] ?? "");
      if (cell !== key.latest) latest[key.param] = cell.value;
      key.latest = cell;
      if (cell.value === "") continue;
      parts[count++] = cell.part;
      length += cell.part.length + 1;
      same &&= theirs?.[key.param] === cell.value;
    }
    // With a further parameter, their name would be longer.
    if (same && theirs && like?.benchmark.length === length) return { benchmark: like.benchmark, params: theirs };
    if (parts.length !== count) parts.length = count;
    const params = count === keys.length ? { ...latest } : this.filled();
    if (this.table.scope) return scoped(params, this.table.scope);
    if (count > 0) return { benchmark: parts.join(" "), params };
    return name === undefined ? { benchmark: "run", params } : { benchmark: name, params: { name } };
  }

  private filled(): Record<string, string> {
    const params: Record<string, string> = {};
    for (const { param, latest } of this.keys) if (latest.value !== "") params[param] = latest.value;
    return params;
  }
}
