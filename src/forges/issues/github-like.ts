// What the issue APIs of GitHub and Gitea have in common.

import * as z from "zod";
import { Invalid } from "../forge.js";
import { type Rest, USER } from "../rest.js";
import { type Issue, LABEL, type NewIssue, type Tracker } from "./tracker.js";

export const ISSUE = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    body: z.string().nullish(),
    state: z.string(),
    user: USER.nullable(),
    assignees: z.array(USER).nullish(),
    labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).nullish(),
    pull_request: z.unknown().optional(),
  })
  .transform(({ number, html_url, title, body, state, user, assignees, labels, pull_request }) => ({
    number,
    url: html_url,
    title,
    body: body ?? "",
    open: state === "open",
    assignees: assignees?.map(({ login }) => login) ?? [],
    author: user?.login,
    labelled: labels?.some((label) => label.toLowerCase() === LABEL) ?? false,
    isPull: Boolean(pull_request),
  }));

export function singleIssues(rest: Rest, repo: string): Pick<Tracker, "issue" | "edit"> {
  return {
    issue: (number) => rest.get(`${repo}/issues/${number}`, ISSUE),
    edit(number, { title, body, open }) {
      const state = open === undefined ? undefined : open ? "open" : "closed";
      return rest.send(`${repo}/issues/${number}`, { method: "PATCH", json: { title, body, state } });
    },
  };
}

/** Someone who has left the project must not keep its issues from being opened. */
export async function createIssue(
  rest: Rest,
  repo: string,
  json: Omit<NewIssue, "labels"> & { labels: (string | number)[] },
  find: () => Promise<Issue | undefined>,
): Promise<Issue> {
  try {
    return await rest.createOnce<Issue>(`${repo}/issues`, json, ISSUE, find);
  } catch (error) {
    if (!(error instanceof Invalid) || json.assignees.length === 0) throw error;
    return createIssue(rest, repo, { ...json, assignees: [] }, find);
  }
}
