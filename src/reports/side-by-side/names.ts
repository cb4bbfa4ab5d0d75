// Short names for files and configurations. Two that differ never get the same one.

import type { LinedUp } from "../../model/side-by-side.js";
import { namingOf } from "../naming.js";

/** A name up to this long reads better whole. */
const SHORT = 40;

const distinct = (names: string[]) => new Set(names).size;

/** How many leading parts all have in common. Each keeps at least one. */
function sharedParts(names: string[][]): number {
  const [first = []] = names;
  let count = 0;
  while (count < first.length && names.every((parts) => parts.length > count + 1 && parts[count] === first[count]))
    count++;
  return count;
}

/** Base names if they differ, else the paths below the folder that all share. */
export function fileNames(paths: string[]): string[] {
  const parts = paths.map((path) => (path === "-" ? ["standard input"] : path.split(/(?<=[/\\])(?=[^/\\])/)));
  const bases = parts.map((path) => path.at(-1) ?? "");
  const shared = sharedParts(parts);
  const byBase = distinct(bases) === distinct(paths) && !bases.some((base) => base.includes("*"));
  const names = byBase ? bases : parts.map((path) => path.slice(shared).join(""));
  return distinct(names) === names.length ? names : names.map((name, at) => `${name} (${at + 1})`);
}

const bare = (part: string) => part.replace(/([ /[-]|::)$/, "");

/** The closing bracket may have gone with a shared word. */
const closed = (name: string) => (name.lastIndexOf("[") > name.lastIndexOf("]") ? `${name}]` : name);

/** Words that every name has, anywhere. A bare number means nothing without its place, so it stays. */
function sharedWords(names: string[][]): Set<string> {
  const words = (names[0] ?? []).map(bare).filter((word) => /\p{L}/u.test(word));
  return new Set(words.filter((word) => names.every((parts) => parts.some((part) => bare(part) === word))));
}

/** Long names without what all share, as far as they stay apart. */
function trimmed(names: string[]): { names: string[]; shared: string[] } {
  if (names.length < 2 || names.every((name) => name.length <= SHORT)) return { names, shared: [] };
  // A hyphen before a digit may be a minus.
  const parts = names.map((name) => name.split(/(?<=[ /[]|::)|(?<=-)(?=\D)/));
  const words = sharedWords(parts);
  const short = parts.map((name) => closed(bare(name.filter((part) => !words.has(bare(part))).join(""))));
  if (distinct(["", ...short]) > names.length) return { names: short, shared: [...words] };
  const start = sharedParts(parts);
  const prefix = parts[0]?.slice(0, start).join("") ?? "";
  return { names: names.map((name) => name.slice(prefix.length)), shared: prefix ? [`${prefix}…`] : [] };
}

/** Each benchmark's short name, and what the short names leave out. */
export function configurationNames(rows: Pick<LinedUp, "benchmark" | "params">[]): {
  names: Map<string, string>;
  shared: string[];
} {
  const configurations = [...new Map(rows.map((row) => [row.benchmark, row])).values()];
  const whole = configurations.map(({ benchmark }) => benchmark);
  const naming = namingOf(configurations);
  const labels = configurations.map(naming.label);
  const byParams = distinct(labels) === whole.length;
  const { names, shared } = trimmed(byParams ? labels : whole);
  return {
    names: new Map(whole.map((benchmark, at) => [benchmark, names[at] ?? benchmark])),
    shared: [...shared, ...(byParams ? naming.shared : [])],
  };
}
