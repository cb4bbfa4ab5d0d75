// What the fake GitHub knows. A test reads and changes it directly.

import { zipSync } from "fflate";
import { git } from "./git.js";
import type { Permissions } from "./github-permissions.js";

export const REPOSITORY = {
  id: 1,
  name: "app",
  full_name: "acme/app",
  owner: { login: "acme" },
  default_branch: "main",
};
export const FORK = { id: 2, name: "app", full_name: "guest/app", owner: { login: "guest" }, fork: true };
export const BOT = "github-actions[bot]";
/** A job's token, a fork's job's, and the personal one of the user "maintainer". */
export const TOKENS = { actions: "token-of-a-job", readOnly: "token-that-only-reads", personal: "token-of-a-person" };

export interface FakePull {
  number: number;
  /** In the origin. The head is `refs/pull/NUMBER/head`. */
  branch: string;
  head: string;
  base: string;
  fork: boolean;
  labels: string[];
  state: "open" | "closed";
  /** The commit that merged it. */
  mergedAs?: string;
}

/** An issue on the fake GitHub or the fake GitLab. */
export interface FakeIssue {
  number: number;
  user: string;
  title: string;
  body: string;
  open: boolean;
  labels: string[];
  assignees: string[];
}

export interface FakeCheck {
  id: number;
  name: string;
  head_sha: string;
  external_id?: string;
  status: string;
  conclusion?: string | null;
  details_url?: string;
  app: { slug: string };
  output: { title: string; summary: string; text?: string };
}

export interface FakeRun {
  id: number;
  path: string;
  event: string;
  display_title: string;
  head_branch: string;
  head_sha: string;
  head_repository: { id: number; name: string; full_name: string; owner: { login: string } };
  status: string;
  conclusion: string | null;
  run_attempt: number;
  created_at: string;
}

export interface FakeStatus {
  id: number;
  sha: string;
  context: string;
  state: string;
  description?: string;
  target_url?: string;
}

/** A call of the API that starts a run. */
export type RunRequest =
  | { rerun: number; failedOnly: boolean; actor: string }
  | { dispatch: string; ref: string; inputs?: Record<string, unknown>; actor: string };

export type Files = Record<string, string | Uint8Array>;

export class GitHubState {
  pulls: FakePull[] = [];
  issues: FakeIssue[] = [];
  comments: { id: number; pull: number; user: string; body: string }[] = [];
  checks: FakeCheck[] = [];
  runs: FakeRun[] = [];
  artifacts: { id: number; run: number; name: string; bytes: Uint8Array; expired: boolean; created_at: string }[] = [];
  /** Anyone else may read. */
  permissions: Record<string, string> = { maintainer: "write", owner: "admin" };
  statuses: FakeStatus[] = [];
  /** Waiting for something that executes workflows. */
  runRequests: RunRequest[] = [];
  /** The tokens of the jobs that are running, each held to its job's permissions. */
  jobTokens = new Map<string, Permissions>();
  isPrivate = true;
  #last = 1000;

  /** `origin` is the git repository that commits, files and merge bases come from. */
  constructor(readonly origin: string) {}

  nextId = () => ++this.#last;
  /** Later with each id. */
  #now = () => new Date(Date.now() - 3_600_000 + this.#last * 1000).toISOString();

  /** Undefined if git fails. */
  git(...args: string[]): string | undefined {
    try {
      return git(this.origin, ...args);
    } catch {
      return undefined;
    }
  }

  addPull(given: Partial<FakePull> & { head: string }): FakePull {
    const number = this.pulls.length + this.issues.length + 1;
    const pull: FakePull = { number, branch: "topic", base: "main", fork: false, labels: [], state: "open", ...given };
    this.pulls.push(pull);
    return pull;
  }

  addIssue(given: Pick<FakeIssue, "user" | "title" | "body"> & Partial<FakeIssue>): FakeIssue {
    const issue = {
      number: this.pulls.length + this.issues.length + 1,
      open: true,
      labels: [],
      assignees: [],
      ...given,
    };
    this.issues.push(issue);
    return issue;
  }

  addComment(pull: number, user: string, body: string) {
    const comment = { id: this.nextId(), pull, user, body };
    this.comments.push(comment);
    return comment;
  }

  /** Unless told: a finished run of the recording workflow, for a push to main. */
  addRun(given: Partial<FakeRun> = {}): FakeRun {
    const run = {
      id: this.nextId(),
      path: ".github/workflows/pacegate-record.yml",
      event: "push",
      display_title: "pacegate",
      head_branch: "main",
      head_sha: given.head_sha ?? this.git("rev-parse", "main") ?? "0".repeat(40),
      head_repository: REPOSITORY,
      status: "completed",
      conclusion: "success",
      run_attempt: 1,
      created_at: this.#now(),
      ...given,
    };
    this.runs.push(run);
    return run;
  }

  /** Files are zipped, and bytes are served as they are. */
  addArtifact(run: number, name: string, content: Files | Uint8Array) {
    const zipped = (files: Files) =>
      zipSync(Object.fromEntries(Object.entries(files).map(([path, data]) => [path, Buffer.from(data)])));
    const bytes = content instanceof Uint8Array ? content : zipped(content);
    const artifact = { id: this.nextId(), run, name, bytes, expired: false, created_at: this.#now() };
    this.artifacts.push(artifact);
    return artifact;
  }

  /** The check run that the commit's page shows. */
  checkOf = (commit: string) => this.checks.filter((check) => check.head_sha === commit).at(-1);

  /** What the job's token has written on a pull request. */
  said = (pull: number) => this.comments.filter((c) => c.pull === pull && c.user === BOT).map(({ body }) => body);

  /** As events and the API give it. */
  pullJson(pull: FakePull) {
    const repo = pull.fork ? FORK : REPOSITORY;
    return {
      number: pull.number,
      html_url: `https://github.example.test/acme/app/pull/${pull.number}`,
      state: pull.state,
      merged: pull.mergedAs !== undefined,
      merged_at: pull.mergedAs ? "2026-01-01T00:00:00Z" : null,
      merge_commit_sha: pull.mergedAs,
      labels: pull.labels.map((name) => ({ name })),
      user: { login: pull.fork ? "guest" : "maintainer" },
      head: { sha: pull.head, ref: pull.branch, label: `${repo.owner.login}:${pull.branch}`, repo },
      base: { sha: this.git("rev-parse", pull.base), ref: pull.base, repo: REPOSITORY },
    };
  }

  runJson = (run: FakeRun) => ({ ...run, repository: REPOSITORY, pull_requests: [] });
}
