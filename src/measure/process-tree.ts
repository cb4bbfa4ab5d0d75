// Ends a process and all that it started, those in sessions of their own included, as torchrun's workers are.

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Every descendant inherits this variable, which finds it even once its parent is gone. */
export const MARK = "PACEGATE_JOBS";
const GRACE_MS = 3000;

/** Every mark that this process gives out starts with this. */
const OWNER = randomUUID();

export const newMark = () => `${OWNER}:${randomUUID()}`;

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

/** Whether pacegate started it. Its ancestors are asked too, since a worker that sets its title overwrites its mark. */
export function isOwnProcess(pid: number): boolean {
  if (procFile(pid, "environ").includes(OWNER)) return true;
  const parent = Number(/^PPid:\s*(\d+)/m.exec(procFile(pid, "status"))?.[1]);
  return parent === process.pid || (parent > 1 && isOwnProcess(parent));
}

function marked(mark: string): number[] {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  return pids.filter((pid) => procFile(pid, "environ").includes(mark));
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
