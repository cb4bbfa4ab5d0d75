import type { GateState } from "../types.js";
import { cancelEarlierRuns } from "./cancel.js";
import { chooseSuites } from "./choose.js";
import type { RunOptions } from "./options.js";
import { type Answer, names, type Order, sentences, short } from "./order.js";
import { verdictsOf, withoutCarried } from "./verdicts.js";

/** Measuring ends a skip and a carried verdict. A waiver stays, and so do earlier attempts, which count as repeats. */
function restarted(state: GateState, expected: string[], again: string[]): GateState {
  const kept = Object.entries(withoutCarried(state.suites)).filter(([suite]) => !again.includes(suite));
  const override = state.override?.kind === "waive" ? state.override : undefined;
  return { ...state, expected, suites: Object.fromEntries(kept), waiting: "in_progress", override };
}

export async function run(order: Order, options: RunOptions): Promise<Answer> {
  const { pull, head } = order;
  const { reuse, failFast, buildOnly, verbose } = options;
  const expected = order.expected(pull.labels);
  const chosen = chooseSuites(order.suites, expected, options);
  const narrowed = buildOnly || expected.some((suite) => !chosen.includes(suite));
  const gate = order.gateFor(head);
  const verdicts = verdictsOf(await gate.read());
  const reused = reuse && !buildOnly ? chosen.filter((suite) => verdicts.get(suite)?.outcome === "pass") : [];
  const suites = chosen.filter((suite) => !reused.includes(suite));

  const cancelled = await cancelEarlierRuns(order);
  if (!narrowed) await gate.update((state) => restarted(state, chosen, suites));
  const doing = buildOnly ? "sets up" : "measures";
  const reply = sentences(
    suites.length > 0
      ? `Started [run ${order.runId}](${order.runUrl}), which ${doing} ${names(suites)} at ${short(head)}.`
      : `There is nothing to measure at ${short(head)}.`,
    reused.length > 0 &&
      `Reused ${names(reused)}, which passed on this commit; \`--disable-reuse-test\` measures again.`,
    cancelled,
    narrowed && "This covers less than the required check does, and leaves it alone.",
    narrowed && cancelled && "If the check was waiting for a cancelled run, it needs a full `run`.",
  );
  if (suites.length === 0) return { reply };
  return { reply, plan: { suites, pull: pull.number, head, narrowed, failFast, buildOnly, verbose } };
}
