// Finds the commands in a comment, and parses them. No text from a comment reaches a shell.

import { RUN_ALIAS } from "../ci/names.js";
import { markdownCode } from "../reports/escape.js";
import { defaultOptions, RUN_OPTIONS, type RunOptions } from "./options.js";

const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?!.*`)|~{3,})/;
const HTML_BLOCK = /<!--|<(pre|code|blockquote)[\s>]/gi;

/** If this line starts a code block, a quote or an HTML comment, returns a pattern for the line that ends it. */
function endOf(line: string): RegExp | undefined {
  const fence = FENCE.exec(line)?.[1];
  if (fence) return new RegExp(`^ {0,3}${fence[0]}{${fence.length},}\\s*$`);
  // In Markdown a quote continues until a blank line, even on lines without `>`.
  if (/^ {0,3}>/.test(line)) return /^\s*$/;
  const prose = line.replace(/`[^`]*`/g, "");
  const tag = [...prose.matchAll(HTML_BLOCK)].at(-1);
  if (!tag) return undefined;
  const end = new RegExp(tag[1] ? `</${tag[1]}>` : "-->", "i");
  return end.test(prose.slice(tag.index)) ? undefined : end;
}

/** The lines of a comment that are outside code blocks, quotes and HTML comments. */
function unquotedLines(body: string): string[] {
  const unquoted: string[] = [];
  let end: RegExp | undefined;
  let inQuote = false;
  for (const line of body.split(/\r\n?|\n/)) {
    // A fence ends a quote as a blank line does.
    if (inQuote && FENCE.test(line)) end = undefined;
    if (end) {
      if (end.test(line)) end = undefined;
      continue;
    }
    unquoted.push(line);
    end = endOf(line);
    inQuote = /^ {0,3}>/.test(line);
  }
  return unquoted;
}

function after(word: string, line: string): string | undefined {
  const rest = line.slice(word.length);
  return line.startsWith(word) && /^(\s|$)/.test(rest) ? rest.trim() : undefined;
}

/** Each command of a comment, without its prefix: `run --suite a`. */
export function findCommands(body: string, prefix: string): string[] {
  return unquotedLines(body).flatMap((line) => {
    const [plain, aliased] = [after(prefix, line), after(RUN_ALIAS, line)];
    if (aliased === undefined) return plain ?? [];
    // The alias implies `run`. But if the prefix is configured to be the alias, any command may follow it.
    const hasVerb = plain === undefined ? /^run(\s|$)/.test(aliased) : /^(?![\da-f]+(\s|$))[a-z]/.test(aliased);
    return hasVerb ? aliased : `run ${aliased}`.trim();
  });
}

/** A command that is not obeyed. The message is Markdown, for the reply. */
export class Refusal extends Error {}

/** A command that could not be parsed. The reply includes the help. */
export class Misuse extends Refusal {}

export type Command = { commit?: string } & (
  | { verb: "run"; options: RunOptions }
  | { verb: "skip" | "waive"; reason: string }
  | { verb: "kill" | "reuse-pipeline" | "help" }
);

const MAX_CHARACTERS = 1000;
const COMMIT = /^[\da-f]{7,64}$/i;
/** Quotes count only around a whole word, so an apostrophe is plain text. Phones type curly quotes. */
const WORD = /(--[\w-]+)=|"([^"]*)"(?!\S)|“([^”]*)”(?!\S)|'([^']*)'(?!\S)|\S+/g;

const shown = (word: string) => markdownCode(word.slice(0, 80)) || "An empty word";

function wordsOf(line: string): string[] {
  return [...line.matchAll(WORD)].map(([whole, ...parts]) => parts.find((part) => part !== undefined) ?? whole);
}

/** Removes the commit from `words` and returns it: `--commit SHA` anywhere, or a bare SHA as the first word. */
function takeCommit(words: string[]): string | undefined {
  const at = words.indexOf("--commit");
  if (at < 0) return COMMIT.test(words[0] ?? "") ? words.shift()?.toLowerCase() : undefined;
  const [, commit = ""] = words.splice(at, 2);
  if (!COMMIT.test(commit)) throw new Misuse("`--commit` takes a commit's hash, or at least 7 digits of it.");
  if (words.includes("--commit")) throw new Misuse("`--commit` is given twice.");
  return commit.toLowerCase();
}

function listFrom(option: string, value = ""): string[] {
  const items = value.split(",").flatMap((item) => item.trim() || []);
  if (items.length === 0 || value.startsWith("--"))
    throw new Misuse(`${shown(option)} takes a list, such as \`"a, b"\`.`);
  return items;
}

function runOptions(words: string[]): RunOptions {
  const options = defaultOptions();
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const option = RUN_OPTIONS.get(word);
    if (!option) throw new Misuse(`${shown(word)} is not an option of \`run\`.`);
    if (option.refused) throw new Refusal(`${shown(word)} ${option.help}.`);
    if (option.list) options[option.list].push(...listFrom(word, option.item ?? words.shift()));
    if (option.numbered && /^\d+$/.test(words[0] ?? "")) words.shift();
    Object.assign(options, option.set);
  }
  return options;
}

function reasonFrom(verb: string, words: string[]): string {
  const [first = ""] = words;
  if (first.startsWith("--") && first !== "--comment")
    throw new Misuse(`${shown(first)} is not an option of \`${verb}\`.`);
  const reason = words
    .slice(first === "--comment" ? 1 : 0)
    .join(" ")
    .trim();
  if (reason === "") throw new Misuse(`\`${verb}\` needs a reason.`);
  return reason;
}

/** Parses a command without its prefix. Throws a `Refusal` if it is not valid. */
export function parseCommand(line: string): Command {
  if (line.length > MAX_CHARACTERS) throw new Refusal(`A command has at most ${MAX_CHARACTERS} characters.`);
  const [verb = "help", ...words] = wordsOf(line);
  if (verb === "help" || verb === "--help" || words[0] === "--help") return { verb: "help" };
  const commit = takeCommit(words);
  if (verb === "run") return { verb, commit, options: runOptions(words) };
  if (verb === "skip" || verb === "waive") return { verb, commit, reason: reasonFrom(verb, words) };
  if (verb !== "kill" && verb !== "reuse-pipeline") throw new Misuse(`${shown(verb)} is not a command.`);
  if (words[0] !== undefined) throw new Misuse(`${shown(words[0])} is not an option of \`${verb}\`.`);
  return { verb, commit };
}
