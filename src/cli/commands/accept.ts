import { existsSync } from "node:fs";
import type { Command } from "commander";
import { replaceFile } from "../../disk/whole-file.js";
import { foldRepeats } from "../../formats/repeats.js";
import { newGoldenFile } from "../../golden/own.js";
import { hasFigure, type Update, updatesOf } from "../../golden/update.js";
import { compare } from "../../judge/compare.js";
import type { Comparison } from "../../model/comparison.js";
import { PacegateError } from "../../model/error.js";
import type { ReadOptions } from "../../model/options.js";
import type { Policy } from "../../model/policy.js";
import { flawOf, type Run } from "../../model/run.js";
import { listed, plural, quoted } from "../../model/words.js";
import { countsOf } from "../../reports/comparison/wording.js";
import { visible } from "../../reports/escape.js";
import { addGoldenFlags, addJudgeFlags, addReadFlags, type JudgeFlags, type ReadFlags, settingsOf } from "../flags.js";
import { editGolden } from "../golden.js";
import { readCurrent } from "../inputs.js";
import { print, warn } from "../output.js";
import { readSides } from "../sides.js";

type Flags = ReadFlags & JudgeFlags & { only?: string[] };

interface Job {
  file: string;
  paths: string[];
  flags: Flags;
  options: ReadOptions;
  policy: Policy;
}

function failuresIn({ rows }: Comparison): string | undefined {
  const failed = rows.filter((row) => row.verdict === "failed" || (row.verdict === "added" && !hasFigure(row)));
  const names = failed.map(({ benchmark, metric }) => `${quoted(benchmark)} (${metric})`);
  const cause = `${plural(failed.length, "row")} failed or gave no figure, and cannot be accepted: ${listed(names)}`;
  return failed[0] && `${cause}. The first: ${failed[0].reason}. Mend the run, and accept its results.`;
}

/** With nothing else to accept, exit code 0 would say that the file now fits the results. */
function reportTrouble(comparison: Comparison, runs: Run[], updates: Update[], file: string): void {
  const [failures, flaw] = [failuresIn(comparison), flawOf(runs)];
  if (failures && updates.length === 0) throw new PacegateError(failures, { file });
  if (failures) warn([failures]);
  if (flaw && updates.length > 0) warn([`${flaw}. Check that this run is fit to be the baseline.`]);
}

async function create({ file, paths, flags, options, policy }: Job): Promise<string> {
  const { runs, warnings } = await readCurrent(paths, flags.rerun, options);
  const comparison = compare({ baseline: [], current: runs, policy });
  const run = foldRepeats(runs);
  const updates = updatesOf(comparison, run, flags.only);
  warn(warnings);
  reportTrouble(comparison, runs, updates, file);
  if (updates.length === 0) {
    throw new PacegateError(
      `nothing to accept: ${listed(paths)} has no gated figure${flags.only ? " that --only selects" : ""}. \`pacegate read\` shows its figures.`,
      { file },
    );
  }
  if (/\.[ct]sv$/i.test(file)) warn([`${file} is written as JSON, whatever its name.`]);
  replaceFile(file, newGoldenFile(updates, run));
  return `Wrote ${file} with ${plural(updates.length, "measurement")}.`;
}

async function update({ file, paths, flags, options, policy }: Job): Promise<string> {
  const sides = await readSides(file, paths, flags.rerun, options, policy, "accept");
  const comparison = compare({ ...sides, policy });
  const { updates, after } = editGolden(file, sides, comparison, flags.only);
  warn(sides.warnings);
  if (comparison.noVerdict) throw new PacegateError(comparison.noVerdict, { file });
  reportTrouble(comparison, sides.current, updates, file);
  const removals = updates.filter(({ row }) => row.verdict === "removed").length;
  if (removals > 0 && removals === updates.length && removals === sides.baseline[0]?.measurements.length) {
    const cause = "the results hold none of its figures, so it would be left with none";
    throw new PacegateError(`${cause}. Check that these are the right results, and --machine.`, { file });
  }
  if (updates.length === 0)
    return `${file} is left as it is: ${flags.only ? "--only selects no row that moved" : "nothing to accept"}.`;
  replaceFile(file, after);
  return `Updated ${file}: ${countsOf({ rows: updates.map(({ row }: Update) => row) })}.`;
}

async function run(file: string, paths: string[], flags: Flags): Promise<void> {
  const job = { file, paths, flags, ...(await settingsOf(flags)) };
  await print(`${visible(await (existsSync(file) ? update(job) : create(job)))}\n`);
}

export function define(command: Command): void {
  command
    .argument("<baseline>", "the golden file; one that does not exist is written")
    .argument("<current...>", "the results to take into it")
    .addHelpText("after", "\nExample:\n  pacegate accept perf/golden.json results.csv --only improved")
    .action(run);
  addGoldenFlags(command);
  addJudgeFlags(command);
  addReadFlags(command);
}
