// Ends a process and all that it started, those in sessions of their own included, as torchrun's workers are.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Every descendant inherits this variable, which finds it even once its parent is gone. */
export const MARK = "PACEGATE_JOBS";
const GRACE_MS = 3000;

function marked(mark: string): number[] {
  return readdirSync("/proc").flatMap((entry) => {
    try {
      return /^\d+$/.test(entry) && readFileSync(`/proc/${entry}/environ`).includes(mark) ? Number(entry) : [];
    } catch {
      return [];
    }
  });
}

function descendants(root: number): number[] {
  const table = spawnSync("ps", ["-A", "-o", "pid=,ppid=,pgid="], { encoding: "utf8" }).stdout ?? "";
  const rows = table.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const found = new Set(rows.flatMap(([pid = 0, , group]) => (group === root ? pid : [])));
  for (const parent of found) for (const [pid = 0, ppid] of rows) if (ppid === parent) found.add(pid);
  return [...found];
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** Asks first, and then insists. `root` leads a process group. */
export async function endTree(root: number, mark: string): Promise<void> {
  if (process.platform === "win32") {
    spawnSync("taskkill", ["/pid", String(root), "/t", "/f"]);
    return;
  }
  const hasProc = existsSync("/proc/self/environ");
  const known = hasProc ? [] : descendants(root);
  const alive = () => (hasProc ? marked(mark) : known.filter((pid) => signal(pid, 0)));
  let left = alive();
  for (const pid of [-root, ...left]) signal(pid, "SIGTERM");
  for (const deadline = Date.now() + GRACE_MS; left.length > 0 && Date.now() < deadline; left = alive())
    await sleep(20);
  for (const pid of [-root, ...left]) signal(pid, "SIGKILL");
}
