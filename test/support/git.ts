import { execFileSync } from "node:child_process";
import { ENV } from "./cli.js";
import { scratch } from "./scratch.js";

export function git(cwd: string, ...args: string[]): string {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"];
  return execFileSync("git", [...identity, ...args], { cwd, env: ENV, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A repository on the branch main, with these files in its work tree and no commit. */
export function repository(files: Record<string, string | Uint8Array> = {}): string {
  const folder = scratch(files);
  git(folder, "init", "-q", "-b", "main");
  return folder;
}
