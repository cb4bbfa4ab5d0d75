// A store in a dataset on the Hugging Face Hub.

import { type CommitOperation, commit } from "@huggingface/hub";
import pMap from "p-map";
import { HttpClient } from "../http/client.js";
import { HttpError, jsonOf, type Reply, shown } from "../http/reply.js";
import { backoff, sleep } from "../http/waiting.js";
import { messageOf } from "../model/error.js";
import { chunksOf } from "../model/group.js";
import { plural } from "../model/text/words.js";
import type { Variables } from "../model/workspace.js";
import { type Objects, outOfReach, requireComplete, type Store, type StoreOptions, storeError } from "./store.js";

const SPEC = /^hf:\/\/datasets\/(\w[\w.-]*\/\w[\w.-]*)(?:@([^/]+))?((?:\/(?!\.\.?(?:\/|$))[^/]+)*)\/?$/;
const FILES_PER_COMMIT = 100;
const MAX_CONFLICTS = 40;
const MAX_FAILURES = 3;

/** `hf://datasets/OWNER/NAME[@BRANCH][/FOLDER]`, with HF_TOKEN and HF_ENDPOINT. A `/` in the branch is `%2F`. */
export async function openHubStore(spec: string, { env, progress, signal }: StoreOptions): Promise<Store> {
  const [, name, revision = "main", path] = SPEC.exec(spec) ?? [];
  if (!name) throw storeError(spec, "is not of the form hf://datasets/OWNER/NAME[@BRANCH][/FOLDER]");
  const root = path ? `${path.slice(1)}/` : "";
  const dataset = new HubDataset(name, revision.replace(/%2F/gi, "/"), env, signal);
  const explained = (error: unknown): never => {
    signal?.throwIfAborted();
    throw error instanceof NoToken || (error instanceof HttpError && error.transient)
      ? outOfReach(spec, `cannot be reached: ${messageOf(error)}`)
      : storeError(spec, `cannot be used: ${messageOf(error)}`);
  };

  async function change(verb: string, operations: CommitOperation[]): Promise<void> {
    let done = 0;
    for (const batch of chunksOf(operations, FILES_PER_COMMIT)) {
      await commitWithRetries(dataset, verb, batch).catch(explained);
      done += batch.length;
      progress?.(done, operations.length);
    }
  }

  return {
    location: spec,
    async list(folder) {
      const paths = await dataset.list(root + folder).catch(explained);
      return paths.map((file) => file.slice(root.length));
    },
    async get(keys) {
      const objects: Objects = new Map();
      let done = 0;
      const fetchOne = async (key: string) => {
        const bytes = await dataset.download(root + key);
        if (bytes) objects.set(key, bytes);
        progress?.(++done, keys.length);
      };
      await pMap(keys, fetchOne, { concurrency: 8 }).catch(explained);
      return objects;
    },
    put: (objects) =>
      change(
        "Add",
        [...objects].map(([key, bytes]) => ({
          operation: "addOrUpdate",
          path: root + key,
          content: new Blob([bytes]),
        })),
      ),
    remove: (keys) =>
      change(
        "Remove",
        keys.map((key) => ({ operation: "delete", path: root + key })),
      ),
  };
}

/** Each attempt first checks what exists, so a commit whose reply was lost is not made twice. */
async function commitWithRetries(dataset: HubDataset, verb: string, operations: CommitOperation[]): Promise<void> {
  let failures = 0;
  for (let attempt = 1; attempt <= MAX_CONFLICTS; attempt++) {
    try {
      return await commitRemaining(dataset, verb, operations);
    } catch (error) {
      const retryable = error instanceof HttpError && error.transient && ++failures < MAX_FAILURES;
      if (!retryable && !(error instanceof CommitConflict)) throw error;
      await sleep(backoff(attempt, 100), dataset.signal);
    }
  }
  throw new Error(`other commits came first ${MAX_CONFLICTS} times; try again`);
}

/**
 * Commits the operations that are still needed. The Hub overwrites files silently, so the commit names its parent, and
 * is refused if the branch has moved since the check.
 */
async function commitRemaining(dataset: HubDataset, verb: string, operations: CommitOperation[]): Promise<void> {
  const head = await dataset.head();
  const existing = await dataset.existing(
    operations.map(({ path }) => path),
    head,
  );
  const left = operations.filter(({ operation, path }) => existing.has(path) === (operation === "delete"));
  if (left.length > 0) await dataset.commit(`${verb} ${plural(left.length, "pacegate file")}`, left, head);
}

/** The Hub refused a commit because another writer committed first. */
class CommitConflict extends Error {}

/** The Hub refused a request that had no token. */
class NoToken extends Error {}

/** The Hub's API for one revision of a dataset. Paths are relative to the dataset's root. */
class HubDataset {
  readonly #endpoint: string;
  readonly #token?: string;
  readonly #http: HttpClient;
  readonly #listedSizes = new Map<string, number>();

  constructor(
    readonly name: string,
    readonly revision: string,
    env: Variables,
    readonly signal?: AbortSignal,
  ) {
    this.#endpoint = (env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
    this.#token = env.HF_TOKEN;
    this.#http = new HttpClient({ base: this.#endpoint, token: this.#token, signal });
  }

  async list(folder: string): Promise<string[]> {
    const paths: string[] = [];
    const below = folder && `/${encodePath(folder.replace(/\/$/, ""))}`;
    for await (const page of this.#http.pages(`${this.#api("tree")}${below}?recursive=true`)) {
      if (isAbsent(page) && paths.length === 0) break;
      for (const [path, size] of filesIn(this.#checked(page))) {
        paths.push(path);
        this.#listedSizes.set(path, size);
      }
    }
    return paths;
  }

  async download(path: string): Promise<Uint8Array | undefined> {
    const revision = encodeURIComponent(this.revision);
    const reply = await this.#http.request(`/datasets/${this.name}/resolve/${revision}/${encodePath(path)}`);
    return isAbsent(reply) ? undefined : requireComplete(this.#checked(reply).body, this.#listedSizes.get(path), path);
  }

  async head(): Promise<string> {
    const reply = this.#checked(await this.#http.request(`${this.#api("revision")}?expand=sha`));
    const sha = (jsonOf(reply) as { sha?: unknown } | null)?.sha;
    if (typeof sha !== "string") throw new HttpError(`${shown(reply.url)} named no commit; check HF_ENDPOINT`);
    return sha;
  }

  /** Returns those of the paths that exist at a commit. */
  async existing(paths: string[], commit: string): Promise<Set<string>> {
    const reply = await this.#http.request(this.#api("paths-info", commit), { method: "POST", json: { paths } });
    return new Set(filesIn(this.#checked(reply)).keys());
  }

  /** Uses the Hub's own client, which can upload the files that the dataset's .gitattributes assigns to LFS. */
  async commit(title: string, operations: CommitOperation[], parentCommit: string): Promise<void> {
    await commit({
      repo: { type: "dataset", name: this.name },
      branch: this.revision,
      hubUrl: this.#endpoint,
      fetch: (input, init) => this.#fetch(new Request(input, init)),
      useXet: false,
      title,
      operations,
      parentCommit,
    });
  }

  /** Sends the Hub client's requests through `HttpClient`, for the same token, timeouts, retries and errors. */
  async #fetch(request: Request): Promise<Response> {
    const reply = await this.#http.request(new URL(request.url), {
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: request.body ? new Uint8Array(await request.arrayBuffer()) : undefined,
    });
    if (reply.status === 409 || reply.status === 412) throw new CommitConflict();
    const { body, headers } = this.#checked(reply);
    return new Response(body, { headers });
  }

  #api(call: string, revision = this.revision): string {
    return `/api/datasets/${this.name}/${call}/${encodeURIComponent(revision)}`;
  }

  #checked(reply: Reply): Reply {
    if (reply.ok) return reply;
    const code = reply.headers.get("x-error-code");
    if (code === "RevisionNotFound") throw new HttpError(`there is no branch ${this.revision}; create it on the Hub`);
    // The Hub answers the same way for a private dataset as for a missing one.
    if (reply.status === 401 || reply.status === 403 || code === "RepoNotFound") {
      const cause = this.#token ? "the Hub refused HF_TOKEN" : "HF_TOKEN is not set";
      throw new (this.#token ? HttpError : NoToken)(
        `${cause}, or the dataset does not exist (${reply.status}); create it, and give a token that may read and write it`,
      );
    }
    throw this.#http.failure(reply);
  }
}

/** Whether the file or folder is missing. Any other 404 means a wrong dataset, branch or endpoint. */
function isAbsent(reply: Reply): boolean {
  return reply.status === 404 && reply.headers.get("x-error-code") === "EntryNotFound";
}

/** Reads a listing, and returns each file's size by its path. */
function filesIn(reply: Reply): Map<string, number> {
  const entries = jsonOf(reply);
  if (!Array.isArray(entries)) throw new HttpError(`${shown(reply.url)} sent no list of files; check HF_ENDPOINT`);
  const files = entries.filter((entry) => entry?.type === "file");
  return new Map(files.map(({ path, size }) => [String(path), Number(size) || 0]));
}

function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}
