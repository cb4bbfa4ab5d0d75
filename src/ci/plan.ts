// `ci plan`: what is to be measured for this event.

import { untouchedSuites } from "../gate/paths.js";
import type { Project } from "../gate/project.js";
import { PacegateError } from "../model/error.js";
import { listed } from "../model/text/words.js";
import type { Event } from "./event.js";
import { type JobLog, setOutputs } from "./job-log.js";
import { expectedSuites, type Job, jobsOf, type Plan } from "./jobs.js";
import { overrideAfter } from "./state/state.js";
import { inheritedOverride, labelsOf } from "./target.js";

interface PlanOptions {
  expect?: string[];
  /** This job's own status is the verdict, so it must cover every suite. */
  oneJob?: boolean;
}

/** Also makes the check pending, so that an earlier pass of the same commit no longer counts. */
async function planPull(project: Project, event: Event, { expect, oneJob }: PlanOptions): Promise<Plan | undefined> {
  const expected = expectedSuites(project, await labelsOf(event), expect);
  const { action, label } = event.payload;
  const [check, inherited] = [event.checkRun(event.head), await inheritedOverride(event)];
  // A new label starts only the suites that wait for it, if a check run holds the others' verdicts.
  const byLabel = action === "labeled" && !oneJob;
  const suites = expected.filter((name) => !byLabel || project.suite(name).definition?.when === `label:${label?.name}`);
  if (byLabel && suites.length === 0) return undefined;
  const state = await event.ifAllowed("write checks", () =>
    check?.update((old) => ({
      ...old,
      suites: Object.fromEntries(Object.entries(old.suites).filter(([suite]) => !suites.includes(suite))),
      waiting: "queued",
      expected,
      override: overrideAfter(old, suites) ?? inherited,
    })),
  );
  if ((state?.override ?? inherited)?.kind === "skip" || suites.length === 0) return undefined;
  // The jobs that measure run the pull request's code, and so have no token to say that they started.
  if (state) await check?.update((old) => ({ ...old, waiting: "in_progress" }));
  return { suites };
}

async function planSuites(project: Project, event: Event, options: PlanOptions): Promise<Plan | undefined> {
  const declared = Object.entries(project.config.suites ?? {});
  if (declared.length === 0) throw new PacegateError("there is nothing to plan. Declare `suites` in pacegate.yml.");
  if (event.kind === "fork")
    throw new PacegateError("after a fork's run nothing is measured. Use `pacegate ci` alone.");
  if (event.kind === "pull" || event.kind === "queue") return planPull(project, event, options);
  if (event.kind === "branch") return { suites: expectedSuites(project, [], options.expect) };
  // Suites that run on a label or a command need a baseline too.
  return { suites: declared.flatMap(([name, { nightly }]) => (nightly && event.pushed ? [] : name)) };
}

/** For every event but a comment, whose command says what to measure. */
export async function planFor(project: Project, event: Event, options: PlanOptions): Promise<Plan | undefined> {
  const { kind, base, pushed, before } = event;
  const plan = await planSuites(project, event, options);
  if (!plan || (kind === "main" && !(pushed && before))) return plan;
  const untouched = await untouchedSuites(project, plan.suites, kind === "main" ? { from: before } : { base });
  return untouched.length > 0 ? { ...plan, untouched } : plan;
}

export function firstJobs(project: Project, { kind, base, commit }: Event, plan: Plan): Job[] {
  // The job of a command does not know its pull request's base, so it races only once the judge has named the commit.
  const races = (kind !== "main" && kind !== "comment" && !plan.buildOnly) || undefined;
  return jobsOf(project, plan, "first", plan.head ?? commit, kind === "queue" ? base : races);
}

export function publishPlan(project: Project, event: Event, log: JobLog, plan: Plan = { suites: [] }): void {
  const jobs = firstJobs(project, event, plan);
  const measured = [...new Set(jobs.map(({ suite }) => suite))];
  log.tell(jobs.length > 0 ? `To be measured: ${listed(measured, 20)}.` : "There is nothing to measure.");
  const run = jobs.length > 0 || Boolean(plan.untouched);
  setOutputs(log, { run, plan, jobs, "fail-fast": Boolean(plan.failFast) });
}
