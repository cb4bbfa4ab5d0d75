// The events that start a workflow, with the payload and the variables that GitHub gives its jobs.

import { git } from "./git.js";
import { type FakePull, type FakeRun, FORK, type GitHubState, REPOSITORY } from "./github-state.js";

export interface Trigger {
  run: FakeRun;
  /** What actions/checkout takes unless told. */
  sha: string;
  payload: Record<string, unknown>;
  env: Record<string, string>;
  readOnly: boolean;
}

/** `dir` is a clone of the origin, in which merges are made. */
export function triggers(hub: GitHubState, dir: string) {
  const main = () => git(hub.origin, "rev-parse", "main");

  function start(
    event: string,
    workflow: string,
    payload: object,
    more: Partial<FakeRun> = {},
    ref = "refs/heads/main",
  ) {
    const path = `.github/workflows/${workflow}.yml`;
    const run = hub.addRun({ event, path, status: "in_progress", conclusion: null, ...more });
    const sha = git(hub.origin, "rev-parse", ref);
    const env: Record<string, string> = {
      CI: "true",
      GITHUB_ACTIONS: "true",
      GITHUB_ACTOR: "maintainer",
      GITHUB_EVENT_NAME: event,
      GITHUB_REF: ref,
      GITHUB_REF_NAME: ref.replace(/^refs\/\w+\//, ""),
      GITHUB_SHA: sha,
      GITHUB_REPOSITORY: REPOSITORY.full_name,
      GITHUB_REPOSITORY_ID: `${REPOSITORY.id}`,
      GITHUB_RUN_ID: `${run.id}`,
      GITHUB_SERVER_URL: "https://github.example.test",
      GITHUB_WORKFLOW_REF: `${REPOSITORY.full_name}/${path}@${ref}`,
    };
    const common = { repository: REPOSITORY, sender: { login: "maintainer" } };
    return { run, sha, env, payload: { ...common, ...payload }, readOnly: false } satisfies Trigger as Trigger;
  }

  function merge(pull: FakePull, ref: string): string {
    git(dir, "checkout", "-q", "--detach", pull.base);
    git(dir, "merge", "-q", "--no-ff", "-X", "theirs", "-m", `Merge pull request #${pull.number}`, pull.head);
    git(dir, "push", "-qf", "origin", `HEAD:${ref}`);
    return git(dir, "rev-parse", "HEAD");
  }

  function fromPull(event: string, pull: FakePull, payload: object, ref?: string): Trigger {
    const head = { head_sha: pull.head, head_branch: pull.branch, head_repository: pull.fork ? FORK : REPOSITORY };
    const whole = { action: "synchronize", number: pull.number, pull_request: hub.pullJson(pull), ...payload };
    const trigger = start(event, "pacegate", whole, head, ref);
    Object.assign(trigger.env, { GITHUB_BASE_REF: pull.base, GITHUB_HEAD_REF: pull.branch });
    return trigger;
  }

  return {
    push(branch = "main") {
      const [ref, after] = [`refs/heads/${branch}`, git(hub.origin, "rev-parse", branch)];
      return start("push", "pacegate-record", { ref, after }, { head_branch: branch, head_sha: after }, ref);
    },
    schedule: () => start("schedule", "pacegate-record", { schedule: "0 3 * * *" }),
    /** `payload` may give another `action`, and its `label`. */
    pullRequest(pull: FakePull, payload: object = {}): Trigger {
      const ref = `refs/pull/${pull.number}/merge`;
      merge(pull, ref);
      return { ...fromPull("pull_request", pull, payload, ref), readOnly: pull.fork };
    },
    pullRequestTarget: (pull: FakePull) => fromPull("pull_request_target", pull, {}),
    mergeGroup(pull: FakePull) {
      const branch = `gh-readonly-queue/main/pr-${pull.number}-${main()}`;
      const ref = `refs/heads/${branch}`;
      const head_sha = merge(pull, ref);
      const merge_group = { head_sha, head_ref: ref, base_sha: main(), base_ref: "refs/heads/main" };
      const payload = { action: "checks_requested", merge_group };
      return start("merge_group", "pacegate", payload, { head_sha, head_branch: branch }, ref);
    },
    /** Writes the comment too. */
    comment(pull: FakePull, user: string, body: string) {
      const { id } = hub.addComment(pull.number, user, body);
      const sender = { login: user, type: user.endsWith("[bot]") ? "Bot" : "User" };
      const issue = { number: pull.number, state: pull.state, pull_request: {} };
      const comment = { id, body, user: sender, created_at: new Date().toISOString() };
      const trigger = start("issue_comment", "pacegate-command", { action: "created", issue, comment, sender });
      trigger.env.GITHUB_ACTOR = user;
      return trigger;
    },
    /** What follows the end of another run. */
    workflowRun({ run }: Trigger) {
      Object.assign(run, { status: "completed", conclusion: run.conclusion ?? "success" });
      return start("workflow_run", "pacegate-report", { action: "completed", workflow_run: hub.runJson(run) });
    },
  };
}
