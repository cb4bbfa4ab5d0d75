// The history under `run --check` and `run --record`.

import type { Config } from "../../config/load.js";
import type { Baseline } from "../../history/baseline.js";
import { listRuns } from "../../history/load.js";
import { commitOf, recordResults } from "../../history/results.js";
import { isMeasured, type Run } from "../../model/run.js";
import { baselineFor } from "../check.js";
import { tell, warn } from "../output.js";
import { type BaseFlags, historyOf, type StoreFlags } from "../store.js";
import type { Plan } from "./plan.js";

type Flags = StoreFlags & BaseFlags & { check?: boolean; record?: boolean; commit?: string };

/** Opened before anything runs, so that a store out of reach costs no GPU's time. */
export async function historyFor({ cases, adHoc }: Plan, flags: Flags, config: Config) {
  const { store, line } = await historyOf(flags, config, { writing: flags.record });
  const machineOf = (suite: string) => flags.machine ?? config.suites?.[suite]?.machine ?? line.machine;
  const lineOf = (suite: string) => (adHoc ? line : { suite, machine: machineOf(suite) });
  const baselines = new Map<string, Baseline>();
  for (const { suiteName, suite } of flags.check ? cases : []) {
    if (suite.golden !== undefined || baselines.has(suiteName)) continue;
    baselines.set(
      suiteName,
      await baselineFor({ store, line: lineOf(suiteName) }, { ...flags, shard: undefined }, config),
    );
  }
  const commit = flags.record ? await commitOf(flags.commit) : undefined;
  if (flags.record) await listRuns(store, line);
  const record = async (runs: Map<string, Run>) => {
    for (const [suite, run] of runs) {
      if (!run.measurements.some(isMeasured)) warn([`${suite} measured nothing, and is not recorded.`]);
      else {
        const { summary, warnings } = await recordResults(store, lineOf(suite), [run], { commit });
        warn(warnings);
        tell(summary);
      }
    }
  };
  return { baselines, record };
}
