import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { StageCall } from "../../action/inputs.js";
import { obey } from "../../bot/obey.js";
import { closeCheck, configForClosing, judgeEvent } from "../../ci/ci.js";
import { withJobToken, withoutStoreCredentials } from "../../ci/credentials.js";
import { readEvent } from "../../ci/event.js";
import { addToSummary, setOutputs } from "../../ci/job-log.js";
import { parseJob, parseNeeds, parsePlan, parseSuites } from "../../ci/jobs.js";
import { noVerdictBlocks } from "../../ci/markdown.js";
import { runEvent } from "../../ci/one-job.js";
import { planFor, publishPlan } from "../../ci/plan.js";
import { artifactName } from "../../ci/results.js";
import { removeTemporary, temporaryFolder } from "../../disk/temporary.js";
import type { Project } from "../../gate/project.js";
import { PacegateError } from "../../model/error.js";
import { parseShard } from "../../model/shard.js";
import { COMMENT_MODES } from "../../model/suite.js";
import { addBaseFlags, addJudgeFlags, addReadFlags, addStoreFlags, argument, configOption } from "../flags.js";
import { outOption } from "../output.js";
import type { Terminal } from "../terminal.js";
import { runAndShow } from "./run.js";

async function runInOneJob(terminal: Terminal, { config, settings, options }: StageCall, output: string) {
  const running = terminal.interruptible();
  const named = await terminal.project({ ...settings, config }, async ({ storeAddress }) => storeAddress, running);
  // A race needs no history, so without a store the job gets an empty one.
  const store = named ?? temporaryFolder("pacegate-store-");
  const flags = { ...settings, config, store: named === undefined ? store : settings.store };
  const env = withoutStoreCredentials(terminal.env, store);
  try {
    await terminal.project(
      flags,
      async (project) => {
        const event = await readEvent(project, { check: false });
        if (event.kind === "main" && named === undefined) return terminal.tell("There is no store to record in.");
        const work = (measuring: Project) => runEvent([project, measuring], event, terminal, { ...options, output });
        terminal.exitCode = await terminal.project(flags, work, { ...running, env });
      },
      { runsCode: true },
    );
  } finally {
    if (named === undefined) removeTemporary(store);
  }
}

async function close(terminal: Terminal, { stage, config, options }: StageCall, error?: string): Promise<void> {
  const work = async (project: Project) =>
    closeCheck(await readEvent(project, stage === "run" ? { check: false } : options), options.plan, error);
  await terminal.project({}, work, { config: await configForClosing(terminal.host.cwd, config) });
}

/** Runs one stage, for this command or for an action. `folder` is where reports and results go. */
export async function runStage(terminal: Terminal, call: StageCall, folder: string): Promise<void> {
  const { stage, config, settings, options } = call;
  const [output, { job, plan }] = [resolve(terminal.host.cwd, folder), options];
  if (stage !== "judge") terminal.env = withJobToken(terminal.env);
  if (stage === "measure" && job) {
    const { suite, shard, race, failFast, verbose, buildOnly: setupOnly } = job;
    const logs = join(output, "results");
    setOutputs(terminal, { artifact: artifactName(job, Number(terminal.env.GITHUB_RUN_ATTEMPT ?? 1)), results: logs });
    const part = shard ? parseShard(shard) : undefined;
    return runAndShow(terminal, { config, suites: [suite], race, logs, failFast, verbose, setupOnly, shard: part });
  }
  if (stage === "close") return close(terminal, call);
  let opened = false;
  try {
    if (stage === "run") return await runInOneJob(terminal, call, output);
    await terminal.project({ ...settings, config }, async (project) => {
      opened = true;
      const event = await readEvent(project, options);
      if (stage === "plan" || (event.kind === "comment" && !plan)) {
        const planned = await (event.kind === "comment" ? obey : planFor)(project, event, options);
        publishPlan(project, event, terminal, planned);
      } else terminal.exitCode = await judgeEvent(project, event, terminal, { ...options, output });
    });
  } catch (error) {
    // A mistake in the config must not leave the required check absent. It is the error to show, whatever else fails.
    if (error instanceof PacegateError && (!opened || stage === "plan")) {
      if (options.summary !== false) addToSummary(terminal, noVerdictBlocks(error.message).join("\n\n"));
      await close(terminal, call, error.message).catch(() => undefined);
    }
    throw error;
  }
}

function reason(written: string): string {
  if (written.trim() === "") throw new InvalidArgumentError("Give a reason, such as 'only docs changed'.");
  return written;
}

export function define(ci: Command, terminal: Terminal): void {
  const run = (
    stage: StageCall["stage"],
    flags: StageCall["options"] & { config?: string; output?: string },
    files: string[] = [],
  ) =>
    runStage(
      terminal,
      { stage, config: flags.config, settings: flags as StageCall["settings"], options: { ...flags, files } },
      flags.output ?? join(terminal.env.RUNNER_TEMP ?? tmpdir(), "pacegate"),
    );
  const stage = (name: string, description: string, example: string) =>
    ci
      .command(name, { isDefault: name === "judge" })
      .description(description)
      .addHelpText("after", `\nExample:\n  pacegate ci ${example}`)
      .option("--output <folder>", "the folder for reports and results (default: pacegate in the temporary folder)");
  const plan = () => new Option("--plan <json>", "the output of `ci plan`").argParser(argument(parsePlan));
  const expect = () =>
    new Option(
      "--expect <suites>",
      "the suites that must report before the check can pass (default: those in the config)",
    ).argParser(argument(parseSuites));
  const comment = () =>
    new Option(
      "--comment <when>",
      "when to comment on the pull request: always, which is the default, only if a row moved, or never",
    ).choices(COMMENT_MODES);
  ci.addHelpText(
    "after",
    "\n`pacegate ci judge --help` lists the flags of the default command.\n\nExample:\n  pacegate ci results.json --store git:pacegate-data",
  );

  const judging = stage(
    "judge",
    "judge and report results, and record them on the default branch (the default)",
    "--skip 'only docs changed'",
  )
    .argument("[file...]", "the results (default: the run's pacegate-results-* artifacts)")
    .addOption(plan())
    .option("--jobs <json>", "the status of the jobs that measured, as toJSON(needs) gives it", argument(parseNeeds))
    .option(
      "--second-run",
      "declare that the workflow runs the `again` jobs, so that an uncertain outcome waits for their repeat",
    )
    .option("--skip <reason>", "complete the check without measuring, and show this reason", reason)
    .addOption(comment())
    .option("--cc <users>", "the users to mention when the gate fails, such as @USER,@ORG/TEAM")
    .option("--golden <file>", "judge against this golden file instead of the history")
    .addOption(expect())
    .addOption(outOption())
    .option("--no-record", "do not record on the default branch")
    .option("--no-check", "do not create a check run")
    .option("--no-summary", "do not write a step summary")
    .action((files, flags) => run("judge", flags, files));
  addStoreFlags(judging);
  addBaseFlags(judging);
  addJudgeFlags(judging, terminal, { rerun: false });
  addReadFlags(judging);

  stage("run", "measure, judge, report and record, all in this job", "run --out report.xml")
    .addOption(comment())
    .addOption(expect())
    .addOption(outOption())
    .addOption(configOption())
    .option("--store <store>", "where the history is kept (default: the store in the config, or none)")
    .option("--machine <name>", "this machine's name in the history")
    .action((flags) => run("run", flags));
  stage("close", "complete the check of a workflow run that was cancelled", "close")
    .addOption(plan())
    .addOption(configOption())
    .action((flags) => run("close", flags));
  stage("plan", "choose the jobs for this event, or carry out a command in a comment", "plan")
    .addOption(expect())
    .option("--no-check", "do not create a check run, because the job that runs `ci run` is itself the required check")
    .addOption(configOption())
    .action((flags) => run("plan", flags));
  stage("measure", "run one of the planned jobs", 'measure --job "$JOB"')
    .requiredOption("--job <json>", "one of the jobs that `ci plan` lists", argument(parseJob))
    .addOption(configOption())
    .action((flags) => run("measure", flags));
}
