// What `check` and `run --check` share.

import type { Config } from "../config/load.js";
import { type Baseline, findBaseline } from "../history/baseline.js";
import { checkAgainst, describeBase } from "../history/check.js";
import { PacegateError } from "../model/error.js";
import type { Line } from "../model/history.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import type { Shard } from "../model/shard.js";
import type { ComparisonReport } from "../reports/report.js";
import type { Store } from "../stores/store.js";
import type { BaseFlags } from "./store.js";

export async function baselineFor(
  { store, line }: { store: Store; line: Line },
  flags: BaseFlags & { commit?: string; shard?: Shard },
  config: Config,
): Promise<Baseline> {
  const { base = config.base, window = config.window, requireBaseline = config.requireBaseline } = flags;
  const baseline = await findBaseline(store, line, { base, window, head: flags.commit, shard: flags.shard });
  if (baseline.absent && requireBaseline) throw new PacegateError(baseline.absent);
  return baseline;
}

export function checkReport(baseline: Baseline, current: Run[], policy: Policy, label: string): ComparisonReport {
  const labels = { baseline: describeBase(baseline.base), current: label };
  return { comparison: checkAgainst(baseline, current, policy), baseline: baseline.runs, current, labels };
}
