// Puts the verdicts where people look: files, the log, annotations, the step summary and the pull request.

import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../disk/whole-file.js";
import { fileNameFor } from "../measure/bench.js";
import { formatChange } from "../model/words.js";
import { terminalReport } from "../reports/comparison/terminal.js";
import { headlineOf } from "../reports/comparison/wording.js";
import { notACommand, visible } from "../reports/escape.js";
import { COMPARISON_REPORTS } from "../reports/registry.js";
import { hasMoved, postComment, type Trimmings, verdictText } from "./comment.js";
import { blocks } from "./gate.js";
import { lineOf, type Session } from "./session.js";
import type { Target } from "./target.js";
import type { Override, SuiteState } from "./types.js";
import type { SuiteVerdict } from "./verdict.js";

const SUMMARY_BYTES = 1_000_000;
const DETAILS_BYTES = 40_000;
/** GitHub shows no more of each level for one step. */
const MOST_ANNOTATIONS = 10;

export interface Outcome {
  verdict: SuiteVerdict;
  state: SuiteState;
}

export function stateOf(verdict: SuiteVerdict, pending: boolean, among: number): SuiteState {
  const { report, error = "" } = verdict;
  const details = verdictText(verdict, { pending }, Math.min(10_000, DETAILS_BYTES / among));
  if (!report) return { outcome: "error", headline: error.slice(0, 300), details };
  const { comparison } = report;
  const broken = comparison.rows.some(({ verdict }) => verdict === "failed" && comparison.failOn.includes(verdict));
  return { outcome: pending ? "pending" : comparison.outcome, headline: headlineOf(comparison), details, broken };
}

/** One name for each step, since a run may not upload a name twice. */
export function reportArtifact({ event }: Session, outcomes: Outcome[]): string {
  const suites = outcomes.length === 1 ? outcomes[0]?.verdict.suite : undefined;
  return [
    "pacegate-report",
    fileNameFor(process.env.GITHUB_JOB ?? "job"),
    suites && fileNameFor(suites),
    event.run.attempt,
  ]
    .filter(Boolean)
    .join("-");
}

export async function saveReports(folder: string, outcomes: Outcome[]): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const { suite, report, error } of outcomes.map(({ verdict }) => verdict)) {
    const stem = join(folder, fileNameFor(suite));
    if (!report) replaceFile(`${stem}.txt`, `No verdict: ${error}\n`);
    for (const extension of [".md", ".json", ".html", ".xml"]) {
      const content = report && (await COMPARISON_REPORTS[extension]?.(report));
      if (content) replaceFile(stem + extension, content);
    }
  }
  const patch = Buffer.concat(outcomes.flatMap(({ verdict }) => verdict.patch ?? []));
  if (patch.length > 0) replaceFile(join(folder, "golden.patch"), patch);
}

function annotationsOf(outcomes: Outcome[], override?: Override): string {
  const data = (text: string) => visible(text).slice(0, 1000).replaceAll("%", "%25");
  const all = outcomes.flatMap(({ verdict: { suite, report, error }, state }) => {
    const title = `title=${data(`pacegate ${suite}`).replaceAll(":", "%3A").replaceAll(",", "%2C")}`;
    if (!report) return [{ level: "error", title, message: error ?? "" }];
    return report.comparison.rows
      .filter(({ verdict }) => ["failed", "regressed", "suspect", "removed"].includes(verdict))
      .map(({ benchmark, metric, verdict, change, reason }) => ({
        level: blocks(state, override) && report.comparison.failOn.includes(verdict) ? "error" : "warning",
        title,
        message: `${benchmark} (${metric}) ${verdict}${change === null ? "" : `, ${formatChange(change)}`}: ${reason}`,
      }));
  });
  const shown = ["error", "warning"].flatMap((wanted) =>
    all.filter(({ level }) => level === wanted).slice(0, MOST_ANNOTATIONS),
  );
  return shown.map(({ level, title, message }) => `::${level} ${title}::${data(message)}\n`).join("");
}

function trimmingsOf(
  session: Session,
  outcomes: Outcome[],
  { verdict, state }: Outcome,
  override?: Override,
): Trimmings {
  const { github, run } = session.event;
  const download = `gh run download ${run.id} -n ${reportArtifact(session, outcomes)} -D .git/pacegate-${run.id}`;
  const apply = github
    ? `${download} && git apply .git/pacegate-${run.id}/golden.patch`
    : "git apply golden.patch # from this job's reports";
  const applyPatch = verdict.patch?.length ? apply : undefined;
  return { override, pending: state.outcome === "pending", applyPatch, runUrl: run.url, cc: session.flags.cc };
}

/** Needs no token, and so comes first. */
export async function showInJob(session: Session, outcomes: Outcome[], override?: Override): Promise<void> {
  const summary = session.flags.summary === false ? undefined : process.env.GITHUB_STEP_SUMMARY;
  for (const outcome of outcomes) {
    const { suite, report, error } = outcome.verdict;
    if (outcomes.length > 1) await session.print(`\n${notACommand(visible(suite))}\n`);
    for (const warning of report?.comparison.warnings ?? []) session.tell(`warning: ${warning}`);
    if (report) await session.print(await terminalReport(report));
    else session.tell(`error: ${suite}: ${error}`);
    const trimmings = { ...trimmingsOf(session, outcomes, outcome, override), cc: undefined };
    if (summary)
      appendFileSync(summary, `${verdictText(outcome.verdict, trimmings, SUMMARY_BYTES / outcomes.length)}\n\n`);
  }
  if (process.env.GITHUB_EVENT_NAME) await session.print(annotationsOf(outcomes, override));
}

/** One place that cannot be written must not leave the others with an earlier verdict. Throws the first error. */
export async function tryEach(writes: (() => unknown)[]): Promise<void> {
  const errors: unknown[] = [];
  for (const write of writes) {
    try {
      await write();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

export async function setStatuses(
  { event: { forge, run } }: Session,
  { head }: Target,
  outcomes: Outcome[],
  override?: Override,
): Promise<void> {
  for (const { verdict, state } of outcomes) {
    await forge?.setStatus?.(head, {
      context: `pacegate/${verdict.suite}`,
      state: state.outcome === "pending" ? "pending" : blocks(state, override) ? "failure" : "success",
      description: state.headline.slice(0, 140),
      url: run.url,
    });
  }
}

export async function showOnPull(
  session: Session,
  { pull, head }: Target,
  outcomes: Outcome[],
  override?: Override,
): Promise<void> {
  const { forge } = session.event;
  const mode = session.flags.comment ?? session.config.ci?.comment ?? "always";
  if (pull === undefined || mode === "never") return;
  if (!forge) return session.tell("warning: there is no token, so the pull request gets no comment.");
  for (const outcome of outcomes) {
    const { verdict } = outcome;
    const quiet = mode === "moved" && !hasMoved(verdict);
    const withdrawn = quiet ? "\n\nThe earlier alert no longer holds." : "";
    const textFor = (bytes: number) =>
      verdictText(verdict, trimmingsOf(session, outcomes, outcome, override), bytes - withdrawn.length) + withdrawn;
    const key = JSON.stringify(Object.values(lineOf(session, verdict.suite)));
    await postComment(forge, { pull, head, key }, textFor, quiet);
  }
}
