import * as z from "zod";
import { connectToGitLab, type GitLabOptions, withoutQuickActions } from "../gitlab.js";
import { inOrder, LABEL, type Tracker, withBody } from "./tracker.js";

const USER = z.object({ id: z.number(), username: z.string() });
const MERGE_REQUESTS = z.array(z.object({ iid: z.number(), web_url: z.string(), state: z.string() }));

const ISSUE = z
  .object({
    iid: z.number(),
    web_url: z.string(),
    title: z.string(),
    description: z.string().nullable(),
    state: z.string(),
    assignees: z.array(USER).nullish(),
  })
  .transform(({ iid, web_url, title, description, state, assignees }) => ({
    number: iid,
    url: web_url,
    title,
    body: description ?? "",
    open: state === "opened",
    assignees: assignees?.map(({ username }) => username) ?? [],
  }));

export function gitlabTracker(options: GitLabOptions): Tracker {
  const { rest, project } = connectToGitLab(options);
  // Without a state, both open and closed issues are listed.
  const list = (filter: string) => rest.list(`${project}/issues?scope=all&${filter}`, z.array(ISSUE));
  let me: number | undefined;

  async function idsOf(names: string[]): Promise<number[]> {
    const ids: number[] = [];
    for (const name of names) {
      const users = await rest.get(`/users?username=${encodeURIComponent(name)}`, z.array(USER));
      ids.push(...users.map(({ id }) => id));
    }
    return ids;
  }

  const tracker: Tracker = {
    async issues() {
      me ??= (await rest.get("/user", USER)).id;
      return inOrder([...(await list(`author_id=${me}`)), ...(await list(`labels=${LABEL}`))]);
    },
    issue: (number) => rest.get(`${project}/issues/${number}`, ISSUE),
    async create({ title, body, labels, assignees }) {
      const description = withoutQuickActions(body);
      const json = { title, description, labels: labels.join(","), assignee_ids: await idsOf(assignees) };
      return rest.createOnce(`${project}/issues`, json, ISSUE, () => withBody(tracker, description));
    },
    edit(number, { title, body, open }) {
      const state_event = open === undefined ? undefined : open ? "reopen" : "close";
      const json = { title, description: body && withoutQuickActions(body), state_event };
      return rest.send(`${project}/issues/${number}`, { method: "PUT", json });
    },
    async pullOf(commit) {
      const path = `${project}/repository/commits/${encodeURIComponent(commit)}/merge_requests`;
      const merged = (await rest.list(path, MERGE_REQUESTS)).find(({ state }) => state === "merged");
      return merged && { name: `!${merged.iid}`, url: merged.web_url };
    },
  };
  return tracker;
}
