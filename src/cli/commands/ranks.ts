import type { Command } from "commander";
import { kernelChanges } from "../../diagnose/kernels.js";
import { diagnoseRanks } from "../../diagnose/ranks.js";
import { findTraces } from "../../formats/trace/read.js";
import type { RankReport } from "../../model/ranks.js";
import { jsonReport } from "../../reports/json.js";
import { ranksText } from "../../reports/ranks/terminal.js";
import type { Content } from "../../reports/registry.js";
import { median } from "../../stats/quantiles.js";
import { collect } from "../flags.js";
import { print, reportFor, save, wantsColour, warn } from "../output.js";

interface Flags {
  baseline?: string;
  out?: string[];
  json?: boolean;
  all?: boolean;
}

const REPORTS: Record<string, (report: RankReport, all: boolean) => Promise<Content>> = {
  ".html": async (report, all) => (await import("../../reports/ranks/page.js")).ranksPage(report, all),
  ".svg": async (report, all) => (await import("../../reports/ranks/chart.js")).ranksSvg(report, all),
  ".json": async (report) => jsonReport(report),
};

async function run(paths: string[], { baseline, out = [], json, all = false }: Flags): Promise<void> {
  const outputs = out.map((path) => ({ path, draw: reportFor(path, REPORTS) }));
  const job = await findTraces(paths);
  const report = diagnoseRanks(job.traces);
  report.warnings.unshift(...job.warnings);
  if (baseline !== undefined) {
    const { traces } = await findTraces([baseline]);
    report.kernels = kernelChanges(traces, job.traces);
    const { steps } = diagnoseRanks(traces);
    if (steps.length > 0) report.baselineStep = median(steps.map(({ time }) => time));
    if (traces.length !== job.traces.length) {
      report.warnings.push(`the baseline has another number of traces: ${traces.length} against ${job.traces.length}.`);
    }
  }
  warn(report.warnings);
  for (const { path, draw } of outputs) save(path, await draw(report, all));
  await print(json ? jsonReport(report) : await ranksText(report, { all, colour: wantsColour() }));
}

export function define(command: Command): void {
  command
    .argument("<trace...>", "PyTorch profiler traces, one for each rank: files, folders or globs")
    .option("--baseline <path>", "traces of an earlier run: ranks the kernels whose time changed most")
    .option("--out <file>", "also write a report: .html, .svg or .json (repeatable)", collect)
    .option("--json", "print the result as JSON, in seconds")
    .option("--all", "list every rank and every kernel")
    .addHelpText("after", "\nExample:\n  pacegate ranks traces/ --baseline main-traces/ --out ranks.html")
    .action(run);
}
