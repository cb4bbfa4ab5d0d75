import * as z from "zod";
import { HttpClient } from "../http/client.js";
import type { Comment, Forge } from "./forge.js";
import { Rest } from "./rest.js";

export interface GitLabOptions {
  /** CI_API_V4_URL */
  api: string;
  /** The project's number, or its path. */
  project: string;
  /** It needs the `api` scope, since a CI job's own token cannot write comments. */
  token: string;
}

const USER = z.object({ id: z.number() });
const MERGE_REQUEST = z.object({ sha: z.string() });
const NOTES = z.array(z.object({ id: z.number(), body: z.string(), system: z.boolean(), author: USER.nullish() }));

/** GitLab runs a line such as `/merge` as a quick action, with the token's rights. A word joiner prevents that. */
export const withoutQuickActions = (body: string) => body.replace(/^([ \t]*)\//gm, "$1\u2060/");

export function connectToGitLab({ api, project, token }: GitLabOptions): { rest: Rest; project: string } {
  // The token is sent as a bearer token, which unlike PRIVATE-TOKEN is dropped on a redirect to another host.
  const rest = new Rest(new HttpClient({ base: api, token }));
  return { rest, project: `/projects/${encodeURIComponent(project)}` };
}

export function openGitLab(options: GitLabOptions): Forge {
  const { rest, project } = connectToGitLab(options);
  const pathOf = (pull: number) => `${project}/merge_requests/${pull}`;
  let me: number | undefined;

  async function comments(pull: number): Promise<Comment[]> {
    me ??= (await rest.get("/user", USER)).id;
    const all = await rest.list(`${pathOf(pull)}/notes?order_by=created_at&sort=asc`, NOTES);
    return all.filter(({ system }) => !system).map(({ id, body, author }) => ({ id, body, mine: author?.id === me }));
  }

  return {
    commentLimit: 990_000,
    comments,
    headOf: async (pull) => (await rest.get(pathOf(pull), MERGE_REQUEST)).sha,
    addComment(pull, text) {
      const body = withoutQuickActions(text);
      const tookEffect = async () =>
        (await comments(pull)).some((note) => note.mine && note.body.trim() === body.trim());
      return rest.postOnce(`${pathOf(pull)}/notes`, { body }, tookEffect);
    },
    editComment: (pull, id, text) =>
      rest.send(`${pathOf(pull)}/notes/${id}`, { method: "PUT", json: { body: withoutQuickActions(text) } }),
  };
}
