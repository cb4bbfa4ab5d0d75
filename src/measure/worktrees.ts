// Temporary checkouts of other commits, which leave the user's own alone.

import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { slashed } from "../formats/input/files.js";
import { Git } from "../git/git.js";
import { PacegateError } from "../model/error.js";
import type { Case } from "../model/suite.js";
import type { RunContext } from "./runner.js";

export async function commitNamed(git: Git, ref: string): Promise<string> {
  if (!(await git.inRepository()))
    throw new PacegateError(
      "this is not a git repository, so there are no commits to compare. Run this in a checkout.",
    );
  const commit = await git.resolveCommit(ref);
  if (commit) return commit;
  throw new PacegateError(`${ref} is not a commit in this repository. Fetch it, or check its name.`);
}

export class Worktrees {
  private readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "pacegate-trees-")));
  private readonly trees = new Map<string, string>();
  private count = 0;

  private readonly git: Git;

  /** `root` is a folder in the user's checkout. */
  constructor({ root, env }: RunContext) {
    // A hook or a commit in progress may have pointed git at the user's index.
    this.git = new Git(root, { ...env, GIT_INDEX_FILE: undefined });
  }

  /** Checks a commit out, and returns its copy of `root`. All paths have one length, since even that can move a timing. */
  async add(commit: string): Promise<string> {
    const tree = join(this.folder, String(++this.count).padStart(4, "0"));
    const root = join(tree, await this.git.output(["rev-parse", "--show-prefix"]));
    this.trees.set(root, tree);
    // git knows /dev/null on Windows too.
    await this.git.output(["-c", "core.hooksPath=/dev/null", "worktree", "add", "--quiet", "--detach", tree, commit]);
    if (existsSync(join(tree, ".gitmodules")))
      await this.git.output(["-C", tree, "submodule", "update", "--init", "--recursive"]);
    return root;
  }

  async remove(root: string): Promise<void> {
    const tree = this.trees.get(root);
    this.trees.delete(root);
    if (!tree) return;
    rmSync(tree, { recursive: true, force: true, maxRetries: 3 });
    await this.git.run(["worktree", "remove", "--force", "--force", tree]);
  }

  async close(): Promise<void> {
    for (const root of [...this.trees.keys()]) await this.remove(root);
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** A path into the user's checkout gives both commits the same file, and so hides any change in it. */
export async function checkPaths(git: Git, cases: Case[]): Promise<void> {
  const top = await git.topLevel();
  const words = cases.flatMap(({ suite: { command, setup, cwd, server } }) =>
    [command, setup ?? [], cwd ?? [], server?.command ?? []].flat(),
  );
  for (const path of new Set(
    words.flatMap((word) => slashed(word).split(/[\s"'=]/)).filter((word) => word.startsWith(`${top}/`)),
  )) {
    if (!(await git.ask(["ls-files", "--", path]))) continue;
    throw new PacegateError(
      `${path} is in your checkout, so both commits would use that one copy. Write a relative path.`,
    );
  }
}
