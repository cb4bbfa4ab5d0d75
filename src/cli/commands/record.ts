import type { Command } from "commander";
import { type RecordOptions, recordResults } from "../../history/results.js";
import { visible } from "../../reports/escape.js";
import { jsonReport } from "../../reports/json.js";
import { addReadFlags, type ReadFlags, settingsOf } from "../flags.js";
import { readCurrent } from "../inputs.js";
import { print, warn } from "../output.js";
import { addStoreFlags, historyOf, type StoreFlags, shard } from "../store.js";

async function run(paths: string[], flags: ReadFlags & StoreFlags & RecordOptions & { json?: boolean }): Promise<void> {
  const { config, options } = await settingsOf(flags);
  const read = await readCurrent(paths, [], { ...options, partial: options.partial || paths.length === 1 });
  const { store, line } = await historyOf(flags, config, { writing: true });
  const { summary, ...recorded } = await recordResults(store, line, read.runs, flags);
  const warnings = [...read.warnings, ...recorded.warnings];
  warn(warnings);
  await print(flags.json ? jsonReport({ ...line, ...recorded, warnings }) : `${visible(summary)}\n`);
}

export function define(command: Command): void {
  command
    .argument("<file...>", "the results; several files are shards of one run")
    .option("--commit <ref>", "the commit that was measured (default: HEAD)")
    .option("--date <date>", "when it was measured (default: the results' own date, or now)")
    .option("--shard <i/n>", "these results are one of n shards, all of which must report", shard)
    .option("--json", "print what was recorded as JSON")
    .addHelpText("after", "\nExample:\n  pacegate record results.csv --store git:pacegate-data --machine h100")
    .action(run);
  addStoreFlags(command);
  addReadFlags(command);
}
