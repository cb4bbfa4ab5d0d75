// The user's own formats and stores, from the modules that pacegate.yml names.

import { createRequire } from "node:module";
import { isAbsolute, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Config } from "../config/load.js";
import type { Git } from "../git/git.js";
import { messageOf, PacegateError } from "../model/error.js";
import type { CustomFormat } from "../model/reading.js";
import { schemeOf } from "../model/store-address.js";
import { withoutSecrets } from "../model/text/secrets.js";
import { quoted } from "../model/text/words.js";
import { BACKENDS, openStore } from "../stores/open.js";
import { type OpenStore, type Store, type StoreOptions, storeError } from "../stores/store.js";

export interface Plugin {
  formats?: CustomFormat[];
  /** By the scheme of their addresses: `redis` opens `redis://perf`. */
  stores?: Record<string, OpenStore>;
}

/** GitHub gives a job of these events the repository's secrets and a token that can write, even for a fork. */
const TRUSTED_EVENTS = ["workflow_run", "issue_comment", "pull_request_target"];

/** In a trusted job, GITHUB_SHA is a commit that the repository's maintainers merged. Only its files may be loaded. */
async function checkTrusted(git: Git, config: string, modules: string[]): Promise<void> {
  // A package was put there by the workflow's own install step.
  const own = modules.filter((path) => !/(^|[\\/])node_modules[\\/]/.test(relative(git.cwd, path)));
  const pristine =
    (await git.resolveCommit("HEAD")) === git.env.GITHUB_SHA &&
    !(await git.hasUncommittedWork()) &&
    (await git.run(["--literal-pathspecs", "ls-files", "--error-unmatch", "--", config, ...own])).ok;
  if (pristine) return;
  throw new PacegateError(
    `its plugins are not loaded: a ${git.env.GITHUB_EVENT_NAME} job is trusted, and these files are not the ones ` +
      "committed on the base branch. Check out that branch, and read a pull request's results only as data.",
    { file: config },
  );
}

export function checkPlugin({ formats, stores }: Plugin): void {
  if (!formats && !stores) throw new PacegateError("it exports neither `formats` nor `stores`");
  if (formats && !Array.isArray(formats)) throw new PacegateError("`formats` must be a list");
  for (const [scheme, open] of Object.entries(stores ?? {})) {
    if (Object.hasOwn(BACKENDS, scheme)) throw new PacegateError(`${quoted(scheme)} is a built-in store`);
    if (schemeOf(`${scheme}:`) !== scheme || typeof open !== "function") {
      throw new PacegateError("`stores` must map a scheme of two or more letters and digits to a function");
    }
  }
}

/** A plugin's stores, whose errors name the store and hold no credentials, as those of the built-in ones do. */
function storesOf({ stores = {} }: Plugin): Record<string, OpenStore> {
  const guarded =
    (open: OpenStore): OpenStore =>
    async (address, options) => {
      async function attempt<T>(step: () => T | Promise<T>): Promise<T> {
        try {
          return await step();
        } catch (error) {
          options.signal?.throwIfAborted();
          throw storeError(address, `failed: ${messageOf(error)}`);
        }
      }
      const store = await attempt(() => open(address, options));
      return {
        location: withoutSecrets(store?.location ?? address),
        list: (folder) =>
          attempt(async () => {
            const keys = await store.list(folder);
            if (keys.every((key) => key.startsWith(folder))) return keys;
            throw new Error(`\`list\` must give whole keys, which start with ${folder}`);
          }),
        get: (keys) => attempt(async () => new Map(await store.get(keys))),
        put: (objects) => attempt(() => store.put(objects)),
        remove: (keys) => attempt(() => store.remove(keys)),
        close: () => attempt(() => store?.close?.()),
      };
    };
  return Object.fromEntries(Object.entries(stores).map(([scheme, open]) => [scheme, guarded(open)]));
}

/** Opens a built-in store, or one of the plugins'. */
export function openAnyStore(address: string, options: StoreOptions, plugins: Plugin[]): Promise<Store> {
  return openStore(address, options, Object.assign({}, ...plugins.map(storesOf), BACKENDS));
}

/** The file that a path or a package's name stands for. A package may export it for `import`, `require` or both. */
async function findModule(name: string, config: string): Promise<string> {
  if (name.startsWith(".") || isAbsolute(name)) return createRequire(config).resolve(name);
  const { moduleResolve } = await import("import-meta-resolve");
  return fileURLToPath(moduleResolve(name, pathToFileURL(config), new Set(["node", "import", "require"])));
}

export async function loadPlugins(git: Git, { file = "", plugins = [] }: Config, runsCode = false): Promise<Plugin[]> {
  async function explained<T>(name: string, step: () => T | Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (error) {
      const cause = messageOf(error).split("\n")[0]?.replace(/\.$/, "");
      const advice = "Name a package, or a path that starts with ./, that exports `formats` or `stores`.";
      throw new PacegateError(`the plugin ${quoted(name)} cannot be loaded: ${cause}. ${advice}`, { file });
    }
  }
  const paths = await Promise.all(
    plugins.map((name) => explained(name, () => findModule(name, resolve(git.cwd, file)))),
  );
  if (!runsCode && TRUSTED_EVENTS.includes(git.env.GITHUB_EVENT_NAME ?? "")) await checkTrusted(git, file, paths);
  return Promise.all(
    paths.map((path, at) =>
      explained(plugins[at] ?? path, async () => {
        const module: Plugin & { default?: Plugin } = await import(pathToFileURL(path).href);
        const plugin = { ...module.default, ...module };
        checkPlugin(plugin);
        return plugin;
      }),
    ),
  );
}
