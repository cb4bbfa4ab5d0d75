// The first step of `ci`: what the CI host says is happening.

import { readFileSync } from "node:fs";
import { Forbidden, type Forge } from "../forges/forge.js";
import { addressesRunsById, openGitea } from "../forges/gitea.js";
import { type GitHub, openGitHub } from "../forges/github.js";
import { openGitLab } from "../forges/gitlab.js";
import type { Project } from "../gate/project.js";
import type { Git } from "../git/git.js";
import { messageOf, PacegateError } from "../model/error.js";
import { repositoryAddress, type Variables } from "../model/workspace.js";
import { CheckRun } from "./state/check-run.js";
import { PullComment } from "./state/comment.js";
import type { StateKeeper } from "./state/state.js";

/** The fields of GitHub's event files that are used. */
interface Payload {
  action?: string;
  before?: string;
  label?: { name: string };
  repository?: { id?: number; default_branch?: string };
  pull_request?: { number: number; head: { sha: string }; labels?: { name: string }[] };
  merge_group?: { head_sha: string; head_ref: string; base_sha: string };
  workflow_run?: {
    id: number;
    event: string;
    conclusion: string | null;
    head_sha: string;
    head_branch: string | null;
    actor?: { login: string };
    head_repository: { id: number; owner: { login: string } } | null;
  };
}

interface HostEvent {
  /** "main" is the only one that records. "fork" is the trusted job after a fork's run, and "comment" a command's. */
  kind: "main" | "branch" | "pull" | "queue" | "fork" | "comment";
  /** A push, as against a scheduled or manual run. */
  pushed?: boolean;
  /** Where the branch was before that push. */
  before?: string;
  /** Why a run of the default branch is not recorded. */
  warning?: string;
  /** The commit that is checked out. */
  commit: string;
  /** The commit that a verdict is shown on: for a pull request, its head and not the test merge. */
  head: string;
  pull?: number;
  labels: string[];
  /** The branch or commit that the baseline is on, where the checkout cannot tell. */
  base?: string;
  payload: Payload;
  forge?: Forge;
  github?: GitHub;
  run: { id: number; attempt: number; url?: string; workflow: string };
}

export interface Event extends HostEvent {
  /** A commit's check run. Undefined where the forge has none, or none is to be written. */
  checkRun(head: string): CheckRun | undefined;
  /** What keeps a commit's state: its check run, or where there is none its pull request's comment. */
  keeper(head: string, pull: number | undefined): StateKeeper | undefined;
  /** Only warns if the token may not do this, as a fork's may not write. The summary and exit code still have the verdict. */
  ifAllowed<T>(what: string, action: () => Promise<T> | undefined): Promise<T | undefined>;
}

const NO_RUN = { id: 0, attempt: 1, workflow: "" };
const RECORDING_EVENTS = ["push", "schedule", "workflow_dispatch"];
const RECORDING_SOURCES = ["push", "schedule", "web", "parent_pipeline"];

/** A host gives a hash of zeros where there is no earlier commit. */
const unlessZeros = (commit?: string) => (commit && /[^0]/.test(commit) ? commit : undefined);

function payloadOf({ GITHUB_EVENT_PATH: file }: Variables): Payload {
  try {
    return file ? JSON.parse(readFileSync(file, "utf8")) : {};
  } catch (error) {
    throw new PacegateError(`the event cannot be read (${messageOf(error)}). Check GITHUB_EVENT_PATH.`, { file });
  }
}

/** GitHub's and Gitea's Actions set the same variables. */
async function actionsEvent(git: Git): Promise<HostEvent> {
  const { env } = git;
  const { GITHUB_EVENT_NAME: name = "", GITHUB_REPOSITORY: repository = "", GITHUB_SHA: commit = "" } = env;
  const payload = payloadOf(env);
  const id = Number(env.GITHUB_RUN_ID ?? 0);
  const workflow = env.GITHUB_WORKFLOW_REF?.slice(repository.length + 1).split("@")[0] ?? "";
  const [api, token] = [env.GITHUB_API_URL, env.GITHUB_TOKEN || env.GITEA_TOKEN];
  const access = api && token ? { api, repository, token } : undefined;
  const onGitea = env.GITEA_ACTIONS === "true" || env.FORGEJO_ACTIONS === "true";
  const github = access && !onGitea ? openGitHub(access) : undefined;
  const byId = !onGitea || (access && (await addressesRunsById(access)));
  const home = repositoryAddress(env);
  const url = home && `${home}/actions/runs/${byId ? id : (env.GITHUB_RUN_NUMBER ?? id)}`;
  const run = { id, attempt: Number(env.GITHUB_RUN_ATTEMPT ?? 1), url, workflow };
  const common = {
    commit,
    head: commit,
    labels: [],
    payload,
    github,
    forge: github ?? (access && openGitea(access)),
    run,
  };

  const { pull_request: pull, merge_group: group } = payload;
  if (name === "pull_request" && pull) {
    return {
      ...common,
      kind: "pull",
      head: pull.head.sha,
      pull: pull.number,
      labels: pull.labels?.map((label) => label.name) ?? [],
    };
  }
  if (name === "merge_group" && group) {
    const number = /\/pr-(\d+)-[0-9a-f]+$/.exec(group.head_ref)?.[1];
    return {
      ...common,
      kind: "queue",
      head: group.head_sha,
      // This holds the pull requests ahead in the queue, whose slowdowns are not this one's.
      base: group.base_sha,
      pull: number ? Number(number) : undefined,
    };
  }
  if (name === "workflow_run") return { ...common, kind: "fork" };
  if (name === "issue_comment") return { ...common, kind: "comment" };
  if (RECORDING_EVENTS.includes(name)) {
    // A schedule's event names no repository, and always runs on the default branch.
    const main =
      name === "schedule"
        ? env.GITHUB_REF?.replace("refs/heads/", "")
        : (payload.repository?.default_branch ?? (await git.defaultBranch()));
    return {
      ...common,
      kind: env.GITHUB_REF === `refs/heads/${main}` ? "main" : "branch",
      pushed: name === "push",
      before: unlessZeros(payload.before),
      base: main,
    };
  }
  throw new PacegateError(
    name === "pull_request_target"
      ? "pull_request_target would run a fork's code with your token. Use pull_request; `pacegate init` writes the workflows."
      : `pacegate does not act on the event "${name}". It takes push, pull_request, merge_group, schedule, workflow_dispatch, workflow_run and issue_comment.`,
  );
}

function gitlabEvent(env: Variables): HostEvent {
  const { CI_API_V4_URL: api, CI_COMMIT_SHA: commit = "", GITLAB_TOKEN: token, CI_PIPELINE_SOURCE: source = "" } = env;
  const project = env.CI_MERGE_REQUEST_PROJECT_ID || env.CI_PROJECT_ID || "";
  const forge = api && token ? openGitLab({ api, project, token }) : undefined;
  const common = { commit, head: commit, labels: [], payload: {}, forge, run: { ...NO_RUN, url: env.CI_JOB_URL } };
  if (!env.CI_MERGE_REQUEST_IID) {
    const onMain = env.CI_COMMIT_BRANCH === env.CI_DEFAULT_BRANCH;
    const records = onMain && RECORDING_SOURCES.includes(source);
    const before = unlessZeros(env.CI_COMMIT_BEFORE_SHA);
    return {
      ...common,
      kind: records ? "main" : "branch",
      // A child pipeline does not say what started its parent, but only a push has a commit before it.
      pushed: source === "push" || (source === "parent_pipeline" && before !== undefined),
      before,
      base: env.CI_DEFAULT_BRANCH,
      warning: onMain && !records ? `a pipeline from the source "${source}" is judged, and not recorded.` : undefined,
    };
  }
  return {
    ...common,
    kind: "pull",
    pull: Number(env.CI_MERGE_REQUEST_IID),
    head: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || commit,
    labels: env.CI_MERGE_REQUEST_LABELS?.split(",") ?? [],
    base: env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || env.CI_MERGE_REQUEST_DIFF_BASE_SHA || undefined,
  };
}

/** Jenkins, Buildkite, CircleCI and the like. A fork's branch may be called main, so any sign of a pull request wins. */
async function otherEvent(git: Git): Promise<HostEvent> {
  const { env } = git;
  const commit = await git.resolveCommit("HEAD");
  if (!commit) throw new PacegateError("this is not a checkout of a commit. Run `pacegate ci` in one.");
  const signs = [
    env.CHANGE_ID,
    env.ghprbPullId,
    env.BUILDKITE_PULL_REQUEST,
    env.CIRCLE_PULL_REQUEST,
    env.SYSTEM_PULLREQUEST_PULLREQUESTID,
  ];
  const branch =
    env.BRANCH_NAME ||
    env.BUILDKITE_BRANCH ||
    env.CIRCLE_BRANCH ||
    env.GIT_BRANCH?.replace(/^origin\//, "") ||
    (await git.currentBranch());
  const onMain =
    !signs.some((sign) => sign && sign !== "false") && branch !== undefined && branch === (await git.defaultBranch());
  return {
    kind: onMain ? "main" : "branch",
    commit,
    head: commit,
    labels: [],
    payload: {},
    run: { ...NO_RUN, url: env.BUILD_URL },
  };
}

export async function readEvent(project: Project, { check }: { check?: boolean } = {}): Promise<Event> {
  const { env, git, config } = project;
  const event = env.GITHUB_EVENT_NAME
    ? await actionsEvent(git)
    : env.GITLAB_CI
      ? gitlabEvent(env)
      : await otherEvent(git);
  const { github, forge, run, warning } = event;
  if (warning) project.warn([warning]);
  const checkRun = (head: string) =>
    github && check !== false ? new CheckRun(github, head, config.ci?.check, run.url) : undefined;
  return {
    ...event,
    checkRun,
    keeper: (head, pull) => checkRun(head) ?? (forge && pull ? new PullComment(forge, pull, head) : undefined),
    async ifAllowed(what, action) {
      try {
        return await action();
      } catch (error) {
        if (!(error instanceof Forbidden)) throw error;
        project.warn([`the token may not ${what}, so the verdict is in the step summary alone.`]);
        return undefined;
      }
    },
  };
}

export function githubOf({ github }: Event): GitHub {
  if (github) return github;
  throw new PacegateError("this step needs GitHub's API. Set GITHUB_TOKEN, or give `pacegate ci` the result files.");
}
