import type { Command } from "commander";
import { type CompareOptions, compareFiles } from "../../gate/compare.js";
import { addGoldenFlags, addJudgeFlags, addReadFlags, type ProjectFlags } from "../flags.js";
import { addReportFlags, type ReportFlags, showJudgement } from "../output.js";
import type { Terminal } from "../terminal.js";

export function define(command: Command, terminal: Terminal): void {
  command
    .argument("<baseline>", "the results or golden file to judge against: a file, folder, glob or - for standard input")
    .argument("<current...>", "the results to judge; several files are shards of one run")
    .addHelpText("after", "\nExample:\n  pacegate compare main.csv branch.csv --fail 10% --out report.md")
    .action(async (baseline: string, current: string[], flags: ProjectFlags & CompareOptions & ReportFlags) => {
      const judgement = await terminal.project(flags, (project) => compareFiles(project, baseline, current, flags));
      await showJudgement(terminal, judgement, flags);
    });
  addJudgeFlags(command, terminal);
  addReportFlags(command);
  addGoldenFlags(command);
  command
    .option("--patch <file>", "write a patch that updates the golden file")
    .option("--no-patch", "do not write perf_patch.patch when TensorRT-LLM's check fails");
  addReadFlags(command);
}
