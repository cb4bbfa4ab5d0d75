// Reads and writes a remote branch. It fetches only the last commit's trees, and the files that are asked for.

import { removeTemporary } from "../../disk/temporary.js";
import type { Git, GitResult } from "../../git/git.js";
import { backoff, sleep } from "../../http/waiting.js";
import { outOfReach, type StoreOptions, storeError } from "../store.js";
import { privateRepository, REMOTE } from "./private-repository.js";
import { findRemote, type Remote } from "./remote.js";

export interface Snapshot {
  /** Undefined while the branch does not exist. */
  commit?: string;
  /** Blob ids by path. */
  files: Map<string, string>;
}

/** New content by path. Undefined deletes the file. */
export type Changes = Map<string, Uint8Array | undefined>;

const TIMEOUT = 300;
const FETCH_TRIES = 3;
const FETCHED = "refs/pacegate/fetched";
const PROPOSED = "refs/pacegate/proposed";
const NO_ACCESS =
  /authentication failed|could not read (?:username|password)|permission (?:denied|to )|access denied|error: 40[13]/i;
const NO_LOGIN = /could not read (?:username|password)|permission denied \(publickey/i;
const PROTECTED = /declined|protected branch|not allowed to push|rule violation/i;
const TRANSIENT =
  /error: (?:408|429|5\d\d)|HTTP (?:408|429|5\d\d)|timed out|no answer|reset|hung up|disconnect|early EOF|empty reply|resolve host|(?:n't|not|to) connect|connection (?:closed|refused)|RPC failed|TLS connection|transfer closed|(?:recv|send) failure|HTTP\/2 stream/i;

export class Branch {
  private constructor(
    readonly remote: Remote,
    private readonly git: Git,
    private readonly folder: string,
    private readonly signal?: AbortSignal,
  ) {}

  static async open(spec: string, options: StoreOptions): Promise<Branch> {
    const remote = await findRemote(spec, options);
    const { git, folder } = await privateRepository(remote, options.env);
    return new Branch(remote, git, folder, options.signal);
  }

  close(): void {
    removeTemporary(this.folder);
  }

  async fetch(): Promise<Snapshot> {
    const result = await this.download(["--depth=1", REMOTE, `+refs/heads/${this.remote.branch}:${FETCHED}`]);
    if (!result.ok && result.complaint.includes("couldn't find remote ref")) return { files: new Map() };
    if (!result.ok) throw this.unreadable(result);
    return this.snapshot(FETCHED);
  }

  /** The content of blobs, by id. */
  async read(ids: string[]): Promise<Map<string, Uint8Array>> {
    const input = `${[...new Set(ids)].join("\n")}\n`;
    // Turn off negotiation, or the server would assume that a client with the commit already has its blobs.
    const result = await this.download(["--stdin", REMOTE], input, ["-c", "fetch.negotiationAlgorithm=noop"]);
    if (!result.ok) throw this.unreadable(result);
    const output = await this.local(["cat-file", "--batch", "--buffer"], input);
    const blobs = new Map<string, Uint8Array>();
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf("\n", at) + 1;
      const [id = "", type, size] = output.toString("latin1", at, start - 1).split(" ");
      if (type !== "blob")
        throw storeError(this.remote.location, `did not send the file ${id}. Check the repository with git fsck.`);
      const end = start + Number(size);
      blobs.set(id, new Uint8Array(output.subarray(start, end)));
      at = end + 1;
    }
    return blobs;
  }

  /** Pushes one commit on top of `base`. Returns the new snapshot, or git's error message if a retry may succeed. */
  async push(base: Snapshot, changes: Changes, subject: string): Promise<Snapshot | string> {
    await this.local(["fast-import", "--quiet", "--force"], commitStream(base, changes, subject));
    const ref = `refs/heads/${this.remote.branch}`;
    // --force-with-lease stops a stale writer from restoring removed commits. --no-thin avoids needing old blobs.
    const flags = [
      "--porcelain",
      "--no-thin",
      "--no-verify",
      "--no-signed",
      "--no-follow-tags",
      "--recurse-submodules=no",
    ];
    const args = ["push", ...flags, `--force-with-lease=${ref}:${base.commit ?? ""}`, REMOTE, `${PROPOSED}:${ref}`];
    const { ok, stdout, complaint } = await this.git.run(args, { timeout: TIMEOUT });
    if (ok) return this.snapshot(PROPOSED);
    const reason = `${/^!\t.*\t(.*)$/m.exec(stdout.toString())?.[1] ?? ""} ${complaint}`.trim();
    const refusal = refusalOf(reason);
    if (refusal !== undefined) throw storeError(this.remote.location, refusal);
    return reason;
  }

  private async snapshot(ref: string): Promise<Snapshot> {
    const [commit, tree] = await Promise.all([
      this.local(["rev-parse", ref]),
      this.local(["ls-tree", "-r", "-z", "--full-tree", ref]),
    ]);
    const files = new Map<string, string>();
    // Each entry is "MODE TYPE ID\tPATH".
    for (const entry of tree.toString().split("\0").slice(0, -1)) {
      const tab = entry.indexOf("\t");
      files.set(entry.slice(tab + 1), entry.slice(entry.lastIndexOf(" ", tab) + 1, tab));
    }
    return { commit: commit.toString().trim(), files };
  }

  private async download(args: string[], input?: string, settings: string[] = []): Promise<GitResult> {
    const flags = [
      "--quiet",
      "--no-tags",
      "--no-write-fetch-head",
      "--no-auto-gc",
      "--recurse-submodules=no",
      "--filter=blob:none",
    ];
    for (let tries = 1; ; tries++) {
      const result = await this.git.run([...settings, "fetch", ...flags, ...args], {
        input,
        timeout: TIMEOUT,
        signal: this.signal,
      });
      if (result.ok || tries === FETCH_TRIES || NO_ACCESS.test(result.complaint) || !TRANSIENT.test(result.complaint))
        return result;
      await sleep(backoff(tries, 500), this.signal);
    }
  }

  private async local(args: string[], input?: string | Uint8Array): Promise<Buffer> {
    const { ok, stdout, complaint } = await this.git.run(args, { input });
    if (!ok) throw storeError(this.remote.location, `cannot be used: git ${args[0]} failed: ${complaint}`);
    return stdout;
  }

  private unreadable({ complaint }: GitResult): Error {
    const cause = NO_ACCESS.test(complaint)
      ? `refused access (${complaint}). Check the token or key that git uses for it.`
      : `cannot be reached (${complaint}). Check the remote's address and the network.`;
    const unreachable = NO_ACCESS.test(complaint) ? NO_LOGIN.test(complaint) : TRANSIENT.test(complaint);
    return (unreachable ? outOfReach : storeError)(this.remote.location, cause);
  }
}

/** Returns an error message if a push failed for a reason that a retry cannot fix. */
function refusalOf(reason: string): string | undefined {
  if (reason.includes("currently checked out"))
    return "is on a branch that is checked out. Switch to another branch, or keep the store on its own.";
  if (PROTECTED.test(reason)) return `refused the push (${reason}). Use a branch that is not protected.`;
  if (NO_ACCESS.test(reason))
    return `refused the push (${reason}). Use a token that can write: in GitHub Actions, set "permissions: contents: write".`;
  return undefined;
}

/** Input for `git fast-import`, which needs no index, identity, signature or old blob. */
function commitStream({ commit }: Snapshot, changes: Changes, subject: string): Buffer {
  const parts: Uint8Array[] = [];
  const line = (text: string) => parts.push(Buffer.from(`${text}\n`));
  const data = (bytes: Uint8Array) => parts.push(Buffer.from(`data ${bytes.length}\n`), bytes, Buffer.from("\n"));
  line(`commit ${PROPOSED}`);
  line(`committer pacegate <pacegate@pacegate.invalid> ${Math.floor(Date.now() / 1000)} +0000`);
  data(Buffer.from(`${subject} [skip ci]\n`));
  if (commit !== undefined) line(`from ${commit}`);
  for (const [path, content] of changes) {
    line(`${content === undefined ? "D" : "M 100644 inline"} ${JSON.stringify(path)}`);
    if (content !== undefined) data(content);
  }
  return Buffer.concat(parts);
}
