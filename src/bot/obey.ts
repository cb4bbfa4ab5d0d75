// Handles a pull request's comment: checks its author and its commit, runs the command, and always replies.

import { type Event, githubOf } from "../ci/event.js";
import { expectedSuites, type Plan } from "../ci/jobs.js";
import { DEFAULT_PREFIX } from "../ci/names.js";
import { PullComment } from "../ci/state/comment.js";
import type { Pull } from "../forges/github.js";
import type { Project } from "../gate/project.js";
import { markdownCode } from "../reports/escape.js";
import { type Answer, kill, type Request, reusePipeline, run, skipOrWaive } from "./commands.js";
import { helpText } from "./options.js";
import { type Command, findCommands, Misuse, parseCommand, Refusal } from "./parse.js";

interface CommentEvent {
  action?: string;
  issue?: { number?: number; pull_request?: unknown };
  comment?: { body?: string | null; user?: { login?: string; type?: string } | null };
}

interface Comment {
  pull: number;
  by: string;
  lines: string[];
}

/** Returns a new comment's commands. Edits are ignored, since any writer can edit another user's comment. */
function commentOf({ payload }: Event, prefix: string): Comment | undefined {
  const { action, issue, comment } = payload as CommentEvent;
  const by = comment?.user?.login;
  if (action !== "created" || !issue?.pull_request || !issue.number) return undefined;
  if (!by || comment.user?.type === "Bot" || by.endsWith("[bot]")) return undefined;
  const lines = findCommands(comment.body ?? "", prefix);
  return lines.length > 0 ? { pull: issue.number, by, lines } : undefined;
}

/**
 * Requires a command on a fork's pull request to name the head commit. The event does not name one, and the fork's
 * author could push between the comment and this check.
 */
function checkCommit({ verb, commit }: Command, { open, head, base }: Pull): void {
  if (commit !== undefined && !head.commit.startsWith(commit)) {
    throw new Refusal(
      `The head commit is ${markdownCode(head.commit)}, not ${markdownCode(commit)}. Read what changed, then name it.`,
    );
  }
  if (verb === "kill") return;
  if (!open) throw new Refusal("This pull request is closed.");
  if (commit === undefined && head.repositoryId !== base.repositoryId) {
    throw new Refusal(
      "On a fork's pull request, a command names the commit that you have read. " +
        `If that is the head, add ${markdownCode(`--commit ${head.commit}`)}. Give all of it: a short hash can be forged.`,
    );
  }
}

async function carryOut(project: Project, event: Event, comment: Comment, expect?: string[]): Promise<Answer> {
  const [github, { config }, { by, lines }] = [githubOf(event), project, comment];
  if (!(await github.canWrite(by))) throw new Refusal("Commands need write permission on this repository.");
  if (lines.length > 1) throw new Refusal("Write only one command in each comment.");
  const command = parseCommand(lines[0] ?? "");
  if (command.verb === "help") return { reply: helpText(config.ci?.prefix ?? DEFAULT_PREFIX) };
  const pull = await github.pull(comment.pull);
  checkCommit(command, pull);
  const suites = Object.entries(config.suites ?? {}).map(([name, suite]) => [
    name,
    { ...suite, machine: project.suite(name).machine },
  ]);
  const request: Request = {
    github,
    pull,
    head: pull.head.commit,
    by,
    runId: event.run.id,
    runUrl: event.run.url ?? "",
    workflowPath: event.run.workflow,
    suites: Object.fromEntries(suites),
    expected: expectedSuites(project, pull.labels, expect),
    oneJob: !event.checkRun(pull.head.commit),
    keeper: (commit) => event.checkRun(commit) ?? new PullComment(github, pull.number, commit),
  };
  if (command.verb === "run") return run(request, command.options);
  if (command.verb === "skip" || command.verb === "waive") return skipOrWaive(request, command.verb, command.reason);
  return command.verb === "kill" ? kill(request) : reusePipeline(request);
}

/** Obeys the command in a comment, if it holds one. Returns a plan if something is to be measured. */
export async function obey(
  project: Project,
  event: Event,
  { expect }: { expect?: string[] },
): Promise<Plan | undefined> {
  const [github, prefix, runUrl] = [githubOf(event), project.config.ci?.prefix ?? DEFAULT_PREFIX, event.run.url ?? ""];
  const comment = commentOf(event, prefix);
  if (!comment) return undefined;
  const say = (text: string) =>
    github.addComment(comment.pull, `[Reply](${runUrl}) to ${markdownCode(comment.by)}:\n\n${text}`);
  const { reply, plan } = await carryOut(project, event, comment, expect).catch(async (error): Promise<Answer> => {
    if (error instanceof Misuse) return { reply: `Nothing was done. ${error.message}\n\n${helpText(prefix)}` };
    if (error instanceof Refusal) return { reply: `Nothing was done. ${error.message}` };
    // The cause appears only in the log, where secrets are masked. A failure to reply must not hide it.
    await say(`The command failed. [The log](${runUrl}) says why.`).catch(() => undefined);
    throw error;
  });
  await say(reply);
  return plan;
}
