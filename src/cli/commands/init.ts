import { type Command, InvalidArgumentError, Option } from "commander";
import { copyProbe, DEFAULT_STORE, type InitOptions, init, PROBE } from "../../init/init.js";
import { listed } from "../../model/text/words.js";
import type { Terminal } from "../terminal.js";

function actionAddress(written: string): string {
  if (/^(\.\/[\w./-]*|\w[\w.-]*\/[\w./-]+@[\w./+-]+)$/.test(written)) return written;
  throw new InvalidArgumentError("Write OWNER/REPO@REF, or ./FOLDER for a copy in this repository.");
}

function labels(written: string): string[] {
  const parts = written.split(",").map((label) => label.trim());
  if (parts.every((label) => /^[^{}\p{Cc}]+$/u.test(label))) return parts;
  throw new InvalidArgumentError("Write a runner's labels, such as self-hosted,gpu.");
}

function probeOutcome(copied: boolean): string {
  return copied
    ? `Wrote ${PROBE}\n\nNext: from pacegate_probe import ExpertRecorder, barrier, measure, profiled, report\n`
    : `Skipped ${PROBE}, which exists\n\nNothing changed. To write it again, remove it first.\n`;
}

async function run(terminal: Terminal, options: InitOptions & { probe?: boolean }): Promise<void> {
  if (options.probe) return terminal.print(probeOutcome(copyProbe(terminal.host.cwd)));
  const { harnesses, written, skipped, added, next } = await init(terminal.host, options);
  const lines = [
    harnesses.length > 0 ? `Found ${listed(harnesses, 10)}.` : "Found no harness that pacegate knows.",
    ...written.map((path) => `Wrote ${path}`),
    ...(added ? [`Added "store: ${added.store}" to ${added.file}`] : []),
    ...skipped.map((path) => `Skipped ${path}, which exists`),
    "",
    next.length > 0 ? "Next:" : "Nothing changed. To write a file again, remove it first.",
    ...next.map((step, at) => `  ${at + 1}. ${step}`),
  ];
  await terminal.say(...lines);
}

export function define(command: Command, terminal: Terminal): void {
  command
    .option(
      "--store <store>",
      `where to keep the history: artifacts:NAME, git:BRANCH, s3://…, hf://datasets/… or postgres://… (default: ${DEFAULT_STORE}, or git:gh-pages if that branch has a data.js)`,
    )
    .option(
      "--runner <labels>",
      "the labels of the runner that measures, such as self-hosted,gpu (default: ubuntu-latest)",
      labels,
    )
    .option(
      "--action <address>",
      "use a published action, given as OWNER/REPO@REF (default: a copy in .github/pacegate)",
      actionAddress,
    )
    .option("--forks", "comment on pull requests from forks too")
    .option("--commands", "accept commands in comments, such as /pacegate run")
    .option("--triage", "open an issue for each regression on the default branch, in a nightly job")
    .option("--fleet", "measure in many jobs, for shards and several machines")
    .addOption(
      new Option("--gitlab", "write a GitLab job; this is the default if the remote is GitLab").conflicts([
        "action",
        "forks",
        "commands",
        "fleet",
      ]),
    )
    .addOption(
      new Option(
        "--probe",
        `copy ${PROBE}, which measures PyTorch models, into this folder, and write nothing else`,
      ).conflicts(["store", "runner", "action", "forks", "commands", "fleet", "gitlab", "triage"]),
    )
    .addHelpText("after", "\nExample:\n  pacegate init --fleet --runner self-hosted,gpu")
    .action((options) => run(terminal, options));
}
