// Who is obeyed, and for which commit. Every command gets a reply.

import type { GitHub, Pull } from "../../forges/github.js";
import { markdownCode, markdownText } from "../../reports/escape.js";
import type { Plan, SuiteState } from "../types.js";
import { kill } from "./cancel.js";
import { findCommands } from "./find.js";
import { helpText } from "./help.js";
import { type Answer, type Setting, sentences, short } from "./order.js";
import { reusePipeline, skipOrWaive } from "./override.js";
import { type Command, parseCommand } from "./parse.js";
import { Misuse, Refusal } from "./refusal.js";
import { run } from "./run.js";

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

/** Anyone with write permission can edit another's comment, so only a new one speaks for its author. */
function commentOf({ payload, prefix }: Setting): Comment | undefined {
  const { action, issue, comment } = (payload ?? {}) as CommentEvent;
  const by = comment?.user?.login;
  if (action !== "created" || !issue?.pull_request || !issue.number) return undefined;
  if (!by || comment.user?.type === "Bot" || by.endsWith("[bot]")) return undefined;
  const lines = findCommands(comment.body ?? "", prefix);
  return lines.length > 0 ? { pull: issue.number, by, lines } : undefined;
}

/** The event names no commit, and a fork's author can push between the comment and this look at the head. */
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

async function carryOut(setting: Setting, { pull: number, by, lines: [line = "", ...more] }: Comment): Promise<Answer> {
  if (!(await setting.github.canWrite(by))) throw new Refusal("Commands need write permission on this repository.");
  if (more.length > 0) throw new Refusal("Give one command a comment.");
  const command = parseCommand(line);
  if (command.verb === "help") return { reply: helpText(setting.prefix) };
  const pull = await setting.github.pull(number);
  checkCommit(command, pull);
  const order = { ...setting, pull, head: pull.head.commit, by };
  if (command.verb === "run") return run(order, command.options);
  if (command.verb === "skip" || command.verb === "waive") return skipOrWaive(order, command.verb, command.reason);
  return command.verb === "kill" ? kill(order) : reusePipeline(order);
}

/** Gives a plan if something is to be measured. */
export async function obey(setting: Setting): Promise<Plan | undefined> {
  const comment = commentOf(setting);
  if (!comment) return undefined;
  const { github, prefix, runUrl } = setting;
  const say = (text: string) =>
    github.addComment(comment.pull, `[Reply](${runUrl}) to ${markdownCode(comment.by)}:\n\n${text}`);
  const { reply, plan } = await carryOut(setting, comment).catch(async (error): Promise<Answer> => {
    if (error instanceof Misuse) return { reply: `Nothing was done. ${error.message}\n\n${helpText(prefix)}` };
    if (error instanceof Refusal) return { reply: `Nothing was done. ${error.message}` };
    // The cause goes to the log, where secrets are masked. It matters more than a failure to reply.
    await say(`The command failed. [The log](${runUrl}) says why.`).catch(() => undefined);
    throw error;
  });
  await say(reply);
  return plan;
}

const OUTCOMES = { pass: "✅ pass", warn: "⚠️ warn", fail: "❌ fail", error: "❌ no verdict", pending: "⏳ second run" };

/** Says nothing unless a comment started the run. */
export async function replyAtEnd(
  github: GitHub,
  { pull, head, suites, narrowed, buildOnly }: Plan,
  runUrl: string,
  states: Record<string, SuiteState>,
): Promise<void> {
  if (pull === undefined || head === undefined) return;
  const known = new Map(Object.entries(states));
  const rows = suites.map((suite) => {
    const state = known.get(suite);
    const outcome = state ? OUTCOMES[state.outcome] : buildOnly ? "not measured" : OUTCOMES.error;
    return `| ${markdownCode(suite, true)} | ${outcome} | ${markdownText(state?.headline.slice(0, 200) ?? "")} |`;
  });
  const opening = sentences(
    `[The run](${runUrl}) of ${short(head)} has ended.`,
    buildOnly && "Only the set-ups ran.",
    narrowed && "It leaves the required check alone.",
  );
  await github.addComment(pull, [opening, "", "| suite | outcome | |", "| --- | --- | --- |", ...rows].join("\n"));
}
