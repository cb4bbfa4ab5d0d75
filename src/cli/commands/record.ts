import type { Command } from "commander";
import { record } from "../../gate/check.js";
import { jsonDocument } from "../../model/text/output.js";
import { addReadFlags, addStoreFlags, type ProjectFlags, shard } from "../flags.js";
import type { Terminal } from "../terminal.js";

type Flags = ProjectFlags & Parameters<typeof record>[2] & { json?: boolean };

export function define(command: Command, terminal: Terminal): void {
  command
    .argument("<file...>", "the results; several files are shards of one run")
    .option("--commit <ref>", "the commit that was measured (default: HEAD)")
    .option("--date <date>", "when it was measured (default: the results' own date, or now)")
    .option("--shard <i/n>", "record the results as shard i of n; the run is complete once all n are recorded", shard)
    .option("--json", "print what was recorded as JSON")
    .addHelpText("after", "\nExample:\n  pacegate record results.csv --store git:pacegate-data --machine h100")
    .action(async (paths: string[], flags: Flags) => {
      const recorded = await terminal.project(flags, (project) => record(project, paths, flags));
      const warnings = recorded.flatMap((one) => one.warnings);
      terminal.warn(warnings);
      if (!flags.json) return terminal.say(...recorded.map(({ summary }) => summary));
      const suites = recorded.map(({ summary: _, ...counts }) => counts);
      await terminal.print(jsonDocument({ ...suites[0], warnings, suites: suites.length > 1 ? suites : undefined }));
    });
  addStoreFlags(command);
  addReadFlags(command);
}
