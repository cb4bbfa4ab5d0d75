// Judging results against the stored history.

import { compare, NO_BASELINE } from "../judge/compare.js";
import type { Comparison } from "../model/comparison.js";
import { type Base, shortCommit } from "../model/history.js";
import { IdentityMap } from "../model/names.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import { plural } from "../model/words.js";
import type { Baseline } from "./baseline.js";
import { scrubbed } from "./codec.js";

/** "3f2a91c0 (2 commits back; 40 runs)" */
export function describeBase({ commit, distance, runs }: Base): string {
  if (commit === null) return "no baseline";
  const where = distance ? `${plural(distance, "commit")} back` : "the branch's base";
  return `${shortCommit(commit)} (${where}; ${plural(runs, "run")})`;
}

/** One shard is due to measure what it did before, and nothing that the others did. */
function withoutOtherShards(runs: Run[], due: Run[]): Run[] {
  const wanted = new IdentityMap<true>();
  for (const run of due) for (const measurement of run.measurements) wanted.set(measurement, true);
  return runs.map((run, at) =>
    at < runs.length - 1 ? run : { ...run, measurements: run.measurements.filter((m) => wanted.get(m)) },
  );
}

export function checkAgainst(
  { runs, base, shard, absent, warnings }: Baseline,
  results: Run[],
  policy: Policy,
): Comparison {
  const current = results.map((run) => ({ ...run, measurements: scrubbed(run.measurements) }));
  const baseline = shard ? withoutOtherShards(runs, [shard, ...current]) : runs;
  const comparison = compare({ baseline, current, policy: { ...policy, learning: true } });
  const judged = comparison.warnings.map((warning) => (absent && warning === NO_BASELINE ? absent : warning));
  const { rows, ...summary } = comparison;
  return { ...summary, warnings: [...warnings, ...judged], base: { ...base, ...(absent && { absent }) }, rows };
}
