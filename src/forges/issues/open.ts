import type { Variables } from "../../model/workspace.js";
import { giteaTracker } from "./gitea.js";
import { githubTracker } from "./github.js";
import { gitlabTracker } from "./gitlab.js";
import type { Tracker } from "./tracker.js";

export const TRACKER_VARIABLES =
  "For GitHub or Gitea, set GITHUB_API_URL, GITHUB_REPOSITORY and GITHUB_TOKEN. For GitLab, set CI_API_V4_URL, CI_PROJECT_ID and GITLAB_TOKEN.";

/** The tracker that the variables of a CI job name, if they do. */
export function openTracker(env: Variables): Tracker | undefined {
  const { GITHUB_API_URL: api, GITHUB_REPOSITORY: repository, CI_PROJECT_ID: project } = env;
  const token = env.GITHUB_TOKEN || env.GITEA_TOKEN;
  if (api && repository && token) {
    return (/\/api\/v1\/?$/.test(api) ? giteaTracker : githubTracker)({ api, repository, token });
  }
  if (!env.CI_API_V4_URL || !project || !env.GITLAB_TOKEN) return undefined;
  return gitlabTracker({ api: env.CI_API_V4_URL, project, token: env.GITLAB_TOKEN });
}
