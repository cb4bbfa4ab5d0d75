// Applies the config's triage rules to a finding, which gives its labels, assignees, mentions and webhooks.

import type { TriageSettings } from "../config/parse.js";
import { DEFAULT_WEBHOOK } from "../config/triage.js";
import { LABEL } from "../forges/issues/tracker.js";
import type { SuiteOnMachine } from "../model/history.js";
import { matches } from "../model/names.js";
import type { Variables } from "../model/workspace.js";
import { type Finding, regressionsIn } from "./findings.js";

export interface Route {
  labels: string[];
  assign: string[];
  cc: string[];
  /** The names of variables. */
  webhooks: string[];
}

export function routeOf(
  { rules = [] }: TriageSettings,
  env: Variables,
  line: SuiteOnMachine,
  { groups }: Finding,
): Route {
  const changes = groups.flatMap(regressionsIn);
  const applying = rules.filter(
    ({ suite = "*", machine = "*", benchmark }) =>
      matches(suite, line.suite) &&
      matches(machine, line.machine) &&
      (benchmark === undefined || changes.some((change) => matches(benchmark, change.benchmark))),
  );
  const all = (key: "labels" | "assign" | "cc" | "webhook", ...always: string[]) => [
    ...new Set([...always, ...applying.flatMap((rule) => rule[key] ?? [])]),
  ];
  return {
    labels: all("labels", LABEL),
    assign: all("assign"),
    cc: all("cc"),
    webhooks: env[DEFAULT_WEBHOOK] ? all("webhook", DEFAULT_WEBHOOK) : all("webhook"),
  };
}
