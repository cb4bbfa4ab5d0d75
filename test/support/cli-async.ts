import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { CLI, ENV, needsOwnProcess } from "./cli.js";
import { runInProcess } from "./in-process.mjs";

/** For tests that need a process of its own, such as those of several writers at once. */
export async function pacegateProcess(args: string[], cwd: string, env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...ENV, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  expect(stderr).not.toMatch(/^\s+at .*:\d+/m);
  return { status, stdout, stderr };
}

/** Like `pacegate`, but leaves this thread free to serve the command's requests. */
export async function pacegateAsync(args: string[], cwd: string, env: Record<string, string> = {}) {
  if (needsOwnProcess(env)) return pacegateProcess(args, cwd, env);
  const ended = await runInProcess({ args, cwd, env: { ...ENV, ...env } });
  expect(ended.stderr).not.toMatch(/^\s+at .*:\d+/m);
  return ended;
}
