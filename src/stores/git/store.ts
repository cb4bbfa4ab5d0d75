// The store on a git branch: `git:BRANCH` or `git:BRANCH@URL-OR-REMOTE`.

import { createHash } from "node:crypto";
import { sleep } from "../../http/waiting.js";
import { newQueue, type Objects, objectsFor, type Store, type StoreOptions, storeError } from "../store.js";
import { Branch, type Changes, type Snapshot } from "./branch.js";

const ROOT = "pacegate/";
const MAX_PUSH_TRIES = 100;
/** Give up after this many failed pushes in a row during which the branch did not move. */
const MAX_STALLS = 4;
const MAX_WAIT_MS = 20_000;

/** Reads use a snapshot of the branch, taken at the first read or the latest write. Every write fetches it again. */
export async function openGitStore(spec: string, options: StoreOptions): Promise<Store> {
  const branch = await Branch.open(spec, options);
  return new GitStore(branch.remote.location, branch, options);
}

class GitStore implements Store {
  private known?: Snapshot;
  /** Operations run one at a time, since they share the private repository's refs. */
  private readonly enqueue = newQueue();

  constructor(
    readonly location: string,
    private readonly branch: Branch,
    private readonly options: StoreOptions,
  ) {}

  list(folder: string): Promise<string[]> {
    const prefix = `${ROOT}${folder}`.replace(/\/?$/, "/");
    return this.enqueue(async () => {
      const paths = [...(await this.files()).keys()];
      return paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(ROOT.length));
    });
  }

  get(keys: string[]): Promise<Objects> {
    return this.enqueue(async () => {
      const files = await this.files();
      const ids = keys.flatMap((key) => files.get(ROOT + key) ?? []);
      if (ids.length === 0) return new Map();
      const blobs = await this.branch.read(ids);
      this.options.progress?.(keys.length, keys.length);
      return objectsFor(keys, (key) => blobs.get(files.get(ROOT + key) ?? ""));
    });
  }

  async put(objects: Objects): Promise<void> {
    if (objects.size === 0) return;
    const entries = [...objects].map(([key, content]) => [ROOT + key, content] as const);
    await this.write(
      "Add to the benchmark history",
      ({ files }) => new Map(entries.filter(([path]) => !files.has(path))),
    );
    this.options.progress?.(objects.size, objects.size);
  }

  async remove(keys: string[]): Promise<void> {
    if (keys.length === 0) return;
    const entries = keys.map((key) => [ROOT + key, undefined] as const);
    await this.write(
      "Remove from the benchmark history",
      ({ files }) => new Map(entries.filter(([path]) => files.has(path))),
    );
  }

  publish(path: string, content: Uint8Array): Promise<void> {
    return this.write(
      `Publish ${path}`,
      ({ files }) => new Map(isBlobOf(files.get(path), content) ? [] : [[path, content]]),
    );
  }

  async close(): Promise<void> {
    this.branch.close();
  }

  private async files(): Promise<Snapshot["files"]> {
    this.known ??= await this.branch.fetch();
    return this.known.files;
  }

  /** Commits what `plan` returns. After a rejected push it fetches and calls `plan` again, and never merges. */
  private write(subject: string, plan: (base: Snapshot) => Changes): Promise<void> {
    return this.enqueue(async () => {
      let failure = "";
      for (let tries = 1, stalls = 0; tries <= MAX_PUSH_TRIES; tries++) {
        const started = performance.now();
        const base = await this.branch.fetch();
        stalls = tries > 1 && base.commit === this.known?.commit ? stalls + 1 : 0;
        this.known = base;
        const changes = plan(base);
        if (changes.size === 0) return;
        if (stalls === MAX_STALLS) break;
        this.checkPaths(base, changes);
        const pushed = await this.branch.push(base, changes, subject);
        if (typeof pushed !== "string") {
          this.known = pushed;
          return;
        }
        failure = pushed;
        // Scale the backoff by the duration of one attempt, since that is the period in which two writers can collide.
        const longest = Math.min(MAX_WAIT_MS, (performance.now() - started) * 2 ** tries);
        await sleep(Math.random() * longest, this.options.signal);
      }
      throw storeError(this.location, `could not be written (${failure}). Check the remote, and try again.`);
    });
  }

  /** Refuses unsafe paths, and paths for which git would silently replace a folder by a file, or the reverse. */
  private checkPaths({ files }: Snapshot, changes: Changes): void {
    const folders = new Set<string>();
    for (const path of files.keys()) for (const folder of foldersOf(path)) folders.add(folder);
    for (const [path, content] of changes) {
      if (content === undefined) continue;
      if (/\p{Cc}|\\|(?:^|\/)(?:\.{0,2}|\.git)(?:\/|$)/iu.test(path)) {
        throw storeError(
          this.location,
          `cannot hold ${JSON.stringify(path)}. Give a path from the branch's root, such as bench/index.html.`,
        );
      }
      const obstacle = folders.has(path) ? path : foldersOf(path).find((folder) => files.has(folder));
      if (obstacle !== undefined)
        throw storeError(
          this.location,
          `cannot hold ${path}: ${obstacle} is in the way. Move it, or use another branch.`,
        );
    }
  }
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

function isBlobOf(id: string | undefined, content: Uint8Array): boolean {
  const hash = createHash(id?.length === 64 ? "sha256" : "sha1");
  return id === hash.update(`blob ${content.length}\0`).update(content).digest("hex");
}
