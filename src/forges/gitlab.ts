import * as z from "zod";
import { HttpClient } from "../http/client.js";
import type { Forge, Note } from "./forge.js";
import { Rest } from "./rest.js";

export interface GitLabOptions {
  /** CI_API_V4_URL */
  api: string;
  /** Its number, or its path. */
  project: string;
  /** With the `api` scope: a job's own token cannot write notes. */
  token: string;
}

const USER = z.object({ id: z.number() });
const MERGE_REQUEST = z.object({ sha: z.string() });
const NOTES = z.array(z.object({ id: z.number(), body: z.string(), system: z.boolean(), author: USER.nullish() }));

/** GitLab obeys a line that starts with a slash, such as `/merge`, with the token's rights. A word joiner stops it. */
const withoutQuickActions = (body: string) => body.replace(/^([ \t]*)\//gm, "$1\u2060/");

export function openGitLab({ api, project, token }: GitLabOptions): Forge {
  // As a bearer token, which unlike PRIVATE-TOKEN does not follow a redirect to another host.
  const rest = new Rest(new HttpClient({ base: api, token }));
  const pathOf = (pull: number) => `/projects/${encodeURIComponent(project)}/merge_requests/${pull}`;
  let me: number | undefined;

  async function notes(pull: number): Promise<Note[]> {
    me ??= (await rest.get("/user", USER)).id;
    const all = await rest.list(`${pathOf(pull)}/notes?order_by=created_at&sort=asc`, NOTES);
    return all.filter(({ system }) => !system).map(({ id, body, author }) => ({ id, body, mine: author?.id === me }));
  }

  return {
    noteLimit: 990_000,
    notes,
    headOf: async (pull) => (await rest.get(pathOf(pull), MERGE_REQUEST)).sha,
    addNote(pull, text) {
      const body = withoutQuickActions(text);
      const landed = async () => (await notes(pull)).some((note) => note.mine && note.body.trim() === body.trim());
      return rest.postOnce(`${pathOf(pull)}/notes`, { body }, landed);
    },
    editNote: (pull, id, text) =>
      rest.send(`${pathOf(pull)}/notes/${id}`, { method: "PUT", json: { body: withoutQuickActions(text) } }),
  };
}
