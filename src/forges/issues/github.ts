import * as z from "zod";
import type { RepositoryOptions } from "../forge.js";
import { ACTIONS_BOT, connectToGitHub } from "../github.js";
import { whoAmI } from "../rest.js";
import { createIssue, ISSUE, singleIssues } from "./github-like.js";
import { inOrder, LABEL, type Tracker, withBody } from "./tracker.js";

const PULLS = z.array(z.object({ number: z.number(), html_url: z.string(), merged_at: z.string().nullable() }));

export function githubTracker(options: RepositoryOptions): Tracker {
  const { rest, repo } = connectToGitHub(options);
  // The search API would be shorter, but its index lags, and a missed issue would be opened again.
  const list = (filter: Record<string, string>) =>
    rest.list(`${repo}/issues?${new URLSearchParams({ state: "all", ...filter })}`, z.array(ISSUE));
  let creator: string | undefined;

  const tracker: Tracker = {
    ...singleIssues(rest, repo),
    async issues() {
      creator ??= await whoAmI(rest, ACTIONS_BOT);
      const all = [...(await list({ creator })), ...(await list({ labels: LABEL }))];
      return inOrder(all.filter(({ isPull }) => !isPull));
    },
    create: (issue) => createIssue(rest, repo, issue, () => withBody(tracker, issue.body)),
    async pullOf(commit) {
      const pulls = await rest.list(`${repo}/commits/${encodeURIComponent(commit)}/pulls`, PULLS);
      const merged = pulls.find(({ merged_at }) => merged_at !== null);
      return merged && { name: `#${merged.number}`, url: merged.html_url };
    },
  };
  return tracker;
}
