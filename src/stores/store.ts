import { PacegateError } from "../model/error.js";
import { withoutSecrets } from "../model/secrets.js";
import type { Workspace } from "../model/workspace.js";

/** Bytes by key. A key is a relative path with `/`, made of letters, digits and `._~-`. */
export type Objects = Map<string, Uint8Array>;

/**
 * Immutable objects under keys. Any number of processes may use one store at once.
 * A store that cannot be reached throws a `PacegateError`: only one that was reached is ever empty.
 */
export interface Store {
  /** Where it is, for messages. It holds no credentials. */
  readonly location: string;
  /** Every key below a folder (`runs/a/`), at any depth and in any order. */
  list(folder: string): Promise<string[]>;
  /** Keys that are not there are left out. One call for many keys, since a store may be costly to read. */
  get(keys: string[]): Promise<Objects>;
  /** Each object appears whole or not at all. A key that exists is left as it is. */
  put(objects: Objects): Promise<void>;
  /** A key that is not there is no error. */
  remove(keys: string[]): Promise<void>;
  /** Writes or replaces a page beside the objects, where the store can serve one. */
  publish?(path: string, content: Uint8Array): Promise<void>;
  /** Frees what the store holds on this machine, such as a temporary folder or a connection. */
  close?(): Promise<void>;
}

export interface StoreOptions extends Workspace {
  /** The command is about to write, so a folder's parents may be made. */
  writing?: boolean;
  /** The folder that an `artifacts:` store writes into, for the workflow to upload. */
  outbox?: string;
  /** For a backend that can give up a slow request. */
  signal?: AbortSignal;
  /** Called as the objects of a slow `get` or `put` are done. */
  progress?(done: number, total: number): void;
}

/** Opens the store at an address such as `s3://perf/runs`. */
export type OpenStore = (address: string, options: StoreOptions) => Store | Promise<Store>;

export function storeError(location: string, cause: string): PacegateError {
  return new PacegateError(withoutSecrets(`the store ${location} ${cause}`));
}

/** Behind a proxy that states no length, a cut looks like the end, and the run would be passed over as damaged. */
export function whole(bytes: Uint8Array = new Uint8Array(), listedSize = 0, key = "an object"): Uint8Array {
  if (bytes.length >= listedSize) return bytes;
  throw new Error(`only ${bytes.length} of the ${listedSize} bytes of ${key} arrived; check any proxy, and try again`);
}
