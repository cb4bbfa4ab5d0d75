// Splits a log into lines. A log may be coloured, redrawn by progress bars, prefixed, and too large for memory.

import stripAnsi from "strip-ansi";
import { decodeBytes, utf16Of } from "../../model/text/encoding.js";
import type { Source } from "./source.js";

/** A longer line is cut, so that a file without line ends cannot fill the memory. */
const MAX_LINE_BYTES = 2 ** 20;

/** Prefixes that are never a harness's own text. */
const SURE_PREFIXES = [
  // GitHub Actions; GitLab adds a stream tag; Jenkins uses brackets.
  /\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z\]?(?: \d\d[OE]\+?)? ?/,
  // torchrun and mpirun.
  /\[(?:rank|default)\d{1,6}\]: ?|\[\d{1,6},\d{1,6}\]<std(?:out|err)>: ?/,
];
const SURE_PREFIX = new RegExp(`(?:${SURE_PREFIXES.map(({ source }) => source).join("|")}){1,3}`, "y");
/** `gh run view --log` puts the job and the step before the time. */
const JOB_AND_STEP = new RegExp(String.raw`[^\t]{1,200}\t[^\t]{1,200}\t\ufeff?(?=${SURE_PREFIXES[0]?.source})`, "y");
const TAB_AND_YEAR = /\t\ufeff?\[?\d{4}-/;
/**
 * srun's `0: `, pdsh's `node-02: `, Compose's `bench-1 | ` and clock times. A benchmark's name may look the same, so
 * these are removed only if most lines have one.
 */
const LIKELY_PREFIX =
  /(?: {0,4}\d{1,6}:|[a-z][\w.-]{0,62}\d[\w.-]{0,62}:|[a-z][\w.-]{0,62}[-_]\d{1,4} {1,32}\||\[?(?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?\]?)(?: |$)/iy;
const SAMPLED_LINES = 50;

function without(prefix: RegExp, line: string): string {
  prefix.lastIndex = 0;
  return prefix.test(line) ? line.slice(prefix.lastIndex) : line;
}

function withoutSure(line: string): string {
  // These prefixes start with a bracket or a year, and checking for that is cheaper than running the pattern.
  return line[0] === "[" || line[4] === "-" ? without(SURE_PREFIX, line) : line;
}

/** Returns a function that removes the prefixes from a line of this block. */
function stripperFor(block: string): (line: string) => string {
  const sure =
    block.includes("\t") && TAB_AND_YEAR.test(block)
      ? (line: string) => withoutSure(without(JOB_AND_STEP, line))
      : withoutSure;
  const sample = block.split("\n", SAMPLED_LINES).map(sure).filter(Boolean);
  const prefixed = sample.filter((line) => without(LIKELY_PREFIX, line).length < line.length).length;
  return prefixed > 0.8 * sample.length ? (line) => withoutSure(without(LIKELY_PREFIX, sure(line))) : sure;
}

export function withoutPrefixes(block: string): string {
  return block.replace(/[^\r\n]+/g, stripperFor(block));
}

/** What a program printed, without its colours and the prefixes of CI and cluster logs. */
export function plainText(log: string): string {
  return withoutPrefixes(stripAnsi(log));
}

async function* utf8Chunks(source: Source): AsyncGenerator<Buffer> {
  const utf16 = utf16Of(await source.head(4));
  const decoder = utf16 && new TextDecoder(utf16);
  for await (const chunk of source.chunks()) {
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
}

/** The text in blocks of whole lines, without escape codes. A `\r` that is left is a redraw within a line. */
export async function* blocksOf(source: Source): AsyncGenerator<string> {
  const clean = (bytes: Buffer) => {
    // A log that was copied from a web page has no-break spaces.
    const text = stripAnsi(decodeBytes(bytes)).replaceAll("\u00a0", " ");
    if (!text.includes("\r")) return text;
    if (!text.includes("\n")) return text.replaceAll("\r", "\n");
    return text.includes("\r\n") ? text.replace(/\r\r?\n/g, "\n") : text;
  };
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of utf8Chunks(source)) {
    const bytes = Buffer.concat([rest, chunk]);
    const lineEnd = bytes.lastIndexOf(0x0a) + 1 || bytes.lastIndexOf(0x0d, -2) + 1;
    const cut = lineEnd || (bytes.length > MAX_LINE_BYTES ? bytes.length : 0);
    if (cut > 0) yield clean(bytes.subarray(0, cut));
    rest = bytes.subarray(cut);
  }
  if (rest.length > 0) yield clean(rest);
}

/** Where the next match of a global pattern ends, or -1. */
function nextMatch(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

/**
 * Calls `visit` for each line of a block, or only for those that match a global pattern.
 * Each redraw of a progress bar comes as a line with the same number.
 */
export function eachLine(
  block: string,
  firstLine: number,
  visit: (text: string, line: number) => void,
  only?: RegExp,
): void {
  let wanted = only ? nextMatch(only, block, 0) : 0;
  if (wanted < 0) return;
  const strip = stripperFor(block);
  for (let start = 0, line = firstLine; start < block.length && wanted >= 0; line++) {
    const found = block.indexOf("\n", start);
    const end = found < 0 ? block.length : found;
    if (wanted <= end) {
      const text = block.slice(start, end);
      if (text.includes("\r")) for (const piece of text.split("\r")) visit(strip(piece), line);
      else visit(strip(text), line);
      if (only) wanted = nextMatch(only, block, end);
    }
    start = end + 1;
  }
}

export function countLines(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
