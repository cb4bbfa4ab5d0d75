import type { Command } from "commander";
import { explain } from "../../gate/explain.js";
import { explanationReport } from "../../reports/explain/terminal.js";
import { REPORTS } from "../../reports/registry.js";
import { collect } from "../flags.js";
import { type ReportFlags, showAnalysis } from "../output.js";
import type { Terminal } from "../terminal.js";

export function define(command: Command, terminal: Terminal): void {
  command
    .argument("<before>", "a profile of the earlier commit, or a folder or glob of repeats")
    .argument("<after>", "a profile of the slower commit, or a folder or glob of repeats")
    .option("--out <file>", `also write a report: ${Object.keys(REPORTS.explanation).join(", ")} (repeatable)`, collect)
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExample:\n  pacegate explain main-profiles/ profiles/ --out flame.html")
    .action((before: string, after: string, flags: ReportFlags) =>
      showAnalysis(terminal, "explanation", flags, (project) => explain(project, before, after), explanationReport),
    );
}
