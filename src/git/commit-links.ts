// Finds the web addresses of a repository's commits.

import { PacegateError } from "../model/error.js";
import type { CommitLinks } from "../model/history.js";
import { repositoryAddress, type Variables } from "../model/workspace.js";
import type { Git } from "./git.js";
import { remotesOf } from "./remotes.js";

/** Builds the links from the host and path alone, so that credentials in the address are dropped. */
function linksAt(address: string, env: Variables): CommitLinks | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return undefined;
  const { origin, hostname, pathname } = new URL(address);
  const home = origin + pathname.replace(/(?:\.git)?\/*$/, "");
  const gitlab = /\bgitlab\b/.test(hostname) || env.CI_SERVER_HOST === hostname;
  // GitHub and Gitea use the same paths. GitLab puts `/-` before them.
  const root = gitlab ? `${home}/-` : home;
  return { commit: `${root}/commit/`, range: `${root}/compare/` };
}

const addressInCi = (env: Variables) => repositoryAddress(env) ?? env.CI_PROJECT_URL;

async function addressOfRemote(git: Git): Promise<string> {
  const [main] = await remotesOf(git).catch(() => []);
  return main?.web?.href ?? "";
}

/** Returns undefined if the repository's web address is not known. */
export async function commitLinks(git: Git, repoUrl?: string): Promise<CommitLinks | undefined> {
  const links = linksAt(repoUrl ?? (addressInCi(git.env) || (await addressOfRemote(git))), git.env);
  if (links || repoUrl === undefined) return links;
  throw new PacegateError(
    "--repo-url is not an http or https address. Write one such as https://github.com/OWNER/REPO.",
  );
}
