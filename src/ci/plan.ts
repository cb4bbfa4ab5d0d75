// `ci plan`: what is to be measured for this event.

import { fileNameFor } from "../measure/bench.js";
import { casesOf } from "../measure/cases.js";
import { PacegateError } from "../model/error.js";
import { listed } from "../model/words.js";
import { obey } from "./commands/obey.js";
import { withoutCarried } from "./commands/verdicts.js";
import { githubOf } from "./event.js";
import { Gate } from "./gate.js";
import { expectedSuites, gateOf, ifAllowed, lineOf, rootOf, type Session, setOutputs, suiteOf } from "./session.js";
import { inheritedOverride, queuedLabels } from "./target.js";
import type { GateState, Job, Plan } from "./types.js";

export function jobsOf(
  session: Session,
  { suites, failFast, buildOnly, verbose }: Plan,
  role: Job["role"],
  ref: string,
): Job[] {
  return suites.flatMap((name) => {
    const suite = suiteOf(session, name);
    if (!suite) return [];
    const count = suite.shards ? Math.min(suite.shards, casesOf(name, suite, rootOf(session)).length) : 1;
    const runner = session.config.ci?.runners?.[lineOf(session, name).machine] ?? ["ubuntu-latest"];
    return Array.from({ length: count }, (_, at): Job => {
      const shard = count > 1 ? `${at + 1}/${count}` : undefined;
      return {
        id: `${fileNameFor(name)}-${at + 1}`,
        role,
        suite: name,
        shard,
        runner,
        ref,
        failFast,
        buildOnly,
        verbose,
      };
    });
  });
}

/** A suite that is run again loses its state. */
function awaiting(state: GateState, suites: string[], waiting: GateState["waiting"]): GateState {
  const rest = Object.fromEntries(Object.entries(state.suites).filter(([suite]) => !suites.includes(suite)));
  return { ...state, suites: rest, waiting };
}

/** A carried verdict is said to be one for as long as any suite rests on it. */
export function standing({ override, suites }: GateState, measured: string[]): GateState["override"] {
  const own = withoutCarried(suites);
  const carried = Object.keys(suites).some((suite) => !Object.hasOwn(own, suite) && !measured.includes(suite));
  return override?.kind === "reuse" && !carried ? undefined : override;
}

async function planPull(session: Session): Promise<Plan | undefined> {
  const { event } = session;
  const expected = expectedSuites(session, event.kind === "queue" ? await queuedLabels(event) : event.labels);
  const { action, label } = event.payload;
  // A new label starts only the suites that wait for it.
  const suites = expected.filter(
    (name) => action !== "labeled" || suiteOf(session, name)?.when === `label:${label?.name}`,
  );
  if (action === "labeled" && suites.length === 0) return undefined;
  const [gate, inherited] = [gateOf(session, event.head), await inheritedOverride(session)];
  const state = await ifAllowed(session, "write checks", () =>
    gate?.update((old) => ({
      ...awaiting(old, suites, "queued"),
      expected,
      override: standing(old, suites) ?? inherited,
    })),
  );
  if ((state?.override ?? inherited)?.kind === "skip" || suites.length === 0) return undefined;
  // The jobs that measure run the pull request's code, and so have no token to say that they started.
  if (state) await gate?.update((old) => ({ ...old, waiting: "in_progress" }));
  return { suites };
}

function planComment(session: Session): Promise<Plan | undefined> {
  const { event, config } = session;
  const github = githubOf(event);
  return obey({
    github,
    payload: event.payload,
    runId: event.run.id,
    runUrl: event.run.url ?? "",
    workflowPath: event.run.workflow,
    prefix: config.ci?.prefix ?? "/pacegate",
    suites: Object.fromEntries(
      Object.entries(config.suites ?? {}).map(([name, suite]) => [
        name,
        { ...suite, machine: lineOf(session, name).machine },
      ]),
    ),
    expected: (labels) => expectedSuites(session, labels),
    gateFor: (head) => new Gate(github, head, config.ci?.check, event.run.url),
  });
}

async function planOf(session: Session): Promise<Plan | undefined> {
  const { event, config } = session;
  const declared = Object.entries(config.suites ?? {});
  if (event.kind === "comment") return planComment(session);
  if (declared.length === 0) throw new PacegateError("there is nothing to plan. Declare `suites` in pacegate.yml.");
  if (event.kind === "fork")
    throw new PacegateError("after a fork's run nothing is measured. Use `pacegate ci` alone.");
  if (event.kind === "pull" || event.kind === "queue") return planPull(session);
  if (event.kind === "branch") return { suites: expectedSuites(session, []) };
  // Suites that run on a label or a command need a baseline too.
  return { suites: declared.flatMap(([name, { nightly }]) => (nightly && event.pushed ? [] : name)) };
}

export async function plan(session: Session): Promise<void> {
  const chosen = (await planOf(session)) ?? { suites: [] };
  const jobs = jobsOf(session, chosen, "first", chosen.head ?? session.event.commit);
  session.tell(jobs.length > 0 ? `To be measured: ${listed(chosen.suites, 20)}.` : "Nothing is to be measured.");
  setOutputs({ run: jobs.length > 0, plan: chosen, jobs, "fail-fast": Boolean(chosen.failFast) });
}
