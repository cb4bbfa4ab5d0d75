// `ci plan`: what is to be measured for this event.

import type { Project } from "../gate/project.js";
import { PacegateError } from "../model/error.js";
import { listed } from "../model/words.js";
import { overrideAfter } from "./check-run.js";
import type { Event } from "./event.js";
import { type JobLog, setOutputs } from "./job-log.js";
import { expectedSuites, jobsOf, type Plan } from "./jobs.js";
import { inheritedOverride, labelsOf } from "./target.js";

/** Also makes the check pending, so that an earlier pass of the same commit no longer counts. */
async function planPull(project: Project, event: Event, expect?: string[]): Promise<Plan | undefined> {
  const expected = expectedSuites(project, await labelsOf(event), expect);
  const { action, label } = event.payload;
  // A new label starts only the suites that wait for it.
  const suites = expected.filter(
    (name) => action !== "labeled" || project.suite(name).definition?.when === `label:${label?.name}`,
  );
  if (action === "labeled" && suites.length === 0) return undefined;
  const [check, inherited] = [event.checkRun(event.head), await inheritedOverride(event)];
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

/** For every event but a comment, whose command says what to measure. */
export async function planFor(project: Project, event: Event, expect?: string[]): Promise<Plan | undefined> {
  const declared = Object.entries(project.config.suites ?? {});
  if (declared.length === 0) throw new PacegateError("there is nothing to plan. Declare `suites` in pacegate.yml.");
  if (event.kind === "fork")
    throw new PacegateError("after a fork's run nothing is measured. Use `pacegate ci` alone.");
  if (event.kind === "pull" || event.kind === "queue") return planPull(project, event, expect);
  if (event.kind === "branch") return { suites: expectedSuites(project, [], expect) };
  // Suites that run on a label or a command need a baseline too.
  return { suites: declared.flatMap(([name, { nightly }]) => (nightly && event.pushed ? [] : name)) };
}

export function publishPlan(project: Project, event: Event, log: JobLog, plan: Plan = { suites: [] }): void {
  // The job of a command does not know its pull request's base, so it races only once the judge has named the commit.
  const races = (event.kind !== "main" && event.kind !== "comment" && !plan.buildOnly) || undefined;
  const jobs = jobsOf(project, plan, "first", plan.head ?? event.commit, races);
  log.tell(jobs.length > 0 ? `To be measured: ${listed(plan.suites, 20)}.` : "Nothing is to be measured.");
  setOutputs(log, { run: jobs.length > 0, plan, jobs, "fail-fast": Boolean(plan.failFast) });
}
