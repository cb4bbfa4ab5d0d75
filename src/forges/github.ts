import * as z from "zod";
import { type ClientOptions, HttpClient } from "../http/client.js";
import { isZip, unzip } from "../http/zip.js";
import { PacegateError } from "../model/error.js";
import type { CommitStatus, Forge, RepositoryOptions } from "./forge.js";
import { issueComments, postStatus, Rest } from "./rest.js";

export interface CheckContent {
  status: "queued" | "in_progress" | "completed";
  conclusion?: "success" | "neutral" | "skipped" | "failure" | "cancelled";
  title: string;
  summary: string;
  text: string;
  url?: string;
}

export type Pull = z.infer<typeof PULL>;
type PullCommit = z.infer<typeof COMMIT>;
export type WorkflowRun = z.infer<typeof RUNS>[number];
export type Artifact = z.infer<typeof ARTIFACTS>[number];

/** What pacegate asks of one repository on GitHub. */
export interface GitHub extends Forge {
  pull(number: number): Promise<Pull>;
  /** The open pull requests from `owner:branch`. */
  pullsFrom(owner: string, branch: string): Promise<Pull[]>;
  /** The pull requests that introduced this commit. */
  pullsOf(commit: string): Promise<Pull[]>;
  /** The pull request's commits, oldest first. */
  commitsOf(pull: number): Promise<PullCommit[]>;
  /** Whether the user has write access to the repository. */
  canWrite(user: string): Promise<boolean>;
  /** A commit's parents, or undefined if there is no such commit. */
  parentsOf(commit: string): Promise<string[] | undefined>;
  mergeBase(baseBranch: string, commit: string): Promise<string>;
  /** Undefined if there is no such file. A file larger than `maxBytes` is an error. */
  file(path: string, commit: string, maxBytes: number): Promise<Uint8Array | undefined>;
  /** The newest check run of that name that the Actions app created with the external id "pacegate". */
  findCheck(commit: string, name: string): Promise<{ id: number; completed: boolean; text: string } | undefined>;
  /** Updates the check run `id`, or without one creates a check run. A retry never creates a second. */
  saveCheck(commit: string, name: string, content: CheckContent, id?: number): Promise<void>;
  addStatus(commit: string, status: CommitStatus): Promise<void>;
  /** The workflow runs of a commit, newest first. */
  runsOf(commit: string): Promise<WorkflowRun[]>;
  /** Runs all the jobs of an ended run again. */
  rerun(run: number): Promise<void>;
  /** The workflow runs that are queued, waiting or in progress. */
  unfinishedRuns(): Promise<WorkflowRun[]>;
  /** Cancels a workflow run. It is not an error if the run has already ended. */
  cancel(run: number): Promise<void>;
  artifactsOf(run: number): Promise<Artifact[]>;
  /** The artifact's bytes as they are served, mostly a zip. Undefined if it has expired. */
  download(artifact: number, maxBytes: number): Promise<Uint8Array | undefined>;
}

// The parts of GitHub's replies that pacegate reads.

const ID = z.object({ id: z.number() });

const SHA = z.object({ sha: z.string() }).transform(({ sha }) => sha);

const PULL = z
  .object({
    number: z.number(),
    state: z.string(),
    merged_at: z.string().nullable(),
    labels: z.array(z.object({ name: z.string() })),
    head: z.object({ sha: z.string(), ref: z.string(), repo: ID.nullable() }),
    base: z.object({ sha: z.string(), ref: z.string(), repo: ID }),
  })
  .transform(({ number, state, merged_at, labels, head, base }) => ({
    number,
    open: state === "open",
    merged: merged_at !== null,
    labels: labels.map(({ name }) => name),
    // `repositoryId` is undefined if the fork was deleted.
    head: { commit: head.sha, branch: head.ref, repositoryId: head.repo?.id },
    base: { commit: base.sha, branch: base.ref, repositoryId: base.repo.id },
  }));

const COMMIT = z
  .object({
    sha: z.string(),
    commit: z.object({ message: z.string(), author: z.object({ name: z.string().optional() }).nullable() }),
  })
  .transform(({ sha, commit }) => ({ commit: sha, by: commit.author?.name ?? "", message: commit.message }));

/** A pull request's own list of commits ends here. */
const MOST_LISTED_COMMITS = 250;

const RUN = z.object({
  id: z.number(),
  path: z.string(),
  event: z.string(),
  display_title: z.string(),
  head_sha: z.string(),
  status: z.string().nullable(),
});

const RUNS = z.object({ workflow_runs: z.array(RUN) }).transform((page) =>
  page.workflow_runs.map((run) => ({
    id: run.id,
    /** Such as `.github/workflows/pacegate.yml`. */
    path: run.path.replace(/@.*/, ""),
    event: run.event,
    /** The workflow's `run-name`. */
    title: run.display_title,
    head: run.head_sha,
    completed: run.status === "completed",
  })),
);

const ARTIFACT = z.object({ id: z.number(), name: z.string(), size_in_bytes: z.number(), expired: z.boolean() });

const ARTIFACTS = z
  .object({ artifacts: z.array(ARTIFACT) })
  .transform((page) => page.artifacts.map(({ size_in_bytes: bytes, ...rest }) => ({ ...rest, bytes })));

const EXTERNAL_ID = "pacegate";

const CHECKS = z
  .object({
    check_runs: z.array(
      z.object({
        id: z.number(),
        external_id: z.string().nullable(),
        status: z.string(),
        app: z.object({ slug: z.string().optional() }).nullable(),
        output: z.object({ text: z.string().nullable() }),
      }),
    ),
  })
  .transform((page) => page.check_runs);

function checkRuns(rest: Rest, repo: string): Pick<GitHub, "findCheck" | "saveCheck"> {
  async function findCheck(commit: string, name: string) {
    // "latest" goes by the time of completion, and may hide a newer run that is still pending.
    const query = new URLSearchParams({ check_name: name, filter: "all" });
    const checks = await rest.list(`${repo}/commits/${encodeURIComponent(commit)}/check-runs?${query}`, CHECKS);
    const [newest] = checks
      .filter((check) => check.external_id === EXTERNAL_ID && check.app?.slug === "github-actions")
      .sort((a, b) => b.id - a.id);
    return newest && { id: newest.id, completed: newest.status === "completed", text: newest.output.text ?? "" };
  }

  return {
    findCheck,
    async saveCheck(commit, name, { status, conclusion, url, ...output }, id) {
      const json = { name, external_id: EXTERNAL_ID, status, conclusion, details_url: url, output };
      if (id !== undefined) return rest.send(`${repo}/check-runs/${id}`, { method: "PATCH", json });
      await rest.postOnce(`${repo}/check-runs`, { ...json, head_sha: commit }, async () => {
        const found = await findCheck(commit, name);
        return found?.text === output.text && found.completed === (status === "completed");
      });
    },
  };
}

type GitHubOptions = RepositoryOptions & Pick<ClientOptions, "sleep">;

const HEADERS = { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" };
/** In the order that a run goes through them, so that a run whose status advances between queries is still listed. */
const UNFINISHED = ["pending", "waiting", "queued", "in_progress"];
const part = encodeURIComponent;

/** The author of whatever a CI job's own token writes. */
export const ACTIONS_BOT = "github-actions[bot]";

export function connectToGitHub({ api, repository, token, sleep }: GitHubOptions) {
  if (!/^[\w.-]+\/[\w.-]+$/.test(repository)) {
    throw new PacegateError(`"${repository}" is not a repository; set GITHUB_REPOSITORY to OWNER/NAME`);
  }
  const repo = `/repos/${repository}`;
  const options = { base: api, token, headers: HEADERS, ...(sleep && { sleep }) };
  const rest = new Rest(new HttpClient(options), sleep);
  return { rest, repo, options };
}

export function openGitHub(given: GitHubOptions): GitHub {
  const { rest, repo, options } = connectToGitHub(given);
  const pull = (number: number) => rest.get(`${repo}/pulls/${number}`, PULL);

  async function bytes(path: string, maxBytes: number, accept = HEADERS.accept): Promise<Uint8Array | undefined> {
    const reply = await new HttpClient({ ...options, maxBytes }).request(path, { headers: { accept } });
    return reply.status === 404 || reply.status === 410 ? undefined : rest.accepted(reply).body;
  }

  return {
    commentLimit: 65_536,
    ...issueComments(rest, repo, ACTIONS_BOT),
    ...checkRuns(rest, repo),
    pull,
    headOf: async (number) => (await pull(number)).head.commit,
    pullsFrom: (owner, branch) =>
      rest.list(`${repo}/pulls?state=open&head=${part(`${owner}:${branch}`)}`, z.array(PULL)),
    pullsOf: (commit) => rest.list(`${repo}/commits/${part(commit)}/pulls`, z.array(PULL)),

    async commitsOf(number) {
      const listed = await rest.list(`${repo}/pulls/${number}/commits`, z.array(COMMIT));
      if (listed.length < MOST_LISTED_COMMITS) return listed;
      const { base, head } = await pull(number);
      const page = z.object({ commits: z.array(COMMIT) }).transform(({ commits }) => commits);
      return rest.list(`${repo}/compare/${base.commit}...${head.commit}`, page);
    },

    addStatus(commit, status) {
      // GitHub refuses a longer description, and one with characters of four bytes.
      const description = status.description.replace(/[^\0-\uffff]/gu, "?").slice(0, 140);
      return postStatus(rest, repo, commit, { ...status, description });
    },

    async canWrite(user) {
      const access = await rest.find(
        `${repo}/collaborators/${part(user)}/permission`,
        z.object({ permission: z.string() }),
      );
      // This field gives "write" for the maintain role, and "read" for triage.
      return access?.permission === "admin" || access?.permission === "write";
    },

    async parentsOf(commit) {
      const path = `${repo}/git/commits/${part(commit)}`;
      return (await rest.find(path, z.object({ parents: z.array(SHA) }), [404, 422]))?.parents;
    },

    async mergeBase(baseBranch, commit) {
      const path = `${repo}/compare/${part(baseBranch)}...${part(commit)}?per_page=1`;
      return (await rest.get(path, z.object({ merge_base_commit: SHA }))).merge_base_commit;
    },

    file(path, commit, maxBytes) {
      const address = `${repo}/contents/${path.split("/").map(part).join("/")}?ref=${part(commit)}`;
      return bytes(address, maxBytes, "application/vnd.github.raw+json");
    },

    runsOf: (commit) => rest.list(`${repo}/actions/runs?head_sha=${part(commit)}`, RUNS),
    rerun: (run) => rest.send(`${repo}/actions/runs/${run}/rerun`, { method: "POST" }),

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
    download: (artifact, maxBytes) => bytes(`${repo}/actions/artifacts/${artifact}/zip`, maxBytes),
  };
}

/** The wanted files of a downloaded artifact, which is a zip or else one file as it was uploaded. */
export async function filesIn(
  artifact: Uint8Array,
  limits: Parameters<typeof unzip>[1],
): Promise<Map<string, Uint8Array>> {
  return isZip(artifact) ? unzip(artifact, limits) : new Map([["", artifact]]);
}
