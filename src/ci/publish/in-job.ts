// Publishes the verdicts in the job itself: its reports, log, annotations, step summary and outputs.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileNameFor } from "../../disk/paths.js";
import { replaceFile } from "../../disk/whole-file.js";
import { combine } from "../../gate/judging/judge.js";
import type { Project } from "../../gate/project.js";
import { countedRows, failsGate, standingOf } from "../../model/comparison.js";
import { formatChange } from "../../model/text/words.js";
import { terminalReport } from "../../reports/comparison/terminal.js";
import { notACommand, visible } from "../../reports/escape.js";
import { causeSentence } from "../../reports/explain/wording.js";
import { renderReport } from "../../reports/registry.js";
import { addToSummary, type JobLog, setOutputs } from "../job-log.js";
import type { SuiteVerdict } from "../judge.js";
import { blocks } from "../state/state.js";
import { flamePage, type Publication, type PublishOptions } from "./publication.js";
import { editsNote, UNTOUCHED, verdictText } from "./verdict-text.js";

const SUMMARY_BYTES = 1_000_000;
/** GitHub shows no more of each level for one step. */
const MOST_ANNOTATIONS = 10;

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
