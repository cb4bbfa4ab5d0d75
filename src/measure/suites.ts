// Runs cases one after another, and gathers each suite's results.

import { foldRepeats } from "../formats/repeats.js";
import { groupBy } from "../model/group.js";
import type { Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { Bench, type Site, variablesOf } from "./bench.js";
import { failedRun, failureOf } from "./failure.js";
import { describeMachine, findGpus } from "./machine.js";

export interface CaseResult {
  one: Case;
  run: Run;
  seconds: number;
  log: string;
}

export interface RunOptions {
  failFast?: boolean;
  /** `left` is the seconds that the cases from this one on should take, once there is one to go by. */
  onStart?(one: Case, at: number, left?: number): void;
  onEnd?(result: CaseResult, at: number): void;
}

/** An interrupted case is left out, and the finished ones are kept. */
export async function runCases(cases: Case[], site: Site, { failFast, onStart, onEnd }: RunOptions = {}) {
  const [bench, gpus] = [new Bench(site), await findGpus()];
  const results: CaseResult[] = [];
  const expected = ({ suiteName }: Case) => {
    const alike = results.filter(({ one }) => one.suiteName === suiteName);
    const known = alike.length > 0 ? alike : results;
    return known.reduce((sum, { seconds }) => sum + seconds, 0) / known.length;
  };
  try {
    for (const [at, one] of cases.entries()) {
      onStart?.(one, at, at > 0 ? cases.slice(at).reduce((sum, next) => sum + expected(next), 0) : undefined);
      const start = performance.now();
      const { measurements, environment } = await bench.measure(one);
      if (site.signal?.aborted) break;
      // The harness may spell the hardware in its own way, and a failed case has no word from it.
      const machine = describeMachine(gpus, { ...process.env, ...variablesOf(one) });
      const run = {
        measurements,
        environment: { ...environment, ...machine, ...site.options.env, ...one.suite.read?.env },
      };
      const result = { one, run, seconds: (performance.now() - start) / 1000, log: bench.logOf(one) };
      results.push(result);
      onEnd?.(result, at);
      if (failFast && failureOf(run)) break;
    }
  } finally {
    await bench.tearDown();
  }
  const talkative = new Set(
    results.filter(({ one, run }) => !bench.silent.has(one) && !failureOf(run)).map(({ one }) => one.suiteName),
  );
  for (const { one, run } of results.filter(({ one }) => bench.silent.has(one) && talkative.has(one.suiteName))) {
    run.measurements = failedRun(one, "wrote no results, where the suite's other cases did").measurements;
  }
  return { results, warnings: [...bench.warnings] };
}

export function runsBySuite(results: CaseResult[]): Map<string, Run> {
  const suites = [...groupBy(results, ({ one }) => one.suiteName)];
  return new Map(suites.map(([suite, own]) => [suite, foldRepeats(own.map(({ run }) => run))]));
}
