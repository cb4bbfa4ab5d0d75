import { PacegateError } from "../model/error.js";
import type { Git } from "./git.js";

/** The base branch's newest commits, here and on the remote. */
export async function tipsOf(git: Git, base: string | undefined): Promise<string[]> {
  const remote = await git.mainRemote();
  const name = base ?? (await git.defaultBranch());
  const refs = name === undefined ? [] : [name, `refs/remotes/${remote}/${name}`];
  const tips = await git.resolveCommits(refs);
  if (base !== undefined && tips.length === 0)
    throw new PacegateError(`${base} is not a branch or commit here. Fetch it, or name another --base.`);
  return tips;
}

/**
 * Sorts commits, given oldest first by date, into the base branch's order, and omits commits of other branches.
 * Commits that are missing from this checkout keep their position, and are also returned in `unplaced`.
 */
export async function alongMainline(
  git: Git,
  commits: string[],
  base?: string,
): Promise<{ ordered: string[]; unplaced: Set<string> }> {
  const tips = commits.length > 0 && (await git.inRepository()) ? await tipsOf(git, base) : [];
  if (tips.length === 0) return { ordered: commits, unplaced: new Set() };
  const [ancestors, missing, shallow] = await Promise.all([
    git.ask(["rev-list", "--topo-order", "--reverse", ...tips, "--"]),
    git.missing(commits),
    git.isShallow(),
  ]);
  const wanted = new Set(commits);
  const ordered = (ancestors?.split("\n") ?? []).filter((commit) => wanted.has(commit));
  const onMainline = new Set(ordered);
  // A shallow checkout may hold a commit of the base branch without the commits that lead to it.
  const unknown = new Set(shallow ? commits : missing);
  const kept = commits.filter((commit) => onMainline.has(commit) || unknown.has(commit));
  let next = 0;
  return {
    ordered: kept.map((commit) => (onMainline.has(commit) && ordered[next++]) || commit),
    unplaced: new Set(kept.filter((commit) => !onMainline.has(commit))),
  };
}
