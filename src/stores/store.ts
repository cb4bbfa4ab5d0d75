import { PacegateError } from "../model/error.js";
import type { StoredRun } from "../model/history.js";
import { withoutSecrets } from "../model/text/secrets.js";
import type { Workspace } from "../model/workspace.js";

/** Bytes by key. A key is a relative path with `/`, made of letters, digits and `._~-`. */
export type Objects = Map<string, Uint8Array>;

/** A run that `history/` has decoded, for a store that also keeps runs as rows. */
export interface RunRow {
  run: StoredRun;
  id: string;
  /** Milliseconds since 1970. */
  time: number;
  /** The key of the object that, while it exists, marks this run as dropped. */
  dropMarker: string;
}

/**
 * Immutable objects under keys. Any number of processes may use one store at once.
 * A store that cannot be reached must throw a `PacegateError`, and never appear to be empty.
 */
export interface Store {
  /** The store's address, for messages. It holds no credentials. */
  readonly location: string;
  /** Every key below a folder (`runs/a/`), at any depth and in any order. */
  list(folder: string): Promise<string[]>;
  /** Every key that starts with one of the prefixes. It is for a store that can look a thousand of them up at once. */
  listPrefixes?(prefixes: string[]): Promise<string[]>;
  /** Omits keys that do not exist. It takes many keys at once, since each request to a store may be slow. */
  get(keys: string[]): Promise<Objects>;
  /** Writes each object atomically. An existing key is never overwritten. `rowOf` decodes an object that is a run. */
  put(objects: Objects, rowOf?: (key: string, bytes: Uint8Array) => RunRow | undefined): Promise<void>;
  /** Ignores keys that do not exist. */
  remove(keys: string[]): Promise<void>;
  /** Writes or replaces a page beside the objects, where the store can serve one. */
  publish?(path: string, content: Uint8Array): Promise<void>;
  /** Frees what the store holds on this machine, such as a temporary folder or a connection. */
  close?(): Promise<void>;
}

export interface StoreOptions extends Workspace {
  /** Set if the command will write, which lets a folder store create its parent folders. */
  writing?: boolean;
  /** The folder that an `artifacts:` store writes into, for the workflow to upload. */
  outbox?: string;
  /** Aborting ends a slow request, and the call rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called as a slow `get` or `put` completes objects. */
  progress?(done: number, total: number): void;
  /** Called with problems that do not stop the store from being used. */
  warn?(messages: string[]): void;
}

/** Opens the store at an address such as `s3://perf/runs`. */
export type OpenStore = (address: string, options: StoreOptions) => Store | Promise<Store>;

/** Builds the result of a `get`, omitting the keys for which `read` returns undefined. */
export function objectsFor(keys: string[], read: (key: string) => Uint8Array | undefined): Objects {
  const objects: Objects = new Map();
  for (const key of keys) {
    const bytes = read(key);
    if (bytes) objects.set(key, bytes);
  }
  return objects;
}

export function storeError(location: string, cause: string): PacegateError {
  return new PacegateError(withoutSecrets(`the store ${location} ${cause}`));
}

/** The network failed, or there are no credentials here. Nothing is wrong with the store itself. */
export class OutOfReach extends PacegateError {}

export function outOfReach(location: string, cause: string): OutOfReach {
  return new OutOfReach(storeError(location, cause).message);
}

/**
 * Throws if a download is shorter than the listing said. Behind a proxy that sends no Content-Length, a truncated body
 * looks complete, and the run would be skipped as damaged.
 */
export function requireComplete(bytes: Uint8Array = new Uint8Array(), listedSize = 0, key = "an object"): Uint8Array {
  if (bytes.length >= listedSize) return bytes;
  throw new Error(`only ${bytes.length} of the ${listedSize} bytes of ${key} arrived; check any proxy, and try again`);
}

/** Returns a function that runs the operations given to it one at a time, in order. */
export function newQueue(): <T>(operation: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (operation) => {
    const result = last.then(operation);
    last = result.catch(() => undefined);
    return result;
  };
}
