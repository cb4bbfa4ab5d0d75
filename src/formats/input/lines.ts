// Logs as they really are: coloured, redrawn, prefixed, and too large to hold.

import { decodeBytes, utf16Of } from "../../model/encoding.js";
import type { Source } from "./source.js";

/** A longer line is cut, so that a file without line ends cannot fill the memory. */
const MAX_LINE_BYTES = 2 ** 20;

const ESCAPES = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([0-Z])/g;

/** Prefixes that are never a harness's own text, in the order in which they nest. */
const SURE_PREFIXES = [
  // GitHub Actions, downloaded or from `gh run view --log`; GitLab adds a stream tag; Jenkins uses brackets.
  /(?:[^\t\n]{1,200}\t[^\t\n]{1,200}\t\ufeff?)?\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z\]?(?: \d\d[OE]\+?)? ?/,
  // torchrun and mpirun.
  /\[(?:rank|default)\d{1,6}\]: ?|\[\d{1,6},\d{1,6}\]<std(?:out|err)>: ?/,
];
/** srun's `0: `, pdsh's `node-02: `, Compose's `bench-1 | ` and clock times. A benchmark may be called so too, so most lines must have one. */
const LIKELY_PREFIX =
  /^(?: {0,4}\d{1,6}:|[a-z][\w.-]{0,62}\d[\w.-]{0,62}:|[a-z][\w.-]{0,62}[-_]\d{1,4} {1,32}\||\[?(?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?\]?)(?: |$)/gim;
const SURE_PREFIX = new RegExp(`^(?:${SURE_PREFIXES.map(({ source }) => source).join("|")}){1,3}`, "gm");

export function withoutEscapes(text: string): string {
  return text.includes("\x1b") ? text.replace(ESCAPES, "") : text;
}

export function withoutPrefixes(block: string): string {
  const bare = block.replace(SURE_PREFIX, "");
  const lines = bare.slice(0, 8192).split("\n").filter(Boolean);
  const prefixed = lines.filter((line) => line.search(LIKELY_PREFIX) === 0).length;
  return prefixed > 0.8 * lines.length ? bare.replace(LIKELY_PREFIX, "").replace(SURE_PREFIX, "") : bare;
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
    const text = withoutEscapes(decodeBytes(bytes));
    if (!text.includes("\r")) return text;
    return text.includes("\n") ? text.replaceAll("\r\r\n", "\n").replaceAll("\r\n", "\n") : text.replaceAll("\r", "\n");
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

/** Calls `visit` for each line of a block. Each redraw of a progress bar comes as a line with the same number. */
export function eachLine(block: string, firstLine: number, visit: (text: string, line: number) => void): void {
  const lines = withoutPrefixes(block).split("\n");
  if (block.endsWith("\n")) lines.pop();
  const redrawn = block.includes("\r");
  for (const [offset, text] of lines.entries()) {
    if (redrawn) for (const piece of text.split("\r")) visit(piece, firstLine + offset);
    else visit(text, firstLine + offset);
  }
}

export function countLines(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
