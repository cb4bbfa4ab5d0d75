import type { Command } from "commander";
import { read } from "../../formats/read.js";
import { FORMATS } from "../../formats/registry.js";
import { withOwnKeys } from "../../model/environment.js";
import { jsonDocument } from "../../model/text/output.js";
import { runReport } from "../../reports/run.js";
import { wrapped } from "../../reports/terminal-text.js";
import { addReadFlags, type ProjectFlags } from "../flags.js";
import type { Terminal } from "../terminal.js";

export function define(command: Command, terminal: Terminal): void {
  const formats = wrapped(["Formats:", ...FORMATS.map(({ name }) => name)]).join("\n");
  command
    .argument("<file...>", "the results to read: files, folders, globs or - for standard input")
    .option("--json", "print the run as JSON, which is itself a result file")
    .option("--all", "list every measurement")
    .option("--machine <name>", "the platform or device to use, if a golden file holds several")
    .addHelpText("after", `\n${formats}\n\nExample:\n  pacegate read results.csv --key op,token --metric us`)
    .action(async (paths: string[], flags: ProjectFlags & { json?: boolean; all?: boolean }) => {
      const result = await terminal.project(flags, (project) =>
        read(paths, { ...project.readOptions(), partial: true }),
      );
      terminal.warn(result.warnings);
      await terminal.print(flags.json ? jsonDocument(withOwnKeys(result)) : await runReport(result, flags.all));
    });
  addReadFlags(command);
}
