// Runs cases one after another, and gathers each suite's results.

import { endingOf, failureOf, type Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { describeMachine, findGpus } from "./machine.js";
import { type CaseRunner, failedRun, variablesOf } from "./runner.js";

export interface CaseResult {
  one: Case;
  run: Run;
  seconds: number;
  log: string;
}

export interface RunOptions {
  failFast?: boolean;
  /** Measures a case in the runner's place, as the first pair of a race does. */
  measure?(one: Case): Promise<Run>;
  /** `left` is the seconds that the cases from this one on should take, once there is one to go by. */
  onStart?(one: Case, at: number, left?: number): void;
  onEnd?(result: CaseResult, at: number): void;
}

/** An interrupted case is left out, and the finished ones are kept. The caller tears the runner down. */
export async function runCases(
  cases: Case[],
  runner: CaseRunner,
  { failFast, measure, onStart, onEnd }: RunOptions = {},
) {
  const [{ context }, gpus] = [runner, await findGpus(runner.context.env)];
  const results: CaseResult[] = [];
  const expected = ({ suiteName }: Case) => {
    const alike = results.filter(({ one }) => one.suiteName === suiteName);
    const known = alike.length > 0 ? alike : results;
    return known.reduce((sum, { seconds }) => sum + seconds, 0) / known.length;
  };
  for (const [at, one] of cases.entries()) {
    onStart?.(one, at, at > 0 ? cases.slice(at).reduce((sum, next) => sum + expected(next), 0) : undefined);
    const start = performance.now();
    const { measurements, environment, ...ending } = await (measure?.(one) ?? runner.measure(one));
    if (context.signal?.aborted) break;
    // Our description of the hardware wins: a harness may spell it differently, and a failed case reports none.
    const machine = describeMachine(gpus, { ...context.env, ...variablesOf(one) });
    const run = {
      measurements,
      ...endingOf([ending]),
      environment: { ...environment, ...machine, ...one.suite.read?.env },
    };
    const result = { one, run, seconds: (performance.now() - start) / 1000, log: runner.logOf(one) };
    results.push(result);
    onEnd?.(result, at);
    if (failFast && failureOf(run)) break;
  }
  const printing = new Set(
    results.filter(({ one, run }) => !runner.silent.has(one) && !failureOf(run)).map(({ one }) => one.suiteName),
  );
  for (const { one, run } of results.filter(({ one }) => runner.silent.has(one) && printing.has(one.suiteName))) {
    run.measurements = failedRun(one, "wrote no results, where the suite's other cases did").measurements;
  }
  return results;
}
