// Looks at files that may be huge, or may not be there.

import { closeSync, fstatSync, openSync, readdirSync, readSync, type Stats, statSync } from "node:fs";

/** Undefined for anything but a file, since most words of a command are not paths at all. */
export function fileAt(path: string): Stats | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

/** A negative `start` counts from the file's end. */
export function readFrom(file: string, start: number, most = Number.POSITIVE_INFINITY): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const size = fstatSync(descriptor).size;
    const from = start < 0 ? Math.max(0, size + start) : start;
    const buffer = Buffer.alloc(Math.max(0, Math.min(most, size - from)));
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, from));
  } finally {
    closeSync(descriptor);
  }
}

/** The first bytes of a file, or nothing if it cannot be read. */
export function startOf(path: string, bytes = 2 ** 18): string {
  try {
    return fileAt(path) ? readFrom(path, 0, bytes).toString() : "";
  } catch {
    return "";
  }
}

/** Sorted. Empty if the folder cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}
