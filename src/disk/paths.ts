import { realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { sha256 } from "../model/text/digest.js";

/** Windows keeps these names for devices. */
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** Returns a file name that is valid on every file system. Different names give different file names. */
export function fileNameFor(name: string): string {
  const plain = name
    .replace(/[^\w=.-]+|^\.|\.$/g, "_")
    .replace(DEVICE, "_$&")
    .slice(0, 100);
  return plain === name && /^[a-z\d][a-z\d=._-]*$/.test(name) ? name : `${plain}-${sha256(name).slice(0, 6)}`;
}

/** Follows links, even in a path whose end does not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** Writes a path with `/` between folders, as globs, git and benchmark names do on every system. */
export const slashed = (path: string) => path.split(sep).join("/");
