// Names come from files that anyone may write. These keep them text wherever they are shown.

/** Control codes, line and paragraph separators, and the marks that reorder text. */
const INVISIBLE = /[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const codePoint = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** One line, with control codes spelt out. CI runners obey `##[…]` and `##vso[…]` anywhere in a line. */
export function visible(text: string): string {
  return text
    .replace(INVISIBLE, (character) => NAMED[character] ?? codePoint(character))
    .replace(/##(?=\w{0,12}\[)/g, "#\\#");
}

/** GitHub's runner takes a line that starts with `::` for a command. */
export function notACommand(line: string): string {
  return line.trimStart().startsWith("::") ? line.replace("::", "\\::") : line;
}

/** JSON that parses to the same value, and is safe to print. */
export function inertJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#\w{0,12}\[)/g,
    codePoint,
  );
}

/** Markdown prose. A word joiner after `@`, `#` and `:` stops mentions, references and emoji, which a backslash does not. */
export function markdownText(text: string): string {
  return visible(text)
    .replace(/[\\`*_[\]|~$]/g, "\\$&")
    .replace(/[&<>]/g, (character) => ({ "&": "&amp;", "<": "&lt;" })[character] ?? "&gt;")
    .replace(/[@#](?=\w)|:(?=[\w:/+-])|\bwww(?=\.)/g, "$&\u2060");
}

/** A Markdown code span, within which nothing is markup. In a table, `|` would still end the cell. */
export function markdownCode(text: string, inTable = false): string {
  if (text === "") return "";
  const shown = visible(text);
  // No spelling of a backslash before a pipe is safe in a code span in every renderer.
  if (inTable && shown.includes("\\|")) return markdownText(text);
  const longestRun = (shown.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const [fence, padding] = ["`".repeat(longestRun + 1), longestRun > 0 ? " " : ""];
  return fence + padding + (inTable ? shown.replaceAll("|", "\\|") : shown) + padding + fence;
}

/** Text or an attribute's value, in HTML or SVG. XML refuses lone surrogates and the last two code points. */
export function markupText(text: string): string {
  return text
    .replace(INVISIBLE, (character) => NAMED[character] ?? codePoint(character))
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
