// A lenient JSON parser, and accessors that never throw on an unexpected shape.

import { messageOf, PacegateError } from "../../model/error.js";
import { MAX_JSON_DEPTH } from "../../model/size-limits.js";
import { countLines } from "./lines.js";

export type JsonObject = Record<string, unknown>;

export interface JsonDocument {
  value: unknown;
  line: number;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether a value is a whole number, zero or more. */
export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The entries of an array, each as an object. */
export function asObjects(value: unknown): JsonObject[] {
  return asArray(value).map(asObject);
}

/** The entries of an array, or the value alone: JSON Lines has one entry in each document. */
export function asEntries(value: unknown): JsonObject[] {
  return asObjects(Array.isArray(value) ? value : [value]);
}

/** A finite number, which may be written as a string. Null for anything else. */
export function asNumber(value: unknown): number | null {
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : null;
}

/** An array's numbers, with NaN in place of anything else. */
export function asNumbers(value: unknown): number[] {
  return asArray(value).map((entry) => asNumber(entry) ?? Number.NaN);
}

/** A string, number or boolean as text. Undefined for anything else, and for the empty string. */
export function asText(value: unknown): string | undefined {
  return ["string", "number", "boolean"].includes(typeof value) && value !== "" ? String(value) : undefined;
}

/** Whether this is an object with all of these keys. */
export function has<Key extends string>(value: unknown, ...keys: Key[]): value is JsonObject & Record<Key, unknown> {
  return isObject(value) && keys.every((key) => Object.hasOwn(value, key));
}

/** Strict JSON. Undefined for text that is not valid. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Looks past the first bracket, since a log line such as `[rank0]` or `[2026-01-05]` starts with one too. */
export function startsAsJson(text: string): boolean {
  return /^\s*(\{\s*("|\}|\/[/*]|$)|\[\s*([[{\]]|\/[/*]|$))/.test(text.slice(0, 4096));
}

// The closing quote is optional, so that a truncated file is scanned once and not once for every quote.
const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"?`;
const COMMENT = new RegExp(String.raw`${STRING}|\/\/.*|\/\*[^]*?(?:\*\/|$)`, "g");
const NOT_JSON = new RegExp(String.raw`${STRING}|-?\b(?:NaN|nan|Infinity|inf)\b|,(?=\s*[\]}])`, "g");
const BRACKET = new RegExp(String.raw`${STRING}|[[\]{}]`, "g");

/** Rewrites Python's NaN and Infinity, comments and trailing commas. Line numbers stay as they were. */
function repaired(text: string): string {
  return text
    .replace(COMMENT, (token) => (token.startsWith('"') ? token : token.replace(/.+/g, "")))
    .replace(NOT_JSON, (token) => {
      if (token.startsWith('"')) return token;
      if (token === ",") return "";
      return /nan/i.test(token) ? "null" : token.replace(/\w+/, "1e999");
    });
}

/** Replaces Python's NaN and Infinity by a zero of the same length, so that every offset stays valid. */
export function withPlainNumbers(text: string): string {
  return text.replace(NOT_JSON, (token) => (/^[",]/.test(token) ? token : "0.".padEnd(token.length, "0")));
}

/** Yields the end of each top-level value. A harness that appends its results writes several to one file. */
function* documentEnds(text: string): Generator<number> {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(BRACKET)) {
    if (token === "{" || token === "[") depth++;
    else if ((token === "}" || token === "]") && --depth === 0) yield index + 1;
  }
  yield text.length;
}

function syntaxError(error: unknown, text: string, file: string, firstLine: number): PacegateError {
  const message = messageOf(error);
  // V8's message gives a position, or quotes ten characters on each side of it. With neither, the text ended early.
  const position = /at position (\d+)/.exec(message)?.[1];
  const [, before, around] = /^Unexpected token .*?, (\.\.\.)?"(.*)"/s.exec(message) ?? [];
  const found = around === undefined ? text.length : text.indexOf(around) + (before ? 10 : 0);
  const at = position === undefined ? found : Number(position);
  const cause =
    at >= text.length
      ? "the JSON is cut short. Check that it was written and copied to its end."
      : `this is not valid JSON, near ${JSON.stringify(text.slice(at, at + 20))}. Correct it, or write the file again.`;
  return new PacegateError(cause, { file, line: firstLine + countLines(text, at) });
}

function parseEach(text: string, file: string): JsonDocument[] {
  const documents: JsonDocument[] = [];
  let [start, line] = [0, 1];
  for (const end of documentEnds(text)) {
    const piece = text.slice(start, end);
    const body = piece.trim();
    const firstLine = line + countLines(piece, piece.length - piece.trimStart().length);
    try {
      if (body !== "") documents.push({ value: JSON.parse(body), line: firstLine });
    } catch (error) {
      throw syntaxError(error, body, file, firstLine);
    }
    [start, line] = [end, line + countLines(piece)];
  }
  return documents;
}

/** Where the text first nests past the limit, or -1. Parsing would take 40 bytes of memory for each bracket. */
function tooDeepAt(text: string): number {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (inString) {
      if (char === "\\") at++;
      else if (char === '"' || char === "\n") inString = false;
    } else if (char === '"') inString = true;
    else if (char === "]" || char === "}") depth = Math.max(depth - 1, 0);
    else if ((char === "[" || char === "{") && ++depth > MAX_JSON_DEPTH) return at;
  }
  return -1;
}

/** Whether the first value ends within this text. */
export function holdsWholeValue(text: string): boolean {
  const [end = 0] = documentEnds(text);
  return end < text.length;
}

/** The fast path for strict JSON Lines, where each line is one value. Undefined for any other text. */
function parseLines(text: string): JsonDocument[] | undefined {
  const documents: JsonDocument[] = [];
  try {
    for (let start = 0, line = 1; start < text.length; line++) {
      const end = text.indexOf("\n", start) + 1 || text.length;
      if (text[start] === "{") documents.push({ value: JSON.parse(text.slice(start, end)), line });
      else if (text[start] !== "\n") return undefined;
      start = end;
    }
  } catch {
    return undefined;
  }
  return documents;
}

/** Parses one JSON document, or several in a row. */
export function parseJson(text: string, file: string): JsonDocument[] {
  const deep = tooDeepAt(text);
  if (deep >= 0) {
    const message = `the JSON is nested more than ${MAX_JSON_DEPTH} deep, which is the limit. Flatten it.`;
    throw new PacegateError(message, { file, line: 1 + countLines(text, deep) });
  }
  try {
    return [{ value: JSON.parse(text), line: 1 }];
  } catch {
    return parseLines(text) ?? parseEach(repaired(text), file);
  }
}
