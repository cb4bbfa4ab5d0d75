// Runs one job on a fresh machine, with a token of its own.

import type { Permissions } from "../github-permissions.js";
import type { Job, Texts } from "./definitions.js";
import { type Contexts, expand, textOf, textsOf } from "./expressions.js";
import { Machine } from "./machine.js";
import type { RunningWorkflow } from "./run.js";
import type { Server } from "./server.js";
import { type RunningJob, runSteps } from "./steps.js";

export interface JobResult {
  /** Its key in the workflow, which the jobs of a matrix share. */
  id: string;
  name: string;
  result: "success" | "failure" | "cancelled" | "skipped";
  outputs: Texts;
  log: string;
  summary: string;
  /** Absent if the job never started. It lasts until the test ends. */
  workspace?: string;
}

const SCOPES = ["actions", "checks", "contents", "issues", "packages", "pull-requests", "statuses"];

function permissionsOf(job: Job, { workflow, event }: RunningWorkflow): Permissions {
  const asked = job.permissions ?? workflow.permissions ?? { contents: "read", packages: "read" };
  const levels =
    typeof asked === "string" ? SCOPES.map((scope) => [scope, asked.replace("-all", "")]) : Object.entries(asked);
  return Object.fromEntries(
    levels.map(([scope, level]) => [scope, event.fromFork && level === "write" ? "read" : level]),
  );
}

/** GITHUB_SHA for `github.sha`, and so on. */
function variablesOf(prefix: string, context: object): Texts {
  const texts = Object.entries(context).filter(([name, value]) => typeof value === "string" && name !== "token");
  return Object.fromEntries(texts.map(([name, text]) => [`${prefix}_${name.toUpperCase()}`, text]));
}

/** `outer` holds the contexts that the workflow run knows: `github`, `needs`, `matrix` and the like. */
export async function runJob(server: Server, run: RunningWorkflow, id: string, outer: Contexts, cancelAt?: number) {
  const { workflow, event } = run;
  const job = workflow.jobs[id] as Job;
  if (!job.steps) throw new Error("the runner does not call reusable workflows");
  if (!expand(job["runs-on"], outer)) throw new Error(`the job ${id} runs on nothing`);
  const name = textOf(typeof job.environment === "object" ? job.environment.name : job.environment, outer);
  const environment = server.environments?.[name];
  if (environment?.branches?.every((branch) => event.ref !== `refs/heads/${branch}`)) {
    return { result: "failure" as const, log: `Error: ${event.ref} is not allowed to deploy to ${name}.\n` };
  }

  const machine = new Machine(server);
  const token = `token-of-job-${server.hub.nextId()}`;
  const secrets = { ...(run.trusted && { ...server.secrets, ...environment?.secrets }), GITHUB_TOKEN: token };
  const vars = { ...(run.trusted && { ...server.vars, ...environment?.vars }) };
  const event_path = machine.file(JSON.stringify(event.payload));
  const github = { ...(outer.github as object), job: id, token, workspace: machine.workspace, event_path };
  const runner = { os: "Linux", arch: "X64", name: "runner", environment: "github-hosted", temp: machine.temp };
  Object.assign(
    machine.variables,
    { GITHUB_ACTIONS: "true" },
    variablesOf("GITHUB", github),
    variablesOf("RUNNER", runner),
  );

  const contexts = { ...outer, github, runner, secrets, vars };
  const container = expand(job.container, contexts) as string | { env?: Texts } | undefined;
  if (typeof container === "object") Object.assign(machine.variables, textsOf(container?.env, contexts));
  const env = { ...textsOf(workflow.env, contexts), ...textsOf(job.env, contexts) };
  const defaults = { ...workflow.defaults?.run, ...job.defaults?.run };
  const running: RunningJob = { server, run, machine, token, inContainer: !!container, status: "success", posts: [] };

  server.hub.jobTokens.set(token, permissionsOf(job, run));
  const ended = await runSteps(job.steps, running, { contexts, env, defaults, cancelAt });
  for (const post of running.posts) if (!(await post()) && running.status === "success") running.status = "failure";
  server.hub.jobTokens.delete(token);

  // GitHub drops an output that holds a secret.
  const isPublic = (text: string) => Object.values(secrets).every((secret) => !secret || !text.includes(secret));
  const outputs = Object.fromEntries(
    Object.entries(textsOf(job.outputs, ended.contexts)).filter(([, t]) => isPublic(t)),
  );
  return { result: running.status, outputs, log: machine.log, summary: machine.summary, workspace: machine.workspace };
}
