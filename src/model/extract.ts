import { messageOf, PacegateError } from "./error.js";

/** Reads figures from any log, with a regular expression. */
export interface ExtractRule {
  /** Its group `value` is the figure. `name`, `metric`, `unit`, `step` and `failure` say more; the rest are parameters. */
  regex: string;
  /** These three stand in for a group of the same name. */
  name?: string;
  metric?: string;
  unit?: string;
  better?: "lower" | "higher";
}

export function compileExtract(regex: string): RegExp {
  // Python spells a named group (?P<name>…).
  const source = regex.replaceAll("(?P<", "(?<");
  if (!/\(\?<(value|failure)>/.test(source)) {
    throw new PacegateError(String.raw`the regex has no group called value. Mark the figure with (?<value>\S+).`);
  }
  try {
    return new RegExp(source, "g");
  } catch (error) {
    throw new PacegateError(`${messageOf(error)}. Write it in JavaScript's syntax, within single quotes.`);
  }
}
