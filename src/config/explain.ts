// zod's issues, reworded as a cause and what to do.

import type * as z from "zod";
import { quoted } from "../model/text/words.js";
import { either, meantBy, notAChoice, suggestion } from "./advice.js";
import { keysAt } from "./schema.js";
import type { Path } from "./yaml.js";

type Issue = z.core.$ZodIssue;

export interface Mistake {
  path: Path;
  message: string;
}

function unknownKey(key: string, path: Path): string {
  const cause = `unknown key ${quoted(key)}.`;
  const known = keysAt(path);
  const [inRule, atTop] = [keysAt(["rules"]), keysAt([])];
  if (path.length > 0 && atTop.includes(key) && (path[0] !== "rules" || key !== "name")) {
    return `${cause} It belongs at the top level: move it there, with no indentation.`;
  }
  const meant = path.length === 0 && !meantBy(key, known) ? meantBy(key, inRule) : undefined;
  if (meant !== undefined) return `${cause} Put "${meant}" in a rule, under "rules".`;
  return `${cause} ${suggestion(key, known)}`;
}

function described(value: unknown): string {
  if (value === null || value === undefined) return "empty";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return typeof value === "string" ? quoted(value) : String(value);
}

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: '"key: value" pairs, with a space after each colon',
  record: '"key: value" pairs, with a space after each colon',
};

function subject(path: Path): string {
  const last = path.at(-1);
  if (last === undefined) return "the config";
  return typeof last === "number" ? `item ${last + 1} of ${subject(path.slice(0, -1))}` : String(last);
}

function cause(issue: Issue, path: Path, value: unknown): string {
  const wrongKind = (wanted: string) => `${subject(path)} is ${described(value)}. Write ${wanted}.`;
  switch (issue.code) {
    case "invalid_value": {
      const choices = issue.values.map(String);
      const key = String(path.findLast((step) => typeof step === "string"));
      return typeof value === "string" ? notAChoice(value, key, choices) : wrongKind(either(choices));
    }
    case "invalid_type":
      return wrongKind(KINDS[issue.expected] ?? issue.expected);
    case "invalid_union":
      return wrongKind(issue.message);
    case "custom":
      return issue.message;
    default:
      return `${subject(path)} is ${described(value)}. ${issue.message}.`;
  }
}

/** Whether a union's alternative failed because the value is of another type. Its issues are then not worth showing. */
function isOtherKind(issues: Issue[]): boolean {
  return issues.some(
    (issue) =>
      issue.path.length === 0 &&
      (issue.code === "invalid_type" || (issue.code === "invalid_union" && issue.errors.every(isOtherKind))),
  );
}

/** The issues must come from a parse with `reportInput`. */
export function explain(issues: Issue[], parent: Path = []): Mistake[] {
  return issues.flatMap((issue) => {
    const path = [...parent, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => ({ path: [...path, key], message: unknownKey(key, path) }));
    }
    const meantForm = issue.code === "invalid_union" ? issue.errors.find((form) => !isOtherKind(form)) : undefined;
    return meantForm ? explain(meantForm, path) : [{ path, message: cause(issue, path, issue.input) }];
  });
}
