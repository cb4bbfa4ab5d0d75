import type { Command } from "commander";
import { ranks } from "../../gate/inspect.js";
import { ranksTerminal } from "../../reports/ranks/terminal.js";
import { byExtension, REPORTS, renderReport } from "../../reports/registry.js";
import { collect } from "../flags.js";
import { saveReports } from "../judgement.js";
import type { Terminal } from "../terminal.js";

export function define(command: Command, terminal: Terminal): void {
  command
    .argument("<trace...>", "PyTorch profiler traces, one for each rank: files, folders or globs")
    .option("--baseline <path>", "the traces of an earlier run, to find what has become slower since then")
    .option("--out <file>", "also write a report: .html, .svg, .png or .json (repeatable)", collect)
    .option("--json", "print the result as JSON, in seconds")
    .option("--all", "list every rank, and with --baseline every kernel's time")
    .addHelpText("after", "\nExample:\n  pacegate ranks traces/ --baseline main-traces/ --out ranks.html")
    .action(async (paths: string[], { baseline, out = [], json, all = false }) => {
      for (const path of out) byExtension(path, REPORTS.ranks);
      const report = await terminal.project({}, (project) => ranks(project, paths, { baseline }), { config: false });
      await saveReports(terminal, report, { out, all });
      await terminal.print(
        await (json ? renderReport(report, "json") : ranksTerminal(report, { all, colour: terminal.colour })),
      );
    });
}
