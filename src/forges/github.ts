import * as z from "zod";
import { type ClientOptions, HttpClient } from "../http/client.js";
import { PacegateError } from "../model/error.js";
import { checkRuns } from "./github-checks.js";
import { ARTIFACTS, PULL, RUNS, SHA } from "./github-replies.js";
import type { GitHub } from "./github-types.js";
import { issueNotes } from "./issue-notes.js";
import { Rest } from "./rest.js";

export interface GitHubOptions extends Pick<ClientOptions, "token" | "sleep"> {
  /** GITHUB_API_URL */
  api: string;
  /** `OWNER/NAME` */
  repository: string;
}

const HEADERS = { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" };
/** In the order that a run goes through them, so that one which moves on meanwhile is still seen. */
const UNFINISHED = ["pending", "waiting", "queued", "in_progress"];
const part = encodeURIComponent;

export function openGitHub({ api, repository, token, sleep }: GitHubOptions): GitHub {
  if (!/^[\w.-]+\/[\w.-]+$/.test(repository)) {
    throw new PacegateError(`"${repository}" is not a repository; set GITHUB_REPOSITORY to OWNER/NAME`);
  }
  const repo = `/repos/${repository}`;
  const options = { base: api, token, headers: HEADERS, ...(sleep && { sleep }) };
  const rest = new Rest(new HttpClient(options), sleep);
  const pull = (number: number) => rest.get(`${repo}/pulls/${number}`, PULL);

  async function bytes(path: string, maxBytes: number, accept = HEADERS.accept): Promise<Uint8Array | undefined> {
    const reply = await new HttpClient({ ...options, maxBytes }).request(path, { headers: { accept } });
    return reply.status === 404 || reply.status === 410 ? undefined : rest.accepted(reply).body;
  }

  return {
    noteLimit: 65_536,
    ...issueNotes(rest, repo, "github-actions[bot]"),
    ...checkRuns(rest, repo),
    pull,
    headOf: async (number) => (await pull(number)).head.commit,
    pullsFrom: (owner, branch) =>
      rest.list(`${repo}/pulls?state=open&head=${part(`${owner}:${branch}`)}`, z.array(PULL)),
    pullsOf: (commit) => rest.list(`${repo}/commits/${part(commit)}/pulls`, z.array(PULL)),
    commitsOf: (number) => rest.list(`${repo}/pulls/${number}/commits`, z.array(SHA)),

    async canWrite(user) {
      const reply = await rest.http.request(`${repo}/collaborators/${part(user)}/permission`);
      if (reply.status === 404) return false;
      // This field gives "write" for the maintain role, and "read" for triage.
      return ["admin", "write"].includes(rest.read(reply, z.object({ permission: z.string() })).permission);
    },

    async parentsOf(commit) {
      const reply = await rest.http.request(`${repo}/git/commits/${part(commit)}`);
      if (reply.status === 404 || reply.status === 422) return undefined;
      return rest.read(reply, z.object({ parents: z.array(SHA) })).parents;
    },

    async mergeBase(baseBranch, commit) {
      const path = `${repo}/compare/${part(baseBranch)}...${part(commit)}?per_page=1`;
      return (await rest.get(path, z.object({ merge_base_commit: SHA }))).merge_base_commit;
    },

    file(path, commit, mostBytes) {
      const address = `${repo}/contents/${path.split("/").map(part).join("/")}?ref=${part(commit)}`;
      return bytes(address, mostBytes, "application/vnd.github.raw+json");
    },

    async unfinishedRuns() {
      const runs = [];
      for (const status of UNFINISHED) runs.push(...(await rest.list(`${repo}/actions/runs?status=${status}`, RUNS)));
      return [...new Map(runs.map((run) => [run.id, run])).values()];
    },

    // Cancelling twice does no harm, so a broken call is simply sent again.
    async cancel(run) {
      const call = () => rest.http.request(`${repo}/actions/runs/${run}/cancel`, { method: "POST" });
      const first = await call();
      const reply = first.status >= 500 ? await call() : first;
      if (reply.status !== 409) rest.accepted(reply);
    },

    artifactsOf: (run) => rest.list(`${repo}/actions/runs/${run}/artifacts`, ARTIFACTS),
    download: (artifact, mostBytes) => bytes(`${repo}/actions/artifacts/${artifact}/zip`, mostBytes),
  };
}
