// Atomic writes: after a crash or a full disk, a file has either all of its old content or all of the new.

import { chmodSync, closeSync, lstatSync, mkdirSync, openSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { messageOf, PacegateError } from "../model/error.js";
import { type Content, piecesOf } from "../model/text/output.js";

function write(path: string, content: Content): void {
  const descriptor = openSync(path, "w");
  try {
    for (const piece of piecesOf(content)) writeFileSync(descriptor, piece);
  } finally {
    closeSync(descriptor);
  }
}

/** Writes a file atomically. An existing file keeps its mode, and a symbolic link stays a link. */
export function replaceFile(name: string, content: Content, cwd = "."): void {
  const file = resolve(cwd, name);
  try {
    mkdirSync(dirname(file), { recursive: true });
    const found = statSync(file, { throwIfNoEntry: false });
    // A device, a pipe or a link to a missing file must be written through, not replaced.
    if (!found?.isFile() && lstatSync(file, { throwIfNoEntry: false })) write(file, content);
    else
      writeFileAtomic.sync(file, "", {
        // The content is written here, because the library takes no pieces and overlooks a short write on a full disk.
        tmpfileCreated(draft) {
          // The draft of a read-only file is read-only too. The library restores the mode afterwards.
          if (found && !(found.mode & 0o200)) chmodSync(draft, 0o600);
          write(draft, content);
        },
        // Do not copy the owner: root is refused that on NFS and in rootless containers.
        chown: { uid: -1, gid: -1 },
      });
  } catch (error) {
    // Content that is made while it is written may be refused on the way.
    if (error instanceof PacegateError) throw error;
    // Cut the temporary file's name from Node's message, since it would only confuse the user.
    const cause = messageOf(error).replace(/, \w+ '.*\.\d+'.*/s, "");
    const message = `cannot be written (${cause}), and is unchanged. Check the path, its permissions and the disk.`;
    throw new PacegateError(message, { file: name });
  }
}
