import type { Command } from "commander";
import { type CalibrateOptions, calibrate } from "../../gate/history/history.js";
import { DEFAULT_LAST } from "../../model/analyses/calibration.js";
import { inertJson } from "../../model/text/output.js";
import { plural } from "../../model/text/words.js";
import { calibrationLines } from "../../reports/history/calibration.js";
import { addBranchFlag, addHistoryFlags, addJudgeFlags, type ProjectFlags, whole } from "../flags.js";
import type { Terminal } from "../terminal.js";

type Flags = ProjectFlags & CalibrateOptions & { json?: boolean; all?: boolean };

async function run(terminal: Terminal, flags: Flags): Promise<void> {
  const { lines, golden, warnings } = await terminal.project(flags, (project) => calibrate(project, flags));
  if (flags.json) return terminal.print(`${inertJson({ version: 1, lines, golden, warnings })}\n`);
  const reports = await Promise.all(lines.map(async (line) => (await calibrationLines(line, flags.all)).join("\n")));
  await terminal.print(`${reports.join("\n\n")}\n`);
  if (!golden) return;
  const what = plural(golden.limits, "limit");
  await terminal.say(
    "",
    golden.created ? `Wrote ${golden.file} with today's levels and ${what}.` : `Wrote ${what} into ${golden.file}.`,
  );
}

export function define(command: Command, terminal: Terminal): void {
  addBranchFlag(addHistoryFlags(command, "calibrate --store git:pacegate-data --machine h100"))
    .option("--last <n>", `replay the newest n commits (default: up to ${DEFAULT_LAST})`, whole(1))
    .option("--golden <file>", "write limits that fit the measured noise into this golden file, creating it if needed")
    .option("--all", "list every alarm and benchmark")
    .option("--json", "print the result as JSON")
    .action((flags) => run(terminal, flags));
  addJudgeFlags(command, terminal, { rerun: false });
}
