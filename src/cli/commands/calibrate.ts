import { existsSync, statSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { type WrittenLimits, writeLimits } from "../../golden/limits.js";
import type { LineHistory } from "../../history/lines.js";
import { calibrate, DEFAULT_LAST } from "../../judge/calibration/calibrate.js";
import type { LineCalibration } from "../../model/calibration.js";
import { PacegateError } from "../../model/error.js";
import { describeLine } from "../../model/history.js";
import type { Policy } from "../../model/policy.js";
import { listed, plural, quoted } from "../../model/words.js";
import { inertJson, visible } from "../../reports/escape.js";
import { calibrationLines } from "../../reports/history/calibration.js";
import { addJudgeFlags, type JudgeFlags, policyOf } from "../flags.js";
import { addBaseFlag, addHistoryFlags, type HistoryFlags, printLines, readHistory } from "../history/shared.js";
import { progressLine, warn } from "../output.js";

type Flags = HistoryFlags & JudgeFlags & { last?: number; golden?: string };

function commitCount(written: string): number {
  if (!/^[1-9]\d{0,8}$/.test(written.trim())) throw new InvalidArgumentError("Write a number of commits, such as 200.");
  return Number(written);
}

/** Before the replay, which may take a while. */
async function checkGolden(file: string, lines: LineHistory[]): Promise<void> {
  const refusal = (message: string) => new PacegateError(message, { file });
  if (lines.length > 1) {
    const held = listed(lines.map(describeLine));
    throw refusal(`a golden file is for one suite on one machine. Choose with --suite and --machine from ${held}.`);
  }
  if (!existsSync(file)) return;
  if (!statSync(file).isFile()) throw refusal("this is not a file. Name a golden file, or a new one.");
  const { read } = await import("../../formats/read.js");
  const { golden, sources } = await read([file], { machine: lines[0]?.machine });
  if (!golden || sources[0]?.format !== "pacegate") {
    throw refusal("limits go only into pacegate's own golden file. Name a new file, and --golden writes one.");
  }
}

function calibrateLine({ runs, ...line }: LineHistory, policy: Policy, last?: number): LineCalibration {
  const onProgress = (done: number, total: number) =>
    progressLine(`Replaying ${describeLine(line)}: commit ${done + 1} of ${total}`);
  try {
    return { ...line, ...calibrate({ runs, policy, last, onProgress }) };
  } finally {
    progressLine();
  }
}

function describeLimits({ file, created, limits }: WrittenLimits): string {
  const what = plural(limits, "limit");
  return visible(created ? `Wrote ${file} with today's levels and ${what}.` : `Wrote ${what} into ${file}.`);
}

async function run(flags: Flags): Promise<void> {
  const { lines, warnings, store, config } = await readHistory(flags);
  const newest = lines[0]?.runs.at(-1);
  if (!newest) {
    const advice = "`pacegate record` stores one, and `pacegate import` brings in a history.";
    throw new PacegateError(`${store.location} has no runs of the base branch to replay. ${advice}`);
  }
  if (flags.golden) await checkGolden(flags.golden, lines);
  const policy = policyOf(flags, config);
  const calibrations = lines.map((line) => calibrateLine(line, policy, flags.last));
  const golden = flags.golden ? writeLimits(flags.golden, calibrations[0]?.benchmarks ?? [], newest) : undefined;
  if (golden?.unmeasured.length) {
    const names = golden.unmeasured.map(({ benchmark }) => quoted(benchmark));
    warn([`no limit is written for ${plural(names.length, "line")} with no learned noise: ${listed(names)}.`]);
  }
  if (flags.json) return printLines([inertJson({ version: 1, lines: calibrations, golden, warnings })]);
  const reports = await Promise.all(
    calibrations.map(async (line) => (await calibrationLines(line, flags.all)).join("\n")),
  );
  await printLines([[...reports, ...(golden ? [describeLimits(golden)] : [])].join("\n\n")]);
}

export function define(command: Command): void {
  addBaseFlag(addHistoryFlags(command, "calibrate --store git:pacegate-data --machine h100"))
    .option("--last <n>", `replay the newest n commits (default: ${DEFAULT_LAST})`, commitCount)
    .option("--golden <file>", "write limits from the measured noise into this golden file, or a new one")
    .option("--all", "list every alarm and benchmark")
    .option("--json", "print the result as JSON")
    .action(run);
  addJudgeFlags(command, { rerun: false });
}
