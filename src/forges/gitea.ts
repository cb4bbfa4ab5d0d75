import { HttpClient } from "../http/client.js";
import { Forbidden, type Forge, type Note } from "./forge.js";
import { ask, askAll, postOnce } from "./note-calls.js";

export interface GiteaOptions {
  /** Ends in /api/v1. */
  api: string;
  /** OWNER/NAME */
  repository: string;
  token: string;
}

/** The author of whatever a job's own token writes. It is no account; -1 is any deleted one, and so is not ours. */
const ACTIONS_USER = -2;
const LONGEST_DESCRIPTION = 255;

export function openGitea({ api, repository, token }: GiteaOptions): Forge {
  const client = new HttpClient({ base: api, token });
  const root = `/repos/${repository.split("/").map(encodeURIComponent).join("/")}`;
  let me: number | undefined;

  async function whoAmI(): Promise<number> {
    try {
      return (await ask<{ id: number }>(client, "/user")).id;
    } catch (error) {
      if (error instanceof Forbidden) return ACTIONS_USER;
      throw error;
    }
  }

  async function notes(pull: number): Promise<Note[]> {
    me ??= await whoAmI();
    const path = `${root}/issues/${pull}/comments`;
    const all = await askAll<{ id: number; body: string; user?: { id: number } }>(client, path);
    return all.map(({ id, body, user }) => ({ id, body, mine: user?.id === me }));
  }

  return {
    noteLimit: 65_000,
    notes,
    headOf: async (pull) => (await ask<{ head: { sha: string } }>(client, `${root}/pulls/${pull}`)).head.sha,
    addNote(pull, body) {
      const post = () => ask(client, `${root}/issues/${pull}/comments`, { method: "POST", json: { body } });
      return postOnce(body, post, () => notes(pull));
    },
    async editNote(_pull, id, body) {
      await ask(client, `${root}/issues/comments/${id}`, { method: "PATCH", json: { body } });
    },
    async setStatus(commit, { context, state, description, url }) {
      const json = { context, state, description: description.slice(0, LONGEST_DESCRIPTION), target_url: url };
      await ask(client, `${root}/statuses/${commit}`, { method: "POST", json });
    },
  };
}
