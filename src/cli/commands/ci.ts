import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { readEvent } from "../../ci/event.js";
import { judge } from "../../ci/judge.js";
import { plan } from "../../ci/plan.js";
import { artifactName } from "../../ci/results.js";
import { type CiFlags, type Session, setOutputs } from "../../ci/session.js";
import type { Job } from "../../ci/types.js";
import { parseShard } from "../../model/shard.js";
import { COMMENT_MODES } from "../../model/suite.js";
import { addJudgeFlags, addReadFlags, type JudgeFlags, type ReadFlags, settingsOf } from "../flags.js";
import { print, tell } from "../output.js";
import { addBaseFlags, addStoreFlags } from "../store.js";
import { outOption, saveReports } from "../verdict.js";
import { run } from "./run.js";

type Flags = CiFlags & ReadFlags & JudgeFlags & { out?: string[] };

function json(holds: (value: Record<string, unknown>) => boolean): (written: string) => unknown {
  return (written) => {
    try {
      const value = JSON.parse(written);
      if (holds(value)) return value;
    } catch {
      // The same advice serves.
    }
    throw new InvalidArgumentError("Pass the JSON that the earlier job gave, as it is.");
  };
}

function reason(written: string): string {
  if (written.trim() === "") throw new InvalidArgumentError("Say why.");
  return written;
}

async function sessionOf(flags: Flags): Promise<Session> {
  return {
    event: await readEvent(),
    flags,
    ...(await settingsOf(flags)),
    tell,
    print,
    save: (report) => saveReports(report, flags.out),
  };
}

async function runJudge(paths: string[], flags: Flags): Promise<void> {
  const session = await sessionOf(flags);
  if (session.event.kind === "comment" && !flags.plan) await plan(session);
  else process.exitCode = await judge(session, paths);
}

async function runMeasure({ job, output, config }: Flags & { job: Job }): Promise<void> {
  const logs = join(output, "results");
  setOutputs({ artifact: artifactName(job, Number(process.env.GITHUB_RUN_ATTEMPT ?? 1)), results: logs });
  const { failFast, verbose, buildOnly: setupOnly } = job;
  await run([job.suite], {
    config,
    logs,
    failFast,
    verbose,
    setupOnly,
    shard: job.shard ? parseShard(job.shard) : undefined,
  });
}

export function define(ci: Command): void {
  const stage = (name: string, description: string, example: string) =>
    ci
      .command(name, { isDefault: name === "judge" })
      .description(description)
      .addHelpText("after", `\nExample:\n  pacegate ci ${example}`)
      .option(
        "--output <folder>",
        "where reports and results go",
        join(process.env.RUNNER_TEMP ?? tmpdir(), "pacegate"),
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
    .option(
      "--plan <json>",
      "the output of `ci plan`",
      json(({ suites }) => Array.isArray(suites)),
    )
    .option(
      "--jobs <json>",
      "the jobs that measured: toJSON(needs)",
      json((jobs) => typeof jobs === "object" && jobs !== null),
    )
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
    .action(runJudge);
  addStoreFlags(judging);
  addBaseFlags(judging);
  addJudgeFlags(judging, { rerun: false });
  addReadFlags(judging);

  stage("plan", "choose the jobs for this event, or obey a comment", "plan")
    .addOption(expect())
    .option("--config <file>", "use this in place of the nearest pacegate.yml")
    .action(async (flags) => plan(await sessionOf(flags)));
  stage("measure", "run one of the planned jobs", 'measure --job "$JOB"')
    .requiredOption(
      "--job <json>",
      "an entry of `ci plan`'s jobs",
      json(({ suite, role }) => typeof suite === "string" && typeof role === "string"),
    )
    .option("--config <file>", "use this in place of the nearest pacegate.yml")
    .action(runMeasure);
}
