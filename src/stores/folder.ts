import {
  accessSync,
  constants,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { draftPath } from "../disk/sweep.js";
import { codeOf, messageOf } from "../model/error.js";
import { DEFAULT_FOLDER } from "../model/store-address.js";
import { type Objects, objectsFor, type Store, type StoreOptions, storeError } from "./store.js";

function keysBelow(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith(".")) return [];
    return entry.isDirectory() ? keysBelow(root, `${folder}${entry.name}/`) : folder + entry.name;
  });
}

/** Writes a temporary file and hard-links it into place, which is atomic and never overwrites an existing file. */
function create(path: string, bytes: Uint8Array): void {
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  const draft = draftPath(dirname(path));
  try {
    writeFileSync(draft, bytes, { flush: true });
    try {
      linkSync(draft, path);
    } catch (error) {
      // Some network and FAT file systems have no links.
      if (codeOf(error) !== "EEXIST" && !existsSync(path)) renameSync(draft, path);
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

class FolderStore implements Store {
  constructor(
    readonly location: string,
    private readonly root: string,
  ) {}

  private attempt<T>(verb: string, action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw storeError(this.location, `cannot be ${verb} (${messageOf(error)}). Check the path and the disk.`);
    }
  }

  private unlessAbsent<T>(read: () => T): T | undefined {
    return this.attempt("read", () => {
      try {
        return read();
      } catch (error) {
        if (codeOf(error) === "ENOENT") return undefined;
        throw error;
      }
    });
  }

  async list(folder: string): Promise<string[]> {
    // A missing store folder counts as empty. A missing parent is an error, since a disk may not be mounted.
    this.attempt("reached", () => accessSync(dirname(this.root), constants.F_OK));
    return this.unlessAbsent(() => keysBelow(this.root, folder)) ?? [];
  }

  async get(keys: string[]): Promise<Objects> {
    return objectsFor(keys, (key) => this.unlessAbsent(() => readFileSync(join(this.root, key))));
  }

  async put(objects: Objects): Promise<void> {
    this.attempt("written", () => {
      // The default store must not show in `git status`.
      if (basename(this.root) === DEFAULT_FOLDER) create(join(this.root, ".gitignore"), Buffer.from("*\n"));
      for (const [key, bytes] of objects) create(join(this.root, key), bytes);
    });
  }

  async remove(keys: string[]): Promise<void> {
    for (const key of keys) this.attempt("written", () => rmSync(join(this.root, key), { force: true }));
  }
}

export function openFolderStore(path: string, { cwd, writing }: StoreOptions): Store {
  const root = resolve(cwd, path);
  if (writing) {
    try {
      mkdirSync(dirname(root), { recursive: true });
    } catch (error) {
      throw storeError(path, `cannot be created (${messageOf(error)}). Check the path and the disk.`);
    }
  }
  return new FolderStore(path, root);
}
