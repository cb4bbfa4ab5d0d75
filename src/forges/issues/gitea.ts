import * as z from "zod";
import type { RepositoryOptions } from "../forge.js";
import { ACTIONS_USER, connectToGitea } from "../gitea.js";
import { whoAmI } from "../rest.js";
import { createIssue, ISSUE, singleIssues } from "./github-like.js";
import { inOrder, type Tracker, withBody } from "./tracker.js";

const NAMED = z.object({ id: z.number(), name: z.string() });
const PULL = z.object({ number: z.number(), html_url: z.string() });
const LABEL_COLOUR = "#ededed";

export function giteaTracker(options: RepositoryOptions): Tracker {
  const { rest, repo } = connectToGitea(options);
  let me: string | undefined;

  /** Pages are asked for by number. Gitea's links use its public address, which may not be the one that a job has. */
  async function list<Item>(path: string, item: z.ZodType<Item>, query = ""): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; ; page++) {
      const reply = await rest.http.request(`${path}?${query}limit=50&page=${page}`);
      const found = rest.read(reply, z.array(item));
      items.push(...found);
      if (found.length === 0 || items.length >= Number(reply.headers.get("x-total-count") ?? 0)) return items;
    }
  }

  /** Gitea takes labels by their ids, and does not create a missing one. */
  async function labelIds(names: string[]): Promise<number[]> {
    const own = () => list(`${repo}/labels`, NAMED);
    // The owner may be a person, or the token may not see the organization.
    const shared = await list(`/orgs/${repo.split("/")[2]}/labels`, NAMED).catch(() => []);
    const [known, ids] = [[...(await own()), ...shared], [] as number[]];
    for (const name of names) {
      const isIt = (label: { name: string }) => label.name.toLowerCase() === name.toLowerCase();
      const find = async () => (await own()).find(isIt);
      const json = { name, color: LABEL_COLOUR };
      ids.push((known.find(isIt) ?? (await rest.createOnce(`${repo}/labels`, json, NAMED, find))).id);
    }
    return ids;
  }

  const tracker: Tracker = {
    ...singleIssues(rest, repo),
    async issues() {
      me ??= await whoAmI(rest, ACTIONS_USER);
      // The filter `created_by` answers 404 for a job's own token, whose author is no account.
      const all = await list(`${repo}/issues`, ISSUE, "state=all&type=issues&");
      return inOrder(all.filter(({ author, labelled }) => author === me || labelled));
    },
    async create(issue) {
      const json = { ...issue, labels: await labelIds(issue.labels) };
      return createIssue(rest, repo, json, () => withBody(tracker, issue.body));
    },
    async pullOf(commit) {
      const pull = await rest.find(`${repo}/commits/${encodeURIComponent(commit)}/pull`, PULL);
      return pull && { name: `#${pull.number}`, url: pull.html_url };
    },
  };
  return tracker;
}
