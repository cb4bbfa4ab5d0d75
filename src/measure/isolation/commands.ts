// A rough reading of a suite's commands: enough to tell which programs they start and which paths they name.

import { basename, delimiter, join, resolve } from "node:path";
import { type Case, type CommandLine, fill } from "../../model/suite.js";
import type { Variables } from "../../model/workspace.js";
import { fileAt, startOf } from "../files.js";

/** The words of one simple command, without their quotes. A redirection `>` is a word. */
export type Statement = string[];

export const WINDOWS = process.platform === "win32";

const TOKEN = /(?<!\S)#.*|(?:"[^"]*"|'[^']*'|\$\([^)]*\)|\\ |[^\s;&|()<>"'])+|[;&|()\n>]/g;
/** What may stand before the program: a variable, a keyword, or a wrapper with its flags and numbers. */
const PREAMBLE = /^(\w+=|-|[\d,.-]+[smh]?$|(if|then|else|do|sudo|env|exec|time|timeout|nice|nohup|taskset|numactl)$)/;
const MOST_SCRIPTS = 20;

/** The files from which a task runner takes its commands. */
const TASK_FILES = new Map([
  ["make", ["GNUmakefile", "Makefile", "makefile"]],
  ["just", ["justfile", "Justfile"]],
  ["task", ["Taskfile.yml"]],
  ...["npm", "pnpm", "yarn"].map((name): [string, string[]] => [name, ["package.json"]]),
]);

function parse(script: string): Statement[] {
  const statements: Statement[] = [[]];
  for (const token of script.replace(/\\\r?\n/g, " ").match(TOKEN) ?? []) {
    if (/^[;&|()\n#]/.test(token)) statements.push([]);
    else statements.at(-1)?.push(token.replace(/"([^"]*)"|'([^']*)'|\\( )/g, "$1$2$3"));
  }
  return statements.filter((words) => words.length > 0).flatMap(withInner);
}

/** `sh -c SCRIPT` holds more statements. */
function withInner(words: Statement): Statement[] {
  const at = words.findIndex((word, at) => /(^|\/)(ba|z)?sh$/.test(word) && /^-\w*c$/.test(words[at + 1] ?? ""));
  return at < 0 ? [words] : [words.slice(0, at + 2), ...parse(words[at + 2] ?? "")];
}

export function statementsOf({ params }: Case, ...commands: (CommandLine | undefined)[]): Statement[] {
  return commands
    .flatMap((command) => (typeof command === "string" ? parse(command) : command ? withInner(command) : []))
    .map((words) => words.map((word) => fill(word, params)));
}

export function allStatementsOf(one: Case): Statement[] {
  const { setup, server, command, teardown } = one.suite;
  return statementsOf(one, setup, server?.command, command, teardown);
}

export const programOf = (words: Statement) => words.find((word) => !PREAMBLE.test(word)) ?? "";

/** One line for each statement. */
export const textOf = (statements: Statement[]) => statements.map((words) => words.join(" ")).join("\n");

/** Replaces `~` and the variables that are set. */
export function expand(word: string, env: Variables): string {
  return word
    .replace(/(?<=^|[=:])~(?=\/|$)/g, "$$HOME")
    .replace(/\$\{(\w+)\}|\$(\w+)|%(\w+)%/g, (whole, ...names) => env[names[0] ?? names[1] ?? names[2]] ?? whole);
}

/** Windows spells it `Path`. */
function pathVariable(env: Variables): string {
  return (WINDOWS && Object.keys(env).find((name) => name.toUpperCase() === "PATH")) || "PATH";
}

export function withFirst(env: Variables, variable: string, folder: string): Variables {
  const name = variable === "PATH" ? pathVariable(env) : variable;
  return { ...env, [name]: [folder, env[name]].filter(Boolean).join(delimiter) };
}

/** The file that a shell would start for a word. */
export function locate(word: string, cwd: string, env: Variables): string | undefined {
  const name = expand(word, { ...env, PWD: cwd });
  const folders = basename(name) === name ? (env[pathVariable(env)] ?? "").split(delimiter) : ["."];
  return folders
    .flatMap((folder) => (WINDOWS ? [".exe", ".cmd", ""] : [""]).map((end) => resolve(cwd, folder, name + end)))
    .find((path) => fileAt(path));
}

function scriptIn(file: string): string {
  if (basename(file) !== "package.json") return startOf(file);
  const scripts = /"scripts"\s*:\s*\{((?:"(?:\\.|[^"\\])*"|[^"}])*)/.exec(startOf(file))?.[1] ?? "";
  return [...scripts.matchAll(/:\s*"((?:\\.|[^"\\])*)"/g)].map(([, script]) => script).join("\n");
}

/** The statements of a case, then those of the shell scripts and task files that it names, whether they run or not. */
export function reachableStatements(one: Case, cwd: string): Statement[] {
  const [statements, seen] = [allStatementsOf(one), new Set<string>()];
  // The loop also visits the statements that it appends.
  for (const words of statements) {
    const named = words.map((word) => resolve(cwd, word));
    const scripts = named.filter((file) => /\.(ba)?sh$/.test(file) || /^#!.*\b(ba|z)?sh\b/.test(startOf(file, 80)));
    const tasks = (TASK_FILES.get(programOf(words)) ?? []).map((name) => join(cwd, name));
    for (const file of [...scripts, ...tasks]) {
      if (seen.has(file) || seen.size >= MOST_SCRIPTS) continue;
      seen.add(file);
      // A Makefile puts `@` before a command that it should not print.
      statements.push(...parse(scriptIn(file).replace(/^\s+[@-]+/gm, "")));
    }
  }
  return statements;
}
