// Reads the log: the commits between two others, and the messages that mention a trailer.

import type { CommitSummary } from "../model/analyses/timeline.js";
import { TRAILER_KEY } from "../model/trailer.js";
import type { CommitMessage } from "../model/waiver.js";
import type { Git } from "./git.js";

/** `revisions` are as `git rev-list` takes them. Those that the checkout lacks are skipped. Oldest first. */
export async function messagesIn(git: Git, revisions: string[], word = TRAILER_KEY): Promise<CommitMessage[]> {
  const format = ["-z", "--format=%H%n%an%n%cI%n%B", "--encoding=UTF-8", "--no-show-signature", "--reverse"];
  const log = await git.askAbout(revisions, ["log", ...format, "-i", `--grep=${word}`, "--ignore-missing", "--stdin"]);
  return (log?.split("\0") ?? []).filter(Boolean).map((entry) => {
    const [commit = "", by, date, ...lines] = entry.split("\n");
    return { commit, by, date, message: lines.join("\n") };
  });
}

/** The commits that `to` has and `from` lacks. Undefined if a shallow checkout ends among them, and `deepen` fails. */
export async function commitsBetween(
  git: Git,
  from: string,
  to: string,
  deepen: () => Promise<boolean>,
): Promise<string[] | undefined> {
  do {
    const { ok, stdout } = await git.run(["rev-list", "--parents", "--end-of-options", to, `^${from}`, "--"]);
    const lines = stdout.toString().split("\n").filter(Boolean);
    // A commit at the edge of a shallow checkout is listed without parents.
    if (ok && (lines.every((line) => line.includes(" ")) || !(await git.isShallow())))
      return lines.map((line) => line.replace(/ .*/, ""));
  } while (await deepen());
  return undefined;
}

interface Range {
  /** Newest first. `time` is when it was committed, in milliseconds since 1970. */
  commits: (CommitSummary & { time: number })[];
  /** False if the checkout lacks a part of the range. Then `commits` holds only the range's ends that it has. */
  whole: boolean;
}

async function summaries(git: Git, options: string[], revisions: string[]) {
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
  const commits = await summaries(git, [], [...tips, `^${from}`]);
  // A commit at the edge of a shallow checkout is listed without parents.
  if (commits && (commits.every(({ hasParent }) => hasParent) || !(await git.isShallow())))
    return { commits, whole: true };
  return { commits: (await summaries(git, ["--no-walk"], tips)) ?? [], whole: false };
}

/** The index of the first of `commits` that is `commit` or descends from it, or -1. */
export async function firstContaining(git: Git, commits: string[], commit: string): Promise<number> {
  if (commits.includes(commit) || !(await git.inRepository())) return commits.indexOf(commit);
  const args = ["rev-list", "--ancestry-path", "--ignore-missing", "--stdin"];
  const descendants = new Set((await git.askAbout([...commits, `^${commit}`], args))?.split("\n"));
  return commits.findIndex((candidate) => descendants.has(candidate));
}
