import type { WorkflowRun } from "../../forges/github.js";
import { plural } from "../../model/words.js";
import { type Answer, type Order, short } from "./order.js";

const OURS = /\/pacegate[^/]*\.ya?ml$/;

/** A comment's run carries the default branch's commit, so only its `run-name` ties it to a pull request. */
function isEarlier(run: WorkflowRun, { runId, workflowPath, pull, head }: Order): boolean {
  if (run.completed || run.id === runId || !(run.path === workflowPath || OURS.test(run.path))) return false;
  if (run.event === "pull_request") return run.head === head;
  return run.event === "issue_comment" && run.id < runId && run.title === `pacegate command for #${pull.number}`;
}

/** Gives a sentence for the reply, if there were any. */
export async function cancelEarlierRuns(order: Order): Promise<string | undefined> {
  const runs = (await order.github.unfinishedRuns()).filter((run) => isEarlier(run, order));
  for (const { id } of runs) await order.github.cancel(id);
  return runs.length > 0 ? `Cancelled ${plural(runs.length, "earlier run")}.` : undefined;
}

export async function kill(order: Order): Promise<Answer> {
  const cancelled = await cancelEarlierRuns(order);
  const gate = order.gateFor(order.head);
  if (await gate.read()) await gate.update((state) => ({ ...state, waiting: "cancelled" }));
  return { reply: cancelled ?? `Nothing is running for ${short(order.head)}.` };
}
