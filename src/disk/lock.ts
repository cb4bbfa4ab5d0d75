// Folders that one run uses at a time.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../model/error.js";

/** Holds the id of the process that is using the folder. */
const LOCK = ".lock";
const heldHere = new Set<string>();

function holderOf(folder: string): number {
  return existsSync(join(folder, LOCK)) ? Number(readFileSync(join(folder, LOCK), "utf8")) : 0;
}

export function isLocked(folder: string): boolean {
  const pid = holderOf(folder);
  // In a container, a process that was killed often had the id that this one has.
  if (pid === process.pid) return heldHere.has(folder);
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Makes and locks this folder, or if it is in use the first free one of FOLDER-2, FOLDER-3 and so on. Returns the one it took. */
export function lockFolder(wanted: string): string {
  for (let slot = 1; ; slot++) {
    const folder = slot === 1 ? wanted : `${wanted}-${slot}`;
    if (isLocked(folder)) continue;
    mkdirSync(folder, { recursive: true });
    if (holderOf(folder) > 0) unlockFolder(folder);
    try {
      writeFileSync(join(folder, LOCK), String(process.pid), { flag: "wx" });
      heldHere.add(folder);
      return folder;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

export function unlockFolder(folder: string): void {
  heldHere.delete(folder);
  rmSync(join(folder, LOCK), { force: true });
}
