import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { structuredPatch } from "diff";

/** The search for the shortest patch takes time by the square of its lines. Past so many, the whole file is replaced. */
const MOST_EDITS = 2500;
const LINE = /[^\n]*\n|[^\n]+/g;

/** The path from the root of the file's repository, or outside one from the current folder. */
function pathInRepository(file: string): string {
  const real = realpathSync(file);
  let root = dirname(real);
  while (!existsSync(join(root, ".git")) && dirname(root) !== root) root = dirname(root);
  const below = relative(existsSync(join(root, ".git")) ? root : realpathSync("."), real);
  return below.split(sep).join("/");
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

function wholeFile(before: string, after: string) {
  const [old, now] = [before.match(LINE) ?? [], after.match(LINE) ?? []];
  const marked = (sign: string) => (line: string) =>
    sign + (line.endsWith("\n") ? line.slice(0, -1) : `${line}\n\\ No newline at end of file`);
  const lines = [...old.map(marked("-")), ...now.map(marked("+"))];
  return { oldStart: 1, oldLines: old.length, newStart: 1, newLines: now.length, lines };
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
  return Buffer.from(
    [`--- ${quotedPath(`a/${path}`)}`, `+++ ${quotedPath(`b/${path}`)}`, ...lines, ""].join("\n"),
    "latin1",
  );
}
