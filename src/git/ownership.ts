// Lets git work in a CI job's checkout that another user owns, as it is in a container.

import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import type { Workspace } from "../model/workspace.js";
import { Git, OTHER_OWNER } from "./git.js";

function checkoutOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}

function isJobCheckout({ cwd, env }: Workspace): boolean {
  const workspace = env.GITHUB_WORKSPACE || env.CI_PROJECT_DIR;
  if (!workspace || !existsSync(workspace)) return false;
  const checkout = checkoutOf(realpathSync(cwd));
  return checkout !== undefined && (checkout + sep).startsWith(join(realpathSync(workspace), sep));
}

/** Whether the CI host made this checkout, and git refuses it because of its owner. */
export async function isRefusedJobCheckout(git: Git): Promise<boolean> {
  if (!isJobCheckout(git)) return false;
  const probe = await git.run(["rev-parse", "--git-dir"]).catch(() => undefined);
  return OTHER_OWNER.test(probe?.complaint ?? "");
}

function globalConfigsOf({ cwd, env: { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME, HOME } }: Workspace): string[] {
  if (GIT_CONFIG_GLOBAL !== undefined) return GIT_CONFIG_GLOBAL ? [resolve(cwd, GIT_CONFIG_GLOBAL)] : [];
  const settings = XDG_CONFIG_HOME || (HOME && join(HOME, ".config"));
  return [settings && join(settings, "git", "config"), HOME && join(HOME, ".gitconfig")].flatMap((file) => file || []);
}

/**
 * Returns a git, and with it an environment for benchmarks, that accepts any owner. Before 2.38 git reads
 * `safe.directory` only from the system and global configs, so this writes a global config into `folder` that includes
 * the user's. It trusts `*` because submodules need trust too, and git before 2.46 has no pattern for a folder's contents.
 */
export function trustingAnyOwner(git: Git, folder: string): Git {
  const file = join(folder, "gitconfig");
  const includes = globalConfigsOf(git).map((path) => `\tpath = ${JSON.stringify(path)}\n`);
  writeFileSync(file, `[include]\n${includes.join("")}[safe]\n\tdirectory = *\n`);
  return new Git(git.cwd, { ...git.env, GIT_CONFIG_GLOBAL: file });
}
