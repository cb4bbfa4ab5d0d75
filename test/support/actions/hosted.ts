// A repository on the fake GitHub whose workflows are executed. Each thing that a person does gives the runs that followed.

import { git, repository } from "../git.js";
import { type FakePull, type Files, FORK, REPOSITORY, type RunRequest } from "../github-state.js";
import { write } from "../story.js";
import type { Event } from "./events.js";
import type { WorkflowRun } from "./run.js";
import { scheduler } from "./scheduler.js";
import { type ServerOptions, startServer } from "./server.js";

export interface PullOptions {
  files?: Files;
  message?: string;
  fork?: boolean;
  /** Such as "dependabot[bot]". */
  actor?: string;
  labels?: string[];
}

type Method = "merge" | "squash";

const MAIN = "refs/heads/main";
const NO_COMMIT = "0".repeat(40);

/** `files` are the first commit of main, which starts no workflow. */
export async function hosted({ files = {}, ...options }: ServerOptions & { files?: Files } = {}) {
  const server = await startServer(options);
  const { hub } = server;
  const { event, fire, cancelAt } = scheduler(server);
  const clone = repository();
  const queue: { pull: FakePull; sha: string }[] = [];
  const main = () => git(hub.origin, "rev-parse", MAIN);

  function publish(sha: string, ...refs: string[]): void {
    git(clone, "push", "-qf", hub.origin, ...refs.map((ref) => `${sha}:${ref}`));
  }

  function commit(parent: string | undefined, changed: Files, message: string): string {
    if (parent) git(clone, "checkout", "-q", "--detach", parent);
    write(clone, changed);
    git(clone, "add", "-A");
    git(clone, "commit", "-q", "--allow-empty", "-m", message);
    return git(clone, "rev-parse", "HEAD");
  }

  const changedIn = (range: string) => git(clone, "diff", "--name-only", "-z", range).match(/[^\0]+/g) ?? [];
  const messagesIn = (range: string) =>
    (git(clone, "log", "--reverse", "-z", "--format=%B", range).match(/[^\0]+/g) ?? []).map((text) => text.trim());

  /** GitHub's default: one commit's own message, or a list of several. */
  function squashMessage(pull: FakePull, base: string): string {
    const messages = messagesIn(`${base}..${pull.head}`);
    if (messages.length === 1) return `${messages[0]}`.replace(/$/m, ` (#${pull.number})`);
    return [`${pull.branch} (#${pull.number})`, ...messages.map((text) => `* ${text}`)].join("\n\n");
  }

  /** It throws on a conflict, for which GitHub would start no run. */
  function merged(pull: FakePull, base: string, method: Method, message?: string): string {
    git(clone, "checkout", "-q", "--detach", base);
    git(clone, "merge", "-q", ...(method === "squash" ? ["--squash"] : ["--no-ff", "--no-commit"]), pull.head);
    const usual =
      method === "squash" ? squashMessage(pull, base) : `Merge pull request #${pull.number} from ${pull.branch}`;
    return commit(undefined, {}, message ?? usual);
  }

  /** Moves the branch, and gives the event. */
  function pushed(branch: string, after: string, actor?: string): Event {
    const ref = `refs/heads/${branch}`;
    const before = hub.git("rev-parse", "--verify", ref);
    const changed = changedIn(`${before ?? main()}...${after}`);
    publish(after, ref);
    const head_commit = { id: after, message: git(clone, "log", "-1", "--format=%B", after) };
    return event("push", { ref, before: before ?? NO_COMMIT, after, head_commit }, { ref, branch, changed, actor });
  }

  async function openPull({ fork = false, actor = fork ? "guest" : "maintainer", labels = [], ...first }: PullOptions) {
    const pull = hub.addPull({ head: main(), branch: `topic-${hub.pulls.length + 1}`, fork, labels });

    function pullEvent(action: string, by: string, payload: object = {}): Event {
      const ref = pull.mergedAs ? MAIN : `refs/pull/${pull.number}/merge`;
      if (!pull.mergedAs) publish(merged(pull, main(), "merge", `Merge ${pull.head} into ${main()}`), ref);
      const pull_request = { ...hub.pullJson(pull), user: { login: actor } };
      const head = { head_sha: pull.head, head_branch: pull.branch, head_repository: fork ? FORK : REPOSITORY };
      const filters = {
        branch: pull.base,
        changed: changedIn(`${pull.mergedAs ? `${pull.mergedAs}^` : main()}...${pull.head}`),
      };
      const more = { ...filters, ref, head, actor: by, baseRef: pull.base, fromFork: fork };
      return event("pull_request", { action, number: pull.number, pull_request, ...payload }, more);
    }

    function add(action: string, changed: Files = {}, message = "Change something") {
      const before = pull.head;
      pull.head = commit(before, changed, message);
      publish(pull.head, `refs/pull/${pull.number}/head`);
      const pushes = fork ? [] : [pushed(pull.branch, pull.head, actor)];
      return fire(...pushes, pullEvent(action, actor, action === "synchronize" ? { before, after: pull.head } : {}));
    }

    return {
      number: pull.number,
      /** The runs that opening it started. */
      runs: await add("opened", first.files, first.message),
      get head() {
        return pull.head;
      },
      /** What jobs have written on it. */
      comments: () => hub.said(pull.number),
      check: (name?: string) => check(pull.head, name),
      status: (name: string) => status(pull.head, name),
      push: (changed?: Files, message?: string) => add("synchronize", changed, message),

      label(name: string, by = "maintainer") {
        pull.labels.push(name);
        return fire(pullEvent("labeled", by, { label: { name } }));
      },

      comment(body: string, by = "maintainer") {
        const { id } = hub.addComment(pull.number, by, body);
        const user = { login: by, type: by.endsWith("[bot]") ? "Bot" : "User" };
        const issue = { number: pull.number, state: pull.state, pull_request: {} };
        const comment = { id, body, user, created_at: new Date().toISOString() };
        return fire(event("issue_comment", { action: "created", issue, comment }, { actor: by }));
      },

      /** Its merge group starts from the entry ahead of it, or else from main. */
      enqueue(method: Method = "merge") {
        const base_sha = queue.at(-1)?.sha ?? main();
        const head_sha = merged(pull, base_sha, method);
        const head_ref = `refs/heads/gh-readonly-queue/main/pr-${pull.number}-${base_sha}`;
        publish(head_sha, head_ref);
        queue.push({ pull, sha: head_sha });
        const merge_group = { head_sha, head_ref, base_sha, base_ref: MAIN };
        return fire(
          event("merge_group", { action: "checks_requested", merge_group }, { ref: head_ref, branch: "main" }),
        );
      },

      /** From the queue, it lands as it was queued, in one push with the entries ahead of it. */
      merge(method: Method = "merge", message?: string) {
        const landed = queue.splice(0, queue.findIndex((entry) => entry.pull === pull) + 1);
        if (landed.length === 0) landed.push({ pull, sha: merged(pull, main(), method, message) });
        for (const entry of landed) Object.assign(entry.pull, { state: "closed", mergedAs: entry.sha });
        return fire(pushed("main", `${pull.mergedAs}`), pullEvent("closed", "maintainer"));
      },
    };
  }

  /** The newest check run that a job made through the API. */
  function check(sha: string, name = "pacegate") {
    return hub.checks.findLast((one) => one.head_sha === sha && one.name === name && !server.jobChecks.has(one));
  }

  /** The newest result of the job with this name, or else the newest state of this commit status. */
  function status(sha: string, name: string): string | undefined {
    const job = [...server.jobChecks].findLast((one) => one.head_sha === sha && one.name === name);
    return job?.conclusion ?? hub.statuses.findLast((one) => one.sha === sha && one.context === name)?.state;
  }

  function request(asked: RunRequest) {
    hub.runRequests.push(asked);
    return fire();
  }

  publish(commit(undefined, files, "Start"), MAIN);
  return Object.assign(hub, {
    main,
    check,
    status,
    openPull,
    cancelAt,
    pushToMain: (changed: Files = {}, message = "Change main") =>
      fire(pushed("main", commit(main(), changed, message))),
    schedule: (cron = "0 3 * * *") => fire(event("schedule", { schedule: cron })),
    /** `file` is the workflow's name in its folder. */
    dispatch: (file: string, inputs?: Record<string, unknown>, ref = "main") =>
      request({ dispatch: file, ref, inputs, actor: "maintainer" }),
    rerun: ({ id }: WorkflowRun, { failedOnly = false } = {}) =>
      request({ rerun: id, failedOnly, actor: "maintainer" }),
  });
}

export type Hosted = Awaited<ReturnType<typeof hosted>>;
export type HostedPull = Awaited<ReturnType<Hosted["openPull"]>>;
