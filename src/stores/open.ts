import { PacegateError } from "../model/error.js";
import { withoutSecrets } from "../model/secrets.js";
import { openFolderStore } from "./folder.js";
import type { Store, StoreOptions } from "./store.js";

type Open = (spec: string, options: StoreOptions) => Promise<Store>;

/** Each backend is loaded only when it is named. */
const BACKENDS: [prefix: string, open: Open][] = [
  ["git:", async (spec, options) => (await import("./git.js")).openGitStore(spec, options)],
  ["s3://", async (spec, options) => (await import("./s3.js")).openS3Store(spec, options)],
  ["hf://", async (spec, options) => (await import("./hub.js")).openHubStore(spec, options)],
  ["artifacts:", async (spec, options) => (await import("./artifacts.js")).openArtifactsStore(spec, options)],
];

/** A single letter before the colon is a Windows drive. */
export function isFolder(spec: string): boolean {
  return !/^[a-z][a-z\d+]+:/i.test(spec);
}

export async function openStore(spec: string, options: StoreOptions = {}): Promise<Store> {
  if (spec.trim() !== "" && isFolder(spec)) return openFolderStore(spec, options);
  const open = BACKENDS.find(([prefix]) => spec.startsWith(prefix))?.[1];
  if (open) return open(spec, options);
  throw new PacegateError(
    `"${withoutSecrets(spec)}" is not a store. Write a folder, git:BRANCH, s3://BUCKET/FOLDER, hf://datasets/OWNER/NAME or artifacts:NAME.`,
  );
}
