// The commands that conclude the check without a measurement. Each holds for one head commit.

import { blocks, describeOverride } from "../gate.js";
import type { Override, SuiteState } from "../types.js";
import { cancelEarlierRuns } from "./cancel.js";
import { type Answer, names, type Order, sentences, short } from "./order.js";
import { Refusal } from "./refusal.js";
import { carried, isFull, verdictsOf } from "./verdicts.js";

/** Each costs a request. */
const MOST_COMMITS = 50;

export async function skipOrWaive(order: Order, kind: "skip" | "waive", reason: string): Promise<Answer> {
  const override: Override = { kind, by: order.by, reason };
  const { suites } = await order.gateFor(order.head).update((state) => ({
    ...state,
    expected: [...new Set([...state.expected, ...order.expected(order.pull.labels)])],
    override,
  }));
  const failing = Object.entries(suites).flatMap(([suite, state]) => (blocks(state, override) ? [suite] : []));
  const scope = sentences(
    `This holds for ${short(order.head)}, through the merge queue, and lapses with the next push.`,
    failing.length > 0 && `The check still fails for ${names(failing)}: a waiver excuses only a slowdown.`,
  );
  return { reply: `${describeOverride(override)}\n\n${scope}` };
}

async function lastFullVerdict(order: Order, expected: string[]): Promise<[string, Map<string, SuiteState>]> {
  const earlier = (await order.github.commitsOf(order.pull.number)).filter((commit) => commit !== order.head);
  for (const commit of earlier.slice(-MOST_COMMITS).reverse()) {
    const state = await order.gateFor(commit).read();
    const verdicts = verdictsOf(state);
    if (state && isFull(verdicts, [...expected, ...state.expected])) return [commit, verdicts];
  }
  throw new Refusal("No earlier commit of this pull request has a full, measured verdict. Use `run`.");
}

export async function reusePipeline(order: Order): Promise<Answer> {
  const expected = order.expected(order.pull.labels);
  const gate = order.gateFor(order.head);
  if (isFull(verdictsOf(await gate.read()), expected)) {
    throw new Refusal(`The commit ${short(order.head)} was measured, and its own verdict stands.`);
  }
  const [commit, verdicts] = await lastFullVerdict(order, expected);
  const cancelled = await cancelEarlierRuns(order);
  const copies = [...verdicts].map(([suite, state]) => [suite, carried(state, commit)] as const);
  const { suites } = await gate.update((state) => ({
    ...state,
    expected,
    // What was measured on this commit outranks any copy.
    suites: Object.fromEntries([...copies, ...verdictsOf(state)]),
    override: { kind: "reuse", by: order.by, reason: `the verdict of ${commit.slice(0, 12)}` },
  }));
  const failing = Object.entries(suites).flatMap(([suite, state]) => (blocks(state) ? [suite] : []));
  return {
    reply: sentences(
      `Carried the verdict of ${short(commit)} over to ${short(order.head)}, which was not measured.`,
      failing.length > 0 && `The check fails for ${names(failing)}.`,
      cancelled,
    ),
  };
}
