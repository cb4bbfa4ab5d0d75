// A store in GitHub's artifacts. Each recording run uploads all recent runs (a window), so a check downloads only a few
// artifacts.

import * as z from "zod";
import { HttpClient } from "../http/client.js";
import { HttpError, jsonOf, type Reply } from "../http/reply.js";
import { unzip } from "../http/zip.js";
import { messageOf, PacegateError } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { parseArtifactsAddress } from "../model/store-address.js";
import { openFolderStore } from "./folder.js";
import { type Objects, objectsFor, type Store, type StoreOptions, storeError } from "./store.js";

/** The events whose runs are trusted. A pull request or a comment cannot trigger them. */
const RECORDING_EVENTS = ["push", "schedule", "workflow_dispatch"];
const MAX_BYTES = 2 ** 30;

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
class RecordedArtifacts {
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

  /** Queries each event separately, since a fork could flood the list with runs of a branch called main. */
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

/** How many artifacts are merged. Concurrent workflow runs miss each other's results, so the newest is not enough. */
const WINDOWS_MERGED = 3;
const COMMITS_KEPT = 200;
const MAX_FILES = 500_000;
const KEY = /^(runs|waivers)(\/[\w~-][\w.~-]*)+$/;
/** Matches the key of a run or of its drop marker. */
const RUN_KEY = /^(runs\/[^/]+\/[^/]+\/)[^/]+\/([0-9a-f]+)-([0-9a-z]+)-/;

/** Returns the keys that are older than the newest `COMMITS_KEPT` commits of their suite and machine. */
function beyondWindow(keys: string[]): string[] {
  const runs = keys.flatMap((key) => {
    const [, folder, commit = "", time = ""] = RUN_KEY.exec(key) ?? [];
    return folder === undefined ? [] : { key, folder, commit, time: Number.parseInt(time, 36) };
  });
  runs.sort((a, b) => b.time - a.time || (a.key < b.key ? -1 : 1));
  return [...groupBy(runs, ({ folder }) => folder).values()].flatMap((history) =>
    [...groupBy(history, ({ commit }) => commit).values()]
      .slice(COMMITS_KEPT)
      .flatMap((old) => old.map(({ key }) => key)),
  );
}

class ArtifactsStore implements Store {
  private loading?: Promise<Objects>;

  constructor(
    readonly location: string,
    private readonly repository: string,
    private readonly artifacts: RecordedArtifacts,
    private readonly options: StoreOptions,
  ) {}

  async list(folder: string): Promise<string[]> {
    return [...(await this.window()).keys()].filter((key) => key.startsWith(folder));
  }

  async get(keys: string[]): Promise<Objects> {
    const window = await this.window();
    return objectsFor(keys, (key) => window.get(key));
  }

  async put(objects: Objects): Promise<void> {
    const outbox = await this.openOutbox();
    const window = await this.window();
    for (const [key, bytes] of objects) if (!window.has(key)) window.set(key, bytes);
    // Include the outbox, where an earlier step of this job may have recorded results.
    const old = beyondWindow([...new Set([...window.keys(), ...(await outbox.list("runs/"))])]);
    for (const key of old) window.delete(key);
    await outbox.put(window);
    await outbox.remove(old);
  }

  async remove(keys: string[]): Promise<void> {
    if (keys.length === 0) return;
    throw storeError(
      this.location,
      `cannot remove anything, since artifacts never change. It keeps the newest ${COMMITS_KEPT} commits by itself; ` +
        "to edit the history, move it with `pacegate history copy`.",
    );
  }

  /** Opens the folder that the workflow uploads. Throws in any other workflow, whose artifacts would never be read. */
  private async openOutbox(): Promise<Store> {
    const path = this.artifacts.workflowPath;
    const refusal = (cause: string) =>
      storeError(this.location, `is written only by the pacegate action in ${path} on the default branch, ${cause}`);
    const { outbox, env } = this.options;
    if (outbox === undefined) throw refusal("which uploads it. To record from here, name another --store.");
    await this.window();
    const { default_branch } = await this.artifacts.repository();
    const running = env.GITHUB_WORKFLOW_REF;
    if (running !== `${this.repository}/${path}@refs/heads/${default_branch}`) {
      throw refusal(`and this is ${running || "no workflow"}. Record there, or write artifacts:NAME@WORKFLOW.yml.`);
    }
    return openFolderStore(outbox, { ...this.options, writing: true });
  }

  private window(): Promise<Objects> {
    this.loading ??= this.load().catch((error) => {
      const advice = error instanceof HttpError && error.transient ? ". Check the network, and try again." : "";
      throw storeError(this.location, `cannot be read: ${messageOf(error)}${advice}`);
    });
    return this.loading;
  }

  private async load(): Promise<Objects> {
    const merged: Objects = new Map();
    for (const id of await this.artifacts.newest(WINDOWS_MERGED)) {
      const zip = await this.artifacts.download(id);
      const wanted = (path: string) => KEY.test(path) && !merged.has(path);
      try {
        const files = zip ? await unzip(zip, { mostBytes: MAX_BYTES, mostFiles: MAX_FILES, wanted }) : [];
        for (const [key, bytes] of files) merged.set(key, bytes);
      } catch (error) {
        throw new Error(`${messageOf(error)}. Delete artifact ${id}, and the ones before it are read instead.`);
      }
    }
    return merged;
  }
}

export function openArtifactsStore(spec: string, options: StoreOptions): Store {
  const { name, workflow } = parseArtifactsAddress(spec);
  const { GITHUB_API_URL, GITHUB_REPOSITORY: repository = "", GITHUB_TOKEN: token } = options.env;
  if (!/^[\w.-]+\/[\w.-]+$/.test(repository))
    throw storeError(
      spec,
      "needs GITHUB_REPOSITORY. Set it to OWNER/NAME, or work in a local folder with --store .pacegate.",
    );
  if (!token) throw storeError(spec, "needs GITHUB_TOKEN. Set it to a token with `actions: read`.");
  const api = GITHUB_API_URL || "https://api.github.com";
  const artifacts = new RecordedArtifacts({ api, repository, token }, name, workflow);
  return new ArtifactsStore(spec, repository, artifacts, options);
}
