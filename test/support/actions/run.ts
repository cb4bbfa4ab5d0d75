// Runs one attempt of a workflow: its jobs one after another, each after those that it needs.

import { randomUUID } from "node:crypto";
import { type FakeCheck, type FakeRun, REPOSITORY } from "../github-state.js";
import { type Job, listOf, type Workflow } from "./definitions.js";
import type { Event } from "./events.js";
import { type Contexts, expand, holds, textOf } from "./expressions.js";
import { type JobResult, runJob } from "./job.js";
import { combinations, type Matrix } from "./matrix.js";
import type { Server } from "./server.js";

export interface RunningWorkflow {
  workflow: Workflow;
  event: Event;
  /** What the API shows. */
  record: FakeRun;
  /** False for a fork and for Dependabot, which get no secrets. */
  trusted: boolean;
  /** The names of this attempt's artifacts. */
  uploaded: Set<string>;
}

export interface Attempt {
  /** Who asked for it, if it is not the first. */
  by?: string;
  /** The jobs of the last attempt, if only the failed ones are to run again. */
  earlier?: JobResult[];
  /** The job's id, and the index of the first step that does not run as usual. */
  cancelAt?: { job: string; step: number };
}

const shortName = (ref: string) => ref.replace(/^refs\/\w+\//, "");

function contextsOf(
  { hub, serverUrl, vars }: Server,
  { workflow, event, record, trusted }: RunningWorkflow,
  by?: string,
) {
  const github = {
    actor: event.actor,
    triggering_actor: by ?? event.actor,
    api_url: hub.api,
    server_url: serverUrl,
    event: event.payload,
    event_name: event.name,
    sha: event.sha,
    ref: event.ref,
    ref_name: shortName(event.ref),
    ref_type: "branch",
    base_ref: event.baseRef ?? "",
    head_ref: event.baseRef ? record.head_branch : "",
    repository: REPOSITORY.full_name,
    repository_id: `${REPOSITORY.id}`,
    repository_owner: REPOSITORY.owner.login,
    run_id: `${record.id}`,
    run_number: `${hub.runs.filter(({ id, path }) => path === record.path && id <= record.id).length}`,
    run_attempt: `${record.run_attempt}`,
    workflow: workflow.name,
    workflow_ref: `${REPOSITORY.full_name}/${workflow.path}@${event.ref}`,
    workflow_sha: event.sha,
  };
  return { github, inputs: event.payload.inputs ?? {}, vars: { ...(trusted && vars) } };
}

/** Lists a new run in the API. */
export function createRun(server: Server, workflow: Workflow, event: Event): RunningWorkflow {
  const head = event.head ?? { head_sha: event.sha, head_branch: shortName(event.ref) };
  const named = { name: workflow.name, display_title: workflow.name, actor: { login: event.actor } };
  const record = server.hub.addRun({
    ...head,
    ...named,
    path: workflow.path,
    event: event.name,
    status: "queued",
    conclusion: null,
  });
  const byDependabot = event.actor === "dependabot[bot]" && ["pull_request", "push"].includes(event.name);
  const run = { workflow, event, record, trusted: !event.fromFork && !byDependabot, uploaded: new Set<string>() };
  record.display_title = textOf(workflow["run-name"], contextsOf(server, run)) || workflow.name;
  return run;
}

function resultOf(jobs: JobResult[]): JobResult["result"] {
  return (
    (["failure", "cancelled", "success"] as const).find((one) => jobs.some(({ result }) => result === one)) ?? "skipped"
  );
}

function nameOf(id: string, job: Job, contexts: Contexts): string {
  const values = Object.values(contexts.matrix ?? {}).flatMap((v) => (typeof v === "object" ? Object.values(v) : v));
  const name = textOf(job.name, contexts) || id;
  return values.length > 0 && !job.name?.includes("${{") ? `${name} (${values.join(", ")})` : name;
}

export async function runAttempt(server: Server, run: RunningWorkflow, { by, earlier, cancelAt }: Attempt = {}) {
  const { hub } = server;
  const { workflow, record } = run;
  Object.assign(record, { status: "in_progress", conclusion: null });
  run.uploaded.clear();
  const common = contextsOf(server, run, by);
  const finished = new Map<string, JobResult[]>();
  /** Those that failed with `continue-on-error`. */
  const excused = new Set<JobResult>();
  const outcome = (jobs: JobResult[] = []) =>
    resultOf(jobs.map((j) => (excused.has(j) ? { ...j, result: "success" } : j)));
  const needsOf = (id: string) => listOf(workflow.jobs[id]?.needs);
  const ancestorsOf = (id: string): string[] => needsOf(id).flatMap((need) => [need, ...ancestorsOf(need)]);
  // The API cancels a run by giving it this conclusion.
  const isCancelled = () => record.conclusion === "cancelled";

  /** Shows the job among the commit's check runs while `work` does it. */
  async function shown(id: string, name: string, work: () => Promise<Partial<JobResult>>): Promise<JobResult> {
    const check: FakeCheck = {
      id: hub.nextId(),
      name,
      head_sha: record.head_sha,
      external_id: randomUUID(),
      status: "in_progress",
      details_url: `${server.serverUrl}/${REPOSITORY.full_name}/actions/runs/${record.id}/job/${hub.nextId()}`,
      app: { slug: "github-actions" },
      output: { title: "", summary: "" },
    };
    hub.checks.push(check);
    server.jobChecks.add(check);
    const ended: JobResult = { id, name, result: "skipped", outputs: {}, log: "", summary: "", ...(await work()) };
    Object.assign(check, { status: "completed", conclusion: ended.result });
    return ended;
  }

  async function runMatrix(id: string, job: Job): Promise<JobResult[]> {
    const needs = needsOf(id).map((need) => {
      const written = finished.get(need)?.flatMap(({ outputs }) => Object.entries(outputs).filter(([, text]) => text));
      return [need, { result: outcome(finished.get(need)), outputs: Object.fromEntries(written ?? []) }];
    });
    const outer = { ...common, needs: Object.fromEntries(needs) };
    const before = ancestorsOf(id).map((need) => outcome(finished.get(need)));
    const isDue = () =>
      holds(job.if, outer, {
        success: !isCancelled() && before.every((result) => result === "success"),
        failure: before.includes("failure"),
        cancelled: isCancelled(),
      });
    const unstarted = (result: JobResult["result"], log = "") =>
      shown(id, job.name ?? id, async () => ({ result, log }));
    if (!isDue()) return [await unstarted(isCancelled() ? "cancelled" : "skipped")];

    const strategy = (expand(job.strategy, outer) ?? {}) as { matrix?: Matrix; "fail-fast"?: boolean };
    const entries = strategy.matrix ? combinations(strategy.matrix) : [null];
    if (entries.length === 0) return [await unstarted("failure", "Error: the matrix does not contain any values.\n")];
    if (cancelAt?.job === id) record.conclusion = "cancelled";
    // A running job is spared if its condition still holds once the run is cancelled.
    const cancelledStep = cancelAt?.job === id && !isDue() ? cancelAt.step : undefined;

    const jobs: JobResult[] = [];
    for (const [index, matrix] of entries.entries()) {
      const contexts = { ...outer, matrix, strategy: { "job-index": index, "job-total": entries.length } };
      const name = nameOf(id, job, contexts);
      const kept = earlier?.find((old) => old.id === id && old.name === name && old.result === "success");
      if (
        kept &&
        ancestorsOf(id).every((need) =>
          finished.get(need)?.every((one) => one.result === "skipped" || earlier?.includes(one)),
        )
      ) {
        jobs.push(kept);
        continue;
      }
      const givenUp = strategy["fail-fast"] !== false && outcome(jobs) === "failure";
      const work = async () =>
        givenUp ? { result: "cancelled" as const } : runJob(server, run, id, contexts, cancelledStep);
      const ended = await shown(id, name, work);
      if (ended.result === "failure" && expand(job["continue-on-error"], contexts) === true) excused.add(ended);
      jobs.push(ended);
    }
    return jobs;
  }

  async function finish(id: string): Promise<void> {
    for (const need of needsOf(id)) await finish(need);
    if (!finished.has(id)) finished.set(id, await runMatrix(id, workflow.jobs[id] as Job));
  }
  for (const id of Object.keys(workflow.jobs)) await finish(id);

  const jobs = [...finished.values()].flat();
  const conclusion = isCancelled() ? "cancelled" : outcome(jobs);
  Object.assign(record, { status: "completed", conclusion });
  return {
    id: record.id,
    name: workflow.name,
    event: run.event.name,
    sha: run.event.sha,
    attempt: record.run_attempt,
    conclusion,
    jobs,
    /** The result of each job, by its id. A matrix has one result. */
    results: Object.fromEntries([...finished].map(([id, list]) => [id, resultOf(list)])),
    /** Every job's log, for the message of an assertion. */
    log: jobs.map(({ name, result, log }) => `== ${workflow.name} / ${name}: ${result}\n${log}`).join(""),
    artifacts: hub.artifacts.filter((artifact) => artifact.run === record.id),
    job(idOrName: string): JobResult {
      const found = jobs.find(({ id, name }) => id === idOrName || name === idOrName);
      if (!found) throw new Error(`${workflow.name} has no job ${idOrName}`);
      return found;
    },
  };
}

export type WorkflowRun = Awaited<ReturnType<typeof runAttempt>>;
