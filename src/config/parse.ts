import { located, PacegateError } from "../model/error.js";
import type { Policy } from "../model/policy.js";
import type { ReadOptions } from "../model/reading.js";
import type { CiSettings, Suite } from "../model/suite.js";
import { plural } from "../model/text/words.js";
import { explain } from "./explain.js";
import { definition, isTextAt, judging, reading } from "./schema.js";
import { type Problem, parseYaml } from "./yaml.js";

/** This is written out, not inferred from the schema, because the library's types must not need zod. */
export interface TriageSettings {
  rules?: {
    suite?: string;
    machine?: string;
    benchmark?: string;
    labels?: string[];
    assign?: string[];
    cc?: string[];
    webhook?: string;
  }[];
}

/** Keys that the file does not set are absent, so that `policy` and `read` can be spread under flags. */
export interface Config {
  file?: string;
  policy: Policy;
  read: ReadOptions;
  /** The line of each of `policy.rules`. */
  ruleLines: number[];
  plugins?: string[];
  store?: string;
  suite?: string;
  base?: string;
  window?: number;
  requireBaseline?: boolean;
  trailers?: boolean;
  suites?: Record<string, Suite>;
  ci?: CiSettings;
  triage?: TriageSettings;
}

const MAX_PROBLEMS = 20;

/** Builds an error with one line per problem, in file order. Line breaks in the user's text become spaces. */
function refusal(file: string, problems: Problem[]): PacegateError {
  const [first, ...rest] = problems
    .toSorted((a, b) => a.line - b.line)
    .slice(0, MAX_PROBLEMS)
    .map(({ line, message }) => ({ line, message: message.replace(/\p{Cc}+/gu, " ") }));
  const lines = [first?.message, ...rest.map(({ line, message }) => located(message, { file, line }))];
  if (problems.length > MAX_PROBLEMS) lines.push(`and ${plural(problems.length - MAX_PROBLEMS, "more problem")}`);
  return new PacegateError(lines.join("\n"), { file, line: first?.line });
}

/** Splits settings into those whose keys are in `group`, and the rest. */
function split<T extends object, G extends object>(
  settings: T,
  group: G,
): [Pick<T, keyof G & keyof T>, Omit<T, keyof G>] {
  const part = (inside: boolean) =>
    Object.fromEntries(Object.entries(settings).filter(([key]) => key in group === inside));
  return [part(true) as T, part(false) as T];
}

export function parseConfig(source: string, file: string): Config {
  const { value, problems, lineOf } = parseYaml(source, [isTextAt]);
  if (problems.length > 0) throw refusal(file, problems);
  const { data, error } = definition.safeParse(value ?? {}, { reportInput: true });
  if (error) {
    const mistakes = explain(error.issues).map(({ path, message }) => ({ line: lineOf(path), message }));
    throw refusal(file, mistakes);
  }
  const [policy, rest] = split(data, judging);
  const [read, others] = split(rest, reading);
  const ruleLines = (policy.rules ?? []).map((_rule, index) => lineOf(["rules", index]));
  return { ...others, file, policy, read, ruleLines };
}
