// The checkouts of other commits. They are kept from one run to the next, so that their builds are incremental.
// They lie outside the user's checkout, or else tools that search upwards would find its packages and settings.

import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isLocked, lockFolder, unlockFolder } from "../../disk/lock.js";
import { Git } from "../../git/git.js";
import { PacegateError } from "../../model/error.js";
import { sha256 } from "../../model/text/digest.js";
import type { Variables } from "../../model/workspace.js";
import { namesIn, startOf } from "../files.js";
import type { Side } from "../isolation/isolate.js";

/** The file in each set of trees that names the checkout that it is for. */
const OWNER = "checkout.txt";

export async function commitNamed(git: Git, ref: string): Promise<string> {
  if (!(await git.inRepository())) {
    throw new PacegateError(
      "this is not a git repository, so there are no commits to compare. Run this in a checkout.",
    );
  }
  const commit = await git.resolveCommit(ref);
  if (commit) return commit;
  throw new PacegateError(`${ref} is not a commit in this repository. Fetch it, or check its name.`);
}

function cacheFolder({ XDG_CACHE_HOME, LOCALAPPDATA, HOME }: Variables): string {
  return join(XDG_CACHE_HOME || LOCALAPPDATA || (HOME ? join(HOME, ".cache") : tmpdir()), "pacegate", "trees");
}

/** Removes the sets of trees that are not in use, and whose checkout is `of` or is gone. Returns their folders. */
function removeSets(cache: string, of?: string): string[] {
  const folders = namesIn(cache).map((name) => join(cache, name));
  return folders.filter((folder) => {
    const owner = startOf(join(folder, OWNER));
    if (owner === "" || (owner !== of && existsSync(owner)) || isLocked(folder)) return false;
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    return true;
  });
}

/** Removes this checkout's kept trees with their builds, and returns their folders. */
export async function removeWorktrees(git: Git): Promise<string[]> {
  const removed = removeSets(cacheFolder(git.env), await git.topLevel());
  const listed = (await git.output(["worktree", "list", "--porcelain"])).match(/(?<=^worktree ).*/gm) ?? [];
  // Not `git worktree prune`, which would also forget the user's own trees on a disk that is not mounted.
  for (const tree of listed.filter((path) => /[\\/]pacegate[\\/]trees[\\/]/.test(path) && !existsSync(path))) {
    await git.run(["worktree", "remove", "--force", "--force", tree]);
  }
  return removed;
}

export class Worktrees {
  private constructor(
    private readonly git: Git,
    readonly checkout: string,
    private readonly folder: string,
  ) {}

  /** Takes a set of trees that no other run is using, until `close`. */
  static async open({ cwd, env }: Git): Promise<Worktrees> {
    // In a hook, these point git at the user's own index and files.
    const git = new Git(cwd, { ...env, GIT_INDEX_FILE: undefined, GIT_DIR: undefined, GIT_WORK_TREE: undefined });
    const [checkout, cache] = [await git.topLevel(), cacheFolder(env)];
    removeSets(cache);
    const name = sha256(checkout).slice(0, 12);
    mkdirSync(cache, { recursive: true });
    const folder = lockFolder(join(realpathSync(cache), name));
    writeFileSync(join(folder, OWNER), checkout);
    return new Worktrees(git, checkout, folder);
  }

  /** A side at a commit, or with none the user's checkout as it stands. Files that git does not track stay from the last use. */
  async side(name: "base" | "head" | "next", commit?: string): Promise<Side> {
    const [tree, folder] = [commit ? join(this.folder, name) : this.checkout, join(this.folder, `${name}-own`)];
    mkdirSync(folder, { recursive: true });
    if (commit) await this.checkOut(tree, commit);
    return { checkout: this.checkout, tree, folder };
  }

  private async checkOut(tree: string, commit: string): Promise<void> {
    // git knows /dev/null on Windows too.
    const quietly = ["-c", "core.hooksPath=/dev/null"];
    const reused =
      existsSync(join(tree, ".git")) &&
      (await this.git.run([...quietly, "-C", tree, "checkout", "-qf", "--detach", commit])).ok;
    if (!reused) {
      rmSync(tree, { recursive: true, force: true, maxRetries: 3 });
      await this.git.output([...quietly, "worktree", "add", "--quiet", "--force", "--detach", tree, commit]);
    }
    if (existsSync(join(tree, ".gitmodules")))
      await this.git.output(["-C", tree, "submodule", "update", "--init", "--recursive", "--force"]);
  }

  close(): void {
    unlockFolder(this.folder);
  }
}
