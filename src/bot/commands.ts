// What each command does, once its author and its commit have been accepted.

import { setTimeout as sleep } from "node:timers/promises";
import type { Plan } from "../ci/jobs.js";
import { sentences, shortHash } from "../ci/markdown.js";
import { commandRunName } from "../ci/names.js";
import { PullComment } from "../ci/state/comment.js";
import {
  blocks,
  type CheckState,
  describeOverride,
  type Override,
  type StateKeeper,
  type SuiteState,
  withoutCarried,
} from "../ci/state/state.js";
import type { GitHub, Pull, WorkflowRun } from "../forges/github.js";
import type { Suite } from "../model/suite.js";
import { listed, plural } from "../model/text/words.js";
import { markdownCode } from "../reports/escape.js";
import { chooseSuites } from "./choose.js";
import type { RunOptions } from "./options.js";
import { Refusal } from "./parse.js";

export interface Request {
  github: GitHub;
  pull: Pull;
  head: string;
  /** The comment's author. */
  by: string;
  /** These three describe the workflow run that the comment started. */
  runId: number;
  runUrl: string;
  workflowPath: string;
  suites: Record<string, Suite>;
  /** The suites that the required check waits for on this pull request. */
  expected: string[];
  /** The required check is the status of the pull request's own job, which only running that job again can change. */
  oneJob: boolean;
  keeper(commit: string): StateKeeper;
}

export interface Answer {
  /** Markdown. */
  reply: string;
  plan?: Plan;
}

function names(suites: string[]): string {
  const each = suites.map((suite) => markdownCode(suite));
  return listed(each, 20);
}

function blocking(suites: CheckState["suites"], override?: Override): string[] {
  return Object.entries(suites).flatMap(([suite, state]) => (blocks(state, override) ? suite : []));
}

function carried({ outcome, broken, headline }: SuiteState, commit: string): SuiteState {
  return {
    outcome,
    broken,
    headline: `Not measured, carried over from ${commit.slice(0, 12)}: ${headline}`,
    carriedFrom: commit,
  };
}

/** The suites that were measured on this commit itself, and reached a verdict. */
function verdictsOf(state: CheckState | undefined): Map<string, SuiteState> {
  const measured = Object.entries(withoutCarried(state?.suites ?? {}));
  return new Map(measured.filter(([, { outcome }]) => outcome !== "pending" && outcome !== "error"));
}

function isFull(verdicts: Map<string, SuiteState>, expected: string[]): boolean {
  return verdicts.size > 0 && expected.every((suite) => verdicts.has(suite));
}

const PACEGATE_WORKFLOW = /\/pacegate[^/]*\.ya?ml$/;

/**
 * Whether this is an unfinished pacegate run for the same pull request. A run that a comment started has the default
 * branch's commit, so it can be recognised only by its `run-name`.
 */
function isEarlier(run: WorkflowRun, { runId, workflowPath, pull, head }: Request): boolean {
  if (run.completed || run.id === runId || !(run.path === workflowPath || PACEGATE_WORKFLOW.test(run.path)))
    return false;
  if (run.event === "pull_request") return run.head === head;
  return run.event === "issue_comment" && run.id < runId && run.title === commandRunName(pull.number);
}

/** Returns a sentence for the reply, or undefined if there was nothing to cancel. */
async function cancelEarlierRuns(request: Request): Promise<string | undefined> {
  const runs = (await request.github.unfinishedRuns()).filter((run) => isEarlier(run, request));
  for (const { id } of runs) await request.github.cancel(id);
  return runs.length > 0 ? `Cancelled ${plural(runs.length, "earlier run")}.` : undefined;
}

/** How long a cancelled run is given to end, in seconds. */
const PATIENCE = 90;

/** Runs the pull request's own job again, which then finds the new state. Returns a sentence for the reply. */
async function rerunJob({ github, head }: Request): Promise<string> {
  for (let waited = 0; waited < PATIENCE; waited++) {
    const runs = await github.runsOf(head);
    const run = runs.find(({ event, path }) => event === "pull_request" && PACEGATE_WORKFLOW.test(path));
    if (!run) return "The pull request's own job has not run for this commit yet.";
    if (run.completed) {
      await github.rerun(run.id);
      return "The pull request's own job runs again.";
    }
    if (waited === 0) await github.cancel(run.id);
    await sleep(1000);
  }
  return "The pull request's own job is still running. Run it again once it has ended.";
}

export async function kill(request: Request): Promise<Answer> {
  const cancelled = await cancelEarlierRuns(request);
  const check = request.keeper(request.head);
  if (await check.read()) await check.update((state) => ({ ...state, waiting: "cancelled" }));
  return { reply: cancelled ?? `Nothing is running for ${shortHash(request.head)}.` };
}

/**
 * The check's state when measuring starts again. A skip and carried-over verdicts are cleared. A waiver is kept, and so
 * are earlier attempts, which count as repeats.
 */
function restarted(state: CheckState, expected: string[], again: string[]): CheckState {
  const kept = Object.entries(withoutCarried(state.suites)).filter(([suite]) => !again.includes(suite));
  const override = state.override?.kind === "waive" ? state.override : undefined;
  return { ...state, expected, suites: Object.fromEntries(kept), waiting: "in_progress", override };
}

export async function run(request: Request, options: RunOptions): Promise<Answer> {
  const { pull, head, expected } = request;
  const { reuse, failFast, buildOnly, verbose } = options;
  const chosen = chooseSuites(request.suites, expected, options);
  const less = buildOnly || expected.some((suite) => !chosen.includes(suite));
  const check = request.keeper(head);
  if (request.oneJob && !less && chosen.length === expected.length) {
    await check.update((state) => restarted(state, chosen, []));
    return { reply: await rerunJob(request) };
  }
  const narrowed = less || request.oneJob;
  const verdicts = verdictsOf(await check.read());
  const reused = reuse && !buildOnly ? chosen.filter((suite) => verdicts.get(suite)?.outcome === "pass") : [];
  const suites = chosen.filter((suite) => !reused.includes(suite));

  const cancelled = request.oneJob ? undefined : await cancelEarlierRuns(request);
  if (!narrowed) await check.update((state) => restarted(state, chosen, suites));
  const doing = buildOnly ? "sets up" : "measures";
  const reply = sentences(
    suites.length > 0
      ? `Started [run ${request.runId}](${request.runUrl}), which ${doing} ${names(suites)} at ${shortHash(head)}.`
      : `There is nothing to measure at ${shortHash(head)}.`,
    reused.length > 0 &&
      `Reused ${names(reused)}, which passed on this commit; \`--disable-reuse-test\` measures again.`,
    cancelled,
    less && "This run covers less than the required check does, so it does not change the check.",
    narrowed && cancelled && "If the check was waiting for a cancelled run, it needs a full `run`.",
  );
  if (suites.length === 0) return { reply };
  return { reply, plan: { suites, pull: pull.number, head, narrowed, failFast, buildOnly, verbose } };
}

/** How many earlier commits are searched for a verdict. Each costs a call to GitHub. */
const MAX_COMMITS = 50;

export async function skipOrWaive(request: Request, kind: "skip" | "waive", reason: string): Promise<Answer> {
  const override: Override = { kind, by: request.by, reason };
  const { suites } = await request.keeper(request.head).update((state) => ({
    ...state,
    expected: [...new Set([...state.expected, ...request.expected])],
    override,
  }));
  if (!request.oneJob)
    await new PullComment(request.github, request.pull.number, request.head).update(
      (state) => ({ ...state, suites: Object.keys(state.suites).length > 0 ? state.suites : suites, override }),
      true,
    );
  const failing = blocking(suites, override);
  const scope = sentences(
    `This holds for ${shortHash(request.head)}, through the merge queue, and lapses with the next push.`,
    failing.length > 0 && `The check still fails for ${names(failing)}: a waiver covers only a slowdown.`,
    request.oneJob && (await rerunJob(request)),
  );
  return { reply: `${describeOverride(override)}\n\n${scope}` };
}

async function lastFullVerdict(request: Request, expected: string[]): Promise<[string, Map<string, SuiteState>]> {
  const earlier = (await request.github.commitsOf(request.pull.number)).filter(({ commit }) => commit !== request.head);
  for (const { commit } of earlier.slice(-MAX_COMMITS).reverse()) {
    const state = await request.keeper(commit).read();
    const verdicts = verdictsOf(state);
    if (state && isFull(verdicts, [...expected, ...state.expected])) return [commit, verdicts];
  }
  throw new Refusal("No earlier commit of this pull request has a full, measured verdict. Use `run`.");
}

export async function reusePipeline(request: Request): Promise<Answer> {
  const { expected } = request;
  const check = request.keeper(request.head);
  if (isFull(verdictsOf(await check.read()), expected)) {
    throw new Refusal(`The commit ${shortHash(request.head)} was measured, so its own verdict applies.`);
  }
  const [commit, verdicts] = await lastFullVerdict(request, expected);
  const cancelled = await cancelEarlierRuns(request);
  const copies = [...verdicts].map(([suite, state]) => [suite, carried(state, commit)] as const);
  const { suites } = await check.update((state) => ({
    ...state,
    expected,
    // A verdict measured on this commit takes precedence over a carried-over one.
    suites: Object.fromEntries([...copies, ...verdictsOf(state)]),
    override: { kind: "reuse", by: request.by, reason: `the verdict of ${commit.slice(0, 12)}` },
  }));
  const failing = blocking(suites);
  return {
    reply: sentences(
      `Carried the verdict of ${shortHash(commit)} over to ${shortHash(request.head)}, which was not measured.`,
      failing.length > 0 && `The check fails for ${names(failing)}.`,
      request.oneJob ? await rerunJob(request) : cancelled,
    ),
  };
}
