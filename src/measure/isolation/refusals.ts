// What a suite can write that gives both sides the same files, whatever their environments are.

import { basename, delimiter, isAbsolute, resolve } from "node:path";
import { realPath } from "../../disk/paths.js";
import type { Git } from "../../git/git.js";
import { type Case, fill } from "../../model/suite.js";
import { withoutSecrets } from "../../model/text/secrets.js";
import type { Variables } from "../../model/workspace.js";
import { allStatementsOf, expand, programOf, type Statement, statementsOf, textOf } from "./commands.js";
import { PYTHON_INSTALL } from "./python.js";
import { isIn, isProjectPath, refusal, type Side } from "./side.js";
import { BUILD_FOLDER, INSTALLERS, isCode, SEARCH_PATH } from "./variables.js";

const RELATIVE = "Write a relative path.";
const PLAIN_PIP = "Activate the environment before you run pacegate, and write `python -m pip install`.";

interface Rule {
  /** Matches one statement. In both patterns, `ABS` stands for an absolute path. */
  statement: RegExp;
  /** The rule applies only if this matches some statement too. */
  onlyWith?: RegExp;
  /** The rule does not apply if this matches some statement. */
  unless?: RegExp;
  cause: string;
  advice: string;
}

const RULES: Rule[] = [
  {
    statement:
      /\bcmake\b.* (-B ?|--build )ABS|\bmeson setup (-\S+ )*ABS|\b(make|ninja)\b.* -C ?ABS| --(target-dir|build-dir|output_base)[ =]ABS/,
    cause: "builds both in one folder",
    advice: RELATIVE,
  },
  {
    statement: /\b(g?make|ninja|meson)( \S+)* install( |$)|\bcmake\b.* (--install|--target install)\b/,
    unless: /(prefix|destdir)(:PATH)?[ =](?!ABS)\S/i,
    cause: "installs both in one place",
    advice: 'Run the program from its build folder, or install it in the tree, as with PREFIX="$PWD/install".',
  },
  {
    statement: /\b(pip[\d.]*|cargo|npm)\b(?=.* (install|i|link)\b).* (-t|--target|--prefix|--root|--python|-p)[ =]ABS/,
    cause: "installs both in one place",
    advice: "Leave the absolute path out, and each commit gets a place of its own.",
  },
  {
    statement: /\bsudo\b.* (pip[\d.]*|npm|cargo|go) (install|i|link)\b|\b(pip[\d.]*|setup\.py) .*--(user|system)( |$)/,
    cause: "installs both in one place",
    advice: "Leave out sudo, --user and --system, and each commit gets a place of its own.",
  },
  {
    statement:
      /(^| )ABS\b(pip[\d.]*(\.exe)? |python[\d.]*(\.exe)? (-\w+ )*(-m ?pip|setup\.py) )(-\S+ )*(install|develop)\b/,
    cause: "installs both in one Python environment",
    advice: PLAIN_PIP,
  },
  {
    statement: /^(source|\.) ABS\bactivate\b|\b(conda|mamba|micromamba) (activate|run)\b/,
    onlyWith: PYTHON_INSTALL,
    cause: "makes both install in one Python environment",
    advice: PLAIN_PIP,
  },
  {
    statement: /(\/go|\/\.cargo|GOPATH\W?)\/bin\/(?!(go|cargo)\b)[\w.-]/,
    onlyWith: /\b(go|cargo) install\b/,
    cause: "names the folder where both would be installed",
    advice: "Call the program by its name alone: each commit's own copy is first on PATH.",
  },
  {
    statement: /\b(yarn|pnpm|bun) link\b|\b(yarn global add|(pnpm|bun) (add|install|i) (-g|--global)) (\.|\$PWD)/,
    cause: "installs both in one place",
    advice: "Write `npm link`, or run the project's file by a relative path.",
  },
];

/** These do harm only in a set-up, since the other side's set-up runs before the benchmark does. */
const SETUP_RULES: Rule[] = [
  {
    statement: /\b(docker|podman) (buildx |image )?build\b.* (-t|--tag)[ =][^\s$]+( |$)/,
    cause: "gives both images one name",
    advice: 'Build with `--iidfile image.id` in place of the tag, and run "$(cat image.id)".',
  },
];

const withPaths = ({ source, flags }: RegExp) =>
  new RegExp(source.replaceAll("ABS", String.raw`(?:/|[A-Za-z]:[\\/])\S*`), flags);

function checkRules(one: Case, rules: Rule[], statements: Statement[]): void {
  const lines = textOf(statements).split("\n");
  const find = (pattern: RegExp) => lines.find((line) => withPaths(pattern).test(line));
  for (const { statement, onlyWith, unless, cause, advice } of rules) {
    const line = find(statement);
    if (line === undefined || (onlyWith && !find(onlyWith)) || (unless && find(unless))) continue;
    throw refusal(one, `\`${withoutSecrets(line)}\` ${cause}`, advice);
  }
}

/** Where a statement writes, as far as its words show. A download is the same for both sides, so it does not count. */
export function outputsOf(words: Statement): string[] {
  const program = basename(programOf(words));
  if (/^(curl|wget)$/.test(program)) return [];
  if (/^(cp|mv|ln|install|rsync)$/.test(program)) return words.slice(-1);
  const parts = words.flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
  return parts.filter((_, at) => /^(>|-o|-d|-B|--out(put|file|-?dir)?)$/i.test(parts[at - 1] ?? ""));
}

/** The absolute paths in a word such as `--data=/a` or `PATH=/a:/b`. */
function pathsIn(word: string): string[] {
  const parts = [word, ...word.split(/[\s"'=]/)].flatMap((part) => part.replace(/^-[A-Z]/, "").split(delimiter));
  return [...new Set(parts)].filter((part) => isAbsolute(part));
}

/** The absolute paths that a statement uses as code. */
function codeIn(words: Statement): string[] {
  const searched = words.filter((word) => SEARCH_PATH.test(/^(\w+)=/.exec(word)?.[1] ?? ""));
  return [...[programOf(words), ...searched].flatMap(pathsIn), ...words.flatMap(pathsIn).filter(isCode)];
}

const isRedirected = (name: string) =>
  BUILD_FOLDER.test(name) || INSTALLERS.some(({ sets }) => Object.hasOwn(sets, name));

/** The variables that have the same value on both sides. */
function sharedVariables(checkout: string, env: Variables): Variables {
  const differs = (name: string) => isRedirected(name) || SEARCH_PATH.test(name) || /^(PWD|VIRTUAL_ENV)$/.test(name);
  const paths = Object.entries(env).filter(([, value = ""]) => isAbsolute(value));
  return Object.fromEntries(paths.filter(([name, value = ""]) => !differs(name) && !isProjectPath(checkout, value)));
}

async function checkCheckoutPaths(git: Git, checkout: string, one: Case, statements: Statement[]): Promise<void> {
  const code = [...statements.flatMap(codeIn), ...statementsOf(one, one.suite.setup).flatMap(outputsOf)];
  for (const path of new Set(statements.flat().flatMap(pathsIn))) {
    if (!isProjectPath(checkout, path)) continue;
    // A file that git does not track, and that is not code, is taken for a data set.
    if (!code.includes(path) && !(await git.ask(["ls-files", "--", realPath(path)]))) continue;
    throw refusal(one, `${path} is in your checkout, so both would use that one copy`, RELATIVE);
  }
}

function checkOutputs(one: Case, env: Variables, setup: Statement[], rest: Statement[]): void {
  const outputs = setup.flatMap(outputsOf).filter((path) => isAbsolute(path));
  const built = rest.flatMap(codeIn).find((path) => outputs.some((output) => isIn(output, path)));
  if (built) throw refusal(one, `the setup commands of both would write ${built}, which the suite then runs`, RELATIVE);
  for (const word of [...setup, ...rest].flat()) {
    const [, name = "", value = ""] = /^(\w+)=(.*)/.exec(word) ?? [];
    if (isRedirected(name) && isAbsolute(value))
      throw refusal(one, `${word} gives both one folder`, "Write a relative path, or move it to the suite's `env`.");
  }
  for (const [name, folder = ""] of Object.entries(env).filter(([name]) => BUILD_FOLDER.test(name))) {
    const path = isAbsolute(folder) && rest.flatMap(codeIn).find((path) => isIn(folder, path));
    if (path) throw refusal(one, `${path} is in the build folder of only one`, `Start the path with $${name}.`);
  }
}

/** A build in `../build` is as shared as one at an absolute path, if it leaves the tree: bisect's trees have one parent. */
export function checkStaysInTree(side: Side, one: Case, cwd: string): void {
  if (allStatementsOf(one).some((words) => /^(cd|pushd)$/.test(programOf(words)))) return;
  const outputs = statementsOf(one, one.suite.setup).flatMap(outputsOf);
  const programs = statementsOf(one, one.suite.server?.command, one.suite.command).map(programOf);
  const outside = outputs
    .filter((output) => output.startsWith("..") && !isIn(side.tree, resolve(cwd, output)))
    .find((output) => programs.some((program) => isIn(resolve(cwd, output), resolve(cwd, program))));
  if (outside) throw refusal(one, `its setup command builds in ${outside}, outside the repository`, "Build inside it.");
}

/** `env` is the user's, with the suite's on top. */
export async function checkCase(git: Git, checkout: string, one: Case, env: Variables): Promise<void> {
  const { cwd, results, setup, server, command, teardown } = one.suite;
  for (const [key, paths] of Object.entries({ cwd, results })) {
    const path = [paths ?? []].flat().find((path) => isAbsolute(fill(path, one.params)));
    if (path) throw refusal(one, `its \`${key}\` is ${path} for both`, RELATIVE);
  }
  const shared = sharedVariables(checkout, env);
  const expanded = (statements: Statement[]) => statements.map((words) => words.map((word) => expand(word, shared)));
  const all = expanded(allStatementsOf(one));
  const before = expanded(statementsOf(one, setup));
  checkRules(one, RULES, all);
  checkRules(one, SETUP_RULES, before);
  checkOutputs(one, env, before, expanded(statementsOf(one, server?.command, command, teardown)));
  await checkCheckoutPaths(git, checkout, one, all);
}
