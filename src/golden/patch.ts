import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { structuredPatch } from "diff";
import { slashed } from "../formats/input/files.js";
import { countLines } from "../formats/input/lines.js";

/** The search for the shortest patch takes time by the square of its lines. Past so many, the whole file is replaced. */
const MOST_EDITS = 2500;

/** The path from the root of the file's repository, or outside one from the current folder. */
function pathInRepository(file: string): string {
  const real = realpathSync(file);
  let root = dirname(real);
  while (!existsSync(join(root, ".git")) && dirname(root) !== root) root = dirname(root);
  const below = relative(existsSync(join(root, ".git")) ? root : realpathSync("."), real);
  return slashed(below);
}

/** As git writes a path that holds more than plain characters. */
function quotedPath(path: string): string {
  if (/^[\w./+=,@-]+$/.test(path)) return path;
  const octal = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${Buffer.from(path)
    .toString("latin1")
    .replace(/[^ -~]|["\\]/g, octal)}"`;
}

/** A unified diff that `git apply` takes from the repository's root. It is made of bytes, whatever the encoding. */
export function patchOf(file: string, before: Buffer, after: Buffer): Buffer {
  return patchAt(pathInRepository(file), before, after);
}

/** Every line of a text after a sign, in one piece. */
function signed(sign: string, text: string): { count: number; lines: string[] } {
  const ended = text.endsWith("\n");
  const body = ended ? text.slice(0, -1) : text;
  const lines = [sign + body.replaceAll("\n", `\n${sign}`), ...(ended ? [] : ["\\ No newline at end of file"])];
  return text === "" ? { count: 0, lines: [] } : { count: countLines(body) + 1, lines };
}

function wholeFile(before: string, after: string) {
  const [old, now] = [signed("-", before), signed("+", after)];
  return { oldStart: 1, oldLines: old.count, newStart: 1, newLines: now.count, lines: [...old.lines, ...now.lines] };
}

export function patchAt(path: string, before: Buffer, after: Buffer): Buffer {
  const [old, now] = [before.toString("latin1"), after.toString("latin1")];
  const patch = structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength: MOST_EDITS });
  const hunks = patch?.hunks ?? [wholeFile(old, now)];
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  const lines = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  const head = [`--- ${quotedPath(`a/${path}`)}`, `+++ ${quotedPath(`b/${path}`)}`];
  // Both sides of the largest golden file are longer than a string can be.
  return Buffer.concat([...head, ...lines].map((line) => Buffer.from(`${line}\n`, "latin1")));
}
