import type { Command } from "commander";
import { withoutStoreCredentials } from "../../ci/credentials.js";
import { INTERRUPTED } from "../../gate/running/run.js";
import { shortCommit } from "../../model/history.js";
import { jsonDocument } from "../../model/text/output.js";
import { capitalised, plural } from "../../model/text/words.js";
import type { Measuring } from "../../triage/bisect.js";
import { MOST_A_DAY } from "../../triage/news.js";
import { type Triage, type TriageOptions, triage } from "../../triage/triage.js";
import { addBranchFlag, addHistoryFlags, moment, type ProjectFlags, seconds } from "../flags.js";
import type { Terminal } from "../terminal.js";

type Flags = Pick<ProjectFlags, "store" | "suite" | "machine" | "base" | "config"> &
  Omit<TriageOptions, "measuring"> & { json?: boolean };

const VERBS = { opened: "open an issue", edited: "edit", closed: "close", reopened: "reopen" };

const HELD = {
  unconfirmed: "waiting for more runs to confirm them",
  limit: `waiting, since a day gets at most ${MOST_A_DAY} new issues`,
  old: "too old for a new issue; --since reaches further back",
};
const MOST_HELD = 5;

const indented = (text: string) => text.split("\n").map((line) => line && `    ${line}`);

function plannedLines({ issues, messages, bisects }: Triage): string[] {
  return [
    ...issues.flatMap(({ action, url, title, body, labels = [], assignees = [] }) => [
      `Would ${VERBS[action]}${url && ` ${url}`}: ${title}`,
      ...(labels.length > 0 ? [`  labels: ${labels.join(", ")}`] : []),
      ...(assignees.length > 0 ? [`  assigned to: ${assignees.join(", ")}`] : []),
      ...indented(body),
      "",
    ]),
    ...messages.flatMap(({ webhook, text }) => [`Would send to ${webhook}:`, ...indented(text), ""]),
    ...bisects.map(({ good, bad }) => `Would bisect ${shortCommit(good)}..${shortCommit(bad)}.`),
  ];
}

function doneLines({ issues, messages, bisects }: Triage): string[] {
  return [
    ...issues.map(({ action, url, title }) => `${capitalised(action)} ${url}: ${title}`),
    ...messages.map(({ webhook, issue }) => `Notified ${webhook} of issue ${issue}.`),
    ...bisects.map(({ issue, good, bad, commit }) =>
      commit
        ? `Bisected issue ${issue}: ${shortCommit(commit)} is the first slow commit.`
        : `The bisect of issue ${issue} has found no commit in ${shortCommit(good)}..${shortCommit(bad)}. The issue says how far it got.`,
    ),
  ];
}

function heldLines({ held }: Triage): string[] {
  return Object.entries(HELD).flatMap(([why, words]) => {
    const these = held.filter((one) => one.why === why);
    const titles = these.slice(0, MOST_HELD).map(({ commit, title }) => `  ${shortCommit(commit)} ${title}`);
    const more = these.length > titles.length ? [`  and ${these.length - titles.length} more, which --json lists`] : [];
    return these.length > 0 ? [`${capitalised(words)}:`, ...titles, ...more] : [];
  });
}

export async function runTriage(terminal: Terminal, { budget, since, dryRun, json, ...flags }: Flags): Promise<void> {
  const running = budget === undefined ? undefined : terminal.interruptible();
  const done = await terminal.project(
    flags,
    (project) => {
      const env = withoutStoreCredentials(terminal.env, project.storeAddress);
      const measuring: Measuring = ({ signal, onProgress }, work) =>
        terminal.project({ ...flags, suite: undefined }, work, {
          ...running,
          env,
          signal,
          onProgress(event) {
            running?.onProgress?.(event);
            onProgress(event);
          },
        });
      return triage(project, { budget, since, dryRun, measuring });
    },
    running,
  );
  const total = `${plural(done.open, "issue")} ${dryRun ? "would be" : done.open === 1 ? "is" : "are"} open.`;
  if (json) await terminal.print(jsonDocument(done));
  else await terminal.say(...(dryRun ? plannedLines : doneLines)(done), ...heldLines(done), total);
  for (const error of done.errors) terminal.complain(error);
  if (done.errors.length > 0) terminal.exitCode = 2;
  if (running?.signal?.aborted) terminal.exitCode = INTERRUPTED;
}

export function define(command: Command, terminal: Terminal): void {
  addBranchFlag(addHistoryFlags(command, "triage --budget 30m"))
    .option("--budget <time>", "the total time to spend on bisecting, such as 30m (default: do not bisect)", seconds)
    .option("--since <age>", "open issues only for what is newer: 14d or 2026-03-01 (default: about 30d)", moment)
    .option("--dry-run", "print the issues and messages, and send nothing")
    .option("--json", "print the result as JSON")
    .action((flags) => runTriage(terminal, flags));
}
