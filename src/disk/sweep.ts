// A process that is killed outright cannot remove its temporary files. Their names say who made them, so a later run can.

import { lstatSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { codeOf } from "../model/error.js";
import { sha256 } from "../model/text/digest.js";

const NAME = /^\.?pacegate-(?:[a-z]+-)?([\da-f]{12})-(\d+)-[\da-f]{12}(?:\.tmp)?$/;
const swept = new Set<string>();
let ownScope: string | undefined;

/** Describes where this process's id is valid. Hosts and containers can share a folder, and even a host name. */
function describeScope(): string {
  if (process.platform !== "linux") return hostname();
  try {
    return hostname() + readFileSync("/proc/sys/kernel/random/boot_id", "utf8") + readlinkSync("/proc/self/ns/pid");
  } catch {
    // Without /proc the scope is unknown, so it must match no other process's.
    return crypto.randomUUID();
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

/** Sweeping is a courtesy, and its failure must not stop a run. */
function attempt(action: () => void): void {
  try {
    action();
  } catch {}
}

function sweep(folder: string): void {
  for (const name of readdirSync(folder)) {
    const [, scope, pid] = NAME.exec(name) ?? [];
    if (scope !== ownScope || !hasEnded(Number(pid))) continue;
    attempt(() => {
      const path = join(folder, name);
      if (!process.geteuid || lstatSync(path).uid === process.geteuid()) rmSync(path, { recursive: true, force: true });
    });
  }
}

/**
 * Returns a new path in the folder, for a temporary file or folder of this process. The first call for a folder removes
 * what this user's ended processes left there. The prefix is `pacegate-`, with perhaps a word and a dash after it.
 */
export function temporaryPath(folder: string, prefix: string): string {
  ownScope ??= sha256(describeScope()).slice(0, 12);
  if (!swept.has(folder)) attempt(() => sweep(folder));
  swept.add(folder);
  return join(folder, `${prefix}${ownScope}-${process.pid}-${crypto.randomUUID().slice(-12)}`);
}

/** Returns the path of a hidden file, which is written in full and then moved to its real name in the same folder. */
export function draftPath(folder: string): string {
  return `${temporaryPath(folder, ".pacegate-")}.tmp`;
}
