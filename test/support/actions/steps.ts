// Runs the steps of a job or of a composite action.

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Action, readAction, type Step, type Texts } from "./definitions.js";
import { type Contexts, expand, holds, textOf, textsOf } from "./expressions.js";
import type { Machine } from "./machine.js";
import type { RunningWorkflow } from "./run.js";
import type { Server } from "./server.js";
import { standInFor } from "./stand-ins.js";

export interface RunningJob {
  server: Server;
  run: RunningWorkflow;
  machine: Machine;
  token: string;
  inContainer: boolean;
  status: "success" | "failure" | "cancelled";
  /** The `post` scripts of the actions that have run. Each gives whether it succeeded. */
  posts: (() => Promise<boolean>)[];
}

export interface Ended {
  ok: boolean;
  outputs?: Texts;
}

/** What a list of steps sees. */
export interface Scope {
  contexts: Contexts;
  /** From the workflow and the job. GITHUB_ENV overrides it. */
  env: Texts;
  /** From the steps that use the composite actions around these. It overrides GITHUB_ENV. */
  inherited?: Texts;
  defaults?: Step;
  actionPath?: string;
  /** The index of the step during which the job is cancelled. */
  cancelAt?: number;
}

const SHELLS: Record<string, string[]> = {
  "": ["bash", "-e"],
  bash: ["bash", "--noprofile", "--norc", "-eo", "pipefail"],
  sh: ["sh", "-e"],
};

export const statusOf = (result: string) => ({
  success: result === "success",
  failure: result === "failure",
  cancelled: result === "cancelled",
});

const prefixed = (prefix: string, texts: Texts, spell = (name: string) => name) =>
  Object.fromEntries(Object.entries(texts).map(([name, text]) => [prefix + spell(name), text]));

function script(step: Step, { machine }: RunningJob, { contexts, env, defaults, actionPath }: Scope): Promise<Ended> {
  const settings = { ...defaults, ...step };
  const shell = SHELLS[textOf(settings.shell, contexts)];
  if (!shell) throw new Error(`the runner has no shell ${settings.shell}`);
  const cwd = resolve(machine.workspace, textOf(settings["working-directory"], contexts));
  const command = [...shell, machine.file(textOf(step.run, contexts))];
  return machine.step(command, cwd, actionPath ? { ...env, GITHUB_ACTION_PATH: actionPath } : env);
}

function folderOf(uses: string, { server, machine }: RunningJob): string {
  if (uses.startsWith("./")) return resolve(machine.workspace, uses);
  const [, repository, path = "", ref] = /^([^/]+\/[^/@]+)(?:\/([^@]*))?@(.+)$/.exec(uses) ?? [];
  const root = server.actions[`${repository}@${ref}`];
  if (!root) throw new Error(`the test maps no folder to the action ${uses}`);
  return resolve(root, path);
}

async function javascript({ runs }: Action, folder: string, inputs: Texts, job: RunningJob, scope: Scope) {
  if (runs.using !== "node24") throw new Error(`${folder} declares ${runs.using}, and the runner has only node24`);
  if (runs.pre) throw new Error("the runner does not run an action's `pre`");
  const env = {
    ...scope.env,
    ...prefixed("INPUT_", inputs, (name) => name.replaceAll(" ", "_").toUpperCase()),
    ACTIONS_RUNTIME_TOKEN: `runtime-${job.token}`,
    ACTIONS_RESULTS_URL: `${job.server.hub.api}/`,
  };
  const node = (file = "", state: Texts = {}) =>
    job.machine.step([process.execPath, join(folder, file)], job.machine.workspace, { ...env, ...state });
  const ended = await node(runs.main);
  job.posts.unshift(async () => {
    if (!runs.post || !holds(runs["post-if"] ?? "always()", scope.contexts, statusOf(job.status))) return true;
    return (await node(runs.post, prefixed("STATE_", ended.state))).ok;
  });
  return ended;
}

async function action(step: Step, job: RunningJob, scope: Scope, inherited: Texts): Promise<Ended> {
  const { uses = "" } = step;
  const given = textsOf(step.with, scope.contexts);
  const standIn = standInFor(uses);
  if (standIn) return standIn(given, job);

  const folder = folderOf(uses, job);
  const manifest = ["action.yml", "action.yaml"].map((name) => join(folder, name)).find(existsSync);
  if (!manifest) {
    job.machine.say(`Error: Can't find 'action.yml' under '${folder}'.`);
    return { ok: false };
  }
  const definition = readAction(manifest, readFileSync(manifest, "utf8"));
  const declared = Object.entries(definition.inputs ?? {});
  const inputs = {
    ...Object.fromEntries(declared.map(([n, input]) => [n, textOf(input.default, scope.contexts)])),
    ...given,
  };
  // GitHub only warns of this, but in a workflow that this project writes it is a mistake.
  const unknown = Object.keys(given).filter((name) => !definition.inputs?.[name]);
  if (unknown.length > 0) throw new Error(`${uses} has no input ${unknown}`);
  if (definition.runs.using !== "composite") return javascript(definition, folder, inputs, job, scope);

  const contexts = { ...scope.contexts, inputs, github: { ...(scope.contexts.github as object), action_path: folder } };
  const ended = await runSteps(definition.runs.steps ?? [], job, {
    contexts,
    env: scope.env,
    inherited,
    actionPath: folder,
  });
  const outputs = Object.entries(definition.outputs ?? {}).map(([name, { value }]) => [
    name,
    textOf(value, ended.contexts),
  ]);
  return { ok: ended.ok, outputs: Object.fromEntries(outputs) };
}

/** Gives the contexts as the last step left them. */
export async function runSteps(list: Step[], job: RunningJob, scope: Scope) {
  const steps: Record<string, { outputs: Texts; outcome: string; conclusion: string }> = {};
  const current = (own: Texts = {}) => {
    const env = { ...scope.env, ...job.machine.exported, ...scope.inherited, ...own };
    return { ...scope, env, contexts: { ...scope.contexts, env, steps, job: { status: job.status } } };
  };
  let ok = true;
  for (const [index, step] of list.entries()) {
    if (index === scope.cancelAt) job.status = "cancelled";
    const own = textsOf(step.env, current().contexts);
    const inner = current(own);
    // Inside a composite action, success() and failure() are about its own steps.
    const status = statusOf(job.status === "cancelled" ? "cancelled" : ok ? "success" : "failure");
    let result = { outputs: {}, outcome: "skipped", conclusion: "skipped" };
    if (holds(step.if, inner.contexts, status)) {
      job.machine.say(`> ${step.name ?? step.uses ?? step.run?.split("\n")[0]}`);
      const ended = await (step.uses
        ? action(step, job, inner, { ...scope.inherited, ...own })
        : script(step, job, inner));
      const outcome = ended.ok ? "success" : "failure";
      const conclusion = expand(step["continue-on-error"], inner.contexts) === true ? "success" : outcome;
      result = { outputs: ended.outputs ?? {}, outcome, conclusion };
    }
    if (step.id) steps[step.id] = result;
    if (result.conclusion === "failure") ok = false;
    if (!ok && !scope.actionPath && job.status === "success") job.status = "failure";
  }
  return { ok, contexts: current().contexts };
}
