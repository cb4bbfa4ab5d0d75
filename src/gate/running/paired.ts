// A commit as the baseline: it is checked out into a kept tree, and raced.

import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { Ancestry } from "../../git/ancestry.js";
import { judgeRace } from "../../judge/race.js";
import { checkSeparable, type Side } from "../../measure/isolation/isolate.js";
import { type Bisection, bisect as search } from "../../measure/race/bisect.js";
import { Race, type RaceOptions } from "../../measure/race/race.js";
import { commitNamed, removeWorktrees, Worktrees } from "../../measure/race/worktrees.js";
import { CaseRunner, type RunContext } from "../../measure/runner.js";
import type { CaseResult } from "../../measure/suites.js";
import type { Row } from "../../model/comparison.js";
import { DEFAULT_NAMES, shortCommit } from "../../model/history.js";
import type { Profiled } from "../../model/profile.js";
import type { Pairs } from "../../model/run.js";
import type { Budget, Case } from "../../model/suite.js";
import type { Project } from "../project.js";
import { type CaseOptions, measureCases, planCases, validate, withLogs } from "./cases.js";

export type { Bisection };

export interface BisectOptions extends CaseOptions {
  /** How long to measure each commit for. */
  budget?: Budget;
  /** A pattern for the benchmark to follow. The default is the one that got slower by most. */
  benchmark?: string;
}

function runnerOn(context: RunContext, side: Side, output: string): CaseRunner {
  return new CaseRunner({
    ...context,
    side,
    output,
    root: join(side.tree, relative(side.checkout, realpathSync(context.root))),
  });
}

function raceOptions(project: Project, name: string, cases: Case[], budget?: Budget): RaceOptions {
  const { signal, config, chosen } = project;
  const declared = cases.find(({ suiteName }) => Object.hasOwn(config.suites ?? {}, suiteName))?.suiteName;
  const oneSuite = cases.every(({ suiteName }) => suiteName === declared);
  const policy = project.policyFor(oneSuite ? declared : (chosen.suite ?? DEFAULT_NAMES.suite));
  return { policy, signal, budget, onPair: (progress) => project.report({ type: "pair", name, ...progress }) };
}

/** The readers of profiles are loaded only for a suite that has a profiler. */
async function profile(project: Project, race: Race, rows: Row[], base: string): Promise<Profiled> {
  return (await import("./profiling.js")).profileRace(project, race, rows, base);
}

/** Races one suite's cases in the work tree against a commit. `results` are the work tree's first whole run. */
export async function raceCases(
  project: Project,
  cases: Case[],
  context: RunContext,
  commit: string,
  { budget, failFast }: { budget?: Budget; failFast?: boolean },
): Promise<{ results: CaseResult[]; pairs: Pairs; profiled?: Profiled; warnings: string[] }> {
  const { git } = project;
  await checkSeparable(git, cases);
  // A shallow checkout may have to fetch it.
  await Ancestry.find(git, { from: commit });
  const trees = await Worktrees.open(git);
  const runners: CaseRunner[] = [];
  try {
    project.report({ type: "pairing", baseline: shortCommit(commit), current: "the work tree" });
    const base = runnerOn(context, await trees.side("base", commit), join(context.output, "baseline"));
    const head = runnerOn(context, await trees.side("head"), context.output);
    runners.push(base, head);
    const options = raceOptions(project, cases[0]?.suiteName ?? "", cases, budget ?? cases[0]?.suite.budget);
    const race = new Race({ base, head }, options);
    const results = await measureCases(project, cases, head, { failFast, measure: (one) => race.start(one) });
    if (results.length === cases.length) await race.finish();
    const profiled = cases[0]?.suite.profile
      ? await profile(project, race, judgeRace(race.pairs, options.policy).rows, commit)
      : undefined;
    // A tear-down may add a warning, so it comes before they are read.
    for (const runner of runners) await runner.tearDown();
    const { pairs } = race;
    return {
      results,
      pairs: { ...pairs, base: { ...pairs.base, commit } },
      profiled,
      warnings: [...head.warnings, ...race.warnings],
    };
  } finally {
    for (const runner of runners) await runner.tearDown();
    trees.close();
  }
}

/** Finds the commit between two that made a benchmark slower. */
export async function bisect(
  project: Project,
  goodRef: string,
  badRef: string,
  options: BisectOptions = {},
): Promise<Bisection> {
  const { git } = project;
  const [good, bad] = [await commitNamed(git, goodRef), await commitNamed(git, badRef)];
  const plan = planCases(project, options);
  await validate(project, plan);
  await checkSeparable(git, plan.cases);
  const trees = await Worktrees.open(git);
  project.report({ type: "pairing", baseline: shortCommit(good), current: shortCommit(bad) });
  const suites = [...plan.suites.values()].map(({ cases }) => cases);
  return withLogs(project, plan, (context) =>
    search(git, suites, good, bad, {
      ...raceOptions(project, "bisect", plan.cases, options.budget ?? project.settings.budget),
      benchmark: options.benchmark,
      runnerAt: async (tree, commit) =>
        runnerOn(context, await trees.side(tree, commit), join(context.output, shortCommit(commit))),
      async explain(race, rows, parent) {
        const { explanations, failure } = await profile(project, race, rows, parent);
        project.warn(failure ? [failure] : []);
        return explanations[0];
      },
      onProbe: (probe, left) => project.report({ type: "probe", probe, left }),
    }),
  ).finally(() => trees.close());
}

/** Removes the trees that races and bisections keep for this checkout. Returns their folders. */
export function clean({ git }: Project): Promise<string[]> {
  return removeWorktrees(git);
}
