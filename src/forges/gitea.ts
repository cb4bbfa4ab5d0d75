import * as z from "zod";
import { HttpClient } from "../http/client.js";
import type { Forge, RepositoryOptions } from "./forge.js";
import { issueComments, postStatus, Rest } from "./rest.js";

/** The author of whatever a CI job's own token writes. It is not an account, and nobody can register the name. */
export const ACTIONS_USER = "gitea-actions";
const MAX_DESCRIPTION_LENGTH = 255;
const PULL = z.object({ head: z.object({ sha: z.string() }) });

/** Whether a run's address holds its id, as from Gitea 1.26. Before that, and in Forgejo, it holds the run's number. */
export async function addressesRunsById(options: RepositoryOptions): Promise<boolean> {
  const { rest } = connectToGitea(options);
  const { version } = await rest.get("/version", z.object({ version: z.string() })).catch(() => ({ version: "" }));
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return !version.includes("+gitea") && (major > 1 || minor >= 26);
}

export function connectToGitea({ api, repository, token }: RepositoryOptions): { rest: Rest; repo: string } {
  const rest = new Rest(new HttpClient({ base: api, token }));
  const repo = `/repos/${repository.split("/").map(encodeURIComponent).join("/")}`;
  return { rest, repo };
}

export function openGitea(options: RepositoryOptions): Forge {
  const { rest, repo } = connectToGitea(options);
  return {
    ...issueComments(rest, repo, ACTIONS_USER),
    commentLimit: 65_000,
    headOf: async (pull) => (await rest.get(`${repo}/pulls/${pull}`, PULL)).head.sha,
    setStatus: (commit, status) =>
      postStatus(rest, repo, commit, { ...status, description: status.description.slice(0, MAX_DESCRIPTION_LENGTH) }),
  };
}
