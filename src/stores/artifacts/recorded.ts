// Finds the artifacts that a recording workflow uploaded from the default branch. No others are trusted.

import * as z from "zod";
import { HttpClient } from "../../http/client.js";
import { HttpError, jsonOf, type Reply } from "../../http/reply.js";
import { PacegateError } from "../../model/error.js";
import type { Access } from "./access.js";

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
const UPLOADER = ID.partial().extend({ head_branch: z.string().nullish(), head_repository_id: z.number().nullish() });
const ARTIFACT = ID.extend({ name: z.string(), expired: z.boolean(), workflow_run: UPLOADER.nullish() });
const ARTIFACTS = z.object({ artifacts: z.array(ARTIFACT) });

export class RecordedArtifacts {
  private readonly http: HttpClient;
  private about?: Promise<z.infer<typeof REPOSITORY>>;

  constructor(
    readonly access: Access,
    private readonly name: string,
    private readonly workflowPaths: string[],
    signal?: AbortSignal,
  ) {
    const headers = { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" };
    const base = `${access.api.replace(/\/+$/, "")}/repos/${access.repository}`;
    this.http = new HttpClient({ base, token: access.token, headers, maxBytes: MAX_BYTES, timeout: 300_000, signal });
  }

  repository(): Promise<z.infer<typeof REPOSITORY>> {
    this.about ??= this.http.request("").then((reply) => this.read(reply, REPOSITORY));
    return this.about;
  }

  /**
   * Returns the ids of the newest unexpired artifacts. Runs are fetched by id, because a list of runs that is filtered
   * by branch or event comes from a search index, which can lag for days.
   */
  async newest(count: number): Promise<number[]> {
    const { id: repository, default_branch: branch } = await this.repository();
    const [found, trusted] = [new Set<number>(), new Map<number, boolean>()];
    for await (const page of this.http.pages(`/actions/artifacts?name=${this.name}&per_page=100`)) {
      const artifacts = this.read(page, ARTIFACTS).artifacts.sort((a, b) => b.id - a.id);
      for (const { id, name, expired, workflow_run: run } of artifacts) {
        // The listing alone rules out forks and other branches, so their artifacts cost no request.
        if (name !== this.name || expired || run?.id === undefined) continue;
        if (run.head_repository_id !== repository || run.head_branch !== branch) continue;
        if (!trusted.has(run.id)) trusted.set(run.id, await this.isRecordingRun(run.id));
        if (trusted.get(run.id)) found.add(id);
        if (found.size === count) return [...found];
      }
    }
    return [...found];
  }

  /** Undefined if it has expired or was deleted since the listing. */
  async download(id: number): Promise<Uint8Array | undefined> {
    const path = `/actions/artifacts/${id}/zip`;
    const reply = await this.http.request(path);
    const gone = reply.status === 410 || (reply.status === 404 && reply.url.pathname.endsWith(path));
    return gone ? undefined : this.accepted(reply).body;
  }

  private async isRecordingRun(id: number): Promise<boolean> {
    const { id: repository, default_branch: branch } = await this.repository();
    const reply = await this.http.request(`/actions/runs/${id}`);
    // It was deleted since the listing, and its artifacts with it.
    if (reply.status === 404) return false;
    const run = this.read(reply, RUN);
    const paths = this.workflowPaths.flatMap((path) => [path, `${path}@${branch}`, `${path}@refs/heads/${branch}`]);
    return (
      paths.includes(run.path) &&
      RECORDING_EVENTS.includes(run.event) &&
      run.head_branch === branch &&
      run.head_repository?.id === repository
    );
  }

  private read<Value>(reply: Reply, shape: z.ZodType<Value>): Value {
    const parsed = shape.safeParse(jsonOf(this.accepted(reply)));
    if (parsed.success) return parsed.data;
    throw new PacegateError(`${reply.url.origin} does not answer as GitHub does. Check GITHUB_API_URL.`);
  }

  private accepted(reply: Reply): Reply {
    if (reply.ok) return reply;
    const failure = this.http.failure(reply);
    if (failure.transient) throw failure;
    throw new HttpError(
      `${failure.message}. Check that the token has \`actions: read\` on ${this.access.repository}, ` +
        "or set GITHUB_TOKEN or GITHUB_REPOSITORY to another.",
    );
  }
}
