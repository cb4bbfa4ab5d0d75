// Runs cases one after another, and gathers each suite's results.

import { givenEnvironment } from "../model/environment.js";
import { groupBy } from "../model/group.js";
import { endingOf, failureOf, type Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { mean, sum } from "../stats/quantiles.js";
import type { Checkpoints, Finished } from "./checkpoints.js";
import { describeMachine, describeSoftware } from "./machine.js";
import { type CaseRunner, failedRun } from "./runner.js";
import { serverKey } from "./server.js";
import { variablesOf } from "./template.js";

export interface CaseResult {
  one: Case;
  run: Run;
  seconds: number;
  log: string;
  /** `--resume` took this result from an earlier run. */
  resumed?: true;
}

export interface RunOptions {
  failFast?: boolean;
  checkpoints?: Checkpoints;
  /** Measures a case in the runner's place, as the first pair of a race does. */
  measure?(one: Case): Promise<Run>;
  /** `left` is the seconds that the cases from this one on should take, once there is one to go by. */
  onStart?(one: Case, at: number, left?: number): void;
  onEnd?(result: CaseResult): void;
}

/** An interrupted case is left out, and the finished ones are kept. The caller tears the runner down. */
export async function runCases(
  given: Case[],
  runner: CaseRunner,
  { failFast, checkpoints, measure, onStart, onEnd }: RunOptions = {},
) {
  const { context } = runner;
  // Cases that can share a server run one after another.
  const cases = [...groupBy(given, (one) => serverKey(one, context.root)).values()].flat();
  const measureNow = async (one: Case): Promise<Finished> => {
    const start = performance.now();
    const { measurements, environment, ...ending } = await (measure?.(one) ?? runner.measure(one));
    const seconds = (performance.now() - start) / 1000;
    const env = { ...context.env, ...variablesOf(one) };
    // A harness knows best which software it used. Our description of the hardware wins: a harness may spell it
    // differently, and a failed case reports none.
    const facts = {
      ...(await describeSoftware(context.gpus, env)),
      ...environment,
      ...describeMachine(context.gpus, env),
      ...givenEnvironment(one.suite.read?.env),
    };
    return {
      run: { measurements, ...endingOf([ending]), environment: facts },
      seconds,
      silent: runner.silent.has(one),
    };
  };
  const results: CaseResult[] = [];
  const expected = ({ suiteName }: Case) => {
    const alike = results.filter(({ one }) => one.suiteName === suiteName);
    return mean((alike.length > 0 ? alike : results).map(({ seconds }) => seconds));
  };
  for (const [at, one] of cases.entries()) {
    onStart?.(one, at, at > 0 ? sum(cases.slice(at).map(expected)) : undefined);
    const found = await (checkpoints?.orMeasure(one, runner, () => measureNow(one)) ?? measureNow(one));
    if (context.signal?.aborted) break;
    if (found.silent) runner.silent.add(one);
    const { run, seconds, resumed } = found;
    const result = { one, run, seconds, resumed, log: runner.logOf(one) };
    results.push(result);
    onEnd?.(result);
    if (failFast && failureOf(run)) break;
  }
  const printing = new Set(
    results.filter(({ one, run }) => !runner.silent.has(one) && !failureOf(run)).map(({ one }) => one.suiteName),
  );
  for (const { one, run } of results.filter(({ one }) => runner.silent.has(one) && printing.has(one.suiteName))) {
    run.measurements = failedRun(one, "wrote no results, though the suite's other cases did").measurements;
  }
  const places = new Map(given.map((one, at) => [one, at]));
  return results.sort((a, b) => (places.get(a.one) ?? 0) - (places.get(b.one) ?? 0));
}
