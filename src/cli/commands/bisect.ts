import type { Command } from "commander";
import { type Bisection, bisect } from "../../measure/bisect.js";
import type { Probe } from "../../measure/probes.js";
import { validateCases } from "../../measure/validate.js";
import { commitNamed } from "../../measure/worktrees.js";
import { shortCommit } from "../../model/history.js";
import { formatChange, listed, plural } from "../../model/words.js";
import { changeCell, intervalCell, valueCell } from "../../reports/comparison/wording.js";
import { notACommand, visible } from "../../reports/escape.js";
import { jsonReport } from "../../reports/json.js";
import { addReadFlags, type ReadFlags, settingsOf } from "../flags.js";
import { print, tell } from "../output.js";
import { addPlanFlags, INTERRUPTED, opened, type PlanFlags, planOf } from "../run/plan.js";

type Flags = ReadFlags & PlanFlags & { benchmark?: string; json?: boolean };

function tellOf({ commit, state, change, pairs = 0, failure }: Probe, left: number): void {
  const found = failure?.split("\n")[0] ?? `${formatChange(change ?? 0)} in ${plural(pairs, "pair")}`;
  tell(`${shortCommit(commit)} is ${state} (${found}); ${plural(left, "commit")} left`);
}

function linesOf({ commit, subject, candidates, parent, evidence, ends }: Bisection): string[] {
  const { benchmark, metric, unit, baseline, current, reason } = evidence;
  const figures = `${valueCell(baseline, unit)} → ${valueCell(current, unit)}, ${changeCell(evidence)} (${intervalCell(evidence)})`;
  const broken = candidates.slice(0, -1).map(shortCommit);
  return [
    `${commit} is the first slow commit${broken.length > 0 ? " that can be measured" : ""}: ${subject}`,
    `  ${benchmark} (${metric}) against ${shortCommit(parent)}: ${figures}`,
    `  ${reason}`,
    `  Between the two ends it is ${changeCell(ends)}.`,
    ...(broken.length > 0
      ? [`  Just before it, ${listed(broken)} could not be measured, and may be the cause instead.`]
      : []),
  ];
}

async function run(goodRef: string, badRef: string, args: string[], flags: Flags): Promise<void> {
  const { config, options, policy } = await settingsOf(flags);
  const [good, bad] = [await commitNamed(goodRef), await commitNamed(badRef)];
  const plan = planOf(args, flags, config, options);
  await validateCases(plan.cases, plan.site.root, options);
  const site = opened(plan.site);
  tell(`Confirming that ${shortCommit(bad)} is slower than ${shortCommit(good)}.`);
  try {
    const found = await bisect(plan.cases, site, good, bad, { ...flags, policy, onProbe: tellOf });
    await print(flags.json ? jsonReport(found) : linesOf(found).map((line) => `${notACommand(visible(line))}\n`));
  } catch (error) {
    if (!site.signal?.aborted) throw error;
    process.exitCode = INTERRUPTED;
  }
}

export function define(command: Command): void {
  command
    .usage("[options] <good> <bad> [suite...] [-- COMMAND]")
    .argument("<good>", "a commit that is fast")
    .argument("<bad>", "a later commit that is slow")
    .argument("[suite...]", "the suites to measure (default: all), or after -- a command")
    .option("--benchmark <pattern>", "the benchmark to follow (default: the one that got slower by most)")
    .option("--json", "print the commit and its evidence as JSON")
    .addHelpText("after", "\nExample:\n  pacegate bisect v1.4.0 main --setup make -- ./bench")
    .action(run);
  addPlanFlags(command, "how long to measure each commit; one in doubt gets three times that (default: 1m)");
  addReadFlags(command);
}
