import type { Command } from "commander";
import { read } from "../../formats/read.js";
import { FORMATS } from "../../formats/registry.js";
import { jsonReport } from "../../reports/json.js";
import { runReport } from "../../reports/run.js";
import { wrapped } from "../../reports/terminal-text.js";
import { addReadFlags, type ReadFlags, settingsOf } from "../flags.js";
import { print, warn } from "../output.js";

async function run(paths: string[], flags: ReadFlags & { json?: boolean; all?: boolean }): Promise<void> {
  const result = await read(paths, { ...(await settingsOf(flags)).options, partial: true });
  warn(result.warnings);
  await print(flags.json ? jsonReport(result) : await runReport(result, flags.all));
}

export function define(command: Command): void {
  const formats = wrapped(["Formats:", ...FORMATS.map(({ name }) => name)]).join("\n");
  command
    .argument("<file...>", "files, folders, globs or - for standard input")
    .option("--json", "print the run as JSON, which is itself a result file")
    .option("--all", "list every measurement")
    .option("--machine <name>", "the platform or device, where a golden file holds several")
    .addHelpText("after", `\n${formats}\n\nExample:\n  pacegate read results.csv --key op,token --metric us`)
    .action(run);
  addReadFlags(command);
}
