// Measuring one suite's cases: plainly, or in a race that falls back on a plain run.

import { Ancestry } from "../../git/ancestry.js";
import type { Checkpoints } from "../../measure/checkpoints.js";
import { NotSeparable } from "../../measure/isolation/isolate.js";
import { CaseRunner, failedRun, hangLimit, type RunContext } from "../../measure/runner.js";
import type { CaseResult } from "../../measure/suites.js";
import { PacegateError } from "../../model/error.js";
import type { Profiled } from "../../model/profile.js";
import type { Pairs } from "../../model/run.js";
import type { Budget, Case } from "../../model/suite.js";
import type { Baseline } from "../judging/judge.js";
import type { Project } from "../project.js";
import { measureCases } from "./cases.js";
import { raceCases } from "./paired.js";

export interface MeasuringOptions {
  /** Races against this commit, or with true the merge base, and only saves the pairs for another job to judge. */
  race?: string | true;
  /** How long races may measure for. A time is shared among the suites. */
  budget?: Budget;
  failFast?: boolean;
}

export interface Measured {
  results: CaseResult[];
  pairs?: Pairs;
  profiled?: Profiled;
  warnings: string[];
}

export async function measure(
  project: Project,
  cases: Case[],
  context: RunContext,
  { failFast, hangsAfter, checkpoints }: { failFast?: boolean; hangsAfter?: number; checkpoints?: Checkpoints } = {},
): Promise<Measured & { hung: boolean }> {
  const runner = new CaseRunner(context);
  const measure = (one: Case) => runner.measure(one, { ...one.suite, hangsAfter });
  const results = await measureCases(project, cases, runner, { failFast, measure, checkpoints }).finally(() =>
    runner.tearDown(),
  );
  return { results, warnings: [...runner.warnings], hung: runner.hung };
}

/** If the base cannot be had, the cases run plainly, and the pairs hold only the reason. */
export async function raceOrMeasure(
  project: Project,
  cases: Case[],
  context: RunContext,
  against: string | true,
  options: MeasuringOptions,
): Promise<Measured> {
  let commit = against === true ? undefined : against;
  try {
    commit ??= (await Ancestry.find(project.git, {})).mergeBase;
    return await raceCases(project, cases, context, commit, options);
  } catch (error) {
    if (!(error instanceof PacegateError) || !cases[0]) throw error;
    // Whoever asked for a race every time should mend the suite, and not be judged by the history for ever.
    if (error instanceof NotSeparable && project.suite(cases[0].suiteName).paired === "always") throw error;
    const pairs = { base: { ...failedRun(cases[0], error.message), commit }, head: { measurements: [] } };
    return { ...(await measure(project, cases, context, options)), pairs };
  }
}

/** A suite's first measurement: a race where one is sure to be wanted, and otherwise a plain run. */
export async function measureFirst(
  project: Project,
  cases: Case[],
  context: RunContext,
  baseline: Baseline | undefined,
  options: MeasuringOptions,
  checkpoints?: Checkpoints,
): Promise<Measured> {
  const opponent = baseline?.history?.opponent;
  const race = options.race ?? (opponent?.when === "always" ? opponent.commit : undefined);
  if (race) return raceOrMeasure(project, cases, context, race, options);
  const hangsAfter = opponent && hangLimit(baseline.runs.at(-1)?.seconds);
  const plain = await measure(project, cases, context, { ...options, hangsAfter, checkpoints });
  // The recorded time may be a faster machine's, so only the base's time here can show that the head hangs.
  return opponent && plain.hung ? raceOrMeasure(project, cases, context, opponent.commit, options) : plain;
}
