// The one way to call git, and the usual questions about a repository.

import { spawn } from "node:child_process";
import { codeOf, PacegateError } from "../model/error.js";
import { withoutSecrets } from "../model/text/secrets.js";
import type { Variables, Workspace } from "../model/workspace.js";

const REMOTE_TIMEOUT = 20;
const FETCH_TIMEOUT = 600;
const USUAL_BRANCHES = ["main", "master", "trunk"];
/** How git words its refusal of a repository that another user owns, in newer and older versions. */
export const OTHER_OWNER = /dubious ownership|unsafe repository/;

interface GitOptions {
  input?: string | Uint8Array;
  /** Added to the workspace's environment. An undefined value removes a variable. */
  env?: Variables;
  /** In seconds. */
  timeout?: number;
  /** Aborting kills git, and the call rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  /** git's error output, without credentials. */
  complaint: string;
}

/** Adds git settings to an environment. Unlike `git -c`, this keeps a token out of the list of processes. */
export function withGitSettings(env: Variables, settings: [key: string, value: string][]): Variables {
  const count = Number(env.GIT_CONFIG_COUNT ?? 0);
  const added = settings.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${count + at}`, key],
    [`GIT_CONFIG_VALUE_${count + at}`, value],
  ]);
  return { ...env, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(count + settings.length) };
}

export class Git implements Workspace {
  constructor(
    readonly cwd: string,
    readonly env: Variables,
  ) {}

  /** Never asks for a password, which would hang a job. If git fails, the result says so and nothing is thrown. */
  run(args: string[], { input, env, timeout, signal }: GitOptions = {}): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const child = spawn("git", args, {
        cwd: this.cwd,
        signal,
        env: { ...this.env, GIT_TERMINAL_PROMPT: "0", LC_ALL: "C", ...env },
      });
      const [out, err]: [Buffer[], Buffer[]] = [[], []];
      const giveUp = () => {
        child.kill();
        // git's child processes may keep the pipes open after it is killed.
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
          codeOf(error) === "ENOENT"
            ? new PacegateError("git was not found. Install it, or add it to PATH.")
            : signal?.aborted
              ? signal.reason
              : error,
        );
      });
      child.on("close", (status) => {
        clearTimeout(timer);
        const lines = Buffer.concat(err).toString().split(/\r?\n/);
        const complaint = lines.filter((line) => line.trim() && !line.startsWith("hint:")).slice(0, 4);
        resolve({ ok: status === 0, stdout: Buffer.concat(out), complaint: withoutSecrets(complaint.join(" ")) });
      });
      // Ignore a broken pipe: git may exit without reading its input, and its exit status reports the failure.
      child.stdin.on("error", () => {});
      child.stdin.end(input);
    });
  }

  /** git's output, trimmed. Throws if git fails. */
  async output(args: string[], options?: GitOptions): Promise<string> {
    const { ok, stdout, complaint } = await this.run(args, options);
    if (!ok) throw new PacegateError(`git ${args[0]} failed: ${complaint}`);
    return stdout.toString().trim();
  }

  /** git's output, or undefined if git fails or prints nothing. */
  async ask(args: string[], options?: GitOptions): Promise<string | undefined> {
    const { ok, stdout } = await this.run(args, options);
    return (ok && stdout.toString().trim()) || undefined;
  }

  /** `ask`, for a command that takes revisions on its input. A partial clone does not fetch those that it lacks. */
  async askAbout(revisions: string[], args: string[]): Promise<string | undefined> {
    if (revisions.length === 0) return undefined;
    return this.ask(args, { input: `${revisions.join("\n")}\n`, env: { GIT_NO_LAZY_FETCH: "1" } });
  }

  /** Those of the commits that this repository does not have. */
  async missing(commits: string[]): Promise<string[]> {
    const present = new Set((await this.askAbout(commits, ["cat-file", "--batch-check"]))?.match(/^\w+(?= commit )/gm));
    return commits.filter((commit) => !present.has(commit));
  }

  /** Fetches no more than `args` name, and leaves FETCH_HEAD as it is. */
  fetch(args: string[]): Promise<GitResult> {
    const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
    return this.run(["fetch", ...flags, ...args], { timeout: FETCH_TIMEOUT });
  }

  async inRepository(): Promise<boolean> {
    const { ok, complaint } = await this.run(["rev-parse", "--git-dir"]).catch(() => ({ ok: false, complaint: "" }));
    if (OTHER_OWNER.test(complaint)) throw new PacegateError(`git refuses this repository: ${complaint}`);
    return ok;
  }

  topLevel(): Promise<string> {
    return this.output(["rev-parse", "--show-toplevel"]);
  }

  resolveCommit(ref: string): Promise<string | undefined> {
    return this.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  }

  /** Resolves refs to commits, and skips refs that do not exist. */
  async resolveCommits(refs: string[]): Promise<string[]> {
    return (await Promise.all(refs.map((ref) => this.resolveCommit(ref)))).flatMap((commit) => commit ?? []);
  }

  currentBranch(): Promise<string | undefined> {
    return this.ask(["symbolic-ref", "--quiet", "--short", "HEAD"]);
  }

  async isShallow(): Promise<boolean> {
    return (await this.ask(["rev-parse", "--is-shallow-repository"])) === "true";
  }

  /** Whether a tracked file differs from HEAD. */
  async hasUncommittedWork(): Promise<boolean> {
    return (await this.ask(["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"])) !== undefined;
  }

  /** `origin`, or else the first remote. */
  async mainRemote(): Promise<string | undefined> {
    const remotes = (await this.ask(["remote"]))?.split("\n") ?? [];
    return remotes.includes("origin") ? "origin" : remotes[0];
  }

  async defaultBranch(): Promise<string | undefined> {
    const remote = await this.mainRemote();
    if (remote) {
      const known = await this.ask(["symbolic-ref", "--quiet", `refs/remotes/${remote}/HEAD`]);
      if (known && (await this.resolveCommit(known))) return known.slice(`refs/remotes/${remote}/`.length);
      const asked = await this.ask(["ls-remote", "--symref", remote, "HEAD"], { timeout: REMOTE_TIMEOUT });
      const name = /^ref: refs\/heads\/(\S+)/m.exec(asked ?? "")?.[1];
      if (name) return name;
    }
    for (const name of USUAL_BRANCHES) {
      const refs = [`refs/heads/${name}`, ...(remote ? [`${remote}/${name}`] : [])];
      if ((await this.resolveCommits(refs)).length > 0) return name;
    }
    const branches = (await this.ask(["for-each-ref", "--format=%(refname:short)", "refs/heads"]))?.split("\n");
    return !remote && branches?.length === 1 ? branches[0] : undefined;
  }
}
