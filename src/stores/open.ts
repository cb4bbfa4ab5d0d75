import { PacegateError } from "../model/error.js";
import { schemeOf } from "../model/store-address.js";
import { withoutSecrets } from "../model/text/secrets.js";
import type { OpenStore, Store, StoreOptions } from "./store.js";

const postgres: OpenStore = async (address, options) =>
  (await import("./postgres/store.js")).openPostgresStore(address, options);

/** The built-in stores, by address scheme. Each is loaded only when it is used. */
export const BACKENDS: Record<string, OpenStore> = {
  git: async (address, options) => (await import("./git/store.js")).openGitStore(address, options),
  s3: async (address, options) => (await import("./s3.js")).openS3Store(address, options),
  hf: async (address, options) => (await import("./hub.js")).openHubStore(address, options),
  postgres,
  postgresql: postgres,
  artifacts: async (address, options) => (await import("./artifacts/store.js")).openArtifactsStore(address, options),
};

export async function openStore(address: string, options: StoreOptions, backends = BACKENDS): Promise<Store> {
  const scheme = schemeOf(address);
  // Taken for a folder, libpq's other notation would put its password into a path and into every message.
  if (scheme === undefined && /(^|\s)(password|dbname) *=/.test(address))
    throw new PacegateError("a list of settings is not a store. Write postgres://USER@HOST:PORT/DATABASE.");
  if (scheme === undefined && address.trim() !== "")
    return (await import("./folder.js")).openFolderStore(address, options);
  const open = scheme !== undefined && Object.hasOwn(backends, scheme) && backends[scheme];
  if (open) return open(address, options);
  throw new PacegateError(
    `"${withoutSecrets(address)}" is not a store. Write a folder, git:BRANCH, s3://BUCKET/FOLDER, hf://datasets/OWNER/NAME, postgres://HOST/DATABASE or artifacts:NAME.`,
  );
}
