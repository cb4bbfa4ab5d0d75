import { type Command, Option } from "commander";
import type { Config } from "../../config/load.js";
import { inRepository, resolveCommit } from "../../git/repository.js";
import { shardOf } from "../../measure/cases.js";
import { runCases, runsBySuite } from "../../measure/suites.js";
import { validateCases } from "../../measure/validate.js";
import { PacegateError } from "../../model/error.js";
import type { Policy } from "../../model/policy.js";
import type { Run } from "../../model/run.js";
import type { Shard } from "../../model/shard.js";
import type { Case } from "../../model/suite.js";
import { plural } from "../../model/words.js";
import { visible } from "../../reports/escape.js";
import { jsonReport } from "../../reports/json.js";
import { runReport } from "../../reports/run.js";
import { addJudgeFlags, addReadFlags, type JudgeFlags, type ReadFlags, settingsOf } from "../flags.js";
import { print, save, warn } from "../output.js";
import { runAgainst } from "../run/against.js";
import { checkCases } from "../run/check.js";
import { historyFor } from "../run/history.js";
import { addPlanFlags, INTERRUPTED, opened, type Plan, type PlanFlags, planOf, splitCommand } from "../run/plan.js";
import { caseProgress } from "../run/progress.js";
import { oneRun, saveSuites } from "../run/results.js";
import { addBaseFlags, addStoreFlags, type BaseFlags, type StoreFlags, shard } from "../store.js";
import { addReportFlags, conclude, type ReportFlags } from "../verdict.js";

interface Flags extends ReadFlags, JudgeFlags, ReportFlags, StoreFlags, BaseFlags, PlanFlags {
  list?: boolean;
  shard?: Shard;
  failFast?: boolean;
  setupOnly?: boolean;
  verbose?: boolean;
  record?: boolean;
  check?: boolean;
  against?: string;
  commit?: string;
}

function list({ cases }: Plan, json?: boolean): Promise<void> {
  const listed = cases.map(({ name, suiteName, params, suite: { tags = [] } }) => ({
    name,
    suite: suiteName,
    params,
    tags,
  }));
  if (json) return print(jsonReport({ cases: listed }));
  return print(
    listed.map(({ name, tags }) => `${visible(tags.length > 0 ? `${name}  [${tags.join(", ")}]` : name)}\n`),
  );
}

async function show(run: Run, warnings: string[], flags: Flags): Promise<void> {
  warn(warnings);
  const document = { ...run, warnings };
  for (const path of flags.out ?? []) save(path, jsonReport(document));
  await print(flags.json ? jsonReport(document) : await runReport({ ...document, sources: [] }, flags.all));
}

async function runSuites(
  plan: Plan,
  flags: Flags,
  config: Config,
  policy: Policy,
  shards?: Map<string, Shard>,
): Promise<void> {
  const history = flags.check || flags.record ? await historyFor(plan, flags, config) : undefined;
  const commit = flags.commit ?? ((await inRepository()) ? await resolveCommit("HEAD") : undefined);
  const [site, total] = [opened(plan.site), plan.cases.length];
  const { results, warnings } = await runCases(plan.cases, site, {
    ...caseProgress(total, flags.verbose),
    failFast: flags.failFast,
  });
  const runs = new Map(
    [...runsBySuite(results)].map(([suite, run]) => [suite, { ...run, commit, shard: shards?.get(suite) }]),
  );
  saveSuites(site.output, runs);
  const whole = results.length === total;
  if (!whole)
    warnings.push(
      `stopped after ${results.length} of ${plural(total, "case")}${flags.record ? ", so nothing is recorded" : ""}.`,
    );
  if (flags.record && whole) await history?.record(runs);
  if (history && flags.check && !site.signal?.aborted) {
    const checked = await checkCases(results, site, history.baselines, {
      ...policy,
      partial: policy.partial || !whole,
    });
    await conclude(checked.report, { flags, config, warnings: [...warnings, ...checked.warnings] });
  } else {
    const run = { ...oneRun(runs), commit, shard: flags.shard };
    process.exitCode = run.measurements.some(({ failure }) => failure) ? 1 : 0;
    await show(run, warnings, flags.check ? { ...flags, out: [] } : flags);
  }
  if (site.signal?.aborted) process.exitCode = INTERRUPTED;
}

export async function run(args: string[], flags: Flags): Promise<void> {
  const { config, options, policy } = await settingsOf(flags);
  const { names, command } = splitCommand(args);
  if (flags.suite !== undefined && command.length === 0) names.push(flags.suite);
  const whole = planOf([...names, ...command], flags, config, options);
  const part = flags.shard && shardOf(whole.cases, flags.shard);
  const bare = (one: Case) => ({ ...one, suite: { ...one.suite, warmup: 0, repeat: 0 } });
  const plan = { ...whole, cases: (part?.cases ?? whole.cases).map((one) => (flags.setupOnly ? bare(one) : one)) };
  policy.partial ||= Boolean(names.length > 0 || flags.tag || flags.case || flags.shard);
  if (flags.list) return list(plan, flags.json);
  if (!flags.check && !flags.against && flags.out?.some((path) => !/\.json$/i.test(path))) {
    throw new PacegateError("without --check or --against there is no comparison to report. --out takes a .json file.");
  }
  await validateCases(plan.cases, plan.site.root, options);
  if (plan.cases.length === 0) {
    throw new PacegateError(
      `this shard has no case, as there are only ${plural(whole.cases.length, "case")}. Use fewer shards.`,
    );
  }
  if (flags.against === undefined) return runSuites(plan, flags, config, policy, part?.shards);
  const { report, warnings, interrupted } = await runAgainst(plan, policy, { ...flags, against: flags.against });
  if (report) await conclude(report, { flags, config, warnings });
  if (interrupted) process.exitCode = INTERRUPTED;
}

export function define(command: Command): void {
  command
    .usage("[options] [suite...] [-- COMMAND]")
    .argument("[suite...]", "the suites of pacegate.yml to run (default: all), or after -- a command")
    .addHelpText(
      "after",
      "\nExamples:\n  pacegate run train --check\n  pacegate run --against main --setup make -- ./bench",
    )
    .action(run);
  addPlanFlags(command, "how long paired runs may measure (default: 5m)");
  command
    .option("--list", "list the cases, and run nothing")
    .option("--shard <i/n>", "run one job's share of the cases", shard)
    .option("--fail-fast", "stop at the first case that fails")
    .addOption(
      new Option("--setup-only", "run the set-ups, and measure nothing").conflicts(["check", "record", "against"]),
    )
    .option("--verbose", "print each case's log when it ends")
    .option("--record", "store the results")
    .option("--check", "judge them against their golden files or the history")
    .addOption(
      new Option("--against <ref>", "measure HEAD and this commit in turn").conflicts(["check", "record", "repeat"]),
    );
  addStoreFlags(command);
  addBaseFlags(command);
  command.option("--commit <ref>", "the commit that is being measured (default: HEAD)");
  addJudgeFlags(command, { rerun: false });
  addReportFlags(command);
  addReadFlags(command);
}
