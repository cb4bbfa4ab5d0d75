import type { Command } from "commander";
import { readRepeats } from "../../formats/read.js";
import { foldRepeats } from "../../formats/repeats.js";
import { compare } from "../../judge/compare.js";
import { PacegateError } from "../../model/error.js";
import { listed } from "../../model/words.js";
import { addJudgeFlags, addReadFlags, type JudgeFlags, type ReadFlags, settingsOf } from "../flags.js";
import { readCurrent } from "../inputs.js";
import { addReportFlags, conclude, type ReportFlags } from "../verdict.js";

type Flags = ReadFlags & JudgeFlags & ReportFlags;

async function run(baselinePath: string, currentPaths: string[], flags: Flags): Promise<void> {
  if ([baselinePath, ...currentPaths, ...(flags.rerun ?? [])].filter((path) => path === "-").length > 1) {
    throw new PacegateError("standard input can be read only once. Save one side to a file.");
  }
  const { config, options, policy } = await settingsOf(flags);
  // --env describes the machine of the results, and would hide a difference if it described both.
  const before = await readRepeats([baselinePath], { ...options, env: undefined });
  const after = await readCurrent(currentPaths, flags.rerun, options);
  const [baseline, current] = [[foldRepeats(before.runs)], after.runs];
  const comparison = compare({ baseline, current, policy });
  const labels = { baseline: baselinePath, current: listed(currentPaths, 3) };
  await conclude(
    { comparison, baseline, current, labels },
    { flags, config, warnings: [...before.warnings, ...after.warnings] },
  );
}

export function define(command: Command): void {
  command
    .argument("<baseline>", "a file, folder, glob or - for standard input")
    .argument("<current...>", "the results to judge; several files are shards of one run")
    .addHelpText("after", "\nExample:\n  pacegate compare main.csv branch.csv --fail 10% --out report.md")
    .action(run);
  addJudgeFlags(command);
  addReportFlags(command);
  addReadFlags(command);
}
