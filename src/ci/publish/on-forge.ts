// Publishes the verdicts on the forge: the check run, the statuses, the comment and the reply to a command.

import type { Project } from "../../gate/project.js";
import { githubOf } from "../event.js";
import { addToSummary, type JobLog } from "../job-log.js";
import { expectedSuites, type Plan } from "../jobs.js";
import { stateKey } from "../judge.js";
import { outcomeTable, sentences, shortHash } from "../markdown.js";
import { PullComment, shareOf } from "../state/comment.js";
import {
  blocks,
  type CheckState,
  describeOverride,
  MARKS,
  type Override,
  overrideAfter,
  type SuiteState,
} from "../state/state.js";
import type { Target } from "../target.js";
import type { Publication, PublishOptions } from "./publication.js";
import { editsNote, hasMoved, verdictText } from "./verdict-text.js";

async function setStatuses({ target: { forge, head, run, override }, suites }: Publication): Promise<void> {
  for (const { suite, state } of suites) {
    await forge?.setStatus?.(head, {
      context: `pacegate/${suite}`,
      state: state.outcome === "pending" ? "pending" : blocks(state, override) ? "failure" : "success",
      description: state.headline.slice(0, 140),
      url: run.url,
    });
  }
}

/** The state once these verdicts have joined it. */
function concluded(
  project: Project,
  { target, suites }: Publication,
  old: CheckState,
  states: CheckState["suites"],
): CheckState {
  const attempts = suites.flatMap(({ suite, attempts }) =>
    attempts?.length ? [[stateKey(project, suite), attempts]] : [],
  );
  return {
    ...old,
    suites: { ...old.suites, ...states },
    attempts: { ...old.attempts, ...Object.fromEntries(attempts) },
    override: overrideAfter(old, Object.keys(states)) ?? target.override,
  };
}

async function comment(project: Project, publication: Publication, options: PublishOptions): Promise<void> {
  const { target, suites } = publication;
  const { forge, pull, head } = target;
  const mode = options.comment ?? project.config.ci?.comment ?? "always";
  if (pull === undefined || mode === "never") return;
  if (!forge) return project.warn(["there is no token, so the pull request gets no comment."]);
  const note = editsNote(target.edits ?? []);
  const quiet = !note && (mode === "moved" ? !suites.some(hasMoved) : suites.every(({ untouched }) => untouched));
  const withdrawn = quiet && mode === "moved" ? "\n\nThe earlier alert no longer holds." : "";
  const keys = suites.map(({ suite }) => stateKey(project, suite));
  await new PullComment(forge, pull, head).update((old, bytes) => {
    const among = new Set([
      ...keys,
      ...Object.keys(old.suites),
      ...expectedSuites(project, target.labels, options.expect),
    ]);
    const states = suites.map((verdict, at) => {
      // The comment shows a waiver once, above all the suites.
      const extras = { ...verdict.extras, override: undefined, cc: options.cc };
      const details = verdictText(verdict, extras, shareOf(bytes, among.size)) + withdrawn;
      return [keys[at], { ...verdict.state, details: verdict.untouched ? undefined : details }];
    });
    const state = { ...concluded(project, publication, old, Object.fromEntries(states)), note };
    // A check run, where there is one, keeps the attempts and knows which override still holds.
    return target.checkRun(head) ? { ...state, attempts: {}, override: target.override } : state;
  }, quiet);
}

/** Says how the run ended, if a comment started it. */
export async function replyAtEnd(target: Target, plan: Plan, states: Map<string, SuiteState>): Promise<void> {
  const { pull, head, suites, narrowed, buildOnly } = plan;
  if (pull === undefined || head === undefined) return;
  const rows = suites.map((suite) => {
    const { outcome = "error", headline = "" } = states.get(suite) ?? {};
    return { suite, mark: MARKS[outcome], headline: headline.slice(0, 200) };
  });
  const opening = sentences(
    `[The run](${target.run.url ?? ""}) of ${shortHash(head)} has ended.`,
    buildOnly && "Only the setup commands ran.",
    narrowed && "It does not change the required check.",
  );
  await githubOf(target).addComment(pull, `${opening}\n\n${outcomeTable(rows)}`);
}

/** Writes the check run, the statuses and the comment. Each is tried even if another fails, and the first error is thrown. */
export async function publishOnForge(
  project: Project,
  publication: Publication,
  options: PublishOptions,
): Promise<void> {
  const { target, suites } = publication;
  const { plan, expect } = options;
  const states = new Map(suites.map(({ suite, state }) => [suite, state]));
  const withVerdicts = (old: CheckState): CheckState => ({
    ...concluded(project, publication, old, Object.fromEntries(states)),
    expected: expectedSuites(project, target.labels, expect),
  });
  const check = plan?.narrowed || target.kind === "main" ? undefined : target.checkRun(target.head);
  const ended = target.kind === "comment" && suites.every(({ state }) => state.outcome !== "pending");
  const errors: unknown[] = [];
  const keep = (error: unknown) => errors.push(error);
  await target.ifAllowed("write checks", () => check?.update(withVerdicts)).catch(keep);
  await target.ifAllowed("set statuses", () => setStatuses(publication)).catch(keep);
  await target.ifAllowed("comment", () => comment(project, publication, options)).catch(keep);
  if (ended && plan) await replyAtEnd(target, plan, states).catch(keep);
  if (errors.length > 0) throw errors[0];
}

/** Concludes the check without a verdict. */
export async function publishSkip(
  project: Project,
  log: JobLog,
  target: Target,
  override: Override,
  expect?: string[],
): Promise<void> {
  const { forge, head, run } = target;
  const expected = expectedSuites(project, target.labels, expect);
  await target.ifAllowed("write checks", async () => {
    await target.checkRun(head)?.update((state) => ({ ...state, expected, override }));
    for (const suite of expected.length > 0 ? expected : [project.defaultSuite]) {
      await forge?.setStatus?.(head, {
        context: `pacegate/${suite}`,
        state: "success",
        description: "Skipped",
        url: run.url,
      });
    }
  });
  addToSummary(log, describeOverride(override));
  log.tell(`Skipped by ${override.by}: ${override.reason}`);
}
