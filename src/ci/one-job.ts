// `ci run`: the stages plan, measure and judge in one job, whose own status is the verdict.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileNameFor } from "../disk/paths.js";
import type { Project } from "../gate/project.js";
import { INTERRUPTED, run } from "../gate/running/run.js";
import { PacegateError } from "../model/error.js";
import { type CiOptions, conclude, withoutVerdict } from "./ci.js";
import type { Event } from "./event.js";
import { addToSummary, type JobLog, setOutputs } from "./job-log.js";
import type { Job } from "./jobs.js";
import { judgeSuites } from "./judge.js";
import { firstJobs, planFor } from "./plan.js";
import { artifactName, resultsInFolder } from "./results.js";
import { blocks, type CheckState, describeOverride, suiteTable } from "./state/state.js";
import { targetOf } from "./target.js";

/** Measures each suite whole, whatever its shards. Why a suite could not be run goes into `errors`. */
async function measure(project: Project, jobs: Job[], folder: string, errors: Map<string, string>): Promise<void> {
  for (const { suite, role, race } of new Map(jobs.map((job) => [job.suite, job])).values()) {
    try {
      project.warn((await run(project, { suites: [suite], race, logs: join(folder, role) })).warnings);
    } catch (error) {
      if (!(error instanceof PacegateError)) throw error;
      errors.set(suite, error.message);
    }
    if (project.signal?.aborted) break;
  }
}

/** A command has carried an earlier commit's verdict over to this one. */
function carriedOver(log: JobLog, state: CheckState): 0 | 1 {
  const failed = Object.values(state.suites).some((suite) => blocks(suite));
  if (state.override) addToSummary(log, `${describeOverride(state.override)}\n\n${suiteTable(state)}`);
  log.tell("An earlier commit's verdict is carried over.");
  setOutputs(log, { outcome: failed ? "fail" : "skipped" });
  return failed ? 1 : 0;
}

/** `measuring` is the same project, in an environment that is fit for the benchmarks. Returns the exit code. */
export async function runEvent(
  [project, measuring]: [Project, Project],
  event: Event,
  log: JobLog,
  given: CiOptions,
): Promise<number> {
  if (event.kind === "fork" || event.kind === "comment")
    throw new PacegateError(
      "this event's token has too many permissions for a job that runs benchmarks. Use the stage judge.",
    );
  const target = await targetOf(project, event, { oneJob: true });
  if (!target || target.override?.kind === "skip") return withoutVerdict(project, log, target, given);
  if (target.state?.override?.kind === "reuse") return carriedOver(log, target.state);
  const plan = (await planFor(project, event, { ...given, oneJob: true })) ?? { suites: [] };
  if (plan.suites.length === 0 && !target.edits?.length) return withoutVerdict(project, log, undefined, given);

  // The results lie beside the reports, so that one artifact holds both.
  const folder = join(given.output, "report");
  const id = fileNameFor([project.env.GITHUB_JOB ?? "job", project.settings.machine ?? []].flat().join("-"));
  const options = { ...given, plan, artifact: artifactName({ role: "first", id }, event.run.attempt) };
  mkdirSync(folder, { recursive: true });
  const errors = new Map<string, string>();
  const judged = async (jobs: Job[], secondRun: boolean) => {
    await measure(measuring, jobs, folder, errors);
    const results = await resultsInFolder(folder);
    const verdicts = (await judgeSuites(project, target, results, { ...options, secondRun })).map((verdict) =>
      errors.has(verdict.suite) ? { suite: verdict.suite, error: errors.get(verdict.suite), again: [] } : verdict,
    );
    return { results, verdicts };
  };
  const first = await judged(firstJobs(project, event, plan), true);
  // The base by itself would need a checkout of its own, so only races and second runs are made here.
  const again = first.verdicts.flatMap((verdict) => verdict.again);
  const repeats = again.filter(({ role }) => role === "again");
  const last = again.length > 0 ? await judged(repeats, false) : first;
  if (measuring.signal?.aborted) return INTERRUPTED;
  return conclude(project, target, log, { results: first.results, verdicts: last.verdicts }, options);
}
