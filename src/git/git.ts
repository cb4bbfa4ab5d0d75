// The one way to call git.

import { spawn } from "node:child_process";
import { codeOf, PacegateError } from "../model/error.js";
import { withoutSecrets } from "../model/secrets.js";

export interface GitOptions {
  cwd?: string;
  input?: string | Uint8Array;
  /** Added to the process's own. Undefined removes a variable. */
  env?: Record<string, string | undefined>;
  /** In seconds. */
  timeout?: number;
}

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  /** What git complained of, without credentials. */
  complaint: string;
}

/** Never asks for a password: a job would hang. A failure is a result, not an error. */
export function runGit(args: string[], { cwd, input, env, timeout }: GitOptions = {}): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawn("git", args, { cwd, env: { ...process.env, GIT_TERMINAL_PROMPT: "0", LC_ALL: "C", ...env } });
    const [out, err]: [Buffer[], Buffer[]] = [[], []];
    const giveUp = () => {
      child.kill();
      // Its helpers may hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
      err.push(Buffer.from(`\nno answer in ${timeout} s`));
    };
    const timer = timeout === undefined ? undefined : setTimeout(giveUp, timeout * 1000);
    child.stdout.on("data", (chunk: Buffer) => out.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => err.push(chunk));
    child.on("error", (error) => {
      clearTimeout(timer);
      reject(
        codeOf(error) === "ENOENT" ? new PacegateError("git was not found. Install it, or add it to PATH.") : error,
      );
    });
    child.on("close", (status) => {
      clearTimeout(timer);
      const lines = Buffer.concat(err).toString().split(/\r?\n/);
      const complaint = lines.filter((line) => line.trim() && !line.startsWith("hint:")).slice(0, 4);
      resolve({ ok: status === 0, stdout: Buffer.concat(out), complaint: withoutSecrets(complaint.join(" ")) });
    });
    // git may exit without reading its input, and its status then says why.
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  });
}

/** git's output, trimmed. */
export async function git(args: string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, complaint } = await runGit(args, options);
  if (!ok) throw new PacegateError(`git ${args[0]} failed: ${complaint}`);
  return stdout.toString().trim();
}

/** For questions whose answer may be "there is none". */
export async function askGit(args: string[], options?: GitOptions): Promise<string | undefined> {
  const { ok, stdout } = await runGit(args, options);
  return (ok && stdout.toString().trim()) || undefined;
}
