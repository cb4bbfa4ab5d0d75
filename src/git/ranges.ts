// The commits between two others, for people to read.

import type { CommitSummary } from "../model/analyses/timeline.js";
import type { Git } from "./git.js";

export interface Range {
  /** Newest first. `time` is when it was committed, in milliseconds since 1970. */
  commits: (CommitSummary & { time: number })[];
  /** False if the checkout lacks a part of the range. Then `commits` holds only the range's ends that it has. */
  whole: boolean;
}

async function log(git: Git, options: string[], revisions: string[]) {
  const format = ["-z", "--format=%H%n%P%n%ct%n%aN%n%s", "--encoding=UTF-8", "--no-show-signature"];
  const { ok, stdout } = await git.run(["log", ...format, ...options, "--end-of-options", ...revisions, "--"], {
    env: { GIT_NO_LAZY_FETCH: "1" },
  });
  if (!ok) return undefined;
  const entries = stdout.toString().split("\0").filter(Boolean);
  return entries.map((entry) => {
    const [commit = "", parents, seconds, author = "", subject = ""] = entry.split("\n");
    return { commit, subject, author, time: Number(seconds) * 1000, hasParent: Boolean(parents) };
  });
}

/** The commits that any of `tips` has and `from` lacks. Nothing is fetched. */
export async function rangeOf(git: Git, from: string, tips: string[]): Promise<Range> {
  const commits = await log(git, [], [...tips, `^${from}`]);
  // A commit at the edge of a shallow checkout is listed without parents.
  if (commits && (commits.every(({ hasParent }) => hasParent) || !(await git.isShallow())))
    return { commits, whole: true };
  return { commits: (await log(git, ["--no-walk"], tips)) ?? [], whole: false };
}
