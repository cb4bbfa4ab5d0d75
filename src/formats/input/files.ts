import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { PacegateError } from "../../model/error.js";

export interface InputFile {
  /** As the user would write it. "-" is standard input. */
  path: string;
  /** The name for results that have none: the path below the folder given. A single file needs none. */
  label?: string;
}

/** With `/` between folders, as globs, git and names have it on every system. */
export const slashed = (path: string) => path.split(sep).join("/");

/** Hidden entries and dependencies are no results, and links to folders could loop. */
function filesBelow(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith(".") && entry.name !== "node_modules")
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesBelow(path);
      return statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : [];
    })
    .sort();
}

function labelled(paths: string[], root: string): InputFile[] {
  return paths.map((path) => ({ path, label: slashed(relative(root, path)) }));
}

function inFolder(folder: string): InputFile[] {
  const paths = filesBelow(folder);
  if (paths.length === 0) {
    throw new PacegateError("the folder is empty. Check that the benchmark ran and wrote here.", { file: folder });
  }
  return labelled(paths, folder);
}

async function matching(pattern: string): Promise<InputFile[]> {
  const { glob } = await import("tinyglobby");
  const found = await glob(slashed(pattern), { onlyFiles: false, expandDirectories: false, absolute: true });
  const paths = found.sort().flatMap((path) => (statSync(path).isDirectory() ? filesBelow(path) : [path]));
  if (paths.length === 0) {
    throw new PacegateError("no file matches. Check the pattern, and that the benchmark ran.", { file: pattern });
  }
  const root = dirname(`${pattern.slice(0, pattern.search(/[*?[{]/))}x`);
  return labelled(
    paths.map((path) => relative(".", path)),
    root,
  );
}

async function expand(path: string): Promise<InputFile[]> {
  if (path === "-") return [{ path }];
  if (existsSync(path)) return statSync(path).isDirectory() ? inFolder(path) : [{ path }];
  if (/[*?[{]/.test(path)) return matching(path);
  throw new PacegateError("there is no such file. Check the path, and that the benchmark ran.", { file: path });
}

function commonFolder(paths: string[]): string {
  let folder = dirname(resolve(paths[0] ?? "."));
  while (dirname(folder) !== folder && !paths.every((path) => resolve(path).startsWith(folder + sep))) {
    folder = dirname(folder);
  }
  return folder;
}

/** The files that these files, folders and globs stand for, each once. */
export async function findFiles(paths: string[]): Promise<InputFile[]> {
  // A string would be taken a character at a time, and one of them is "/".
  if (!Array.isArray(paths) || paths.some((path) => typeof path !== "string"))
    throw new PacegateError('read takes a list of paths, as in read(["results.csv"]).');
  if (paths.length === 0) throw new PacegateError("no file was given. Name a file, a folder, a glob or -.");
  const byPath = new Map<string, InputFile>();
  for (const path of paths) for (const file of await expand(path)) byPath.set(resolve(file.path), file);
  const files = [...byPath.values()];
  if (files.length === 1) return files;
  // A glob that the shell expanded should name its files as one that we expand.
  const root = commonFolder(files.filter((file) => file.label === undefined).map((file) => file.path));
  return files.map(({ path, label }) => ({ path, label: label ?? (slashed(relative(root, path)) || basename(path)) }));
}
