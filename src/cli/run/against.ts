// `run --against REF`

import { foldRepeats } from "../../formats/repeats.js";
import { runPaired } from "../../measure/paired.js";
import { commitNamed, hasUncommittedWork } from "../../measure/worktrees.js";
import { shortCommit } from "../../model/history.js";
import type { Policy } from "../../model/policy.js";
import type { Run } from "../../model/run.js";
import { plural } from "../../model/words.js";
import type { ComparisonReport } from "../../reports/report.js";
import { progressLine, tell, warn } from "../output.js";
import { opened, type Plan } from "./plan.js";

export async function runAgainst(
  plan: Plan,
  policy: Policy,
  flags: { against: string; budget?: number; failFast?: boolean },
) {
  const commits = { baseline: await commitNamed(flags.against), current: await commitNamed("HEAD") };
  if (await hasUncommittedWork()) warn(["uncommitted changes are not measured. Commit them to include them."]);
  const labels = {
    baseline: `${flags.against} (${shortCommit(commits.baseline)})`,
    current: `HEAD (${shortCommit(commits.current)})`,
  };
  tell(`Pairing ${labels.current} with ${labels.baseline}.`);
  const site = opened(plan.site);
  const onPair = ({ name }: { name: string }, pairs: number, unsettled: number) =>
    progressLine(`${name}: ${plural(pairs, "pair")}, ${unsettled} unsettled`);
  const { comparison, pairs, warnings } = await runPaired(plan.cases, site, commits, {
    ...flags,
    policy,
    onPair,
  }).finally(progressLine);
  const side = (runsOf: (one: (typeof pairs)[number]) => Run[]) => [foldRepeats(pairs.flatMap(runsOf))];
  const report: ComparisonReport | undefined = comparison && {
    comparison,
    baseline: side(({ baseline }) => baseline),
    current: side(({ current }) => current),
    labels,
  };
  return { report, warnings, interrupted: site.signal?.aborted };
}
