import type { Command } from "commander";
import { type CheckOptions, check } from "../../gate/check.js";
import { addBaseFlags, addJudgeFlags, addReadFlags, addStoreFlags, type ProjectFlags, shard } from "../flags.js";
import { addReportFlags, type ReportFlags, showJudgement } from "../output.js";
import type { Terminal } from "../terminal.js";

export function define(command: Command, terminal: Terminal): void {
  command
    .argument("<file...>", "the results to judge; several files are shards of one run")
    .addHelpText("after", "\nExample:\n  pacegate check results.csv --store git:pacegate-data --machine h100")
    .action(async (paths: string[], flags: ProjectFlags & CheckOptions & ReportFlags) => {
      await showJudgement(terminal, await terminal.project(flags, (project) => check(project, paths, flags)), flags);
    });
  addStoreFlags(command);
  addBaseFlags(command);
  command
    .option("--commit <ref>", "the commit that was measured (default: HEAD)")
    .option("--shard <i/n>", "judge the results as shard i of n, without the other shards", shard);
  addJudgeFlags(command, terminal);
  addReportFlags(command);
  addReadFlags(command);
}
