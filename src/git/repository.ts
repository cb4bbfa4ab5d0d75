// Questions about the repository that the command runs in.

import { PacegateError } from "../model/error.js";
import { askGit, runGit } from "./git.js";

const REMOTE_TIMEOUT = 20;
const USUAL_BRANCHES = ["main", "master", "trunk"];

export async function inRepository(): Promise<boolean> {
  const { ok, complaint } = await runGit(["rev-parse", "--git-dir"]).catch(() => ({ ok: false, complaint: "" }));
  // A repository that git refuses, such as another user's in a container, must not pass for none.
  if (/dubious ownership/.test(complaint)) throw new PacegateError(`git refuses this repository: ${complaint}`);
  return ok;
}

export function resolveCommit(ref: string): Promise<string | undefined> {
  return askGit(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
}

export function currentBranch(): Promise<string | undefined> {
  return askGit(["symbolic-ref", "--quiet", "--short", "HEAD"]);
}

export async function isShallow(): Promise<boolean> {
  return (await askGit(["rev-parse", "--is-shallow-repository"])) === "true";
}

/** `origin`, or else the first. */
export async function mainRemote(): Promise<string | undefined> {
  const remotes = (await askGit(["remote"]))?.split("\n") ?? [];
  return remotes.includes("origin") ? "origin" : remotes[0];
}

export interface Described {
  parents: string[];
  message: string;
}

/** From the commit itself, since a shallow checkout hides its parents from every other command. */
export async function describeCommit(commit: string): Promise<Described> {
  const [header = "", ...body] = ((await askGit(["cat-file", "commit", commit])) ?? "").split("\n\n");
  return {
    parents: [...header.matchAll(/^parent (\w+)$/gm)].map(([, hash]) => hash ?? ""),
    message: body.join("\n\n"),
  };
}

export async function defaultBranch(remote: string | undefined): Promise<string | undefined> {
  if (remote) {
    const known = await askGit(["symbolic-ref", "--quiet", `refs/remotes/${remote}/HEAD`]);
    if (known && (await resolveCommit(known))) return known.slice(`refs/remotes/${remote}/`.length);
    const asked = await askGit(["ls-remote", "--symref", remote, "HEAD"], { timeout: REMOTE_TIMEOUT });
    const name = /^ref: refs\/heads\/(\S+)/m.exec(asked ?? "")?.[1];
    if (name) return name;
  }
  for (const name of USUAL_BRANCHES) {
    if ((await resolveCommit(`refs/heads/${name}`)) || (remote && (await resolveCommit(`${remote}/${name}`))))
      return name;
  }
  const branches = (await askGit(["for-each-ref", "--format=%(refname:short)", "refs/heads"]))?.split("\n");
  return !remote && branches?.length === 1 ? branches[0] : undefined;
}

/** A commit and its ancestors, nearest first. */
export async function ancestorsOf(commit: string, { firstParent = true, most = 1_000_000 } = {}): Promise<string[]> {
  const order = firstParent ? "--first-parent" : "--topo-order";
  return (await askGit(["rev-list", order, `--max-count=${most}`, commit, "--"]))?.split("\n") ?? [];
}
