// The flags that ask for reports, and how commands print and save them.

import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { Judgement } from "../gate/judging/judge.js";
import type { Project } from "../gate/project.js";
import type { Notice } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { terminalReport } from "../reports/comparison/terminal.js";
import { byExtension, REPORTS, renderReport, type Subject } from "../reports/registry.js";
import { collect } from "./flags.js";
import type { Terminal } from "./terminal.js";

export interface ReportFlags {
  json?: boolean;
  markdown?: boolean;
  all?: boolean;
  out?: string[];
  font?: string;
  baselineLabel?: string;
  currentLabel?: string;
}

function reportPath(path: string, earlier?: string[]): string[] {
  byExtension(path, REPORTS.comparison);
  return collect(path, earlier);
}

export function outOption(): Option {
  const kinds = Object.keys(REPORTS.comparison).join(", ");
  return new Option("--out <file>", `also write a report: ${kinds} (repeatable)`).argParser(reportPath);
}

export function fontOption(): Option {
  return new Option(
    "--font <file>",
    "an extra font for PDF and PNG reports, for characters that the built-in font lacks, such as CJK",
  );
}

export function addReportFlags(command: Command): void {
  command
    .optionsGroup("Output:")
    .option("--json", "print the comparison as JSON")
    .addOption(new Option("--markdown", "print the report as Markdown").conflicts("json"))
    .option("--all", "list every row, including the unchanged ones")
    .addOption(outOption())
    .addOption(fontOption())
    .option("--baseline-label <text>", "the name that reports give to the baseline")
    .option("--current-label <text>", "the name that reports give to the current results");
}

/** Writes the reports that --out names. */
export async function saveReports(
  terminal: Terminal,
  subject: Subject,
  { out = [], font, all }: ReportFlags,
): Promise<void> {
  const options = {
    all,
    font: font && resolve(terminal.host.cwd, font),
    warn: (text: string) => terminal.warn([text]),
  };
  for (const path of out) await terminal.save(path, await renderReport(subject, path, options));
}

/** Runs an analysis that needs no config, and saves and prints its reports. A bad --out is refused before the work. */
export async function showAnalysis<Kind extends Subject["kind"]>(
  terminal: Terminal,
  kind: Kind,
  flags: ReportFlags,
  analyse: (project: Project) => Promise<Subject & { kind: Kind }>,
  toText: (result: Subject & { kind: Kind }, options: { all?: boolean; colour: boolean }) => string | Promise<string>,
): Promise<void> {
  for (const path of flags.out ?? []) byExtension<unknown>(path, REPORTS[kind]);
  const result = await terminal.project({}, analyse, { config: false });
  await saveReports(terminal, result, flags);
  const options = { all: flags.all, colour: terminal.colour };
  await terminal.print(await (flags.json ? renderReport(result, "json") : toText(result, options)));
}

/** Prints and saves the reports, and sets the exit code. */
export async function showJudgement(terminal: Terminal, judgement: Judgement, flags: ReportFlags): Promise<void> {
  const { notices, noVerdict, noVerdictCause, base } = judgement.comparison;
  // The error repeats an unknown direction, and a report for people opens with why there is no baseline.
  const saidElsewhere = ({ kind }: Notice) =>
    noVerdict
      ? kind === "unknown-direction" && noVerdictCause === "nothing-gated"
      : kind === "no-baseline" && base?.absent && !flags.json;
  terminal.warn(notices.filter((notice) => !saidElsewhere(notice)).map(({ message }) => message));
  const { baseline, current } = judgement.labels;
  if (noVerdict) throw new PacegateError(`${current} against ${baseline}: ${noVerdict}`);

  const labels = { baseline: flags.baselineLabel ?? baseline, current: flags.currentLabel ?? current };
  const report = { ...judgement, labels, all: flags.all };
  await saveReports(terminal, report, flags);
  terminal.exitCode = judgement.exitCode;
  if (flags.json || flags.markdown) await terminal.print(await renderReport(report, flags.json ? "json" : "md", flags));
  else await terminal.print(await terminalReport(report, terminal.colour));
}
