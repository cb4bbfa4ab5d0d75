import type { Command } from "commander";
import { folded, namesIn } from "../../formats/overrides.js";
import type { StoredRun } from "../../model/history.js";
import type { Measurement, Run } from "../../model/run.js";
import type { Shard } from "../../model/shard.js";
import { listed } from "../../model/words.js";
import { baselineFor, checkReport } from "../check.js";
import { addJudgeFlags, addReadFlags, type JudgeFlags, type ReadFlags, settingsOf } from "../flags.js";
import { readCurrent } from "../inputs.js";
import { addBaseFlags, addStoreFlags, type BaseFlags, historyOf, type StoreFlags, shard } from "../store.js";
import { addReportFlags, conclude, type ReportFlags } from "../verdict.js";

type Flags = ReadFlags & JudgeFlags & ReportFlags & StoreFlags & BaseFlags & { commit?: string; shard?: Shard };

/** The metrics that `--metric` leaves out are not missing. */
function withMetricsOf(current: Run[], named: string[], baseline: StoredRun[]): StoredRun[] {
  const wanted = new Set(current.flatMap(({ measurements }) => measurements.map(({ metric }) => metric)));
  const isWanted = ({ metric }: Measurement) => wanted.has(metric) || named.includes(folded(metric));
  const kept = baseline.map((run) => ({
    ...run,
    measurements: run.measurements.filter(isWanted),
  }));
  return kept.at(-1)?.measurements.length ? kept : baseline;
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const { config, options, policy } = await settingsOf(flags);

  const { runs, warnings } = await readCurrent(paths, flags.rerun, {
    ...options,
    partial: policy.partial || Boolean(flags.shard),
  });
  const baseline = await baselineFor(await historyOf(flags, config), flags, config);
  if (flags.shard && !baseline.shard) policy.partial = true;
  const named = namesIn(options.metric).map(folded);
  if (named.length > 0) baseline.runs = withMetricsOf(runs, named, baseline.runs);
  await conclude(checkReport(baseline, runs, policy, listed([...paths, ...(flags.rerun ?? [])], 3)), {
    flags,
    config,
    warnings,
  });
}

export function define(command: Command): void {
  command
    .argument("<file...>", "the results to judge; several files are shards of one run")
    .addHelpText("after", "\nExample:\n  pacegate check results.csv --store git:pacegate-data --machine h100")
    .action(run);
  addStoreFlags(command);
  addBaseFlags(command);
  command
    .option("--commit <ref>", "the commit that was measured (default: HEAD)")
    .option("--shard <i/n>", "judge one shard alone", shard);
  addJudgeFlags(command);
  addReportFlags(command);
  addReadFlags(command);
}
