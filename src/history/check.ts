// Judging results against the stored history.

import { compare, NO_BASELINE } from "../judge/compare.js";
import type { Comparison } from "../model/comparison.js";
import { type Base, shortCommit } from "../model/history.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import { plural } from "../model/words.js";
import type { Baseline } from "./baseline.js";
import { scrubbed } from "./codec.js";

/** "3f2a91c0 (2 commits before the merge base; 40 runs)" */
export function describeBase({ commit, distance, runs }: Base): string {
  if (commit === null) return "no baseline";
  const where = distance ? `${plural(distance, "commit")} before the merge base` : "the merge base";
  return `${shortCommit(commit)} (${where}; ${plural(runs, "run")})`;
}

export function checkAgainst({ runs, base, absent, warnings }: Baseline, results: Run[], policy: Policy): Comparison {
  const current = results.map((run) => ({ ...run, measurements: run.measurements.map(scrubbed) }));
  const comparison = compare({ baseline: runs, current, policy: { ...policy, learning: true } });
  const judged = comparison.warnings.map((warning) => (absent && warning === NO_BASELINE ? absent : warning));
  const { rows, ...summary } = comparison;
  return { ...summary, warnings: [...warnings, ...judged], base, rows };
}
