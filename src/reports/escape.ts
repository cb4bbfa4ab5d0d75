// Benchmark names come from untrusted files. These functions keep such text from acting as markup or commands.

import { codePoint } from "../model/text/output.js";

/** Control codes, line and paragraph separators, and the marks that reorder text. */
const INVISIBLE = /[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Makes a user's text inert in one kind of report. */
export type Escape = (text: string) => string;

const speltOut = (text: string) => text.replace(INVISIBLE, (character) => NAMED[character] ?? codePoint(character));

/** The text as one line with control codes spelt out. It also escapes `##[` and `##vso[`, which CI runners obey. */
export function visible(text: string): string {
  return speltOut(text).replace(/##(?=\w{0,12}\[)/g, "#\\#");
}

/** Escapes a leading `::`, which GitHub's runner would treat as a workflow command. */
export function notACommand(line: string): string {
  return line.trimStart().startsWith("::") ? line.replace("::", "\\::") : line;
}

/** A whole line of a terminal or a CI log. */
export const logLine: Escape = (text) => notACommand(visible(text));

/** Escapes Markdown prose. A backslash does not stop mentions, references or emoji, so they get a word joiner. */
export function markdownText(text: string): string {
  return visible(text)
    .replace(/[\\`*_[\]|~$]/g, "\\$&")
    .replace(/[&<>]/g, (character) => ({ "&": "&amp;", "<": "&lt;" })[character] ?? "&gt;")
    .replace(/[@#](?=\w)|:(?=[\w:/+-])|\bwww(?=\.)/g, "$&\u2060");
}

const longestBackticks = (text: string) =>
  (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);

/** Wraps text in a Markdown code span. In a table it also escapes `|`, which would otherwise end the cell. */
export function markdownCode(text: string, inTable = false): string {
  if (text === "") return "";
  const shown = visible(text);
  // Renderers disagree about a backslash before a pipe in a code span, so such text is escaped as prose.
  if (inTable && shown.includes("\\|")) return markdownText(text);
  const longestRun = longestBackticks(shown);
  const [fence, padding] = ["`".repeat(longestRun + 1), longestRun > 0 ? " " : ""];
  return fence + padding + (inTable ? shown.replaceAll("|", "\\|") : shown) + padding + fence;
}

/** A fenced block of code, which no line of it can close. */
export function markdownBlock(lines: string[], language = "text"): string {
  const code = lines.map(logLine).join("\n");
  const fence = "`".repeat(Math.max(3, longestBackticks(code) + 1));
  return `${fence}${language}\n${code}\n${fence}`;
}

/** Escapes text or an attribute for HTML and SVG. Lone surrogates, U+FFFE and U+FFFF are replaced, as XML requires. */
export function markupText(text: string): string {
  return speltOut(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes one of our own sentences, in which commands stand between backticks. */
export function withCommands(sentence: string, code: Escape, text: Escape): string {
  return sentence
    .split("`")
    .map((part, at) => (at % 2 === 1 ? code(part) : text(part)))
    .join("");
}

/** One argument of a command to paste into a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w./@:=+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
