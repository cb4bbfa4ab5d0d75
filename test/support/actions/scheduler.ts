// Starts the workflows that an event calls for, and then those that follow from them.

import { git } from "../git.js";
import { REPOSITORY, type RunRequest } from "../github-state.js";
import { readWorkflow, type Workflow } from "./definitions.js";
import { type Event, starts } from "./events.js";
import { type Attempt, createRun, type RunningWorkflow, runAttempt, type WorkflowRun } from "./run.js";
import type { Server } from "./server.js";

const LONGEST_CHAIN = 3;
const FOLDER = ".github/workflows/";

export function scheduler(server: Server) {
  const { hub } = server;
  const started = new Map<number, { run: RunningWorkflow; last: WorkflowRun }>();
  const parsed = new Map<string, Workflow>();
  let cancelAt: Attempt["cancelAt"];

  async function workflowsAt(commit: string): Promise<Workflow[]> {
    const workflows = [];
    for (const [line, blob, path] of git(hub.origin, "ls-tree", commit, FOLDER).matchAll(/(\w+)\t(.+\.ya?ml)$/gm)) {
      if (!parsed.has(line))
        parsed.set(line, await readWorkflow(path, `${git(hub.origin, "cat-file", "blob", blob)}\n`));
      workflows.push(parsed.get(line) as Workflow);
    }
    return workflows;
  }

  /** An event at the tip of a branch, unless `more` says otherwise. */
  function event(name: string, payload: object, more: Partial<Event> = {}): Event {
    const { ref = "refs/heads/main", actor = "maintainer" } = more;
    const sender = { login: actor, type: actor.endsWith("[bot]") ? "Bot" : "User" };
    const whole = { repository: { ...REPOSITORY, private: hub.isPrivate }, sender, ...payload };
    return { ...more, name, actor, ref, sha: git(hub.origin, "rev-parse", ref), payload: whole };
  }

  async function attempt(run: RunningWorkflow, options: Attempt = {}): Promise<WorkflowRun[]> {
    const last = await runAttempt(server, run, { ...options, cancelAt });
    if (last.conclusion === "cancelled") cancelAt = undefined;
    started.set(last.id, { run, last });
    const depth = (run.event.depth ?? 0) + 1;
    if (depth > LONGEST_CHAIN) return [last];
    const { name, path } = run.workflow;
    const payload = { action: "completed", workflow: { name, path }, workflow_run: hub.runJson(run.record) };
    const more = { after: name, branch: run.record.head_branch, actor: run.event.actor, depth };
    return [last, ...(await start(event("workflow_run", payload, more)))];
  }

  async function start(cause: Event): Promise<WorkflowRun[]> {
    const workflows = (await workflowsAt(cause.sha)).filter((workflow) => starts(cause, workflow));
    const runs = [];
    for (const run of workflows.map((workflow) => createRun(server, workflow, cause)))
      runs.push(...(await attempt(run)));
    return runs;
  }

  async function obey(request: RunRequest): Promise<WorkflowRun[]> {
    if ("rerun" in request) {
      const known = started.get(request.rerun);
      if (!known) throw new Error(`no workflow was executed for the run ${request.rerun}`);
      known.run.record.run_attempt++;
      return attempt(known.run, { by: request.actor, earlier: request.failedOnly ? known.last.jobs : undefined });
    }
    const ref = request.ref.startsWith("refs/") ? request.ref : `refs/heads/${request.ref}`;
    const workflow = (await workflowsAt(ref)).find(({ path }) => path === FOLDER + request.dispatch);
    const declared = workflow?.on.workflow_dispatch?.inputs ?? {};
    const unknown = Object.keys(request.inputs ?? {}).filter((name) => !(name in declared));
    if (unknown.length > 0) throw new Error(`${request.dispatch} has no input ${unknown}`);
    const defaults = Object.fromEntries(Object.entries(declared).map(([name, input]) => [name, input.default ?? ""]));
    const payload = { ref, workflow: workflow?.path, inputs: { ...defaults, ...request.inputs } };
    return start(event("workflow_dispatch", payload, { ref, actor: request.actor, only: request.dispatch }));
  }

  /** Gives the runs that the events start, in order, and then those that were asked for through the API. */
  async function fire(...events: Event[]): Promise<WorkflowRun[]> {
    const runs = [];
    for (const cause of events) runs.push(...(await start(cause)));
    while (hub.runRequests.length > 0) runs.push(...(await obey(hub.runRequests.shift() as RunRequest)));
    return runs;
  }

  return {
    event,
    fire,
    /** The next run that starts this job is cancelled in it, before the step with this index. */
    cancelAt(job: string, step = 0): void {
      cancelAt = { job, step };
    },
  };
}
