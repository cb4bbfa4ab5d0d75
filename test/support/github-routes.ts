// How the fake GitHub answers each operation of the OpenAPI description.

import { spawnSync } from "node:child_process";
import { ENV } from "./cli.js";
import {
  BOT,
  type FakeCheck,
  type FakeIssue,
  type FakePull,
  type FakeStatus,
  type GitHubState,
  REPOSITORY,
} from "./github-state.js";

export interface Request {
  /** Those of the path and of the query. */
  at: Record<string, string | undefined>;
  body: Partial<FakeCheck> &
    Partial<Pick<FakeIssue, "title" | "body" | "labels" | "assignees">> & {
      state?: string;
      ref?: string;
      inputs?: Record<string, unknown>;
    };
  user: string;
  accept: string;
}

export interface Answer {
  status?: number;
  json?: unknown;
  /** Served a page at a time, under `key` if there is one, beside the fields of `json`. */
  list?: unknown[];
  key?: string;
  bytes?: Uint8Array;
  headers?: Record<string, string>;
}

export const refusal = (status: number, message: string): Answer => ({ status, json: { message } });
const NOT_FOUND = refusal(404, "Not Found");
const DENIED = refusal(403, "Resource not accessible by integration");
const fits = (wanted: string | undefined, ...values: unknown[]) => wanted === undefined || values.includes(wanted);
const byId = <Item extends { id: number }>(items: Item[], id?: string) => items.find((item) => item.id === Number(id));

function tooLong(text = ""): Answer | undefined {
  if (text.length <= 65_536) return undefined;
  const errors = [{ code: "unprocessable", field: "data", message: "Body is too long (maximum is 65536 characters)" }];
  return { status: 422, json: { message: "Validation Failed", errors } };
}

export function routes(hub: GitHubState, blobs: string): Record<string, (request: Request) => Answer> {
  const commitOf = (name?: string) => hub.git("rev-parse", "--verify", "-q", `${name}^{commit}`);
  const pullAt = (number?: string) => hub.pulls.find((pull) => pull.number === Number(number));
  const commitsOf = (pull: FakePull) =>
    hub
      .git("rev-list", "--reverse", `${pull.mergedAs ? `${pull.mergedAs}^` : pull.base}..${pull.head}`)
      ?.match(/\w+/g) ?? ([] as string[]);
  const commentJson = ({ id, user, body }: GitHubState["comments"][number]) => ({ id, body, user: { login: user } });

  const issueAt = (number?: string) => hub.issues.find((issue) => issue.number === Number(number));
  const issueJson = ({ user, open, labels, assignees, ...issue }: FakeIssue) => ({
    ...issue,
    html_url: `https://github.example.test/acme/app/issues/${issue.number}`,
    state: open ? "open" : "closed",
    user: { login: user },
    labels,
    assignees: assignees.map((login) => ({ login })),
  });

  /** Oldest first. */
  const commitsIn = (...range: string[]) =>
    (hub.git("log", "--reverse", "-z", "--format=%H%n%P%n%B", ...range)?.match(/[^\0]+/g) ?? []).map((entry) => {
      const [sha, parents = "", ...lines] = entry.split("\n");
      const commit = { message: lines.join("\n").trimEnd() };
      return { sha, commit, parents: (parents.match(/\w+/g) ?? []).map((parent) => ({ sha: parent })) };
    });

  const rerun = ({ at, user }: Request, failedOnly: boolean): Answer => {
    const run = byId(hub.runs, at.run_id);
    if (!run) return NOT_FOUND;
    if (run.status !== "completed") return refusal(403, "This workflow is already running");
    Object.assign(run, { status: "queued", conclusion: null });
    hub.runRequests.push({ rerun: run.id, failedOnly, actor: user });
    return { status: 201, json: {} };
  };

  const runs = ({ at }: Request): Answer => ({
    key: "workflow_runs",
    list: hub.runs
      .filter((run) => fits(at.workflow_id, run.path.split("/").at(-1)) && fits(at.status, run.status, run.conclusion))
      .filter((run) => fits(at.branch, run.head_branch) && fits(at.event, run.event) && fits(at.head_sha, run.head_sha))
      .map(hub.runJson)
      .reverse(),
  });

  const artifacts = ({ at }: Request): Answer => ({
    key: "artifacts",
    list: hub.artifacts
      .filter(({ run, name }) => fits(at.run_id, `${run}`) && fits(at.name, name))
      .map(({ run: id, bytes, ...artifact }) => {
        const { head_branch, head_sha, head_repository } = byId(hub.runs, `${id}`) ?? {};
        const ids = { id, repository_id: REPOSITORY.id, head_repository_id: head_repository?.id };
        return { ...artifact, size_in_bytes: bytes.length, workflow_run: { ...ids, head_branch, head_sha } };
      })
      .reverse(),
  });

  return {
    "users/get-authenticated": ({ user }) =>
      user === BOT ? DENIED : { json: { login: user, user_view_type: "private" } },
    "repos/get": () => ({ json: REPOSITORY }),
    "repos/get-collaborator-permission-level": ({ at }) => ({
      json: { permission: hub.permissions[at.username ?? ""] ?? "read" },
    }),
    "repos/get-content": ({ at, accept }) => {
      if (!accept.includes("raw")) throw new Error("the fake serves only raw contents");
      const shown = spawnSync("git", ["cat-file", "blob", `${at.ref ?? "main"}:${at.path}`], {
        cwd: hub.origin,
        env: ENV,
        maxBuffer: 2 ** 28,
      });
      return shown.status === 0 ? { bytes: shown.stdout } : NOT_FOUND;
    },
    "repos/compare-commits": ({ at }) => {
      const sha = hub.git("merge-base", at.base ?? "", at.head ?? "");
      if (!sha) return NOT_FOUND;
      const list = commitsIn(`${at.base}..${at.head}`);
      const [ahead_by, behind_by] = [list.length, Number(hub.git("rev-list", "--count", `${at.head}..${at.base}`))];
      const status = ahead_by ? (behind_by ? "diverged" : "ahead") : behind_by ? "behind" : "identical";
      const json = { merge_base_commit: { sha }, status, ahead_by, behind_by, total_commits: ahead_by };
      return at.page || at.per_page ? { json, list, key: "commits" } : { json: { ...json, commits: list.slice(-250) } };
    },
    "repos/create-commit-status": ({ at, body }) => {
      if (!commitOf(at.sha)) return refusal(422, "No commit found for SHA");
      const status = { context: "default", ...body, id: hub.nextId(), sha: at.sha } as FakeStatus;
      if ((status.description?.length ?? 0) > 140)
        return refusal(422, "Description is too long (maximum is 140 characters)");
      hub.statuses.push(status);
      return { status: 201, json: status };
    },
    "git/get-commit": ({ at }) => {
      const sha = commitOf(at.commit_sha);
      const parents = hub.git("rev-parse", `${sha}^@`)?.match(/\w+/g) ?? [];
      return sha ? { json: { sha, parents: parents.map((parent) => ({ sha: parent })) } } : NOT_FOUND;
    },
    // For a commit that is only in a fork, GitHub lists nothing.
    "repos/list-pull-requests-associated-with-commit": ({ at: { commit_sha = "" } }) => ({
      list: hub.pulls
        .filter((p) => p.mergedAs === commit_sha || (!p.fork && commitsOf(p).includes(commit_sha)))
        .map((pull) => hub.pullJson(pull)),
    }),
    "pulls/get": ({ at }) => {
      const pull = pullAt(at.pull_number);
      return pull ? { json: hub.pullJson(pull) } : NOT_FOUND;
    },
    "pulls/list": ({ at }) => ({
      list: hub.pulls
        .map((pull) => hub.pullJson(pull))
        .filter((pull) => fits(at.state ?? "open", pull.state, "all") && fits(at.head, pull.head.label)),
    }),
    "pulls/list-commits": ({ at }) => {
      const pull = pullAt(at.pull_number);
      if (!pull) return NOT_FOUND;
      return { list: commitsIn(`${pull.mergedAs ? `${pull.mergedAs}^` : pull.base}..${pull.head}`).slice(0, 250) };
    },

    "issues/list-for-repo": ({ at }) => ({
      list: hub.issues
        .filter(({ user, labels }) => fits(at.creator, user) && fits(at.labels, ...labels))
        .map(issueJson)
        .filter(({ state }) => fits(at.state ?? "open", state, "all"))
        .reverse(),
    }),
    "issues/get": ({ at }) => {
      const issue = issueAt(at.issue_number);
      return issue ? { json: issueJson(issue) } : NOT_FOUND;
    },
    "issues/create": ({ user, body: { title = "", body = "", labels = [], assignees = [] } }) => {
      if (title.length > 256 || assignees.some((login) => !hub.permissions[login]))
        return refusal(422, "Validation Failed");
      return tooLong(body) ?? { status: 201, json: issueJson(hub.addIssue({ user, title, body, labels, assignees })) };
    },
    "issues/update": ({ at, body: { state, ...edit } }) => {
      const issue = issueAt(at.issue_number);
      if (!issue) return NOT_FOUND;
      return tooLong(edit.body) ?? { json: issueJson(Object.assign(issue, edit, state && { open: state === "open" })) };
    },
    "issues/list-comments": ({ at }) => ({
      list: hub.comments.filter(({ pull }) => pull === Number(at.issue_number)).map(commentJson),
    }),
    "issues/create-comment": ({ at, user, body: { body = "" } }) =>
      tooLong(body) ?? { status: 201, json: commentJson(hub.addComment(Number(at.issue_number), user, body)) },
    "issues/update-comment": ({ at, body: { body = "" } }) => {
      const comment = byId(hub.comments, at.comment_id);
      return tooLong(body) ?? (comment ? { json: commentJson(Object.assign(comment, { body })) } : NOT_FOUND);
    },

    "checks/list-for-ref": ({ at }) => ({
      key: "check_runs",
      list: hub.checks.filter((check) => check.head_sha === at.ref && fits(at.check_name, check.name)).reverse(),
    }),
    "checks/create": ({ body, user }) => {
      if (user !== BOT) return refusal(403, "You must authenticate via a GitHub App.");
      if (!commitOf(body.head_sha)) return refusal(422, "No commit found for SHA");
      const check = { status: "queued", ...body, id: hub.nextId(), app: { slug: "github-actions" } } as FakeCheck;
      hub.checks.push(check);
      return { status: 201, json: check };
    },
    "checks/update": ({ at, body, user }) => {
      const check = byId(hub.checks, at.check_run_id);
      if (user !== BOT || !check) return check ? DENIED : NOT_FOUND;
      if (check.status === "completed" && body.status !== "completed") throw new Error("a completed check stays so");
      return { json: Object.assign(check, body, { output: { ...check.output, ...body.output } }) };
    },

    "actions/re-run-workflow": (request) => rerun(request, false),
    "actions/re-run-workflow-failed-jobs": (request) => rerun(request, true),
    "actions/create-workflow-dispatch": ({ at: { workflow_id = "" }, body: { ref = "", inputs }, user }) => {
      const workflow = hub.git("show", `main:.github/workflows/${workflow_id}`);
      if (workflow === undefined) return NOT_FOUND;
      if (!workflow.includes("workflow_dispatch"))
        return refusal(422, "Workflow does not have 'workflow_dispatch' trigger");
      if (!commitOf(ref)) return refusal(422, `No ref found for: ${ref}`);
      hub.runRequests.push({ dispatch: workflow_id, ref, inputs, actor: user });
      return { status: 204 };
    },
    "actions/list-workflow-runs-for-repo": runs,
    "actions/list-workflow-runs": runs,
    "actions/get-workflow-run": ({ at }) => {
      const run = byId(hub.runs, at.run_id);
      return run ? { json: hub.runJson(run) } : NOT_FOUND;
    },
    "actions/cancel-workflow-run": ({ at }) => {
      const run = byId(hub.runs, at.run_id);
      if (!run) return NOT_FOUND;
      if (run.status === "completed") return refusal(409, "Cannot cancel a workflow run that is completed.");
      Object.assign(run, { status: "completed", conclusion: "cancelled" });
      return { status: 202, json: {} };
    },
    "actions/list-workflow-run-artifacts": artifacts,
    "actions/list-artifacts-for-repo": artifacts,
    "actions/download-artifact": ({ at }) => {
      const artifact = byId(hub.artifacts, at.artifact_id);
      if (!artifact) return NOT_FOUND;
      if (artifact.expired) return refusal(410, "Artifact has expired");
      return { status: 302, headers: { location: `${blobs}/${artifact.id}?signature=signed` } };
    },
  };
}
