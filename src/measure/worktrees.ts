// Temporary checkouts of other commits, which leave the user's own alone.

import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { slashed } from "../formats/input/files.js";
import { askGit, git, runGit } from "../git/git.js";
import { inRepository, resolveCommit } from "../git/repository.js";
import { PacegateError } from "../model/error.js";
import type { Case } from "../model/suite.js";

export async function commitNamed(ref: string): Promise<string> {
  if (!(await inRepository()))
    throw new PacegateError(
      "this is not a git repository, so there are no commits to compare. Run this in a checkout.",
    );
  const commit = await resolveCommit(ref);
  if (commit) return commit;
  throw new PacegateError(`${ref} is not a commit in this repository. Fetch it, or check its name.`);
}

export async function hasUncommittedWork(): Promise<boolean> {
  return (await askGit(["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"])) !== undefined;
}

export class Worktrees {
  private readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "pacegate-trees-")));
  private readonly trees = new Map<string, string>();
  private count = 0;

  /** `root` is the folder in the user's checkout that each tree has a counterpart of. */
  constructor(private readonly root: string) {}

  /** Gives the counterpart of `root`. The paths are of one length, since even that can move a timing. */
  async add(commit: string): Promise<string> {
    const tree = join(this.folder, String(++this.count).padStart(4, "0"));
    const root = join(tree, await git(["rev-parse", "--show-prefix"], { cwd: this.root }));
    this.trees.set(root, tree);
    // A hook or a commit in progress may have pointed git at the user's index.
    const env = { GIT_INDEX_FILE: undefined };
    // git knows /dev/null on Windows too.
    await git(["-c", "core.hooksPath=/dev/null", "worktree", "add", "--quiet", "--detach", tree, commit], { env });
    if (existsSync(join(tree, ".gitmodules")))
      await git(["submodule", "update", "--init", "--recursive"], { cwd: tree, env });
    return root;
  }

  async remove(root: string): Promise<void> {
    const tree = this.trees.get(root);
    this.trees.delete(root);
    if (!tree) return;
    rmSync(tree, { recursive: true, force: true, maxRetries: 3 });
    await runGit(["worktree", "remove", "--force", "--force", tree]);
  }

  async close(): Promise<void> {
    for (const root of [...this.trees.keys()]) await this.remove(root);
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** A path into the user's checkout gives both commits the same file, and so hides any change in it. */
export async function checkPaths(cases: Case[]): Promise<void> {
  const top = await git(["rev-parse", "--show-toplevel"]);
  const words = cases.flatMap(({ suite: { command, setup, cwd, server } }) =>
    [command, setup ?? [], cwd ?? [], server?.command ?? []].flat(),
  );
  for (const path of new Set(
    words.flatMap((word) => slashed(word).split(/[\s"'=]/)).filter((word) => word.startsWith(`${top}/`)),
  )) {
    if (!(await askGit(["ls-files", "--", path]))) continue;
    throw new PacegateError(
      `${path} is in your checkout, so both commits would use that one copy. Write a relative path.`,
    );
  }
}
