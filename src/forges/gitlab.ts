import { HttpClient } from "../http/client.js";
import type { Forge, Note } from "./forge.js";
import { ask, askAll, postOnce } from "./note-calls.js";

export interface GitLabOptions {
  /** CI_API_V4_URL */
  api: string;
  /** Its number, or its path. */
  project: string;
  /** With the `api` scope: a job's own token cannot write notes. */
  token: string;
}

interface GitLabNote {
  id: number;
  body: string;
  system: boolean;
  author?: { id: number };
}

/** GitLab obeys a line that starts with a slash, as `/merge`, with the token's rights. A word joiner stops it. */
const withoutQuickActions = (body: string) => body.replace(/^([ \t]*)\//gm, "$1\u2060/");

export function openGitLab({ api, project, token }: GitLabOptions): Forge {
  // As a bearer token, which unlike PRIVATE-TOKEN does not follow a redirect to another host.
  const client = new HttpClient({ base: api, token });
  const pathOf = (pull: number) => `/projects/${encodeURIComponent(project)}/merge_requests/${pull}`;
  let me: number | undefined;

  async function notes(pull: number): Promise<Note[]> {
    me ??= (await ask<{ id: number }>(client, "/user")).id;
    const all = await askAll<GitLabNote>(client, `${pathOf(pull)}/notes?per_page=100&order_by=created_at&sort=asc`);
    return all.filter(({ system }) => !system).map(({ id, body, author }) => ({ id, body, mine: author?.id === me }));
  }

  return {
    noteLimit: 990_000,
    notes,
    headOf: async (pull) => (await ask<{ sha: string }>(client, pathOf(pull))).sha,
    addNote(pull, text) {
      const body = withoutQuickActions(text);
      const post = () => ask(client, `${pathOf(pull)}/notes`, { method: "POST", json: { body } });
      return postOnce(body, post, () => notes(pull));
    },
    async editNote(pull, id, text) {
      await ask(client, `${pathOf(pull)}/notes/${id}`, { method: "PUT", json: { body: withoutQuickActions(text) } });
    },
  };
}
