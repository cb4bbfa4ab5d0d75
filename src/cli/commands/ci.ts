import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { StageCall } from "../../action/inputs.js";
import { obey } from "../../bot/obey.js";
import { judgeEvent } from "../../ci/ci.js";
import { readEvent } from "../../ci/event.js";
import { setOutputs } from "../../ci/job-log.js";
import { parseJob, parseNeeds, parsePlan } from "../../ci/jobs.js";
import { planFor, publishPlan } from "../../ci/plan.js";
import { artifactName } from "../../ci/results.js";
import { parseShard } from "../../model/shard.js";
import { COMMENT_MODES } from "../../model/suite.js";
import { addBaseFlags, addJudgeFlags, addReadFlags, addStoreFlags, argument, configOption } from "../flags.js";
import { outOption } from "../judgement.js";
import type { Terminal } from "../terminal.js";
import { runAndShow } from "./run.js";

/** Runs one stage, for this command or for an action. `folder` is where reports and results go. */
export async function runStage(
  terminal: Terminal,
  { stage, config, settings, options }: StageCall,
  folder: string,
): Promise<void> {
  const [output, { job, plan, expect }] = [resolve(terminal.host.cwd, folder), options];
  if (stage === "measure" && job) {
    const { suite, shard, race, failFast, verbose, buildOnly: setupOnly } = job;
    const logs = join(output, "results");
    setOutputs(terminal, { artifact: artifactName(job, Number(terminal.env.GITHUB_RUN_ATTEMPT ?? 1)), results: logs });
    return runAndShow(terminal, {
      config,
      suites: [suite],
      race,
      logs,
      failFast,
      verbose,
      setupOnly,
      shard: shard ? parseShard(shard) : undefined,
    });
  }
  await terminal.project({ ...settings, config }, async (project) => {
    const event = await readEvent(project, options);
    if (stage === "plan" || (event.kind === "comment" && !plan)) {
      publishPlan(project, event, terminal, await (event.kind === "comment" ? obey : planFor)(project, event, expect));
    } else terminal.exitCode = await judgeEvent(project, event, terminal, { ...options, output });
  });
}

function reason(written: string): string {
  if (written.trim() === "") throw new InvalidArgumentError("Say why.");
  return written;
}

export function define(ci: Command, terminal: Terminal): void {
  const run = (
    stage: StageCall["stage"],
    flags: StageCall["options"] & { config?: string; output: string },
    files: string[] = [],
  ) =>
    runStage(
      terminal,
      { stage, config: flags.config, settings: flags as StageCall["settings"], options: { ...flags, files } },
      flags.output,
    );
  const stage = (name: string, description: string, example: string) =>
    ci
      .command(name, { isDefault: name === "judge" })
      .description(description)
      .addHelpText("after", `\nExample:\n  pacegate ci ${example}`)
      .option(
        "--output <folder>",
        "where reports and results go",
        join(terminal.env.RUNNER_TEMP ?? tmpdir(), "pacegate"),
      );
  const expect = () =>
    new Option("--expect <suites>", "the suites that the check waits for (default: the config's)").argParser((names) =>
      names.split(",").map((name) => name.trim()),
    );
  ci.addHelpText(
    "after",
    "\n`pacegate ci judge --help` gives the flags.\n\nExample:\n  pacegate ci results.json --store git:pacegate-data",
  );

  const judging = stage(
    "judge",
    "judge, report, and on the default branch record (the default)",
    "--skip 'only docs changed'",
  )
    .argument("[file...]", "the results (default: the run's pacegate-results-* artifacts)")
    .option("--plan <json>", "the output of `ci plan`", argument(parsePlan))
    .option("--jobs <json>", "the jobs that measured: toJSON(needs)", argument(parseNeeds))
    .option("--second-run", "the workflow runs the `again` jobs, so a doubtful verdict waits for them")
    .option("--skip <reason>", "conclude the check without measuring", reason)
    .addOption(new Option("--comment <when>", "when to comment (default: always)").choices(COMMENT_MODES))
    .option("--cc <users>", "whom to mention when the gate fails: @a,@b")
    .option("--golden <file>", "judge against this file in place of the history")
    .addOption(expect())
    .addOption(outOption())
    .option("--no-record", "do not record on the default branch")
    .option("--no-check", "write no check run")
    .option("--no-summary", "write no step summary")
    .action((files, flags) => run("judge", flags, files));
  addStoreFlags(judging);
  addBaseFlags(judging);
  addJudgeFlags(judging, terminal, { rerun: false });
  addReadFlags(judging);

  stage("plan", "choose the jobs for this event, or obey a comment", "plan")
    .addOption(expect())
    .addOption(configOption())
    .action((flags) => run("plan", flags));
  stage("measure", "run one of the planned jobs", 'measure --job "$JOB"')
    .requiredOption("--job <json>", "an entry of `ci plan`'s jobs", argument(parseJob))
    .addOption(configOption())
    .action((flags) => run("measure", flags));
}
