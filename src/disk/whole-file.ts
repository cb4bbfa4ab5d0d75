// Atomic writes: after a crash or a full disk, a file has either all of its old content or all of the new.

import {
  closeSync,
  fchmodSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf, messageOf, PacegateError } from "../model/error.js";
import { type Content, piecesOf } from "../model/output.js";
import { draftPath } from "./sweep.js";
import { removeOnExit, removeTemporary } from "./temporary.js";

/** Writes to an open file, and closes it. */
function write(descriptor: number, content: Content, finish?: () => void): void {
  try {
    for (const piece of piecesOf(content)) writeFileSync(descriptor, piece);
    finish?.();
  } finally {
    closeSync(descriptor);
  }
}

/** Restores the bits that the umask took away. FAT and some network file systems have no modes. */
function setMode(descriptor: number, mode: number): void {
  try {
    fchmodSync(descriptor, mode);
  } catch (error) {
    if (!["ENOSYS", "ENOTSUP", "EINVAL", "EPERM"].includes(codeOf(error) ?? "")) throw error;
  }
}

function writeAndRename(file: string, content: Content, mode?: number): void {
  const draft = removeOnExit(draftPath(dirname(file)));
  try {
    const descriptor = openSync(draft, "wx", mode);
    write(descriptor, content, () => {
      if (mode !== undefined) setMode(descriptor, mode);
      fsyncSync(descriptor);
    });
    renameSync(draft, file);
  } finally {
    removeTemporary(draft);
  }
}

/** Writes a file atomically. An existing file keeps its mode, and a symbolic link stays a link. */
export function replaceFile(name: string, content: Content, cwd = "."): void {
  const file = resolve(cwd, name);
  try {
    mkdirSync(dirname(file), { recursive: true });
    const found = statSync(file, { throwIfNoEntry: false });
    if (found?.isFile()) writeAndRename(realpathSync(file), content, found.mode);
    // A device, a pipe or a link to a missing file must be written through, not replaced.
    else if (lstatSync(file, { throwIfNoEntry: false })) write(openSync(file, "w"), content);
    else writeAndRename(file, content);
  } catch (error) {
    // Content that is made while it is written may be refused on the way.
    if (error instanceof PacegateError) throw error;
    // Cut the temporary file's name from Node's message, since it would only confuse the user.
    const cause = messageOf(error).replace(/, \w+ '.*\.tmp'.*/s, "");
    const message = `cannot be written (${cause}), and is unchanged. Check the path, its permissions and the disk.`;
    throw new PacegateError(message, { file: name });
  }
}
