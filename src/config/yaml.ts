// Parses YAML into plain values, with line numbers for error messages.

import type { Document, YAMLError } from "yaml";
import {
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  parseDocument,
  visit,
} from "yaml";
import { messageOf } from "../model/error.js";
import { MAX_JSON_DEPTH } from "../model/size-limits.js";
import { quoted } from "../model/text/words.js";

export type Path = readonly PropertyKey[];

export interface Problem {
  line: number;
  message: string;
}

interface Yaml {
  /** Undefined if there are problems. */
  value: unknown;
  problems: Problem[];
  /** The line of the key or list item at a path, or of the nearest one above it. */
  lineOf(path: Path): number;
}

type PathTest = (path: Path) => boolean;
type LineAt = (offset: number) => number;

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}

/** Restores the source text of numbers and booleans that are keys, or that stand where text belongs. */
function keepSpelling(document: Document, textTests: PathTest[]): void {
  visit(document, {
    Scalar(role, node, parents) {
      if (typeof node.value !== "number" && typeof node.value !== "boolean") return;
      const path = parents.filter(isPair).map(({ key }) => (isScalar(key) ? (key.value as PropertyKey) : ""));
      // Most values print as they were written, and then the schema need not be consulted.
      if (role === "key" || (String(node.value) !== node.source && textTests.some((isText) => isText(path))))
        node.value = node.source;
    },
  });
}

function repeatedKeys(document: Document, lineAt: LineAt): Problem[] {
  const problems: Problem[] = [];
  visit(document, {
    Map(_role, map) {
      const lines = new Map<string, number>();
      for (const { key } of map.items) {
        if (!isScalar(key) || typeof key.value !== "string") continue;
        const [line, first] = [lineAt(startOf(key) ?? 0), lines.get(key.value)];
        if (first === undefined) lines.set(key.value, line);
        else
          problems.push({ line, message: `${quoted(key.value)} is already set on line ${first}. Keep one of them.` });
      }
    },
  });
  return problems;
}

/** Reports aliases with no anchor. YAML reads `*gemm` as an alias, but the user probably meant a pattern. */
function unquotedPatterns(document: Document, source: string, lineAt: LineAt): Problem[] {
  const problems: Problem[] = [];
  // Collect the anchors once, since `alias.resolve` walks the whole document for each alias.
  const anchors = new Set<string | undefined>();
  visit(document, {
    Value(_role, { anchor }) {
      anchors.add(anchor);
    },
    Alias(_role, alias, parents) {
      if (anchors.has(alias.source)) return;
      const start = startOf(alias) ?? 0;
      const inBrackets = parents.some((node) => (isMap(node) || isSeq(node)) && node.flow);
      const [pattern = ""] = source.slice(start).split(inBrackets ? /[,\]}\n]| #/ : /\n| #/, 1);
      const message = `YAML cannot read a pattern that starts with *. Put it in quotes: ${quoted(pattern.trim())}.`;
      problems.push({ line: lineAt(start), message });
    },
  });
  return problems;
}

function syntaxMessage({ code, message }: YAMLError, line: string): string {
  if (code === "TAB_AS_INDENT" || /^ *\t/.test(line)) return "YAML does not allow tabs as indentation. Use spaces.";
  if (line.startsWith("```")) return "this is a Markdown code fence. Remove the ``` lines.";
  if (code === "MULTIPLE_DOCS") return "a second YAML document starts here. Remove the --- line.";
  if (code === "BAD_DQ_ESCAPE") return "a backslash in double quotes starts an escape. Use single quotes.";
  const [, key] = /^[\s-]*(\w+):\S/.exec(line) ?? [];
  if (key !== undefined) return `YAML needs a space after the colon. Write "${key}: " and then the value.`;
  return `not valid YAML (${message}). Check the indentation, and quote text that holds ": " or starts with punctuation.`;
}

/** Checks the depth before the document is built, since building is recursive and quadratic in the depth. */
function deepNesting(source: string): Problem | undefined {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(source)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length <= MAX_JSON_DEPTH) continue;
    const message = `this is nested more than ${MAX_JSON_DEPTH} deep, which is the limit. Check the brackets and colons.`;
    return { line: source.slice(0, parser.offset).split("\n").length, message };
  }
  return undefined;
}

/** `textTests` say at which paths text belongs. */
export function parseYaml(text: string, textTests: PathTest[]): Yaml {
  // Text copied from a web page may have no-break spaces, which YAML does not treat as whitespace.
  const source = text.replace(/[\u00a0\u202f]/g, " ");
  const deep = deepNesting(source);
  if (deep) return { value: undefined, problems: [deep], lineOf: () => deep.line };
  const lineCounter = new LineCounter();
  const options = { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false, logLevel: "error" } as const;
  const document = parseDocument(source, options);
  const lines = source.trimEnd().split("\n");
  const lineAt: LineAt = (offset) => Math.min(lineCounter.linePos(offset).line, lines.length);
  const lineOf = (path: Path) => lineAt(offsetOf(document, path));
  keepSpelling(document, textTests);

  const problems = unquotedPatterns(document, source, lineAt);
  const explained = new Set(problems.map(({ line }) => line));
  // After one syntax error the parser misreads the rest, so report only the first.
  const syntaxError = [...document.errors, ...document.warnings]
    .map((error) => ({ error, line: lineAt(error.pos[0]) }))
    .find(({ line }) => !explained.has(line));
  if (syntaxError) {
    const { error, line } = syntaxError;
    problems.push({ line, message: syntaxMessage(error, lines[line - 1] ?? "") });
  } else problems.push(...repeatedKeys(document, lineAt));
  if (problems.length > 0) return { value: undefined, problems, lineOf };

  try {
    return { value: document.toJS(), problems, lineOf };
  } catch (error) {
    const message = `not valid YAML (${messageOf(error)}). Write the settings out without aliases.`;
    return { value: undefined, problems: [{ line: lineOf([]), message }], lineOf };
  }
}

/** The value at a path, even if other parts of the text have mistakes. */
export function valueAt(text: string, path: Path): unknown {
  return parseDocument(text).getIn(path);
}
