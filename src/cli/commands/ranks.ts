import type { Command } from "commander";
import { ranks } from "../../gate/inspect.js";
import { ranksTerminal } from "../../reports/ranks/terminal.js";
import { collect } from "../flags.js";
import { type ReportFlags, showAnalysis } from "../output.js";
import type { Terminal } from "../terminal.js";

export function define(command: Command, terminal: Terminal): void {
  command
    .argument("<trace...>", "PyTorch profiler traces, one for each rank: files, folders or globs")
    .option("--baseline <path>", "the traces of an earlier run, to find what has become slower since then")
    .option("--out <file>", "also write a report: .html, .svg, .png or .json (repeatable)", collect)
    .option("--json", "print the result as JSON, in seconds")
    .option("--all", "list every rank, and with --baseline every kernel's time")
    .addHelpText("after", "\nExample:\n  pacegate ranks traces/ --baseline main-traces/ --out ranks.html")
    .action((paths: string[], { baseline, ...flags }: ReportFlags & { baseline?: string }) =>
      showAnalysis(terminal, "ranks", flags, (project) => ranks(project, paths, { baseline }), ranksTerminal),
    );
}
