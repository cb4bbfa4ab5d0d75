// A side's own virtual environment, which sees the user's packages and takes the side's installs.

import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { realPath } from "../../disk/paths.js";
import type { Workspace } from "../../model/workspace.js";
import { fileAt, namesIn, readFrom, startOf } from "../files.js";
import { WINDOWS } from "./commands.js";
import { distributionsIn, filesOf, type Interpreter, probe, runPython } from "./python-packages.js";
import { counterpart, isForeign, isIn, isProjectPath, type Side } from "./side.js";

/** An absolute path in quotes, in Python source. */
const QUOTED_PATH = /(["'])((?:\/|[A-Za-z]:[\\/]).*?)\1/g;

/**
 * setuptools appends the finder of an editable install, where it would lose to a plain install of the same project
 * among the user's packages. This line runs after the side's finders are added, and moves them to the front.
 */
const OWN_FINDERS_FIRST =
  "import sys; sys.meta_path.sort(key=lambda finder, modules=sys.modules: not " +
  "getattr(modules.get(getattr(finder, '__module__', '')), '__file__', '').startswith(SITE + '__editable__'))";

export const scriptsOf = (layer: string) => join(layer, WINDOWS ? "Scripts" : "bin");
const pythonOf = (layer: string) => join(scriptsOf(layer), WINDOWS ? "python.exe" : "python");
const unescaped = (path: string) => path.replaceAll("\\\\", "\\");
const quotedPathsIn = (source: string) => [...source.matchAll(QUOTED_PATH)].map(([, , path = ""]) => unescaped(path));

/** A .pth file: the folders that it adds to `sys.path`, the lines that it runs, and the modules beside it that they import. */
function pathFilesIn(site: string) {
  return namesIn(site)
    .filter((name) => /^[^.].*\.pth$/.test(name))
    .map((name) => {
      const lines = startOf(join(site, name)).match(/^[^#\s].*/gm) ?? [];
      const code = lines.filter((line) => /^import\s/.test(line));
      const folders = lines.filter((line) => !code.includes(line)).map((line) => resolve(site, line.trimEnd()));
      const modules = code.map((line) => join(site, `${/^import\s+(\w+)/.exec(line)?.[1]}.py`));
      return { name, folders, code, modules };
    });
}

/** The paths that an interpreter's editable installs lead to. */
export function editablePaths({ sites }: Interpreter): string[] {
  return sites
    .flatMap(pathFilesIn)
    .flatMap(({ folders, code, modules }) => [
      ...folders,
      ...[...code, ...modules.map((file) => startOf(file))].flatMap(quotedPathsIn),
    ]);
}

/** Repeats the user's .pth files in the layer, with each path into the checkout turned to the side's tree. */
function linkPackages(side: Side, user: Interpreter, layer: string, site: string): void {
  const own = (path: string) => (isForeign(side, path) ? counterpart(side, path) : path);
  const rewritten = (source: string) =>
    source.replace(QUOTED_PATH, (whole, _, path: string) =>
      isForeign(side, unescaped(path)) ? JSON.stringify(own(unescaped(path))) : whole,
    );
  const namesProject = (source: string) => quotedPathsIn(source).some((path) => isProjectPath(side.checkout, path));
  const finders = join(layer, "finders");
  rmSync(finders, { recursive: true, force: true });
  mkdirSync(finders);
  const lines = [OWN_FINDERS_FIRST.replace("SITE", () => JSON.stringify(join(site, "/"))), finders];
  for (const from of user.sites) {
    lines.push(from);
    for (const { name, folders, code, modules } of pathFilesIn(from)) {
      lines.push(...folders.map(own));
      for (const file of modules.filter((file) => namesProject(startOf(file))))
        writeFileSync(join(finders, basename(file)), rewritten(startOf(file)));
      if (code.some(namesProject) || folders.some((path) => isProjectPath(side.checkout, path)))
        lines.push(...code.map(rewritten));
      // Some lines look up which folder their file is in, so they have to run from there.
      else if (code.length > 0)
        lines.push(`import site; site.addpackage(${JSON.stringify(from)}, ${JSON.stringify(name)}, None)`);
    }
  }
  // Python reads these files in the order of their names, and the side's own installs must come first.
  writeFileSync(join(site, "zzz-pacegate.pth"), `${lines.join("\n")}\n`);
}

/** The interpreter that a script names, either in its first line or in the shell preamble that pip writes for long paths. */
export function interpreterOf(script: string): string | undefined {
  return /^#! ?(?:\/bin\/sh\n'''exec' ["']?|\S*\/env (?:-S )?)?([^\n"']*?\bpython[\d.]*)["'\s]/.exec(
    startOf(script, 512),
  )?.[1];
}

function writeLauncher(layer: string, name: string, args: string[], asPython: string): void {
  const words = [pythonOf(layer), ...args].map((word) => `"${WINDOWS ? word : word.replace(/["$`\\]/g, "\\$&")}"`);
  // The file is valid as shell and as Python, so that `python $(which pytest)` works too.
  const [file, text] = WINDOWS
    ? [`${basename(name, ".exe")}.cmd`, `@${words.join(" ")} %*\r\n`]
    : [name, `#!/bin/sh\n'''exec' ${words.join(" ")} "$@"\n' '''\nimport runpy\nrunpy.${asPython}\n`];
  const path = join(scriptsOf(layer), file);
  if (!existsSync(path)) writeFileSync(path, text, { mode: 0o755 });
}

/** The user's console scripts name the user's interpreter, so each gets a launcher that starts it under the layer's. */
function linkScripts(user: Interpreter, layer: string): void {
  const homes = [dirname(user.executable), ...user.scripts].map(realPath);
  const isConsoleScript = (file: string) =>
    WINDOWS
      ? file.endsWith(".exe") && fileAt(file) !== undefined && readFrom(file, -512).includes("__main__.py")
      : homes.includes(realPath(dirname(interpreterOf(file) ?? "/")));
  // Without these, an environment that has no pip script would fall through to the pip of another.
  for (const name of ["pip", "pip3"]) writeLauncher(layer, name, ["-m", "pip"], 'run_module("pip", None, "__main__")');
  for (const folder of new Set(user.scripts)) {
    for (const file of namesIn(folder).map((name) => join(folder, name))) {
      if (isConsoleScript(file))
        writeLauncher(layer, basename(file), [file], `run_path(${JSON.stringify(file)}, None, "__main__")`);
    }
  }
}

/** pip skips a wheel whose version is installed, even if it was built again from other code. */
function removeLocalInstalls(layer: string, site: string): void {
  for (const distribution of distributionsIn([site]).filter(({ source }) => source !== undefined)) {
    const files = filesOf(distribution).map((file) => resolve(site, file));
    for (const file of [...files, distribution.info].filter((file) => isIn(layer, file)))
      rmSync(file, { recursive: true, force: true });
  }
}

/** uv looks only in the layer for what is installed, so it is shown a copy of the metadata of the user's packages. */
export function addStubs(user: Interpreter, site: string): void {
  const present = new Set(distributionsIn([site]).map(({ name }) => name));
  for (const { name, info } of distributionsIn(user.sites).filter(({ editable }) => !editable)) {
    const metadata = startOf(join(info, "METADATA")) || startOf(join(info, "PKG-INFO")) || startOf(info);
    const version = /^Version: ([\w.!+]+)/m.exec(metadata)?.[1];
    if (present.has(name) || !version) continue;
    present.add(name);
    const stub = `${name}-${version}.dist-info`;
    // The stub hides the real entry points, and setuptools finds its own commands through them.
    const files = {
      INSTALLER: "pacegate",
      METADATA: metadata,
      "entry_points.txt": startOf(join(info, "entry_points.txt")),
    };
    // The record lists only the stub, so that an upgrade removes none of the user's files.
    const record = [...Object.keys(files), "RECORD"].map((file) => `${stub}/${file},,\n`).join("");
    mkdirSync(join(site, stub));
    for (const [file, text] of Object.entries({ ...files, RECORD: record }))
      writeFileSync(join(site, stub, file), text);
  }
}

/** A stub would hide the list of its package's files from the benchmark. */
export function removeStubs(site: string): void {
  for (const { info } of distributionsIn([site]))
    if (startOf(join(info, "INSTALLER")) === "pacegate") rmSync(info, { recursive: true });
}

/** Makes the layer, or keeps it if the user's environment is as it was. Returns its folder of packages. */
export async function prepareLayer(side: Side, user: Interpreter, layer: string, at: Workspace): Promise<string> {
  const stampFile = join(layer, "pacegate.txt");
  const stamp = [user.executable, user.version, ...distributionsIn(user.sites).map(({ info }) => info)].join("\n");
  const kept = startOf(stampFile, 2 ** 26) === stamp;
  // -I keeps a folder of the project that is called `venv` from being taken for the module.
  if (!kept) await runPython(user.executable, ["-I", "-m", "venv", "--clear", "--without-pip", layer], at);
  const site = (await probe(pythonOf(layer), at))?.target;
  if (!site || !isIn(layer, site)) throw new Error("it would install outside its own folder");
  removeStubs(site);
  removeLocalInstalls(layer, site);
  linkPackages(side, user, layer, site);
  linkScripts(user, layer);
  writeFileSync(stampFile, stamp);
  return site;
}
