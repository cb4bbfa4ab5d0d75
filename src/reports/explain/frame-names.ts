// Shortens the names of functions and kernels, whose template arguments can fill a screen.

import { groupBy } from "../../model/group.js";

/** A namespace, a word, or the punctuation between words. A mangled name has no words, so it is cut into pieces. */
const TOKEN = /^void |(?:\(anonymous namespace\)|\w{1,40})::|[\p{L}\p{N}]{1,20}|, |./gsu;
/** Names that still look alike after showing this many differences are numbered. */
const MOST_DIFFERENCES = 6;

interface Name {
  whole: string;
  tokens: string[];
  /** The positions of the tokens that are shown. */
  kept: Set<number>;
}

const isQualifier = (token: string) => token === "void " || token.endsWith("::");

/** Keeps the start of a template, which names the kernel, and both ends of any other name. */
function cut(whole: string, most: number): Name {
  const tokens = whole.match(TOKEN) ?? [];
  if (whole.length <= most) return { whole, tokens, kept: new Set(tokens.keys()) };
  const telling = [...tokens.keys()].filter((at) => !isQualifier(tokens[at] ?? ""));
  const within = (positions: number[], room: number) => {
    let length = 0;
    return positions.filter((at) => {
      length += tokens[at]?.length ?? 0;
      return length <= room;
    });
  };
  const tail = whole.includes("<") ? 0 : most >> 1;
  return { whole, tokens, kept: new Set([...within(telling, most - tail), ...within(telling.toReversed(), tail)]) };
}

function written({ tokens, kept }: Name): string {
  const parts = tokens.map((token, at) => (kept.has(at) ? token : isQualifier(token) ? "" : "…"));
  return parts.join("").replace(/…+/g, "…");
}

/** Shows, in each of several names that look alike, the first word at which they part. */
function showDifference(alike: Name[]): void {
  const first = alike[0]?.tokens ?? [];
  let parting = 0;
  while (parting < first.length && alike.every(({ tokens }) => tokens[parting] === first[parting])) parting++;
  for (const { tokens, kept } of alike) {
    let [start, end] = [parting, parting];
    const inWord = (at: number) => Math.abs(at - parting) <= 4 && /^\w+$/.test(tokens[at] ?? "");
    while (inWord(start - 1)) start--;
    while (inWord(end + 1)) end++;
    for (let at = start; at <= end; at++) kept.add(at);
  }
}

/** Returns a function that cuts each of `names` to about `most` characters, so that no two of them look alike. */
export function frameNamer(names: Iterable<string>, most = 60): (name: string) => string {
  const all = new Set(names);
  const long = [...all].filter((name) => name.length > most).map((name) => cut(name, most));
  const short = new Map<string, string>();
  const settle = (group: Name[], differences: number) => {
    for (const [text, alike] of groupBy(group, written)) {
      if (alike.length > 1 && differences < MOST_DIFFERENCES) {
        showDifference(alike);
        settle(alike, differences + 1);
        continue;
      }
      let number = 1;
      for (const { whole } of alike) {
        let name = text;
        while (name !== whole && all.has(name)) name = `${text} (${++number})`;
        all.add(name);
        short.set(whole, name);
      }
    }
  };
  settle(long, 0);
  return (name) => short.get(name) ?? name;
}
