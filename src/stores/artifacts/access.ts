// Which GitHub repository an `artifacts:` store is in, and the token to read it with.

import { execFile } from "node:child_process";
import type { Git } from "../../git/git.js";
import { type Remote, remotesOf } from "../../git/remotes.js";
import { outOfReach, storeError } from "../store.js";

export interface Access {
  api: string;
  /** OWNER/NAME */
  repository: string;
  token: string;
  /** The name of the checkout's remote for that repository, if it has one. */
  remote?: string;
}

const REPOSITORY = /^[\w.-]+\/[\w.-]+$/;
/** The hosts that GitHub itself runs. Each has its API at `api.` and that name. */
const GITHUB_HOST = /^(?:www\.|ssh\.|api\.)?(github\.com|[\w-]+\.ghe\.com)$/;
const HELPER_TIMEOUT = 10;

const githubHostOf = (hostname = "") => GITHUB_HOST.exec(hostname)?.[1];
const repositoryOf = ({ web }: Remote) => web?.pathname.replace(/^\/|(?:\.git)?\/*$/g, "") ?? "";

function tokenOfGh({ cwd, env }: Git, host: string): Promise<string> {
  const options = { cwd, env, timeout: HELPER_TIMEOUT * 1000 };
  return new Promise((resolve) =>
    execFile("gh", ["auth", "token", "--hostname", host], options, (error, stdout) =>
      resolve(error ? "" : stdout.trim()),
    ),
  );
}

async function tokenOfGit(git: Git, url: string): Promise<string | undefined> {
  const answer = await git.ask(["-c", "credential.interactive=false", "credential", "fill"], {
    input: `url=${url}\n\n`,
    // An empty GIT_ASKPASS also overrides core.askPass and SSH_ASKPASS, which would open a dialog.
    env: { GIT_ASKPASS: "", GCM_INTERACTIVE: "never" },
    timeout: HELPER_TIMEOUT,
  });
  return /^password=(.+)$/m.exec(answer ?? "")?.[1];
}

/**
 * GITHUB_API_URL and GITHUB_REPOSITORY win over the remotes. A remote supplies the API's address only if GitHub runs its
 * host, and saved logins are looked up for the API's own host, so no token reaches a host that it is not for.
 */
export async function findAccess(location: string, git: Git): Promise<Access> {
  const { GITHUB_API_URL: givenApi, GITHUB_REPOSITORY: named, GITHUB_TOKEN, GH_TOKEN } = git.env;
  if (givenApi && !URL.canParse(givenApi))
    throw storeError(location, "cannot be read: GITHUB_API_URL is not an address.");
  const remotes = await remotesOf(git);
  const isOnGitHub = ({ web }: Remote) =>
    githubHostOf(web?.hostname) || (givenApi && web?.hostname === new URL(givenApi).hostname);
  const hosted = remotes.find((remote) =>
    named ? repositoryOf(remote).toLowerCase() === named.toLowerCase() : isOnGitHub(remote),
  );
  const repository = named || (hosted ? repositoryOf(hosted) : "");
  if (!REPOSITORY.test(repository)) {
    throw outOfReach(
      location,
      "needs a repository on GitHub. Add it with `git remote add origin URL`, set GITHUB_REPOSITORY to OWNER/NAME, " +
        "or work in a local folder with --store .pacegate.",
    );
  }

  const api = givenApi || `https://api.${githubHostOf(hosted?.web?.hostname) ?? "github.com"}`;
  const { protocol, hostname, host: apiHost } = new URL(api);
  const host = githubHostOf(hostname) ?? apiHost;
  const token =
    GITHUB_TOKEN ||
    GH_TOKEN ||
    (await tokenOfGh(git, host)) ||
    (await tokenOfGit(git, `${protocol}//${host}/${repository}.git`));
  if (!token) {
    throw outOfReach(
      location,
      `needs GITHUB_TOKEN or a login to ${host}. Run \`gh auth login\`, or set it to a token with \`actions: read\`.`,
    );
  }
  // A remote that names no repository, such as an SSH alias or a mirror on disk, is taken to be this one.
  const remote = hosted ?? remotes.find((other) => !repositoryOf(other).includes("/"));
  return { api, repository, token, remote: remote?.name };
}
