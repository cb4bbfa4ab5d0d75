// Finds the artifacts that the recording workflow uploaded on the default branch, and no others.

import * as z from "zod";
import { HttpClient } from "../http/client.js";
import { jsonOf, type Reply } from "../http/reply.js";
import { PacegateError } from "../model/error.js";

/** The events whose runs are trusted. A pull request or a comment cannot trigger them. */
const RECORDING_EVENTS = ["push", "schedule", "workflow_dispatch"];
export const MAX_BYTES = 2 ** 30;

const ID = z.object({ id: z.number() });
const REPOSITORY = ID.extend({ default_branch: z.string() });
const RUN = ID.extend({
  path: z.string(),
  event: z.string(),
  head_branch: z.string().nullable(),
  head_repository: ID.nullish(),
});
const RUNS = z.object({ workflow_runs: z.array(RUN) });
const ARTIFACT = ID.extend({ name: z.string(), expired: z.boolean(), workflow_run: ID.partial().nullish() });
const ARTIFACTS = z.object({ total_count: z.number(), artifacts: z.array(ARTIFACT) });

const newestFirst = (ids: number[]) => ids.sort((a, b) => b - a);

/** Finds the artifacts that the recording workflow uploaded from the default branch. No others are trusted. */
export class RecordedArtifacts {
  private readonly http: HttpClient;
  private about?: Promise<z.infer<typeof REPOSITORY>>;
  readonly workflowPath: string;

  constructor(
    { api, repository, token }: { api: string; repository: string; token: string },
    private readonly name: string,
    private readonly workflow: string,
  ) {
    const headers = { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" };
    const base = `${api.replace(/\/+$/, "")}/repos/${repository}`;
    this.http = new HttpClient({ base, token, headers, maxBytes: MAX_BYTES, timeout: 300_000 });
    this.workflowPath = `.github/workflows/${workflow}`;
  }

  repository(): Promise<z.infer<typeof REPOSITORY>> {
    this.about ??= this.get("", REPOSITORY);
    return this.about;
  }

  /** Returns the ids of the newest unexpired artifacts. */
  async newest(count: number): Promise<number[]> {
    const runs = await this.recordingRuns();
    if (runs.length === 0) return [];
    const { total_count, artifacts } = await this.get(`/actions/artifacts?name=${this.name}&per_page=100`, ARTIFACTS);
    const found = this.usable(artifacts.filter(({ workflow_run }) => runs.includes(workflow_run?.id ?? 0)));
    if (found.length >= count || total_count <= artifacts.length) return found.slice(0, count);
    // A fork can flood that page with artifacts of the same name, so fall back to listing each recording run's own.
    const byRun: number[] = [];
    for (const run of runs) {
      const own = await this.get(`/actions/runs/${run}/artifacts?name=${this.name}`, ARTIFACTS);
      byRun.push(...this.usable(own.artifacts));
      if (byRun.length >= count || own.artifacts.some(({ expired }) => expired)) break;
    }
    return newestFirst([...new Set([...found, ...byRun])]).slice(0, count);
  }

  /** Undefined if it has expired or was deleted since the listing. */
  async download(id: number): Promise<Uint8Array | undefined> {
    const path = `/actions/artifacts/${id}/zip`;
    const reply = await this.http.request(path);
    const gone = reply.status === 410 || (reply.status === 404 && reply.url.pathname.endsWith(path));
    return gone ? undefined : this.accepted(reply).body;
  }

  /**
   * Queries each event separately, since a fork's pull requests could flood the list with runs of a branch called main.
   */
  private async recordingRuns(): Promise<number[]> {
    const { id, default_branch: branch } = await this.repository();
    const paths = ["", `@${branch}`, `@refs/heads/${branch}`].map((ref) => this.workflowPath + ref);
    const lists = RECORDING_EVENTS.map(async (event) => {
      const query = new URLSearchParams({ branch, event, per_page: "100" });
      const reply = await this.http.request(`/actions/workflows/${this.workflow}/runs?${query}`);
      // The repository exists, so a 404 means that the workflow has not been added yet.
      const runs = reply.status === 404 ? [] : this.read(reply, RUNS).workflow_runs;
      return runs.filter(
        (run) =>
          paths.includes(run.path) &&
          run.event === event &&
          run.head_branch === branch &&
          run.head_repository?.id === id,
      );
    });
    return newestFirst((await Promise.all(lists)).flat().map((run) => run.id));
  }

  private usable(artifacts: z.infer<typeof ARTIFACT>[]): number[] {
    return newestFirst(artifacts.filter(({ name, expired }) => name === this.name && !expired).map(({ id }) => id));
  }

  private async get<Value>(path: string, shape: z.ZodType<Value>): Promise<Value> {
    return this.read(await this.http.request(path), shape);
  }

  private read<Value>(reply: Reply, shape: z.ZodType<Value>): Value {
    const parsed = shape.safeParse(jsonOf(this.accepted(reply)));
    if (parsed.success) return parsed.data;
    throw new PacegateError(`${reply.url.origin} does not answer as GitHub does. Check GITHUB_API_URL.`);
  }

  private accepted(reply: Reply): Reply {
    if (reply.ok) return reply;
    const advice =
      reply.status >= 500 ? "Try again later." : "Check GITHUB_REPOSITORY, and that GITHUB_TOKEN has `actions: read`.";
    throw new PacegateError(`${this.http.failure(reply).message}. ${advice}`);
  }
}
