// Evaluates expressions and conditions with GitHub's own package.

import { data, Evaluator, Lexer, Parser } from "@actions/expressions";
import { truthy } from "@actions/expressions/result";
import { ensureStatusFunction } from "@actions/workflow-parser/model/converter/if-condition";
import type { Condition, Texts } from "./definitions.js";

/** `github`, `env`, `steps` and the rest. */
export type Contexts = Record<string, unknown>;
export interface Status {
  success: boolean;
  failure: boolean;
  cancelled: boolean;
}

const EXPRESSION = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;

function evaluate(source: string, contexts: Contexts, status?: Status) {
  const functions = Object.entries(status ? { ...status, always: true } : {}).map(([name, value]) => ({
    name,
    minArgs: 0,
    maxArgs: 0,
    call: () => new data.BooleanData(value),
  }));
  const tree = new Parser(new Lexer(source).lex().tokens, Object.keys(contexts), functions).parse();
  const values = JSON.parse(JSON.stringify(contexts), data.reviver);
  return new Evaluator(tree, values, new Map(functions.map((entry) => [entry.name, entry]))).evaluate();
}

/** The expression, if the text is one and nothing else. */
function soleExpression(text: string): string | undefined {
  const [first] = text.matchAll(EXPRESSION);
  return first?.[0] === text ? first[1] : undefined;
}

export function textOf(value: unknown, contexts: Contexts, status?: Status): string {
  return `${value ?? ""}`.replace(EXPRESSION, (_, source) => evaluate(source, contexts, status).coerceString());
}

/** A text that is one expression takes the type of its result, as a matrix needs. */
export function expand(value: unknown, contexts: Contexts): unknown {
  if (Array.isArray(value)) return value.map((item) => expand(item, contexts));
  if (typeof value === "string") {
    const source = soleExpression(value);
    return source ? JSON.parse(JSON.stringify(evaluate(source, contexts), data.replacer)) : textOf(value, contexts);
  }
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, contexts)]));
}

/** For `env`, `with` and `outputs`. */
export function textsOf(mapping: object | string | undefined, contexts: Contexts): Texts {
  const entries = Object.entries((expand(mapping, contexts) ?? {}) as object);
  const unfit = entries.find(([, value]) => value !== null && typeof value === "object");
  if (unfit) throw new Error(`${unfit[0]} is a mapping or a sequence, where a text is expected`);
  return Object.fromEntries(entries.map(([name, value]) => [name, `${value ?? ""}`]));
}

/** A condition that calls no status function also needs `success()`. */
export function holds(condition: Condition, contexts: Contexts, status: Status): boolean {
  const text = `${condition ?? "success()"}`;
  const source = soleExpression(text) ?? text;
  // With any text around an expression, even a final newline, the condition is a text, which is true unless empty.
  if (source === text && text.includes("${{")) return status.success && textOf(text, contexts, status) !== "";
  const functions = ["success", "failure", "cancelled", "always"].map((name) => `${name}(0,0)`);
  const allowedContext = [...Object.keys(contexts), ...functions];
  return truthy(evaluate(ensureStatusFunction(source, { allowedContext }), contexts, status));
}
