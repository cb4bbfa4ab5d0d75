// Shortens the names of benchmarks and files to what tells them apart.

import type { SideBySideRow } from "../model/analyses/side-by-side.js";
import { groupBy } from "../model/group.js";
import { namePart, paramOf, paramOrder, sharedStart } from "../model/names.js";

/** With more varying parameters than this, a table shows names instead of a column for each. */
const MAX_PARAM_COLUMNS = 12;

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
  /** The row's short name as one string. */
  label(row: Named): string;
}

const spelled = (param: string, value: string) => (param === "name" ? value : namePart(param, value));

function sharedParams(rows: Named[]): Map<string, string> {
  let shared = Object.entries(rows[0]?.params ?? {});
  for (const { params } of rows) {
    if (shared.some(([param, value]) => params?.[param] !== value)) {
      shared = shared.filter(([param, value]) => params?.[param] === value);
    }
  }
  return new Map(shared.sort(([a], [b]) => paramOrder(a, b)));
}

/** Whether the parameters account for the whole name. Only then can they be shown in its place. */
function spelledByParams({ benchmark, params }: Named): boolean {
  const parts = Object.entries(params ?? {}).map(([param, value]) => spelled(param, value));
  return parts.every((part) => benchmark.includes(part)) && parts.join(" ").length === benchmark.length;
}

/** The length of a prefix such as `torch.` or `QuantType.`, if every value has it. */
function namespaceLength(rows: Named[], param: string): number {
  const valueIn = (row?: Named) => paramOf(row?.params, param);
  const prefix = /^(torch|[A-Z][a-z]+[A-Z][a-z]+)\.(?=[A-Za-z])/.exec(valueIn(rows.find(valueIn)) ?? "")?.[0];
  return prefix && rows.every((row) => valueIn(row)?.startsWith(prefix) ?? true) ? prefix.length : 0;
}

/** A page and a chart show a run of spaces as one, and none at either end. Half of a cut character is a box. */
const asShown = (name: string) =>
  name
    .replace(/\s{2,}/g, " ")
    .replace(/\p{Cs}/gu, "\ufffd")
    .trim();

/** Whether a reader can tell all of these names apart. */
export function areDistinct(names: string[]): boolean {
  return new Set(names.map(asShown)).size === names.length;
}

const WHOLE_NAMES: Naming = {
  shared: [],
  headers: ["benchmark"],
  cells: ({ benchmark }) => [benchmark],
  label: ({ benchmark }) => benchmark,
};

/** How to name the `shown` rows, given `all` that were compared. */
export function namingOf(all: Named[], shown: Named[] = all): Naming {
  const naming = namingByParams(all, shown);
  if (naming === WHOLE_NAMES) return naming;
  const benchmarks = [...new Map(shown.map((row) => [row.benchmark, row])).values()];
  return areDistinct(benchmarks.map((row) => naming.cells(row).join("\0"))) ? naming : WHOLE_NAMES;
}

function namingByParams(all: Named[], shown: Named[]): Naming {
  if (shown.length === 0 || !shown.every(spelledByParams)) return WHOLE_NAMES;
  const shared = sharedParams(all);
  const params = new Set(shown.flatMap((row) => Object.keys(row.params ?? {})));
  // With one benchmark every parameter is shared, so its `name`, or else its whole name, is shown anyway.
  if ([...params].every((param) => shared.has(param)) && !shared.delete("name")) return WHOLE_NAMES;
  const varying = [...params].filter((param) => !shared.has(param)).sort(paramOrder);
  const prefixes = varying.map((param) => (param === "name" ? 0 : namespaceLength(all, param)));
  const label = (row: Named) =>
    varying
      .flatMap((param, at) => {
        const value = paramOf(row.params, param)?.slice(prefixes[at]);
        return value === undefined ? [] : spelled(param, value);
      })
      .join(" ") || row.benchmark;
  const said = [...shared].map(([param, value]) => namePart(param, value));
  if (varying.length > MAX_PARAM_COLUMNS)
    return { shared: said, headers: ["benchmark"], cells: (row) => [label(row)], label };
  return {
    shared: said,
    headers: varying.map((param) => (param === "name" ? "benchmark" : param)),
    cells: (row) => varying.map((param, at) => paramOf(row.params, param)?.slice(prefixes[at]) ?? ""),
    label,
  };
}

/** Names are not trimmed if none is longer than this. */
const SHORT = 40;

const distinct = (names: string[]) => new Set(names).size;

/** Counts the leading parts that all names have in common, leaving each name at least one part. */
function sharedParts(names: string[][]): number {
  const [first = []] = names;
  let count = 0;
  while (count < first.length && names.every((parts) => parts.length > count + 1 && parts[count] === first[count]))
    count++;
  return count;
}

/** Short names for files: their base names if those differ, and otherwise their paths below the common folder. */
export function fileNames(paths: string[]): string[] {
  const parts = paths.map((path) => (path === "-" ? ["standard input"] : path.split(/(?<=[/\\])(?=[^/\\])/)));
  const bases = parts.map((path) => path.at(-1) ?? "");
  const shared = sharedParts(parts);
  const byBase = distinct(bases) === distinct(paths) && !bases.some((base) => base.includes("*"));
  const names = byBase ? bases : parts.map((path) => path.slice(shared).join(""));
  return distinct(names) === names.length ? names : names.map((name, at) => `${name} (${at + 1})`);
}

const bare = (part: string) => part.replace(/([ /[-]|::)$/, "");

/** Restores a closing bracket that was removed together with a shared word. */
const closed = (name: string) => (name.lastIndexOf("[") > name.lastIndexOf("]") ? `${name}]` : name);

/** The words that occur in every name. Bare numbers are excluded, since their meaning depends on their position. */
function sharedWords(names: string[][]): Set<string> {
  const words = (names[0] ?? []).map(bare).filter((word) => /\p{L}/u.test(word));
  return new Set(words.filter((word) => names.every((parts) => parts.some((part) => bare(part) === word))));
}

/** Removes the words or the prefix that long names share, provided that the names stay distinct. */
function trimmed(names: string[]): { names: string[]; shared: string[] } {
  if (names.length < 2 || names.every((name) => name.length <= SHORT)) return { names, shared: [] };
  // A hyphen before a digit may be a minus sign, so the name is not split there.
  const parts = names.map((name) => name.split(/(?<=[ /[]|::)|(?<=-)(?=\D)/));
  const words = sharedWords(parts);
  const short = parts.map((name) => closed(bare(name.filter((part) => !words.has(bare(part))).join(""))));
  if (areDistinct(["", ...short])) return { names: short, shared: [...words] };
  const start = sharedParts(parts);
  const prefix = parts[0]?.slice(0, start).join("") ?? "";
  const ends = names.map((name) => name.slice(prefix.length));
  return prefix && areDistinct(["", ...ends]) ? { names: ends, shared: [`${prefix}…`] } : { names, shared: [] };
}

/** Returns a distinct short name for each benchmark, and the shared parts that the short names omit. */
export function shortNames(rows: Pick<SideBySideRow, "benchmark" | "params">[]): {
  names: Map<string, string>;
  shared: string[];
} {
  const benchmarks = [...new Map(rows.map((row) => [row.benchmark, row])).values()];
  const whole = benchmarks.map(({ benchmark }) => benchmark);
  const naming = namingOf(benchmarks);
  const labels = benchmarks.map(naming.label);
  const byParams = areDistinct(labels);
  const { names, shared } = trimmed(byParams ? labels : whole);
  return {
    names: new Map(whole.map((benchmark, at) => [benchmark, names[at] ?? benchmark])),
    shared: [...shared, ...(byParams ? naming.shared : [])],
  };
}

/** A name longer than this would take over a chart. */
const LONGEST = 240;

/** Each of these names, cut to the stretch from just before the first place where it differs from its nearest neighbour. */
function differingParts(names: string[]): Map<string, string> {
  const sorted = names.toSorted();
  return new Map(
    sorted.map((name, at) => {
      const start = Math.max(sharedStart(name, sorted[at - 1] ?? ""), sharedStart(name, sorted[at + 1] ?? ""));
      return [name, name.slice(Math.max(0, start - LONGEST / 8), start + LONGEST / 8)];
    }),
  );
}

/** Cuts the middle out of very long names. Those that would then look alike keep where they differ, or else stay whole. */
export function cutApart(names: string[]): string[] {
  const cut = (name: string, middle = "") => `${name.slice(0, LONGEST / 3)}…${middle}${name.slice(-LONGEST / 3)}`;
  const long = [...new Set(names.filter(({ length }) => length > LONGEST))];
  if (long.length === 0) return names;
  const short = new Map<string, string>();
  for (const alike of groupBy(long, (name) => asShown(cut(name))).values()) {
    const cuts = [...differingParts(alike)].map(
      ([name, part]) => [name, cut(name, alike.length > 1 ? `${part}…` : "")] as const,
    );
    if (areDistinct(cuts.map(([, text]) => text))) for (const [name, text] of cuts) short.set(name, text);
  }
  return names.map((name) => short.get(name) ?? name);
}
