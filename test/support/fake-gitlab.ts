// Merge request 7 and the issues of project 42 on a GitLab on loopback, as notes.md and issues.md in doc/api describe them.

import type { FakeIssue } from "./github-state.js";
import { serve } from "./server.js";

export const GITLAB_TOKEN = "token-of-the-project";
const BOT = 5;
const PROJECT = "/api/v4/projects/42";
const REQUEST = `${PROJECT}/merge_requests/7`;
const USERS: Record<string, number> = { project_42_bot: BOT, maintainer: 6 };

type Answer = [number, unknown, Record<string, string>?];

interface Sent {
  body?: string;
  title?: string;
  description?: string;
  labels?: string;
  assignee_ids?: number[];
  state_event?: string;
}

export async function fakeGitLab() {
  const notes: { id: number; body: string; system: boolean; author: { id: number } }[] = [];
  const add = (body: string, author = BOT, system = false) =>
    notes.push({ id: notes.length + 1, body, system, author: { id: author } });
  /** `lostReplies` is how many posts take effect and then answer 502. */
  const state = { head: "", lostReplies: 0, readOnly: false, quickActions: [] as string[] };

  function page(url: URL, items: unknown[]): Answer {
    const size = Math.min(Number(url.searchParams.get("per_page") ?? 20), 100);
    const number = Number(url.searchParams.get("page") ?? 1);
    const sorted = url.searchParams.get("sort") === "asc" ? items : items.toReversed();
    url.searchParams.set("page", `${number + 1}`);
    const more = number * size < items.length;
    const headers = { "x-next-page": more ? `${number + 1}` : "", ...(more && { link: `<${url}>; rel="next"` }) };
    return [200, sorted.slice((number - 1) * size, number * size), headers];
  }

  const issues: FakeIssue[] = [];
  function addIssue(given: Pick<FakeIssue, "user" | "title" | "body"> & Partial<FakeIssue>): FakeIssue {
    const issue = { number: issues.length + 1, open: true, labels: [], assignees: [], ...given };
    issues.push(issue);
    return issue;
  }
  const issueJson = ({ number, title, body, open, assignees }: FakeIssue) => ({
    iid: number,
    web_url: `https://gitlab.example.test/acme/app/-/issues/${number}`,
    title,
    description: body,
    state: open ? "opened" : "closed",
    assignees: assignees.map((username) => ({ id: USERS[username], username })),
  });

  /** Undefined for a call that is not about issues. */
  function aboutIssues(call: string, url: URL, sent: Sent): Answer | undefined {
    const { author_id, labels, username = "" } = Object.fromEntries(url.searchParams);
    const { title = "", description = "", assignee_ids = [], state_event } = sent;
    if (call === "GET /api/v4/users") return [200, USERS[username] ? [{ id: USERS[username], username }] : []];
    if (call === `GET ${PROJECT}/repository/commits/${state.head}/merge_requests`)
      return [200, [{ iid: 7, state: "merged", web_url: "https://gitlab.example.test/acme/app/-/merge_requests/7" }]];
    if (call.startsWith(`GET ${PROJECT}/repository/commits/`)) return [200, []];
    if (call === `GET ${PROJECT}/issues`) {
      const fits = (issue: FakeIssue) =>
        (!author_id || USERS[issue.user] === Number(author_id)) && (!labels || issue.labels.includes(labels));
      return page(url, issues.filter(fits).map(issueJson));
    }
    state.quickActions.push(...(description.match(/^\/\w+/gm) ?? []));
    if (call === `POST ${PROJECT}/issues`) {
      const assignees = Object.keys(USERS).filter((name) => assignee_ids.includes(USERS[name] ?? 0));
      const issue = addIssue({
        user: "project_42_bot",
        title,
        body: description,
        labels: sent.labels?.split(",") ?? [],
        assignees,
      });
      return state.lostReplies-- > 0 ? [502, {}] : [201, issueJson(issue)];
    }
    const issue = issues.find(({ number }) => url.pathname === `${PROJECT}/issues/${number}`);
    if (issue && call.startsWith("PUT"))
      Object.assign(
        issue,
        title && { title },
        description && { body: description },
        state_event && { open: state_event === "reopen" },
      );
    return issue && [200, issueJson(issue)];
  }

  function answer(method: string, url: URL, sent: Sent): Answer {
    const [call, { body = "" }] = [`${method} ${url.pathname}`, sent];
    const answered = aboutIssues(call, url, sent);
    if (answered) return answered;
    if (call === "GET /api/v4/user") return [200, { id: BOT, username: "project_42_bot" }];
    if (call === `GET ${REQUEST}`) return [200, { iid: 7, sha: state.head }];
    if (call === `GET ${REQUEST}/notes`) return page(url, notes);
    if (state.readOnly) return [403, { error: "insufficient_scope" }];
    state.quickActions.push(...(body.replaceAll("\r", "").match(/^\/\w+/gm) ?? []));
    if (call === `POST ${REQUEST}/notes`) {
      add(body);
      return state.lostReplies-- > 0 ? [502, {}] : [201, notes.at(-1)];
    }
    const note = notes.find(({ id }) => call === `PUT ${REQUEST}/notes/${id}`);
    if (!note) return [404, { message: "404 Not found" }];
    return note.system || note.author.id !== BOT ? [403, {}] : [200, Object.assign(note, { body })];
  }

  const origin: string = await serve(({ method = "", url = "", headers }, response, sent) => {
    const [status, json, extra] =
      headers.authorization === `Bearer ${GITLAB_TOKEN}`
        ? answer(method, new URL(url, origin), JSON.parse(sent.toString() || "{}"))
        : [401, { message: "401 Unauthorized" }];
    response.writeHead(status, extra).end(JSON.stringify(json));
  });
  const said = () => notes.filter(({ author, system }) => author.id === BOT && !system).map(({ body }) => body);
  return Object.assign(state, { api: `${origin}/api/v4`, notes, add, said, issues, addIssue });
}
