// `pacegate ci`, in three steps: read the event, ask the gate, and publish its answer.

import { checkNameIn } from "../config/load.js";
import type { Project } from "../gate/project.js";
import { messageOf, PacegateError } from "../model/error.js";
import { parseArtifactsAddress, schemeOf } from "../model/store-address.js";
import type { Event } from "./event.js";
import { type JobLog, setOutputs } from "./job-log.js";
import type { Needs, Plan } from "./jobs.js";
import { type JudgeOptions, judgeSuites, type SuiteVerdict } from "./judge.js";
import { publishInJob } from "./publish/in-job.js";
import { publishOnForge, publishSkip, replyAtEnd } from "./publish/on-forge.js";
import { type PublishOptions, publicationOf } from "./publish/publication.js";
import { type Gathered, resultsInArtifacts, resultsInFiles } from "./results.js";
import { PullComment } from "./state/comment.js";
import type { SuiteState } from "./state/state.js";
import { outboxIn, recordMain } from "./store.js";
import { type Target, targetOf } from "./target.js";

export interface CiOptions extends JudgeOptions, PublishOptions {
  jobs?: Needs;
  /** A reason to conclude the check without measuring. */
  skip?: string;
  /** False records nothing, even on the default branch. */
  record?: boolean;
  /** False writes no check run. */
  check?: boolean;
}

/** Ends a step that has nothing to judge, and returns its exit code. */
export async function withoutVerdict(
  project: Project,
  log: JobLog,
  target: Target | undefined,
  { plan, expect, skip }: CiOptions,
): Promise<0 | 1> {
  const built = skip === undefined && plan?.buildOnly;
  if (!target) log.tell("There is nothing to judge for this event.");
  else if (built) {
    const state: SuiteState = target.jobsFailed
      ? { outcome: "fail", headline: "a set-up failed" }
      : { outcome: "pass", headline: "built, and not measured" };
    await replyAtEnd(target, plan, new Map(plan.suites.map((suite) => [suite, state])));
  } else if (target.override) await publishSkip(project, log, target, target.override, expect);
  setOutputs(log, { outcome: "skipped", rerun: false, again: [] });
  return built && target?.jobsFailed ? 1 : 0;
}

/** Returns the exit code. */
export async function judgeEvent(project: Project, event: Event, log: JobLog, options: CiOptions): Promise<0 | 1 | 2> {
  const { files, plan, jobs, skip: reason } = options;
  const skip =
    reason === undefined
      ? undefined
      : ({ kind: "skip", by: project.env.GITHUB_ACTOR ?? "the workflow", reason } as const);
  const target = await targetOf(project, event, { plan, jobs, skip });
  // A command that asks for a run ends an earlier skip.
  const skipped = skip || (target?.override?.kind === "skip" && event.kind !== "comment");
  if (!target || skipped || plan?.buildOnly) return withoutVerdict(project, log, target, options);

  const results = await (files.length > 0
    ? resultsInFiles(project, files, target.jobsFailed)
    : resultsInArtifacts(target));
  const verdicts = await judgeSuites(project, target, results, options);
  if (verdicts.length === 0 && event.kind === "fork") return withoutVerdict(project, log, undefined, options);
  return conclude(project, target, log, { results, verdicts }, options);
}

/** Publishes the verdicts, and on the default branch records the results. Returns the exit code. */
export async function conclude(
  project: Project,
  target: Target,
  log: JobLog,
  { results, verdicts }: { results: Gathered; verdicts: SuiteVerdict[] },
  options: CiOptions,
): Promise<0 | 1 | 2> {
  const { output } = options;
  const publication = publicationOf(project, target, verdicts, options);
  await publishInJob(project, log, publication, options);
  const store = project.storeAddress;
  if (target.kind === "main" && options.record !== false && store !== undefined) {
    const recorded = await recordMain(project, target, results, output);
    if (recorded && schemeOf(store) === "artifacts")
      setOutputs(log, { "store-name": parseArtifactsAddress(store).name, "store-path": outboxIn(output) });
  }
  await publishOnForge(project, publication, options).catch((error) => {
    // A gate that failed keeps its own exit code, which says more than the forge's error does.
    if (publication.exitCode === 0 || !(error instanceof PacegateError)) throw error;
    project.warn([`the verdict could not be posted: ${messageOf(error)}`]);
  });
  return publication.exitCode;
}

/** Concludes a check that no verdict will reach, because its run was cancelled or because of this error. */
export async function closeCheck(event: Event, plan?: Plan, error?: string): Promise<void> {
  const head = event.kind === "pull" || event.kind === "queue" ? event.head : plan?.narrowed ? undefined : plan?.head;
  const check = head === undefined ? undefined : event.checkRun(head);
  const ending = error === undefined ? ({ waiting: "cancelled" } as const) : { error: error.slice(0, 2000) };
  await event.ifAllowed("write checks", () => check?.update((old) => ({ ...old, ...ending })));
  // An earlier commit's comment would go on saying that it passed.
  const { forge, pull } = event;
  if (error !== undefined && event.kind === "pull" && forge && pull)
    await event.ifAllowed("comment", () =>
      new PullComment(forge, pull, event.head).update((old) => ({ ...old, ...ending }), true),
    );
}

/** As much of a config as `closeCheck` needs, since the rest may be what is wrong. */
export async function configForClosing(cwd: string, file?: string): Promise<object | false> {
  const check = await checkNameIn(cwd, file);
  return check !== undefined && { ci: { check } };
}
