// The jobs that run `triage` each night on GitHub or Gitea.

import { DEFAULT_RUNNER } from "../ci/names.js";
import { CHECKOUT, expression, stage, storeEnvironment, WHOLE_CHECKOUT, type WorkflowOptions } from "./jobs.js";

export const BISECT_BUDGET = "30m";

function triageJob(options: WorkflowOptions, runner: string | string[], inputs?: Record<string, string>) {
  const { store, toolchain, webhooks = [] } = options;
  const secrets = webhooks.map((name) => [name, expression(`secrets.${name}`)]);
  return {
    "runs-on": runner,
    permissions: {
      contents: "read",
      actions: store.artifacts ? "read" : undefined,
      issues: "write",
      "pull-requests": "read",
    },
    steps: [
      { uses: CHECKOUT, with: WHOLE_CHECKOUT },
      ...(inputs?.budget ? toolchain : []),
      {
        ...stage(options, "triage", inputs),
        env: { ...storeEnvironment(store, false), ...Object.fromEntries(secrets) },
      },
    ],
  };
}

/**
 * The job that opens issues does not wait for a benchmark runner, since it must also report a runner that is down.
 * Each machine then bisects its own regressions.
 */
export function triageJobs(options: WorkflowOptions) {
  const { store, runner = DEFAULT_RUNNER, machines = {} } = options;
  const bisect = (labels: string | string[], machine?: string) => ({
    needs: "triage",
    // A webhook that fails must not stop the bisects.
    if: expression("!cancelled()"),
    ...triageJob(options, labels, { budget: BISECT_BUDGET, ...(machine && { machine }) }),
  });
  const each = Object.entries(machines).map(([name, labels], at) => [
    `bisect-${at + 1}`,
    { name: `bisect on ${name}`, ...bisect(labels, name) },
  ]);
  return {
    triage: triageJob(options, store.local ? runner : DEFAULT_RUNNER),
    ...(each.length > 1 ? Object.fromEntries(each) : { bisect: bisect(Object.values(machines)[0] ?? runner) }),
  };
}
