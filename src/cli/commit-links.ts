// Where a repository's commits are on the web.

import { askGit } from "../git/git.js";
import { mainRemote } from "../git/repository.js";
import { PacegateError } from "../model/error.js";
import type { CommitLinks } from "../reports/dashboard/data.js";

/** Only the host and the path are kept, so no credentials are. */
function linksAt(address: string): CommitLinks | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return undefined;
  const { origin, hostname, pathname } = new URL(address);
  const home = origin + pathname.replace(/(?:\.git)?\/*$/, "");
  const gitlab = /\bgitlab\b/.test(hostname) || process.env.CI_SERVER_HOST === hostname;
  // GitHub and Gitea spell these alike.
  const root = gitlab ? `${home}/-` : home;
  return { commit: `${root}/commit/`, range: `${root}/compare/` };
}

function addressInCi({ GITHUB_SERVER_URL, GITHUB_REPOSITORY, CI_PROJECT_URL } = process.env): string | undefined {
  return GITHUB_SERVER_URL && GITHUB_REPOSITORY ? `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}` : CI_PROJECT_URL;
}

/** An SSH remote is taken to have its pages on the same host, over HTTPS. */
async function addressOfRemote(): Promise<string> {
  const remote = await mainRemote().catch(() => undefined);
  const url = (remote && (await askGit(["config", "--get", `remote.${remote}.url`]))) ?? "";
  const [, host, path] =
    /^(?:ssh|git):\/\/(?:[^/]*@)?([\w.-]+)(?::\d+)?\/(.+)$/.exec(url) ??
    /^(?:[^/:]*@)?([\w-]+\.[\w.-]+):\/?([^/].*)$/.exec(url) ??
    [];
  return host ? `https://${host}/${path}` : url;
}

/** Undefined where the repository has no pages that are known. */
export async function commitLinks(repoUrl?: string): Promise<CommitLinks | undefined> {
  const links = linksAt(repoUrl ?? (addressInCi() || (await addressOfRemote())));
  if (links || repoUrl === undefined) return links;
  throw new PacegateError(
    "--repo-url is not an http or https address. Write one such as https://github.com/OWNER/REPO.",
  );
}
