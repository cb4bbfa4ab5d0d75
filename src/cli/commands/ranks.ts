import type { Command } from "commander";
import { kernelChanges } from "../../diagnose/kernels.js";
import { diagnoseRanks } from "../../diagnose/ranks.js";
import { findJob } from "../../formats/trace/job.js";
import { jsonReport } from "../../reports/json.js";
import { print, warn } from "../output.js";

async function run(paths: string[], flags: { baseline?: string; json?: boolean }): Promise<void> {
  const job = await findJob(paths);
  const report = diagnoseRanks(job.traces);
  report.warnings.unshift(...job.warnings);
  if (flags.baseline) report.kernels = kernelChanges((await findJob([flags.baseline])).traces, job.traces);
  warn(report.warnings);
  await print(jsonReport(report));
}

export function define(command: Command): void {
  command
    .argument("<trace...>", "PyTorch profiler traces, one for each rank: files, folders or globs")
    .option("--baseline <path>", "traces of an earlier run: ranks the kernels whose time changed most")
    .option("--json", "print the result as JSON, in seconds")
    .action(run);
}
