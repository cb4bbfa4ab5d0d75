import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { PacegateError } from "../../model/error.js";
import type { InputOptions } from "../../model/options.js";

export interface InputFile {
  /** As the user would write it. "-" is standard input. */
  path: string;
  /** The name for results that have none: the path below the folder given. A single file needs none. */
  label?: string;
}

/** With `/` between folders, as globs, git and names have it on every system. */
export const slashed = (path: string) => path.split(sep).join("/");

/** The path to open for one that the user wrote. It is not normalised, since `link/..` depends on the link. */
export function onDisk(path: string, { cwd }: InputOptions): string {
  return cwd && path !== "" && !isAbsolute(path) ? cwd + sep + path : path;
}

/** The absolute, normalised form of a path that the user wrote, for comparing it with others. */
export const absolute = (path: string, { cwd = "." }: InputOptions) => resolve(cwd, path);

/** Hidden entries and dependencies are no results, and links to folders could loop. */
function filesBelow(folder: string, input: InputOptions): string[] {
  return readdirSync(onDisk(folder, input), { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith(".") && entry.name !== "node_modules")
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesBelow(path, input);
      return statSync(onDisk(path, input), { throwIfNoEntry: false })?.isFile() ? [path] : [];
    })
    .sort();
}

function labelled(paths: string[], root: string, input: InputOptions): InputFile[] {
  return paths.map((path) => ({ path, label: slashed(relative(absolute(root, input), absolute(path, input))) }));
}

function inFolder(folder: string, input: InputOptions): InputFile[] {
  const paths = filesBelow(folder, input);
  if (paths.length === 0) {
    throw new PacegateError("the folder is empty. Check that the benchmark ran and wrote here.", { file: folder });
  }
  return labelled(paths, folder, input);
}

async function matching(pattern: string, input: InputOptions): Promise<InputFile[]> {
  const { glob } = await import("tinyglobby");
  const cwd = absolute(".", input);
  const found = await glob(slashed(pattern), { cwd, onlyFiles: false, expandDirectories: false, absolute: true });
  const paths = found.sort().flatMap((path) => (statSync(path).isDirectory() ? filesBelow(path, input) : [path]));
  if (paths.length === 0) {
    throw new PacegateError("no file matches. Check the pattern, and that the benchmark ran.", { file: pattern });
  }
  const root = dirname(`${pattern.slice(0, pattern.search(/[*?[{]/))}x`);
  return labelled(
    paths.map((path) => relative(cwd, path)),
    root,
    input,
  );
}

async function expand(path: string, input: InputOptions): Promise<InputFile[]> {
  if (path === "-") return [{ path }];
  const file = onDisk(path, input);
  if (existsSync(file)) return statSync(file).isDirectory() ? inFolder(path, input) : [{ path }];
  if (/[*?[{]/.test(path)) return matching(path, input);
  throw new PacegateError("there is no such file. Check the path, and that the benchmark ran.", { file: path });
}

/** The deepest folder that holds all of these absolute paths. */
function commonFolder(paths: string[]): string {
  let folder = dirname(paths[0] ?? ".");
  while (dirname(folder) !== folder && !paths.every((path) => path.startsWith(folder + sep))) {
    folder = dirname(folder);
  }
  return folder;
}

/** The files that these files, folders and globs stand for, each once. */
export async function findFiles(paths: string[], input: InputOptions): Promise<InputFile[]> {
  // A string would be taken a character at a time, and one of them is "/".
  if (!Array.isArray(paths) || paths.some((path) => typeof path !== "string"))
    throw new PacegateError('read takes a list of paths, as in read(["results.csv"]).');
  if (paths.length === 0) throw new PacegateError("no file was given. Name a file, a folder, a glob or -.");
  const byPath = new Map<string, InputFile>();
  for (const path of paths) for (const file of await expand(path, input)) byPath.set(absolute(file.path, input), file);
  const files = [...byPath.values()];
  if (files.length === 1) return files;
  // A glob that the shell expanded should name its files as one that we expand.
  const root = commonFolder(files.filter((file) => file.label === undefined).map((file) => absolute(file.path, input)));
  return files.map(({ path, label }) => ({
    path,
    label: label ?? (slashed(relative(root, absolute(path, input))) || basename(path)),
  }));
}
