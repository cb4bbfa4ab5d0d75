// The drop markers and waivers of an `artifacts:` store that were written outside a recording workflow. Artifacts never
// change, so these are kept on a branch.

import { PacegateError } from "../../model/error.js";
import { openGitStore } from "../git/store.js";
import { type Objects, type Store, type StoreOptions, storeError } from "../store.js";

const BRANCH = "pacegate-edits";
const EDIT = /^(runs\/.+\.dropped|waivers\/[^/]+\.json)$/;

export const isEdit = (key: string) => EDIT.test(key);

export class Edits {
  private opened?: Promise<Store>;
  private listed?: Promise<string[]>;

  constructor(
    private readonly location: string,
    private readonly findRemote: () => Promise<string | undefined>,
    private readonly options: StoreOptions,
  ) {}

  /** Omits any run on the branch: anyone who can push could have put it there. */
  keys(): Promise<string[]> {
    const list = async (branch: Store) => [...(await branch.list("runs/")), ...(await branch.list("waivers/"))];
    this.listed ??= this.unlessUnreadable(list).then((keys = []) => keys.filter(isEdit));
    return this.listed;
  }

  async get(keys: string[]): Promise<Objects> {
    const held = new Set(await this.keys());
    const wanted = keys.filter((key) => held.has(key));
    return (wanted.length > 0 && (await this.unlessUnreadable((branch) => branch.get(wanted)))) || new Map();
  }

  async put(objects: Objects): Promise<void> {
    await (await this.branch()).put(objects);
    this.listed = undefined;
  }

  async remove(keys: string[]): Promise<void> {
    await (await this.branch()).remove(keys);
    this.listed = undefined;
  }

  async close(): Promise<void> {
    await (await this.opened?.catch(() => undefined))?.close?.();
  }

  private branch(): Promise<Store> {
    this.opened ??= this.findRemote().then((remote) => {
      if (remote !== undefined) return openGitStore(`git:${BRANCH}@${remote}`, this.options);
      throw storeError(
        this.location,
        `keeps drops and waivers on the branch ${BRANCH}. Run this in a clone that has its repository as a remote.`,
      );
    });
    return this.opened;
  }

  private async unlessUnreadable<T>(read: (branch: Store) => Promise<T>): Promise<T | undefined> {
    try {
      return await read(await this.branch());
    } catch (error) {
      if (!(error instanceof PacegateError)) throw error;
      this.options.warn?.([`dropped runs count again, and some waivers may be missing: ${error.message}`]);
      return undefined;
    }
  }
}
