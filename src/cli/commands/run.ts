import { type Command, Option } from "commander";
import { planCases } from "../../gate/running/cases.js";
import { type RunOptions, run } from "../../gate/running/run.js";
import { withOwnKeys } from "../../model/environment.js";
import { PacegateError } from "../../model/error.js";
import { PAIRED_MODES } from "../../model/suite.js";
import { jsonDocument } from "../../model/text/output.js";
import { runReport } from "../../reports/run.js";
import {
  addBaseFlags,
  addJudgeFlags,
  addReadFlags,
  addRunFlags,
  addStoreFlags,
  type ProjectFlags,
  shard,
  suitesAndCommand,
} from "../flags.js";
import { addReportFlags, type ReportFlags, showJudgement } from "../output.js";
import type { Terminal } from "../terminal.js";

type Flags = ProjectFlags & RunOptions & ReportFlags & { list?: boolean; verbose?: boolean };

async function list(terminal: Terminal, flags: Flags): Promise<void> {
  const plan = await terminal.project(flags, async (project) => planCases(project, flags));
  const cases = plan.cases.map(({ name, suiteName, params, suite: { tags = [] } }) => ({
    name,
    suite: suiteName,
    params,
    tags,
  }));
  if (flags.json) return terminal.print(jsonDocument({ cases }));
  return terminal.say(...cases.map(({ name, tags }) => (tags.length > 0 ? `${name}  [${tags.join(", ")}]` : name)));
}

export async function runAndShow(terminal: Terminal, flags: Flags): Promise<void> {
  const judging = flags.check || flags.against;
  if (!judging && flags.out?.some((path) => !/\.json$/i.test(path))) {
    throw new PacegateError("without --check or --against there is no comparison to report. --out takes a .json file.");
  }
  if (flags.paired && !judging) throw new PacegateError("--paired has no effect without --check. Add --check.");
  terminal.verbose = Boolean(flags.verbose);
  const result = await terminal.project(flags, (project) => run(project, flags), terminal.interruptible());
  if (result.judgement) await showJudgement(terminal, result.judgement, flags);
  else if (!flags.against) {
    const document = { ...result.run, warnings: result.warnings };
    terminal.warn(result.warnings);
    for (const path of judging ? [] : (flags.out ?? [])) await terminal.save(path, jsonDocument(withOwnKeys(document)));
    await terminal.print(
      flags.json ? jsonDocument(withOwnKeys(document)) : await runReport({ ...document, sources: [] }, flags.all),
    );
  }
  terminal.exitCode = result.exitCode;
}

export function define(command: Command, terminal: Terminal): void {
  command
    .usage("[options] [suite...] [-- COMMAND]")
    .argument(
      "[suite...]",
      "the suites of pacegate.yml to run (default: all); a command to measure can follow -- instead",
    )
    .addHelpText(
      "after",
      "\nExamples:\n  pacegate run train --check\n  pacegate run --against main --setup make -- ./bench",
    )
    .action((operands: string[], flags: Flags) =>
      (flags.list ? list : runAndShow)(terminal, { ...flags, ...suitesAndCommand(operands, terminal) }),
    );
  addRunFlags(command, "how long a race may take: a time, or a multiple of one run, such as 3x (default: 6x)");
  command
    .option("--list", "list the cases, and run nothing")
    .option("--shard <i/n>", "split the cases into n shards, and run only shard i", shard)
    .addOption(
      new Option("--resume", "continue an interrupted run, and keep the cases that it finished").conflicts([
        "against",
        "setupOnly",
      ]),
    )
    .option("--fail-fast", "stop at the first case that fails")
    .addOption(
      new Option("--setup-only", "run the setup commands, and measure nothing").conflicts([
        "check",
        "record",
        "against",
      ]),
    )
    .option("--verbose", "print each case's log when it ends")
    .option("--record", "record the results in the history")
    .option("--check", "judge the results against their golden files or the history, or by a race")
    .addOption(
      new Option(
        "--paired <when>",
        "when --check races this commit against its base; doubt, the default, races only if the baseline cannot decide",
      ).choices(PAIRED_MODES),
    )
    .addOption(
      new Option(
        "--against <ref>",
        "race the work tree against this commit: measure both in turn on this machine",
      ).conflicts(["check", "record", "repeat"]),
    );
  addStoreFlags(command);
  addBaseFlags(command);
  command.option("--commit <ref>", "the commit that is being measured (default: HEAD)");
  addJudgeFlags(command, terminal, { rerun: false });
  addReportFlags(command);
  addReadFlags(command);
}
