import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { structuredPatch } from "diff";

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

export function patchAt(path: string, before: Buffer, after: Buffer): Buffer {
  const { hunks } = structuredPatch("", "", before.toString("latin1"), after.toString("latin1"), "", "", {
    context: 3,
  });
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
