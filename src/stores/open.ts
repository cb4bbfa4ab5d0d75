import { PacegateError } from "../model/error.js";
import { withoutSecrets } from "../model/secrets.js";
import { schemeOf } from "../model/store-address.js";
import type { OpenStore, Store, StoreOptions } from "./store.js";

/** The built-in stores, by address scheme. Each is loaded only when it is used. */
export const BACKENDS: Record<string, OpenStore> = {
  git: async (address, options) => (await import("./git/store.js")).openGitStore(address, options),
  s3: async (address, options) => (await import("./s3.js")).openS3Store(address, options),
  hf: async (address, options) => (await import("./hub.js")).openHubStore(address, options),
  artifacts: async (address, options) => (await import("./artifacts/store.js")).openArtifactsStore(address, options),
};

export async function openStore(address: string, options: StoreOptions, backends = BACKENDS): Promise<Store> {
  const scheme = schemeOf(address);
  if (scheme === undefined && address.trim() !== "")
    return (await import("./folder.js")).openFolderStore(address, options);
  const open = scheme !== undefined && Object.hasOwn(backends, scheme) && backends[scheme];
  if (open) return open(address, options);
  throw new PacegateError(
    `"${withoutSecrets(address)}" is not a store. Write a folder, git:BRANCH, s3://BUCKET/FOLDER, hf://datasets/OWNER/NAME or artifacts:NAME.`,
  );
}
