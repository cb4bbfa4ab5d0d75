// Commits that are no longer on the base branch because it was rewritten, and the commits that took their place.

import { groupBy } from "../model/group.js";
import type { Git } from "./git.js";

interface Commit {
  hash: string;
  parent: string;
  tree: string;
  /** The author's date, which a rewrite keeps. */
  authored: string;
  subject: string;
}

async function describe(git: Git, order: string, revisions: string[]): Promise<Commit[]> {
  const args = ["rev-list", order, "--ignore-missing", "--format=%H%x00%P%x00%T%x00%at%x00%s", "--stdin"];
  return ((await git.askAbout(revisions, args)) ?? "").split("\n").flatMap((line) => {
    const [hash = "", parents = "", tree, authored = "", subject = ""] = line.split("\0");
    return tree ? { hash, parent: parents.split(" ")[0] ?? "", tree, authored, subject } : [];
  });
}

/** The id of each commit's change to its first parent. A commit that changes nothing has none. */
async function patchIds(git: Git, commits: Commit[]): Promise<Map<string, string>> {
  if (commits.length === 0) return new Map();
  const input = commits.map(({ hash, parent }) => `${`${hash} ${parent}`.trim()}\n`).join("");
  const { stdout } = await git.run(["diff-tree", "--stdin", "--root", "--patch"], { input });
  const lines = (await git.ask(["patch-id", "--stable"], { input: stdout }))?.split("\n") ?? [];
  return new Map(lines.map((line) => line.split(" ").reverse() as [string, string]));
}

export class Rewrite {
  private constructor(
    private readonly git: Git,
    private readonly tips: string[],
    /** The commits, of those given, that are not on the base branch or the default branch. */
    readonly strays: Set<string>,
    /** The strays that no branch holds, or that this repository does not have at all. */
    readonly lost: Set<string>,
  ) {}

  /** `commits` are oldest first. `bases` name the base branch, or commits of it. */
  static async of(git: Git, commits: string[], bases: (string | undefined)[]): Promise<Rewrite> {
    const [remote, main] = await Promise.all([git.mainRemote(), git.defaultBranch()]);
    const names = [...new Set([...bases, main])].flatMap((name) => name ?? []);
    const tracking = (name: string) => `refs/remotes/${remote}/${name}`;
    // A commit may be missing only because the branch has moved on. A forge also keeps replaced commits for a while.
    if (remote && (await git.missing(commits)).length > 0) {
      for (const name of names) await git.fetch([remote, `+refs/heads/${name}:${tracking(name)}`]);
      for (const newest of (await git.missing(commits)).slice(-1)) await git.fetch([remote, newest]);
    }
    const tips = await git.resolveCommits(names.flatMap((name) => [name, tracking(name)]));
    const missing = await git.missing(commits);
    const notBehind = async (refs: string[]) => {
      const args = ["rev-list", "--ignore-missing", "--stdin", "--not", ...refs];
      const outside = new Set([...((await git.askAbout(commits, args))?.split("\n") ?? []), ...missing]);
      return new Set(commits.filter((commit) => outside.has(commit)));
    };
    return new Rewrite(git, tips, await notBehind(tips), await notBehind([...tips, "HEAD", "--branches", "--remotes"]));
  }

  /** Maps strays to the commits of the base branch that have the same tree, or else the same patch. */
  async successors(strays: string[]): Promise<Map<string, string>> {
    const { git, tips, lost } = this;
    let old = await describe(git, "--no-walk", strays);
    let fresh =
      old.length > 0 ? await describe(git, "--topo-order", [...tips, ...old.map(({ hash }) => `^${hash}`)]) : [];
    const found = new Map<string, string>();
    // Both lists are newest first, so commits that share a key are paired in order.
    const pairBy = (keyOf: (commit: Commit) => string | undefined, candidates = old) => {
      const byKey = groupBy(fresh, keyOf);
      for (const commit of candidates) {
        const successor = byKey.get(keyOf(commit) ?? "")?.shift();
        if (successor) found.set(commit.hash, successor.hash);
      }
      const taken = new Set(found.values());
      [old, fresh] = [old.filter(({ hash }) => !found.has(hash)), fresh.filter(({ hash }) => !taken.has(hash))];
    };
    pairBy(({ tree, subject }) => `${tree} ${subject}`);
    // Diffing a whole branch is slow, so only those of its commits are tried that kept a subject or a date.
    const marks = new Set(old.flatMap(({ subject, authored }) => [subject, authored]));
    const likely = fresh.filter(({ subject, authored }) => marks.has(subject) || marks.has(authored));
    const patches = await patchIds(git, [...old, ...likely]);
    // An empty commit on another branch shares its tree with commits that never replaced it.
    pairBy(
      ({ tree }) => tree,
      old.filter(({ hash }) => lost.has(hash) || patches.has(hash)),
    );
    pairBy(({ hash }) => patches.get(hash));
    return found;
  }
}
