// The jobs that the workflows are made of.

import { DEFAULT_RUNNER } from "../ci/names.js";
import type { Step } from "./harnesses.js";
import { RECORDING_ENVIRONMENT, type StoreNeeds } from "./store.js";

export interface WorkflowOptions {
  /** What follows `uses:`. */
  action: string;
  branch: string;
  /** What a command in a comment starts with. */
  prefix: string;
  store: StoreNeeds;
  toolchain: Step[];
  runner?: string[];
  /** The config's path, unless it is at the root. */
  config?: string;
  /** Many jobs share the work, and a check run holds the verdict. Otherwise one job's own status does. */
  fleet?: boolean;
  forks?: boolean;
  commands?: boolean;
  /** Some suite waits for a label, or for the night. */
  labels?: boolean;
  nightly?: boolean;
  triage?: boolean;
  /** For triage: the variables of its webhooks, and the labels of each machine's runners. */
  webhooks?: string[];
  machines?: Record<string, string[]>;
}

/** Where `init` puts the built action. */
export const ACTION_FOLDER = ".github/pacegate";

type Permissions = Record<string, "read" | "write">;

export const CHECKOUT = "actions/checkout@v6";

export function expression(text: string): string {
  return `\${{ ${text} }}`;
}

function outputs(...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, expression(`steps.pacegate.outputs.${name}`)]));
}

export function stage({ action, config }: WorkflowOptions, name: string, inputs: Step["with"] = {}) {
  return { uses: action, with: { stage: name, ...inputs, config } };
}

/** What a job needs to write the check run, and the commit status that mirrors it. */
export function checking({ fleet }: WorkflowOptions): Permissions {
  return fleet ? { checks: "write", statuses: "write" } : {};
}

/** The input that tells a job that there is no check run. */
const checkInput = ({ fleet }: WorkflowOptions): Step["with"] => (fleet ? {} : { check: false });

/** A race needs the base, and no credentials are left for the benchmarks to find. */
export const WHOLE_CHECKOUT = { "fetch-depth": 0, "persist-credentials": false };

const SHALLOW_CHECKOUT = { uses: CHECKOUT, with: { "persist-credentials": false } };

/** Measures, judges, reports and records. */
export function oneJob(options: WorkflowOptions, condition?: string, records = false) {
  const { store, runner = DEFAULT_RUNNER, toolchain } = options;
  return {
    if: condition,
    "runs-on": runner,
    environment: records && store.secrets ? RECORDING_ENVIRONMENT : undefined,
    permissions: {
      contents: records && store.pushes ? "write" : "read",
      actions: store.artifacts ? "read" : undefined,
      "pull-requests": records ? "read" : "write",
    },
    steps: [
      { uses: CHECKOUT, with: WHOLE_CHECKOUT },
      ...toolchain,
      { ...stage(options, "run"), env: storeEnvironment(store, records) },
    ],
  };
}

/** A cancelled run would otherwise leave the check run pending. */
export function close(options: WorkflowOptions) {
  return {
    needs: ["plan", "measure", "judge", "again", "settle"],
    if: "cancelled() && needs.plan.result != 'skipped'",
    "runs-on": DEFAULT_RUNNER,
    permissions: { contents: "read", ...checking(options) },
    steps: [SHALLOW_CHECKOUT, stage(options, "close", { plan: expression("needs.plan.outputs.plan") })],
  };
}

export function plan(options: WorkflowOptions, permissions: Permissions, condition?: string) {
  return {
    if: condition,
    "runs-on": DEFAULT_RUNNER,
    permissions: { contents: "read", ...permissions },
    outputs: outputs("run", "plan", "jobs", "fail-fast"),
    steps: [SHALLOW_CHECKOUT, { id: "pacegate", ...stage(options, "plan", checkInput(options)) }],
  };
}

/** Another commit than the workflow's own may lack the action, or hold an older one. */
function restoreAction({ branch }: WorkflowOptions) {
  return {
    if: "matrix.job.ref != github.sha",
    shell: "bash",
    // In a container git distrusts the checkout. The exception goes into a config that ends with the job.
    env: { BRANCH: branch, HOME: expression("runner.temp") },
    run: `git config --global --add safe.directory "$PWD"\ngit restore --source="origin/$BRANCH" -- ${ACTION_FOLDER}`,
  };
}

/** Of a fleet's jobs, only this kind runs the project's code. */
function measuring(options: WorkflowOptions, jobs: string, failFast: string | false) {
  return {
    name: `${expression("matrix.job.role")} ${expression("matrix.job.id")}`,
    strategy: { "fail-fast": failFast, matrix: { job: expression(`fromJSON(${jobs})`) } },
    "runs-on": expression("matrix.job.runner"),
    permissions: { contents: "read" },
    steps: [
      { uses: CHECKOUT, with: { ref: expression("matrix.job.ref"), ...WHOLE_CHECKOUT } },
      ...(options.action === `./${ACTION_FOLDER}` ? [restoreAction(options)] : []),
      ...options.toolchain,
      stage(options, "measure", { job: expression("toJSON(matrix.job)") }),
    ],
  };
}

export function measure(options: WorkflowOptions) {
  return {
    needs: "plan",
    // An empty matrix is an error.
    if: "needs.plan.outputs.run == 'true' && needs.plan.outputs.jobs != '[]'",
    ...measuring(options, "needs.plan.outputs.jobs", expression("needs.plan.outputs.fail-fast == 'true'")),
  };
}

export function storeEnvironment({ secrets, variables = [] }: StoreNeeds, records: boolean) {
  if (!secrets) return undefined;
  return Object.fromEntries([
    ...secrets.map((name) => [name, expression(`secrets.PACEGATE_${records ? "WRITE" : "READ"}_${name}`)]),
    ...variables.map((name) => [name, expression(`vars.${name}`)]),
  ]);
}

/** It checks out what the event does, which under issue_comment and workflow_run is the default branch. */
export function judging(options: WorkflowOptions, inputs: Step["with"] = {}, onMain = false) {
  const { store, runner = DEFAULT_RUNNER } = options;
  const records = onMain && inputs.record !== false;
  return {
    "runs-on": store.local ? runner : DEFAULT_RUNNER,
    environment: records && store.secrets ? RECORDING_ENVIRONMENT : undefined,
    permissions: {
      contents: records && store.pushes ? "write" : "read",
      actions: "read",
      ...(onMain ? { checks: "read" } : checking(options)),
      "pull-requests": onMain ? "read" : "write",
    },
    outputs: inputs["second-run"] ? outputs("again") : undefined,
    steps: [
      // The baseline is found along the commits, and git keeps its credentials to fetch the base and a git store.
      { uses: CHECKOUT, with: { "fetch-depth": 0, filter: "blob:none" } },
      {
        id: "pacegate",
        ...stage(options, "judge", { ...inputs, ...checkInput(options) }),
        env: storeEnvironment(store, records),
      },
    ],
  };
}

/** Without this, a job is skipped once any job before it failed or was skipped. */
function unlessCancelled(condition: string): string {
  return expression(`!cancelled() && ${condition}`);
}

const HANDED_ON = { plan: expression("needs.plan.outputs.plan"), jobs: expression("toJSON(needs)") };
const AFTER_MEASURING = { needs: ["plan", "measure"], if: unlessCancelled("needs.plan.outputs.run == 'true'") };

/** The jobs after `measure`, where a doubtful result gets a race or a second run. On the default branch, the first judge records. */
export function judgeTwice(options: WorkflowOptions, onMain = false) {
  const asked = unlessCancelled("needs.judge.outputs.again != '' && needs.judge.outputs.again != '[]'");
  return {
    judge: { ...AFTER_MEASURING, ...judging(options, { ...HANDED_ON, "second-run": true }, onMain) },
    again: { needs: "judge", if: asked, ...measuring(options, "needs.judge.outputs.again", false) },
    settle: {
      needs: ["plan", "measure", "judge", "again"],
      if: asked,
      ...judging(options, { ...HANDED_ON, ...(onMain && { record: false }) }, onMain),
    },
  };
}
