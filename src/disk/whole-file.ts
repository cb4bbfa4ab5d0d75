// Writing a file so that, whatever happens, it is whole: the old one or the new.

import {
  chmodSync,
  closeSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, messageOf, PacegateError } from "../model/error.js";

/** A whole file, or its pieces in turn. */
export type Content = string | Uint8Array | Iterable<string>;

export function piecesOf(content: Content): Iterable<string | Uint8Array> {
  return typeof content === "string" || content instanceof Uint8Array ? [content] : content;
}

function write(path: string, content: Content, flush = false): void {
  const descriptor = openSync(path, "w");
  try {
    for (const piece of piecesOf(content)) writeFileSync(descriptor, piece);
    if (flush) fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Windows refuses while the target is open elsewhere, as in a virus scanner, which soon lets go. */
function renameOver(draft: string, target: string, tries = process.platform === "win32" ? 20 : 1): void {
  try {
    renameSync(draft, target);
  } catch (error) {
    if (tries === 1 || !["EPERM", "EACCES", "EBUSY"].includes(codeOf(error) ?? "")) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    renameOver(draft, target, tries - 1);
  }
}

function writeAside(target: string, content: Content, mode?: number): void {
  // Process ids repeat across containers that share a disk.
  const draft = join(dirname(target), `.pacegate-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    write(draft, content, true);
    if (mode !== undefined) chmodSync(draft, mode);
    renameOver(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A link stays a link, and the mode stays too. */
export function replaceFile(file: string, content: Content): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    const found = statSync(file, { throwIfNoEntry: false });
    if (found?.isFile()) writeAside(realpathSync(file), content, found.mode);
    // A device, a pipe, or a link to a file that is yet to come: there is nothing to keep.
    else if (lstatSync(file, { throwIfNoEntry: false })) write(file, content);
    else writeAside(file, content);
  } catch (error) {
    // The rest of Node's message names the draft, which the user has never heard of.
    const cause = messageOf(error).replace(/, \w+ '.*\.pacegate-\w+\.tmp'.*/s, "");
    const message = `cannot be written (${cause}), and is as it was. Check the path, its permissions and the disk.`;
    throw new PacegateError(message, { file });
  }
}
