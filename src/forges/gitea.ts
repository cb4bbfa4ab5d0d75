import * as z from "zod";
import { HttpClient } from "../http/client.js";
import type { Forge } from "./forge.js";
import { issueNotes } from "./issue-notes.js";
import { Rest } from "./rest.js";

export interface GiteaOptions {
  /** Ends in /api/v1. */
  api: string;
  /** `OWNER/NAME` */
  repository: string;
  token: string;
}

/** The author of whatever a job's own token writes. It is no account, and nobody can take the name. */
const ACTIONS_USER = "gitea-actions";
const LONGEST_DESCRIPTION = 255;
const PULL = z.object({ head: z.object({ sha: z.string() }) });

export function openGitea({ api, repository, token }: GiteaOptions): Forge {
  const rest = new Rest(new HttpClient({ base: api, token }));
  const repo = `/repos/${repository.split("/").map(encodeURIComponent).join("/")}`;
  return {
    ...issueNotes(rest, repo, ACTIONS_USER),
    noteLimit: 65_000,
    headOf: async (pull) => (await rest.get(`${repo}/pulls/${pull}`, PULL)).head.sha,
    setStatus(commit, { context, state, description, url }) {
      const json = { context, state, description: description.slice(0, LONGEST_DESCRIPTION), target_url: url };
      // Only a context's newest status counts, so one that arrives twice does no harm.
      return rest.postOnce(`${repo}/statuses/${commit}`, json, async () => false);
    },
  };
}
