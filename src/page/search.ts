// What the text in a table's filter matches.

import { escapeRegExp } from "../model/names.js";

/** A row as the filter sees it. */
export interface Searchable {
  /** The names that the row goes by: as it is shown, and in full. */
  names: string[];
  /** Its names, and whatever else it can be found by. */
  text: string;
}

const folded = (text: string) => text.toLowerCase().replace(/\s+/g, " ").trim();

export function searchable(names: string[], others: string[] = []): Searchable {
  return { names: names.map(folded), text: folded([...names, ...others].join(" ")) };
}

/** A term is a word, `param="a value"`, or the `· metric` that ends a row's name. */
const TERMS = /(?:· )?(?:[^ "]|"[^"]*"|")+/g;

function patternOf(term: string, rows: Searchable[]): RegExp {
  const literal = escapeRegExp(term);
  const named = /^(· |[^=]+=.)/.test(term);
  // `dtype=bf16` must not find `q_dtype=bf16`, nor 16 find 216, nor `token=1` find 16 or 1.5.
  const start = named ? "(?<!\\w)" : /^[\d.]+$/.test(term) ? "(?<!\\d)" : "";
  const end = /(^|[=:/])-?[\d.]*\d$/.test(term) ? "(?!\\.?\\d)" : "";
  const whole = new RegExp(`${start}${literal}(?![^ ,\\]])`);
  // A value that no row has is taken to be still half typed.
  return named && rows.some(({ text }) => whole.test(text)) ? whole : new RegExp(start + literal + end);
}

/** The rows that have every term of the query. A query in quotes finds the rows of exactly that name. */
export function found<T extends Searchable>(rows: T[], query: string): T[] {
  const wanted = folded(query);
  const quoted = /^"(.+)"$/.exec(wanted)?.[1];
  const exact = quoted === undefined ? [] : rows.filter(({ names }) => names.includes(quoted));
  if (exact.length > 0) return exact;
  const patterns = (wanted.match(TERMS) ?? []).map((term) => patternOf(term, rows));
  return rows.filter(({ text, names }) => patterns.every((pattern) => pattern.test(text)) || names.includes(wanted));
}
