import { existsSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { structuredPatch } from "diff";
import { slashed } from "../disk/paths.js";
import { replaceFile } from "../disk/whole-file.js";
import { countLines } from "../formats/input/lines.js";
import { PacegateError } from "../model/error.js";
import { utf16Of } from "../model/text/encoding.js";

/** Diffing takes time quadratic in the number of edits. Beyond this many, the patch replaces the whole file. */
const MAX_EDITS = 2500;

/** The file's path relative to its repository's root, or to `cwd` if it is not in a repository. */
function pathInRepository(cwd: string, file: string): string {
  const real = realpathSync(resolve(cwd, file));
  let root = dirname(real);
  while (!existsSync(join(root, ".git")) && dirname(root) !== root) root = dirname(root);
  const below = relative(existsSync(join(root, ".git")) ? root : realpathSync(cwd), real);
  return slashed(below);
}

/** Quotes and escapes a path with special characters, as git does. */
function quotedPath(path: string): string {
  if (/^[\w./+=,@-]+$/.test(path)) return path;
  const octal = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${Buffer.from(path)
    .toString("latin1")
    .replace(/[^ -~]|["\\]/g, octal)}"`;
}

/** Prefixes every line of a text with `sign`. The lines stay joined in one string, which saves memory. */
function prefixLines(sign: string, text: string): { count: number; lines: string[] } {
  const ended = text.endsWith("\n");
  const body = ended ? text.slice(0, -1) : text;
  const lines = [sign + body.replaceAll("\n", `\n${sign}`), ...(ended ? [] : ["\\ No newline at end of file"])];
  return text === "" ? { count: 0, lines: [] } : { count: countLines(body) + 1, lines };
}

function wholeFile(before: string, after: string) {
  const [old, now] = [prefixLines("-", before), prefixLines("+", after)];
  return { oldStart: 1, oldLines: old.count, newStart: 1, newLines: now.count, lines: [...old.lines, ...now.lines] };
}

/** A unified diff that `git apply` takes. `path` is from the repository's root. It works on bytes, so any encoding will do. */
export function patchOf(path: string, before: Buffer, after: Buffer): Buffer {
  const [old, now] = [before.toString("latin1"), after.toString("latin1")];
  const patch = structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength: MAX_EDITS });
  const hunks = patch?.hunks ?? [wholeFile(old, now)];
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  const lines = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  const head = [`--- ${quotedPath(`a/${path}`)}`, `+++ ${quotedPath(`b/${path}`)}`];
  // Join buffers, since the two sides of a very large file together exceed the maximum length of a string.
  return Buffer.concat([...head, ...lines].map((line) => Buffer.from(`${line}\n`, "latin1")));
}

/** Where TensorRT-LLM's own script leaves its patch: beside the first of the results. */
export function defaultPatchPath(cwd: string, [first = "."]: string[]): string {
  const found = statSync(resolve(cwd, first), { throwIfNoEntry: false });
  return join(found?.isDirectory() ? first : found?.isFile() ? dirname(first) : ".", "perf_patch.patch");
}

/** Returns false if there is nothing to change, and then deletes any stale patch so that nobody applies it. */
export function writePatch(cwd: string, to: string, file: string, before: Buffer, after: Buffer): boolean {
  const path = resolve(cwd, to);
  if (existsSync(path) && realpathSync(path) === realpathSync(resolve(cwd, file))) {
    const message = "--patch names the patch to write, not the file to patch. To edit that, use `pacegate accept`.";
    throw new PacegateError(message, { file });
  }
  if (before.equals(after)) {
    if (existsSync(path) && statSync(path).isFile() && /^--- "?a\//.test(readFileSync(path, "latin1"))) rmSync(path);
    return false;
  }
  if (utf16Of(before))
    throw new PacegateError("git cannot patch UTF-16. Use `pacegate accept`, or save it as UTF-8.", { file });
  replaceFile(to, patchOf(pathInRepository(cwd, file), before, after), cwd);
  return true;
}
