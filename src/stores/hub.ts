import type { CommitOperation } from "@huggingface/hub";
import pMap from "p-map";
import { HttpError } from "../http/reply.js";
import { backoff, sleep } from "../http/waiting.js";
import { messageOf } from "../model/error.js";
import { plural } from "../model/words.js";
import { CommitConflict, HubDataset } from "./hub-dataset.js";
import { type Objects, type Store, type StoreOptions, storeError } from "./store.js";

const SPEC = /^hf:\/\/datasets\/(\w[\w.-]*\/\w[\w.-]*)(?:@([^/]+))?((?:\/(?!\.\.?(?:\/|$))[^/]+)*)\/?$/;
const FILES_PER_COMMIT = 100;
const MAX_CONFLICTS = 40;
const MAX_FAILURES = 3;

/** `hf://datasets/OWNER/NAME[@BRANCH][/FOLDER]`, with HF_TOKEN and HF_ENDPOINT. A `/` in the branch is `%2F`. */
export async function openHubStore(spec: string, { env, progress }: StoreOptions): Promise<Store> {
  const [, name, revision = "main", path] = SPEC.exec(spec) ?? [];
  if (!name) throw storeError(spec, "is not of the form hf://datasets/OWNER/NAME[@BRANCH][/FOLDER]");
  const root = path ? `${path.slice(1)}/` : "";
  const dataset = new HubDataset(name, revision.replace(/%2F/gi, "/"), env);
  const explained = (error: unknown): never => {
    const state = error instanceof HttpError && error.transient ? "is out of reach" : "cannot be used";
    throw storeError(spec, `${state}: ${messageOf(error)}`);
  };

  async function change(verb: string, operations: CommitOperation[]): Promise<void> {
    for (let start = 0; start < operations.length; start += FILES_PER_COMMIT) {
      const batch = operations.slice(start, start + FILES_PER_COMMIT);
      await commitWithRetries(dataset, verb, batch).catch(explained);
      progress?.(start + batch.length, operations.length);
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
      await sleep(backoff(attempt, 100));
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
