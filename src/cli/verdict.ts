// How every command that judges shows its comparison and ends.

import { type Command, Option } from "commander";
import type { Config } from "../config/load.js";
import { located, PacegateError } from "../model/error.js";
import { markdownReport } from "../reports/comparison/markdown.js";
import { terminalReport } from "../reports/comparison/terminal.js";
import { jsonReport } from "../reports/json.js";
import { COMPARISON_REPORTS } from "../reports/registry.js";
import type { ComparisonReport } from "../reports/report.js";
import { collect } from "./flags.js";
import { print, reportFor, save, wantsColour, warn } from "./output.js";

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
  reportFor(path, COMPARISON_REPORTS);
  return collect(path, earlier);
}

export function outOption(): Option {
  const kinds = Object.keys(COMPARISON_REPORTS).join(", ");
  return new Option("--out <file>", `also write a report: ${kinds} (repeatable)`).argParser(reportPath);
}

export async function saveReports(report: ComparisonReport, paths: string[] = []): Promise<void> {
  for (const path of paths) save(path, await reportFor(path, COMPARISON_REPORTS)(report));
}

export function addReportFlags(command: Command): void {
  command
    .optionsGroup("Output:")
    .option("--json", "print the comparison as JSON")
    .addOption(new Option("--markdown", "print the report as Markdown").conflicts("json"))
    .option("--all", "list every row, unchanged ones included")
    .addOption(outOption())
    .option("--font <file>", "a font for the characters that the PDF's own lacks, such as CJK")
    .option("--baseline-label <text>", "what reports call the baseline")
    .option("--current-label <text>", "what reports call the results");
}

/** The judge knows a rule by its number, and the user by its line. */
function withRuleLine(warning: string, { file, ruleLines }: Config): string {
  const line = ruleLines[Number(/^rule (\d+) /.exec(warning)?.[1]) - 1];
  return line === undefined ? warning : located(warning, { file, line });
}

/** Prints and saves the reports, and sets the exit code. */
export async function conclude(
  judged: Omit<ComparisonReport, "all">,
  { flags, config, warnings }: { flags: ReportFlags; config: Config; warnings: string[] },
): Promise<void> {
  const { noVerdict } = judged.comparison;
  const own = judged.comparison.warnings.map((warning) => withRuleLine(warning, config));
  const comparison = { ...judged.comparison, warnings: [...new Set([...warnings, ...own])] };
  const labels = {
    baseline: flags.baselineLabel ?? judged.labels.baseline,
    current: flags.currentLabel ?? judged.labels.current,
  };
  // A report for people opens with why there is no baseline.
  const shown = flags.json || noVerdict ? undefined : comparison.base?.absent;
  warn(comparison.warnings.filter((warning) => warning !== shown && !noVerdict?.includes(warning)));
  if (noVerdict) throw new PacegateError(`${judged.labels.current} against ${judged.labels.baseline}: ${noVerdict}`);

  const pdf = { font: flags.font, warn: (warning: string) => warn([warning]) };
  const report = { ...judged, comparison, labels, all: flags.all, pdf };
  await saveReports(report, flags.out);
  process.exitCode = comparison.outcome === "fail" ? 1 : 0;
  if (flags.json) await print(jsonReport(comparison));
  else await print(flags.markdown ? markdownReport(report) : await terminalReport(report, wantsColour()));
}
