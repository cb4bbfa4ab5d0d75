import type { Command } from "commander";
import { compare } from "../../judge/compare.js";
import type { Comparison } from "../../model/comparison.js";
import { PacegateError } from "../../model/error.js";
import { listed } from "../../model/words.js";
import { addGoldenFlags, addJudgeFlags, addReadFlags, type JudgeFlags, type ReadFlags, settingsOf } from "../flags.js";
import { readSides, type Sides } from "../sides.js";
import { addReportFlags, conclude, type ReportFlags } from "../verdict.js";

type Flags = ReadFlags & JudgeFlags & ReportFlags & { patch?: string | false; only?: string[] };

/** The path of the patch, if one was written. */
async function patchFor(
  file: string,
  currentPaths: string[],
  sides: Sides,
  comparison: Comparison,
  flags: Flags,
): Promise<string | undefined> {
  const usual =
    flags.patch === undefined && sides.sources[0]?.format === "tensorrt-llm" && comparison.outcome === "fail";
  if (comparison.noVerdict || !(flags.patch || usual)) return undefined;
  const { besideResults, editGolden, writePatch } = await import("../golden.js");
  const path = flags.patch || besideResults(currentPaths);
  try {
    if (writePatch(path, file, editGolden(file, sides, comparison, flags.only))) return path;
    if (flags.patch) sides.warnings.push(`no figure is to change, so ${path} is not written.`);
  } catch (error) {
    // A patch that nobody asked for must not cost the verdict.
    if (flags.patch || !(error instanceof PacegateError)) throw error;
    sides.warnings.push(`no patch: ${error.message}`);
  }
  return undefined;
}

async function run(baselinePath: string, currentPaths: string[], flags: Flags): Promise<void> {
  const { config, options, policy } = await settingsOf(flags);
  const sides = await readSides(baselinePath, currentPaths, flags.rerun, options, policy);
  const { baseline, current, warnings } = sides;
  const comparison = compare({ baseline, current, policy });
  if (currentPaths.length > 1 && comparison.noVerdict?.startsWith("no benchmark in common")) {
    warnings.push(
      `only ${baselinePath} is the baseline. Give a baseline of several files as a folder or a quoted glob.`,
    );
  }
  const patch = await patchFor(baselinePath, currentPaths, sides, comparison, flags);
  const labels = { baseline: baselinePath, current: listed([...currentPaths, ...(flags.rerun ?? [])], 3) };
  await conclude(
    { comparison: patch ? { ...comparison, patch } : comparison, baseline, current, labels },
    { flags, config, warnings },
  );
}

export function define(command: Command): void {
  command
    .argument("<baseline>", "results or a golden file: a file, folder, glob or - for standard input")
    .argument("<current...>", "the results to judge; several files are shards of one run")
    .addHelpText("after", "\nExample:\n  pacegate compare main.csv branch.csv --fail 10% --out report.md")
    .action(run);
  addJudgeFlags(command);
  addReportFlags(command);
  addGoldenFlags(command);
  command
    .option("--patch <file>", "write a patch that updates the golden file")
    .option("--no-patch", "do not write perf_patch.patch when TensorRT-LLM's check fails");
  addReadFlags(command);
}
