// Points the variables that say where code is found, built and installed at one side's own folders.

import { existsSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { realPath } from "../../disk/paths.js";
import type { Case } from "../../model/suite.js";
import type { Variables } from "../../model/workspace.js";
import { fileAt, namesIn, startOf } from "../files.js";
import { allStatementsOf, locate, programOf, WINDOWS, withFirst } from "./commands.js";
import { counterpart, isForeign, isHead, isIn, refusal, type Side } from "./side.js";

/** The variables that list where code is looked for. */
export const SEARCH_PATH = new RegExp(
  "^(PATH|Path|PYTHONPATH|NODE_PATH|CLASSPATH|PERL5LIB|RUBYLIB|R_LIBS|GOWORK|JULIA_(LOAD_PATH|PROJECT)|LD_PRELOAD|" +
    "(LD_|DYLD_(FALLBACK_)?)?LIBRARY_PATH|CPATH|C(PLUS)?_INCLUDE_PATH|PKG_CONFIG_PATH|CMAKE_PREFIX_PATH)$",
);

/** The variables that name a build folder. The head keeps the user's, so that its build is reused. */
export const BUILD_FOLDER = /^(CARGO_(BUILD_)?TARGET_DIR|(\w+_)?BUILD_?DIR|UV_PROJECT_ENVIRONMENT)$/;

/** These belong to the shell, git or pacegate, and do not say where the project is. */
const UNTOUCHED = /^(HOME|PWD|OLDPWD|TMPDIR|_|(GIT|XDG|PACEGATE)_\w+)$/;

interface Installer {
  name: string;
  command: RegExp;
  /** Each variable's value, as a path below the side's folder for this installer. */
  sets: Record<string, string>;
  /** What to put at the front of each search path. */
  searched: Record<string, string>;
}

/** The global installs that a variable can send elsewhere. */
export const INSTALLERS: Installer[] = [
  { name: "go", command: /\bgo\)? (-C \S+ )?install\b/i, sets: { GOBIN: "bin" }, searched: { PATH: "bin" } },
  {
    name: "cargo",
    command: /\bcargo\)? ([+-]\S+ )*install\b/i,
    sets: { CARGO_INSTALL_ROOT: "." },
    searched: { PATH: "bin" },
  },
  {
    name: "npm",
    command: /\bnpm (link|ln)\b|\bnpm(?=.* (i|install|add)\b).* (-g|--global|--location=global)\b/,
    sets: { npm_config_prefix: ".", NPM_CONFIG_PREFIX: "." },
    searched: WINDOWS ? { PATH: ".", NODE_PATH: "node_modules" } : { PATH: "bin", NODE_PATH: "lib/node_modules" },
  },
  {
    name: "python-tools",
    command: /\b(pipx|uv tool) install\b/,
    sets: { PIPX_HOME: "pipx", PIPX_BIN_DIR: "bin", UV_TOOL_DIR: "uv", UV_TOOL_BIN_DIR: "bin" },
    searched: { PATH: "bin" },
  },
];

/** Tells code from data, by the name or the permission to execute. Some file systems give that to every file. */
export function isCode(path: string): boolean {
  if (/\.(sh|py|[cm]?[jt]s|rb|pl|jl|jar|whl|wasm|exe|dll|dylib|so(\.\d+)*)$/.test(path)) return true;
  return !basename(path).includes(".") && ((fileAt(path)?.mode ?? 0) & 0o111) !== 0;
}

function searchEntries(side: Side, entry: string): string[] {
  if (isForeign(side, entry)) return [counterpart(side, entry)];
  // The side's set-up may install its own packages. If it does not, the user's serve.
  return /\bnode_modules\b/.test(entry) ? [...new Set([counterpart(side, entry), entry])] : [entry];
}

/** `outputs` are the words that say where the set-up writes. */
function baseValue(side: Side, name: string, value: string, outputs: string[]): string {
  if (SEARCH_PATH.test(name))
    return value
      .split(delimiter)
      .flatMap((entry) => searchEntries(side, entry))
      .join(delimiter);
  if (!isAbsolute(value) || UNTOUCHED.test(name)) return value;
  if (BUILD_FOLDER.test(name)) return isIn(side.checkout, value) ? counterpart(side, value) : join(side.folder, name);
  if (!isForeign(side, value)) return value;
  const written = outputs.some((word) => /^\$\{?(\w+)/.exec(word)?.[1] === name);
  // Anything else that only the checkout has is taken for a data set, which the sides may share.
  return written || isCode(value) || existsSync(counterpart(side, value)) ? counterpart(side, value) : value;
}

/** Whether cargo's own configuration sends every build to one folder. */
function cargoSharesTarget(side: Side, cwd: string, env: Variables): boolean {
  const home = env.CARGO_HOME ?? join(env.HOME ?? env.USERPROFILE ?? "", ".cargo");
  return [join(cwd, ".cargo"), join(side.tree, ".cargo"), home].some((folder) => {
    const target = /^\s*(?:build\.)?target-dir\s*=\s*["'](.*?)["']/m.exec(startOf(join(folder, "config.toml")))?.[1];
    return target !== undefined && !isIn(side.tree, resolve(dirname(folder), target));
  });
}

/** `text` is what the suite may run. */
export function ownVariables(side: Side, cwd: string, env: Variables, text: string, outputs: string[]): Variables {
  let own = { ...env };
  if (!isHead(side)) {
    for (const [name, value] of Object.entries(env)) if (value) own[name] = baseValue(side, name, value, outputs);
    if (/\bcargo\b/i.test(text) && cargoSharesTarget(side, cwd, env))
      own.CARGO_TARGET_DIR ??= join(side.folder, "CARGO_TARGET_DIR");
  }
  for (const { name, sets, searched } of INSTALLERS.filter(({ command }) => command.test(text))) {
    for (const [variable, path] of Object.entries(sets)) own[variable] = join(side.folder, name, path);
    for (const [variable, path] of Object.entries(searched))
      own = withFirst(own, variable, join(side.folder, name, path));
  }
  return own;
}

/** Without its own copy of a searched folder, a side would fall back on whichever version is installed. */
function checkSearchPaths(side: Side, one: Case, env: Variables): void {
  for (const [name, value = ""] of Object.entries(env).filter(([name]) => SEARCH_PATH.test(name))) {
    for (const entry of value.split(delimiter).filter((path) => isIn(side.tree, path) && !existsSync(path))) {
      const original = join(side.checkout, relative(side.tree, entry));
      if (!isForeign(side, original) || (namesIn(original).length === 0 && !fileAt(original))) continue;
      throw refusal(
        one,
        `${name} names ${original}, which the other commit does not have`,
        `Give the suite a setup command that builds it, or take it out of ${name}.`,
      );
    }
  }
}

/** `npm link` and workspaces leave links that lead into the checkout from folders that the sides share. */
function checkLinks(side: Side, one: Case, cwd: string, env: Variables): void {
  const searched = (env.NODE_PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const folders = [join(cwd, "node_modules"), join(side.tree, "node_modules"), ...searched];
  const packages = searched.flatMap((folder) =>
    namesIn(folder).flatMap((name) =>
      name.startsWith("@") ? namesIn(join(folder, name)).map((inner) => join(name, inner)) : name,
    ),
  );
  const link = [
    ...allStatementsOf(one).map((words) => locate(programOf(words), cwd, env)),
    ...packages.map((name) => folders.map((folder) => join(folder, name)).find((path) => existsSync(path))),
  ].find((path) => path && isForeign(side, path));
  if (!link) return;
  throw refusal(
    one,
    `${link} leads to ${realPath(link)} in your checkout`,
    "Use the project's file by a relative path, or install the project in the suite's setup command.",
  );
}

export function checkVariables(side: Side, one: Case, cwd: string, env: Variables): void {
  if (isHead(side)) return;
  checkSearchPaths(side, one, env);
  checkLinks(side, one, cwd, env);
}
