// The commit messages that mention a trailer.

import { TRAILER_KEY } from "../model/trailer.js";
import type { CommitMessage } from "../model/waiver.js";
import type { Git } from "./git.js";

/** `revisions` are as `git rev-list` takes them. Those that the checkout lacks are skipped. Oldest first. */
export async function messagesIn(git: Git, revisions: string[], word = TRAILER_KEY): Promise<CommitMessage[]> {
  const format = ["-z", "--format=%H%n%an%n%cI%n%B", "--encoding=UTF-8", "--no-show-signature", "--reverse"];
  const log = await git.ask(["log", ...format, "-i", `--grep=${word}`, "--ignore-missing", "--stdin"], {
    input: `${revisions.join("\n")}\n`,
    env: { GIT_NO_LAZY_FETCH: "1" },
  });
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
