// Shortens names to what tells them apart.

import { namePart, paramOf, paramOrder } from "../model/names.js";

/** With more varying parameters than this, a table shows names instead of a column for each. */
const MOST_PARAM_COLUMNS = 12;

interface Named {
  benchmark: string;
  params?: Record<string, string>;
}

export interface Naming {
  /** `param=value` for each parameter that every row has. */
  shared: string[];
  /** The headers of the columns that name a row. */
  headers: string[];
  cells(row: Named): string[];
  /** The same in one piece. */
  label(row: Named): string;
}

function sharedParams(rows: Named[]): Map<string, string> {
  let shared = Object.entries(rows[0]?.params ?? {});
  for (const { params } of rows) {
    if (shared.some(([param, value]) => params?.[param] !== value)) {
      shared = shared.filter(([param, value]) => params?.[param] === value);
    }
  }
  return new Map(shared.sort(([a], [b]) => paramOrder(a, b)));
}

/** Parameters may stand for a name only if they spell all of it. */
function spelledByParams({ benchmark, params }: Named): boolean {
  const parts = Object.entries(params ?? {}).map(([param, value]) =>
    param === "name" ? value : namePart(param, value),
  );
  return parts.every((part) => benchmark.includes(part)) && parts.join(" ").length === benchmark.length;
}

/** The length of a prefix such as `torch.` or `QuantType.`, if every value has it. */
function namespaceLength(values: string[]): number {
  const prefix = /^(torch|[A-Z][a-z]+[A-Z][a-z]+)\.(?=[A-Za-z])/.exec(values[0] ?? "")?.[0] ?? "";
  return values.every((value) => value.startsWith(prefix)) ? prefix.length : 0;
}

const WHOLE_NAMES: Naming = {
  shared: [],
  headers: ["benchmark"],
  cells: ({ benchmark }) => [benchmark],
  label: ({ benchmark }) => benchmark,
};

/** How to name the `shown` rows, given `all` that were compared. */
export function namingOf(all: Named[], shown: Named[] = all): Naming {
  if (shown.length === 0 || !shown.every(spelledByParams)) return WHOLE_NAMES;
  const shared = sharedParams(all);
  const params = new Set(shown.flatMap((row) => Object.keys(row.params ?? {})));
  // A lone benchmark shares everything with itself, and still needs a name.
  if ([...params].every((param) => shared.has(param))) {
    if (!shared.delete("name")) return WHOLE_NAMES;
  }
  const varying = [...params].filter((param) => !shared.has(param)).sort(paramOrder);
  const part = (param: string, value: string) => (param === "name" ? value : namePart(param, value));
  const label = (row: Named) =>
    varying
      .flatMap((param) => {
        const value = paramOf(row.params, param);
        return value === undefined ? [] : part(param, value);
      })
      .join(" ") || row.benchmark;
  const said = [...shared].map(([param, value]) => namePart(param, value));
  if (varying.length > MOST_PARAM_COLUMNS)
    return { shared: said, headers: ["benchmark"], cells: (row) => [label(row)], label };
  const prefixes = varying.map((param) =>
    param === "name" ? 0 : namespaceLength(shown.flatMap((row) => paramOf(row.params, param) ?? [])),
  );
  return {
    shared: said,
    headers: varying.map((param) => (param === "name" ? "benchmark" : param)),
    cells: (row) => varying.map((param, at) => paramOf(row.params, param)?.slice(prefixes[at]) ?? ""),
    label,
  };
}
