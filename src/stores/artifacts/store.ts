// A store in GitHub's artifacts. Each recording run uploads all recent runs (a window), so a check downloads only a few
// artifacts.

import { Git } from "../../git/git.js";
import { HttpError } from "../../http/reply.js";
import { unzip } from "../../http/zip.js";
import { messageOf } from "../../model/error.js";
import { groupBy } from "../../model/group.js";
import { parseArtifactsAddress } from "../../model/store-address.js";
import { openFolderStore } from "../folder.js";
import { type Objects, objectsFor, outOfReach, type Store, type StoreOptions, storeError } from "../store.js";
import { findAccess } from "./access.js";
import { Edits, isEdit } from "./edits.js";
import { MAX_BYTES, RecordedArtifacts } from "./recorded.js";

/** How many artifacts are merged. Concurrent workflow runs miss each other's results, so the newest is not enough. */
const WINDOWS_MERGED = 3;
const COMMITS_KEPT = 200;
const MAX_FILES = 500_000;
const NOT_FROM_HERE = "which uploads it. To record from here, name another --store, such as the folder .pacegate.";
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

async function loadWindow(artifacts: RecordedArtifacts): Promise<Objects> {
  const merged: Objects = new Map();
  for (const id of await artifacts.newest(WINDOWS_MERGED)) {
    const zip = await artifacts.download(id);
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

/** Reads merge the window with the edits. A recording copies only the window, so an edit can always be undone. */
class ArtifactsStore implements Store {
  private readonly name: string;
  private readonly workflowPaths: string[];
  private readonly edits: Edits;
  private connecting?: Promise<RecordedArtifacts>;
  private loading?: Promise<Objects>;

  constructor(
    readonly location: string,
    private readonly options: StoreOptions,
  ) {
    const { name, workflows } = parseArtifactsAddress(location);
    this.name = name;
    this.workflowPaths = workflows.map((file) => `.github/workflows/${file}`);
    this.edits = new Edits(location, async () => (await this.artifacts()).access.remote, options);
    if (options.writing && options.outbox === undefined) throw this.refusal(NOT_FROM_HERE);
  }

  async list(folder: string): Promise<string[]> {
    const keys = new Set([...(await this.window()).keys(), ...(await this.edits.keys())]);
    return [...keys].filter((key) => key.startsWith(folder));
  }

  async get(keys: string[]): Promise<Objects> {
    const [window, edits] = [await this.window(), await this.edits.get(keys)];
    return objectsFor(keys, (key) => window.get(key) ?? edits.get(key));
  }

  async put(objects: Objects): Promise<void> {
    if (this.options.outbox === undefined) {
      if (![...objects.keys()].every(isEdit)) throw this.refusal(NOT_FROM_HERE);
      return this.edits.put(objects);
    }
    const window = await this.window();
    const outbox = await this.openOutbox(this.options.outbox);
    for (const [key, bytes] of objects) if (!window.has(key)) window.set(key, bytes);
    // Include the outbox, where an earlier step of this job may have recorded results.
    const old = beyondWindow([...new Set([...window.keys(), ...(await outbox.list("runs/"))])]);
    for (const key of old) window.delete(key);
    await outbox.put(window);
    await outbox.remove(old);
  }

  async remove(keys: string[]): Promise<void> {
    if (keys.length === 0) return;
    const window = await this.window();
    if (keys.every((key) => isEdit(key) && !window.has(key))) return this.edits.remove(keys);
    throw storeError(
      this.location,
      `cannot remove what a workflow recorded, since artifacts never change. It keeps the newest ${COMMITS_KEPT} ` +
        "commits by itself. Leave a run out with `pacegate history drop`, or move the history with `pacegate history copy`.",
    );
  }

  close(): Promise<void> {
    return this.edits.close();
  }

  private refusal(cause: string): Error {
    const paths = this.workflowPaths.join(" or ");
    return storeError(
      this.location,
      `is written only by the pacegate action in ${paths} on the default branch, ${cause}`,
    );
  }

  /** Opens the folder that the workflow uploads. Throws in any other workflow, whose artifacts would never be read. */
  private async openOutbox(folder: string): Promise<Store> {
    const artifacts = await this.artifacts();
    const { default_branch } = await artifacts.repository();
    const running = this.options.env.GITHUB_WORKFLOW_REF;
    const refOf = (path: string) => `${artifacts.access.repository}/${path}@refs/heads/${default_branch}`;
    if (!this.workflowPaths.some((path) => running === refOf(path))) {
      throw this.refusal(
        `and this is ${running || "no workflow"}. Record there, or write artifacts:NAME@WORKFLOW.yml.`,
      );
    }
    return openFolderStore(folder, { ...this.options, writing: true });
  }

  /** Connects on first use, so that a store without a token can still be opened. */
  private artifacts(): Promise<RecordedArtifacts> {
    const { cwd, env, signal } = this.options;
    this.connecting ??= findAccess(this.location, new Git(cwd, env)).then(
      (access) => new RecordedArtifacts(access, this.name, this.workflowPaths, signal),
    );
    return this.connecting;
  }

  private window(): Promise<Objects> {
    this.loading ??= this.artifacts().then((artifacts) =>
      loadWindow(artifacts).catch((error) => {
        this.options.signal?.throwIfAborted();
        throw this.unreadable(error);
      }),
    );
    return this.loading;
  }

  private unreadable(error: unknown): Error {
    const cause = `cannot be read: ${messageOf(error)}`;
    if (!(error instanceof HttpError)) return storeError(this.location, cause);
    if (error.transient) return outOfReach(this.location, `${cause}. Try again later, or check the network.`);
    // In a job, a refusal is a mistake in the workflow. Elsewhere the login that was found may just be for other things.
    return (this.options.env.GITHUB_REPOSITORY ? storeError : outOfReach)(this.location, cause);
  }
}

export function openArtifactsStore(spec: string, options: StoreOptions): Store {
  return new ArtifactsStore(spec, options);
}
