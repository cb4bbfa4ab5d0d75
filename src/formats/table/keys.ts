// Reads a row's parameters from its key columns, and builds the benchmark's name from them.

import { nameOf, namePart, paramOf, paramOrder } from "../../model/names.js";
import type { Measurement } from "../../model/run.js";
import type { DecimalMark } from "../input/numbers.js";
import { Hash } from "../measurement-limit.js";
import { cleanText, keyText, Memo } from "./cells.js";
import type { Column } from "./column.js";
import type { Table } from "./table.js";
import { NAMES } from "./vocabulary.js";

interface Key {
  index: number;
  param: string;
  memo: Memo<{ value: string; part: string; hash: Hash }>;
  /** Its value in the latest row. */
  value: string;
}

type Named = Required<Pick<Measurement, "benchmark" | "params">>;

function keyOf({ index, param }: Column, marks: DecimalMark[]): Key {
  const memo = new Memo((cell) => {
    const value = NAMES.verbatim.test(param) ? cleanText(cell) : keyText(cell, marks);
    const part = param === "name" ? value : namePart(param, value);
    return { value, part, hash: Hash.of(value && `${part} `) };
  });
  return { index, param, memo, value: "" };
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
    // A row without keys gets the default name, and must hash like a row whose key spells out that name.
    return hash.low === 0 && hash.high === 0 ? Hash.of(`${this.name ?? "run"} `) : hash;
  }

  identify(cells: string[]): Named {
    const { keys, latest, parts, name } = this;
    let count = 0;
    for (const key of keys) {
      const { value, part } = key.memo.of(cells[key.index] ?? "");
      if (value !== key.value) latest[key.param] = value;
      key.value = value;
      if (value !== "") parts[count++] = part;
    }
    if (parts.length !== count) parts.length = count;
    const params = count === keys.length ? { ...latest } : this.filled();
    if (this.table.scope) return scoped(params, this.table.scope);
    if (count > 0) return { benchmark: parts.join(" "), params };
    return name === undefined ? { benchmark: "run", params } : { benchmark: name, params: { name } };
  }

  private filled(): Record<string, string> {
    const params: Record<string, string> = {};
    for (const { param, value } of this.keys) if (value !== "") params[param] = value;
    return params;
  }
}
