// Makes each side's Python import that side's code.

import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { globSync } from "tinyglobby";
import { messageOf } from "../../model/error.js";
import { type Case, fill } from "../../model/suite.js";
import { sha256 } from "../../model/text/digest.js";
import type { Variables, Workspace } from "../../model/workspace.js";
import { startOf } from "../files.js";
import { allStatementsOf, locate, programOf, type Statement, statementsOf, textOf, withFirst } from "./commands.js";
import { addStubs, editablePaths, interpreterOf, prepareLayer, removeStubs, scriptsOf } from "./python-layer.js";
import { distributionsIn, filesOf, type Interpreter, modulesOf, normalName, probe } from "./python-packages.js";
import { isForeign, isHead, isIn, isOwn, isProjectPath, refusal, type Side } from "./side.js";

export const PYTHON_INSTALL =
  /\b(pip[\d.]*|poetry|pdm|flit|pipenv)[)}]? (-\S+ )*(install|sync)\b|\b(setup\.py|maturin)\b.* (develop|install)\b|\buv .*--active\b/i;

const PYTHON = /^python[\d.]*(\.exe)?$/;
/** These are often started through a shim or a binary, which does not show that they are Python. */
const PYTHON_TOOL = /\b(python[\d.]*|pip[\d.]*|pytest|torchrun|uv|poetry|pdm|maturin)\b|\.py\b/i;
const ARCHIVE = /\.(whl|gz|zip)$/;
const COMPILED = /\.(so|pyd)$/;
const INSTALL = "Give the suite `setup: python -m pip install -e .`, and call `python` by that name alone.";

/** Each of these would send an install past the layer. */
const INSTALL_VARIABLES = /^(PIP_(USER|TARGET|PREFIX|ROOT|PYTHON)|UV_(SYSTEM_PYTHON|PYTHON))$/;

/** The interpreters that some statements would start, those that they name outright first. */
function interpretersOf(statements: Statement[], { cwd, env }: Workspace): string[] {
  const words = [...new Set(statements.flat())];
  const found = (names: (string | undefined)[]) => names.flatMap((name) => (name && locate(name, cwd, env)) || []);
  const activated = words.filter((word) => basename(word) === "activate").map((word) => `${dirname(word)}/python`);
  const programs = found([...new Set(statements.map(programOf))]);
  const named = found([...activated, ...words.filter((word) => PYTHON.test(basename(word)))]);
  const all = [...named, ...found(programs.map(interpreterOf))];
  if (all.length > 0) return [...new Set(all)];
  const shimmed = programs.some((file) => basename(dirname(file)) === "shims");
  return shimmed || PYTHON_TOOL.test(textOf(statements)) ? found(["python3", "python"]).slice(0, 1) : [];
}

/** Cases with the same set-up share a layer, and what an earlier set-up installed never shows in another's. */
function layerOf(side: Side, one: Case, cwd: string): string {
  const variables = Object.values(one.suite.env ?? {}).map((value) => fill(value, one.params));
  const scope = [one.suiteName, relative(side.tree, cwd), statementsOf(one, one.suite.setup), variables];
  return join(side.folder, `python-${sha256(JSON.stringify(scope)).slice(0, 8)}`);
}

/** Adds a layer if the suite may install packages, or the user's environment imports from the checkout. */
export async function ownPython(side: Side, one: Case, at: Workspace, statements: Statement[]): Promise<Variables> {
  // Only an interpreter that is found through PATH can be replaced. `checkPython` examines the others.
  const byName = statements.map((words) => words.filter((word) => !/[\\/](python[\d.]*|activate)$/.test(word)));
  const [python] = interpretersOf(byName, at);
  const user = python && (await probe(python, at));
  if (!user) return at.env;
  const text = textOf(statements);
  // A set-up can also install in ways that its text does not show, such as from a Python script.
  const mayInstall = PYTHON_INSTALL.test(text) || (one.suite.setup && projectNames(side, at.cwd).length > 0);
  // The head gets a layer whenever the base does, so that both take equally long to start.
  if (!mayInstall && !editablePaths(user).some((path) => isProjectPath(side.checkout, path))) return at.env;
  const layer = layerOf(side, one, at.cwd);
  try {
    const site = await prepareLayer(side, user, layer, at);
    if (/\buv\)? pip\b/i.test(text)) addStubs(user, site);
  } catch (error) {
    const cause = `${user.executable} cannot make a virtual environment (${messageOf(error).trim().split("\n").at(-1)})`;
    throw refusal(one, cause, "Use a Python that has the venv module.");
  }
  const kept = Object.entries(at.env).filter(([name]) => !INSTALL_VARIABLES.test(name));
  return withFirst({ ...Object.fromEntries(kept), VIRTUAL_ENV: layer }, "PATH", scriptsOf(layer));
}

/** The names of the Python projects in the case's folder and above it. */
function projectNames(side: Side, folder: string): string[] {
  if (!isIn(side.tree, folder)) return [];
  const names = [
    /^\[(?:project|tool\.poetry)\]\s*\n(?:(?!\[).*\r?\n)*?name\s*=\s*["']([\w.-]+)/m.exec(
      startOf(join(folder, "pyproject.toml")),
    ),
    /^name\s*=\s*([\w.-]+)/m.exec(startOf(join(folder, "setup.cfg"))),
    /\bsetup\([\s\S]*?\bname\s*=\s*["']([\w.-]+)/.exec(startOf(join(folder, "setup.py"))),
  ].flatMap((match) => (match?.[1] ? normalName(match[1]) : []));
  return dirname(folder) === folder ? names : [...names, ...projectNames(side, dirname(folder))];
}

/** A package may fall back on slower Python code without its extensions, which would hide a slowdown of the head. */
function checkExtensions(side: Side, one: Case, folder: string): void {
  const original = join(side.checkout, relative(side.tree, folder));
  if (one.suite.setup !== undefined || !isIn(side.tree, folder) || !isForeign(side, original)) return;
  const missing = globSync("**/*.{so,pyd}", { cwd: original }).find((file) => !existsSync(join(folder, file)));
  if (missing) throw refusal(one, `${join(original, missing)} is built only in your checkout`, INSTALL);
}

async function checkImports(side: Side, one: Case, at: Workspace, python: string, seen: Interpreter): Promise<void> {
  const shared = [...seen.path, ...(isOwn(side, seen.target) ? [] : editablePaths(seen))];
  const foreign = shared.find((path) => isForeign(side, path));
  if (foreign) throw refusal(one, `${python} imports from ${foreign} for both`, INSTALL);
  const names = projectNames(side, at.cwd);
  const ours = distributionsIn(seen.path).filter(
    ({ name, source = "" }) =>
      names.includes(name) ||
      (!ARCHIVE.test(source) && [side.checkout, side.tree].some((top) => isProjectPath(top, source))),
  );
  if (ours.length === 0) return;
  for (const distribution of ours.filter(({ site }) => !isOwn(side, site))) {
    const { name, site, source = "", editable } = distribution;
    // This import would be right for now, but the other side's set-up is about to replace it.
    if (!isHead(side) && isIn(side.tree, source))
      throw refusal(
        one,
        `a setup command has installed ${name} in ${site}`,
        `Install your own copy there again. ${INSTALL}`,
      );
    const replaced = ours.some((other) => other.name === name && other.source && isOwn(side, other.site));
    if (editable && !replaced && filesOf(distribution).some((file) => COMPILED.test(file)))
      throw refusal(one, `both would use the compiled part of ${name} in ${site}`, INSTALL);
  }
  const { origins = {} } = (await probe(python, at, ours.flatMap(modulesOf))) ?? {};
  for (const [module, places] of Object.entries(origins)) {
    if (places.length > 0 && !places.some((place) => isOwn(side, place)))
      throw refusal(one, `both would import ${module} from ${places[0]}`, INSTALL);
    for (const place of places) checkExtensions(side, one, place);
  }
}

export async function checkPython(side: Side, one: Case, at: Workspace, statements: Statement[]): Promise<void> {
  // A Makefile may mention interpreters that the benchmark never starts, so the suite's own commands are asked first.
  const direct = interpretersOf(allStatementsOf(one), at);
  for (const python of direct.length > 0 ? direct : interpretersOf(statements, at)) {
    const seen = await probe(python, at);
    if (!seen) continue;
    if (isIn(side.folder, seen.target)) removeStubs(seen.target);
    await checkImports(side, one, at, python, seen);
  }
}
