// A store in GitHub's artifacts. Each recording run uploads all recent runs (a window), so a check downloads only a few
// artifacts.

import { HttpError } from "../http/reply.js";
import { unzip } from "../http/zip.js";
import { messageOf } from "../model/error.js";
import { groupBy } from "../model/group.js";
import { parseArtifactsAddress } from "../model/store-address.js";
import { MAX_BYTES, RecordedArtifacts } from "./artifacts-github.js";
import { openFolderStore } from "./folder.js";
import { type Objects, type Store, type StoreOptions, storeError } from "./store.js";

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
    const objects: Objects = new Map();
    for (const key of keys) {
      const bytes = window.get(key);
      if (bytes) objects.set(key, bytes);
    }
    return objects;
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
