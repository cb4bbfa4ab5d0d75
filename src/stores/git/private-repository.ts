// A temporary bare repository for the store's fetches and pushes, so that the user's repository is not modified.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../disk/temporary.js";
import { Git, withGitSettings } from "../../git/git.js";
import { messageOf } from "../../model/error.js";
import type { Variables } from "../../model/workspace.js";
import { storeError } from "../store.js";
import { isLocal, type Remote, readSettings, type Setting, splitPassword } from "./remote.js";

export const REMOTE = "pacegate-store";

/** The GIT_* variables that would point git at the user's repository. Hooks run with some of them set. */
const INHERITED =
  `WORK_TREE INDEX_FILE COMMON_DIR OBJECT_DIRECTORY ALTERNATE_OBJECT_DIRECTORIES QUARANTINE_PATH NAMESPACE
  SHALLOW_FILE GRAFT_FILE PREFIX CONFIG CONFIG_PARAMETERS CONFIG_COUNT`.split(/\s+/);

/** Makes the repository. Its settings are passed in environment variables, since they may hold a token. */
export async function privateRepository(remote: Remote, inherited: Variables): Promise<{ git: Git; folder: string }> {
  const folder = createFolder(remote);
  const env = {
    ...inherited,
    ...Object.fromEntries(INHERITED.map((name) => [`GIT_${name}`, undefined])),
    GIT_DIR: folder,
    GIT_NO_LAZY_FETCH: "1",
  };
  // Do not repeat the global settings, which git reads anyway: a server refuses a duplicated header.
  const global = new Set((await readSettings(new Git(remote.cwd, env))).map(String));
  const login = splitPassword(remote.url);
  const settings: Setting[] = [
    ...remote.settings.filter(
      (setting, i) => !global.has(String(setting)) || followsOverride(remote.settings, i, global),
    ),
    ...login.settings,
    ...remoteSettings({ ...remote, url: login.url }),
    ...Object.entries({
      "core.hooksPath": join(folder, "no-hooks"),
      "core.ignoreCase": "false",
      "core.fsmonitor": "false",
      "gc.auto": "0",
      "maintenance.auto": "false",
      "fetch.writeCommitGraph": "false",
      "fetch.unpackLimit": "1",
      "fastimport.unpackLimit": "0",
      "protocol.version": "2",
      "push.negotiate": "false",
    }),
  ];
  return { git: new Git(remote.cwd, withGitSettings({ ...env, ...login.env }, settings)), folder };
}

/** Whether an earlier, non-global setting has the same key. A global value must then be repeated to take effect. */
function followsOverride(settings: Setting[], index: number, global: Set<string>): boolean {
  return settings
    .slice(0, index)
    .some((earlier) => earlier[0] === settings[index]?.[0] && !global.has(String(earlier)));
}

function remoteSettings({ url, pushUrl, own }: Remote): Setting[] {
  const settings: Record<string, string> = { url, promisor: "true", partialclonefilter: "blob:none" };
  if (pushUrl !== undefined) settings.pushurl = pushUrl;
  if (isLocal(url))
    settings.uploadpack = "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack";
  if (isLocal(pushUrl ?? url)) {
    const quietly = own ? "-c core.hooksPath=/dev/null -c receive.autogc=false " : "";
    settings.receivepack = `git ${quietly}-c receive.denyCurrentBranch=refuse receive-pack`;
  }
  return Object.entries(settings).map(([key, value]) => [`remote.${REMOTE}.${key}`, value]);
}

/** Writes the repository's files directly, since `git init` costs a process and copies the user's templates. */
function createFolder({ location, objectFormat }: Remote): string {
  try {
    const folder = temporaryFolder("pacegate-git-");
    for (const name of ["objects", "refs"]) mkdirSync(join(folder, name));
    writeFileSync(join(folder, "HEAD"), "ref: refs/heads/unused\n");
    writeFileSync(
      join(folder, "config"),
      `[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = ${objectFormat}\n`,
    );
    return folder;
  } catch (error) {
    throw storeError(
      location,
      `needs a temporary folder (${messageOf(error)}). Set TMPDIR to one that can be written.`,
    );
  }
}
