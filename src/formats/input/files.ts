import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { slashed } from "../../disk/paths.js";
import { PacegateError } from "../../model/error.js";
import type { InputOptions } from "../../model/reading.js";

export interface InputFile {
  /** As the user would write it. "-" is standard input. */
  path: string;
  /** The name for results that have none: the path relative to the folder given. Absent for a single file. */
  label?: string;
}

/** The path to open for one that the user wrote. It is not normalised, since `link/..` depends on the link. */
export function onDisk(path: string, { cwd }: InputOptions): string {
  return cwd && path !== "" && !isAbsolute(path) ? cwd + sep + path : path;
}

/** The absolute, normalised form of a path that the user wrote, for comparing it with others. */
export const absolute = (path: string, { cwd = "." }: InputOptions) => resolve(cwd, path);

export function withFile<T>(path: string, input: InputOptions, use: (descriptor: number) => T): T {
  const descriptor = openSync(onDisk(path, input), "r");
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function bytesAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
}

/** Skips hidden entries, node_modules, and links to folders, which could form a loop. */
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
  const written = paths.map((path) => relative(cwd, path));
  return labelled(written, root, input);
}

async function expand(path: string, input: InputOptions): Promise<InputFile[]> {
  if (path === "-") return [{ path }];
  const file = onDisk(path, input);
  if (existsSync(file)) return statSync(file).isDirectory() ? inFolder(path, input) : [{ path }];
  if (/[*?[{]/.test(path)) return matching(path, input);
  throw new PacegateError("there is no such file. Check the path, and that the benchmark ran.", { file: path });
}

/** The deepest folder that holds all of these absolute paths. */
export function commonFolder(paths: string[]): string {
  let folder = dirname(paths[0] ?? ".");
  while (dirname(folder) !== folder && !paths.every((path) => slashed(path).startsWith(`${slashed(folder)}/`))) {
    folder = dirname(folder);
  }
  return folder;
}

/** Expands files, folders and globs to a list of files without duplicates. */
export async function findFiles(paths: string[], input: InputOptions): Promise<InputFile[]> {
  // A plain string would be iterated by character, and "/" would then read the whole disk.
  if (!Array.isArray(paths) || paths.some((path) => typeof path !== "string"))
    throw new PacegateError('read takes a list of paths, as in read(["results.csv"]).');
  if (paths.length === 0) throw new PacegateError("no file was given. Name a file, a folder, a glob or -.");
  const byPath = new Map<string, InputFile>();
  for (const path of paths) for (const file of await expand(path, input)) byPath.set(absolute(file.path, input), file);
  const files = [...byPath.values()];
  if (files.length === 1) return files;
  // Files get the same labels whether the shell or pacegate expanded the glob.
  const root = commonFolder(files.filter((file) => file.label === undefined).map((file) => absolute(file.path, input)));
  const labelOf = (path: string) => slashed(relative(root, absolute(path, input))) || basename(path);
  return files.map(({ path, label }) => ({ path, label: label ?? labelOf(path) }));
}
