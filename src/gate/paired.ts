// A commit as the baseline: it is checked out and measured beside the other one.

import { foldRepeats } from "../formats/repeats.js";
import { type Bisection, bisect as search } from "../measure/bisect.js";
import { runPaired } from "../measure/paired.js";
import { checkPaths, commitNamed } from "../measure/worktrees.js";
import { shortCommit } from "../model/history.js";
import { type CaseOptions, type CasePlan, planCases, startRun, validate } from "./cases.js";
import { judgementOf } from "./judge.js";
import type { Project } from "./project.js";

export type { Bisection };

export interface BisectOptions extends CaseOptions {
  /** How many seconds to measure each commit for. */
  budget?: number;
  /** A pattern for the benchmark to follow. The default is the one that got slower by most. */
  benchmark?: string;
}

export async function runAgainst(
  project: Project,
  plan: CasePlan,
  ref: string,
  options: { budget?: number; failFast?: boolean },
) {
  const { git, policy } = project;
  const commits = { baseline: await commitNamed(git, ref), current: await commitNamed(git, "HEAD") };
  if (await git.hasUncommittedWork())
    project.warn(["uncommitted changes are not measured. Commit them to include them."]);
  const labels = {
    baseline: `${ref} (${shortCommit(commits.baseline)})`,
    current: `HEAD (${shortCommit(commits.current)})`,
  };
  project.report({ type: "pairing", ...labels });
  await checkPaths(git, plan.cases);
  const { comparison, pairs, warnings } = await runPaired(plan.cases, startRun(project, plan), commits, {
    ...options,
    policy,
    onPair: ({ name }, pairs, unsettled) => project.report({ type: "pair", name, pairs, unsettled }),
  });
  const [baseline, run] = [
    foldRepeats(pairs.flatMap((one) => one.baseline)),
    foldRepeats(pairs.flatMap((one) => one.current)),
  ];
  const judgement = comparison && judgementOf(project, comparison, { baseline: [baseline], current: [run], labels });
  return { run, judgement, warnings, exitCode: 0 };
}

/** Finds the commit between two that made a benchmark slower. */
export async function bisect(
  project: Project,
  goodRef: string,
  badRef: string,
  options: BisectOptions = {},
): Promise<Bisection> {
  const { git, policy } = project;
  const [good, bad] = [await commitNamed(git, goodRef), await commitNamed(git, badRef)];
  const plan = planCases(project, options);
  await validate(project, plan);
  await checkPaths(git, plan.cases);
  project.report({ type: "pairing", baseline: shortCommit(good), current: shortCommit(bad) });
  return search(git, plan.cases, startRun(project, plan), good, bad, {
    ...options,
    policy,
    onProbe: (probe, left) => project.report({ type: "probe", probe, left }),
  });
}
