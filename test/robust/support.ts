import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { CLI, ENV, pacegate } from "../support/cli.js";

export function table(rows: number, ms = 1): string {
  return `name,ms\n${Array.from({ length: rows }, (_, at) => `kernel-${at},${ms * (1 + at / 7)}\n`).join("")}`;
}

/** With a heap too small to hold what is past a limit. */
export function capped(args: string[], cwd: string, megabytes = 96) {
  return pacegate(args, cwd, { env: { NODE_OPTIONS: `--max-old-space-size=${megabytes}` } });
}

/** `"$@"` in the script is the command. */
export function inShell(script: string, args: string[], cwd: string) {
  return spawnSync("bash", ["-c", script, "bash", process.execPath, CLI, ...args], { cwd, env: ENV, encoding: "utf8" });
}

export function start(args: string[], cwd: string, env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...ENV, ...env }, detached: true });
  return { child, ended: once(child, "exit") };
}

/** Every file below a folder, hidden ones too, but for git's own. */
export function snapshot(folder: string): Record<string, string> {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith(".git"));
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "latin1")]));
}
