// The third step of `ci`: puts the verdicts where people look, first in the job and then on the forge.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileNameFor } from "../disk/names.js";
import { replaceFile } from "../disk/whole-file.js";
import { combine } from "../gate/judge.js";
import type { Project } from "../gate/project.js";
import { countedRows, failsGate, standingOf } from "../model/comparison.js";
import type { CiSettings } from "../model/suite.js";
import { formatChange } from "../model/words.js";
import { terminalReport } from "../reports/comparison/terminal.js";
import { headlineOf } from "../reports/comparison/wording.js";
import { notACommand, visible } from "../reports/escape.js";
import { causeSentence } from "../reports/explain/wording.js";
import { renderReport } from "../reports/registry.js";
import { PullComment, shareOf } from "./comment.js";
import { githubOf } from "./event.js";
import { addToSummary, type JobLog, setOutputs } from "./job-log.js";
import { expectedSuites } from "./jobs.js";
import { type JudgeOptions, type SuiteVerdict, stateKey } from "./judge.js";
import { replyAtEnd } from "./replies.js";
import { blocks, type CheckState, describeOverride, type Override, overrideAfter, type SuiteState } from "./state.js";
import type { Target } from "./target.js";
import { type CommentExtras, editsNote, hasMoved, reproduction, UNTOUCHED, verdictText } from "./verdict-text.js";

const SUMMARY_BYTES = 1_000_000;
const DETAILS_BYTES = 40_000;
/** GitHub shows no more of each level for one step. */
const MOST_ANNOTATIONS = 10;

export interface PublishOptions extends Pick<JudgeOptions, "plan" | "expect" | "output" | "secondRun"> {
  comment?: CiSettings["comment"];
  /** Whom to mention when the gate fails. */
  cc?: string;
  summary?: boolean;
  /** Further reports to write. */
  out?: string[];
  /** The name to upload the reports under. */
  artifact?: string;
}

/** The verdicts of one job, as they are shown. */
interface Publication {
  target: Target;
  suites: (SuiteVerdict & { state: SuiteState; extras: CommentExtras })[];
  /** The name to upload the reports under. */
  artifact: string;
  exitCode: 0 | 1 | 2;
}

const flamePage = (suite: string, at: number) => `${fileNameFor(suite)}.flame-${at + 1}.html`;

function stateOf(verdict: SuiteVerdict, { pending, pull }: CommentExtras, among: number): SuiteState {
  const { judgement, error = "" } = verdict;
  const details = verdictText(verdict, { pending, pull }, Math.min(10_000, DETAILS_BYTES / among));
  if (verdict.untouched) return { outcome: "pass", headline: UNTOUCHED };
  if (!judgement) return { outcome: "error", headline: error.slice(0, 300), details };
  const { comparison } = judgement;
  const broken = comparison.rows.some(({ verdict }) => verdict === "failed" && comparison.failOn.includes(verdict));
  return { outcome: pending ? "pending" : comparison.outcome, headline: headlineOf(comparison), details, broken };
}

export function publicationOf(
  project: Project,
  target: Target,
  verdicts: SuiteVerdict[],
  { secondRun, artifact: named }: PublishOptions,
): Publication {
  const { github, run, override } = target;
  // One name for each step, since a run may not upload a name twice.
  const parts = [project.env.GITHUB_JOB ?? "job", ...(verdicts.length === 1 ? verdicts.map(({ suite }) => suite) : [])];
  const artifact = named ?? ["pacegate-report", ...parts.map(fileNameFor), run.attempt].join("-");
  const applyPatch = github
    ? `gh run download ${run.id} -n ${artifact} -D .git/pacegate-${run.id} && git apply .git/pacegate-${run.id}/golden.patch`
    : "git apply golden.patch # from this job's reports";
  const suites = verdicts.map((verdict) => {
    const pending = Boolean(secondRun) && verdict.again.length > 0;
    const waivedBy = override?.kind === "waive" ? override.by : undefined;
    const pull = {
      reproduce: reproduction(project, verdict),
      waivedBy,
      golden: verdict.judgement?.patch !== undefined,
    };
    const pages = (verdict.judgement?.explanations ?? []).map((_, at) => flamePage(verdict.suite, at));
    const extras = {
      override,
      pending,
      pull,
      runUrl: run.url,
      ...(pages.length > 0 && { flames: { pages, artifact: github && artifact } }),
      ...(verdict.judgement?.patch?.length && { applyPatch }),
    };
    return { ...verdict, state: stateOf(verdict, extras, verdicts.length), extras };
  });
  const blocking = suites.filter(({ state }) => blocks(state, override));
  const exitCode = blocking.some(({ state }) => state.outcome === "error") ? 2 : blocking.length > 0 ? 1 : 0;
  return { target, suites, artifact, exitCode };
}

async function saveReports(
  { cwd }: Project,
  verdicts: SuiteVerdict[],
  folder: string,
  out: string[] = [],
): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const { suite, judgement, error } of verdicts) {
    const stem = join(folder, fileNameFor(suite));
    if (!judgement) {
      replaceFile(`${stem}.txt`, error === undefined ? `Pass: ${UNTOUCHED}\n` : `No verdict: ${error}\n`);
      continue;
    }
    for (const kind of [".md", ".json", ".html", ".xml"]) replaceFile(stem + kind, await renderReport(judgement, kind));
    for (const [at, explanation] of (judgement.explanations ?? []).entries()) {
      const { baseline, current } = judgement.labels;
      const labels = { before: `${explanation.benchmark} at ${baseline}`, after: current };
      replaceFile(
        join(folder, flamePage(suite, at)),
        await renderReport({ kind: "explanation", explanation, labels }, ".html"),
      );
    }
  }
  const judgements = verdicts.flatMap(({ judgement }) => judgement ?? []);
  const patch = Buffer.concat(judgements.flatMap(({ patch }) => patch ?? []));
  if (patch.length > 0) replaceFile(join(folder, "golden.patch"), patch);
  for (const path of judgements.length > 0 ? out : [])
    replaceFile(path, await renderReport(combine(judgements), path), cwd);
}

function annotationsOf({ suites, target: { override } }: Publication): string {
  const data = (text: string) => visible(text).slice(0, 1000).replaceAll("%", "%25");
  const property = (text: string) => data(text).replaceAll(":", "%3A").replaceAll(",", "%2C");
  const all = suites.flatMap(({ suite, judgement: report, error, state }) => {
    const title = `title=${property(`pacegate ${suite}`)}`;
    if (!report) return error === undefined ? [] : [{ level: "error", properties: title, message: error }];
    // Rows that share a cause would otherwise put it on one line several times.
    const causes = new Map<string, { level: string; properties: string; message: string }>();
    for (const explanation of report.explanations ?? []) {
      for (const cause of explanation.causes) {
        if (!cause.touched || !cause.file) continue;
        const properties = `file=${property(cause.file)},${cause.line ? `line=${cause.line},` : ""}${title}`;
        const message = `${explanation.benchmark} is slower. ${causeSentence(cause, explanation)}`;
        if (!causes.has(properties)) causes.set(properties, { level: "warning", properties, message });
      }
    }
    const rows = countedRows(report.comparison.rows)
      .filter(({ verdict }) => ["failed", "regressed", "suspect", "removed"].includes(verdict))
      .map(({ benchmark, metric, verdict, change, reason, waived }) => ({
        level:
          blocks(state, override) && failsGate({ verdict, waived }, report.comparison.failOn) ? "error" : "warning",
        properties: title,
        message: `${benchmark} (${metric}) ${verdict}${change === null ? "" : `, ${formatChange(change)}`}: ${reason}`,
      }));
    return [...causes.values(), ...rows];
  });
  const shown = ["error", "warning"].flatMap((wanted) =>
    all.filter(({ level }) => level === wanted).slice(0, MOST_ANNOTATIONS),
  );
  return shown.map(({ level, properties, message }) => `::${level} ${properties}::${data(message)}\n`).join("");
}

/** Writes the reports, the log, the step summary and the outputs, none of which needs a token. */
export async function publishInJob(
  project: Project,
  log: JobLog,
  publication: Publication,
  options: PublishOptions,
): Promise<void> {
  const { suites, artifact, exitCode } = publication;
  const folder = join(options.output, "report");
  await saveReports(project, suites, folder, options.out);
  const note = editsNote(publication.target.edits ?? []);
  if (note && options.summary !== false) addToSummary(log, note);
  for (const verdict of suites) {
    const { suite, judgement, error, extras } = verdict;
    if (suites.length > 1) await log.print(`\n${notACommand(visible(suite))}\n`);
    project.warn(judgement?.comparison.warnings ?? []);
    if (judgement) await log.print(await terminalReport({ ...judgement, pull: extras.pull }));
    else log.tell(verdict.untouched ? `${suite} is ${UNTOUCHED}.` : `error: ${suite}: ${error}`);
    if (options.summary !== false) addToSummary(log, verdictText(verdict, extras, SUMMARY_BYTES / suites.length));
  }
  if (log.env.GITHUB_EVENT_NAME) await log.print(annotationsOf(publication));
  const comparisons = suites.flatMap(({ judgement }) => judgement?.comparison ?? []);
  const passed = comparisons.every(({ outcome }) => outcome === "pass");
  const again = suites.flatMap((verdict) => verdict.again);
  setOutputs(log, {
    outcome: [passed ? "pass" : "warn", "fail", "error"][exitCode],
    rerun:
      again.length > 0 || suites.some(({ judgement }) => judgement?.next.some(({ measure }) => measure !== "base")),
    again,
    regressed: comparisons.flatMap(({ rows }) => countedRows(rows)).filter((row) => standingOf(row) === "regressed")
      .length,
    baseline: comparisons.find(({ base }) => base?.commit)?.base?.commit,
    report: folder,
    artifact,
  });
}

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
  if (ended && plan) await replyAtEnd(githubOf(target), plan, target.run.url ?? "", states).catch(keep);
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
