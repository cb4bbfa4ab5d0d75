// What the state of a history means for a verdict: it is cut off, it declares shards, or it ends before the merge base.

import { type Comparison, failsGate, noticesOf, type Row, withNotices } from "../../model/comparison.js";
import { shortCommit } from "../../model/history.js";
import { byIdentity, IdentityMap } from "../../model/names.js";
import type { Run } from "../../model/run.js";
import { describeShards, type Shard } from "../../model/shard.js";

interface History {
  cutOff?: string;
  shards?: Run[];
  unrecordedBase?: string;
}

/** The shards of which every row is removed. A row that several shards measured says nothing about any one of them. */
function silentShards(shards: Run[], rows: Row[]): Shard[] {
  if (shards.length < 2 || !rows.some(({ verdict }) => verdict === "removed")) return [];
  const gated = rows.filter(({ verdict }) => verdict !== "ungated");
  const byBaselineName = byIdentity(gated.map((row) => ({ ...(row.formerly ?? row), verdict: row.verdict })));
  const holders = new IdentityMap<Set<Run>>();
  for (const run of shards)
    for (const one of run.measurements) holders.set(one, (holders.get(one) ?? new Set<Run>()).add(run));
  return shards.flatMap(({ shard, measurements }) => {
    const own = measurements.flatMap((one) => (holders.get(one)?.size === 1 && byBaselineName.get(one)) || []);
    return shard && own.length > 0 && own.every(({ verdict }) => verdict === "removed") ? shard : [];
  });
}

export function withHistoryLimits(
  comparison: Comparison,
  { cutOff, shards = [], unrecordedBase }: History,
  { loose, base = [] }: { loose?: boolean; base?: Run[] },
): Comparison {
  const { rows, outcome, race, failOn } = comparison;
  if (comparison.noVerdict) return comparison;
  const saying = (...notice: Parameters<typeof noticesOf>) =>
    withNotices(comparison, [...comparison.notices, ...noticesOf(...notice)]);
  const without = (noVerdictCause: Comparison["noVerdictCause"], noVerdict: string): Comparison => {
    const notices = comparison.notices.filter(({ kind }) => kind !== "no-baseline");
    return withNotices({ ...comparison, outcome: "fail" as const, noVerdictCause, noVerdict }, notices);
  };
  if (cutOff) return race || outcome === "fail" ? saying("history", [cutOff]) : without("cut-off", cutOff);

  const silent = loose ? silentShards(shards, rows) : [];
  if (silent.length > 0) {
    return without(
      "shard-missing",
      `${describeShards(silent)} of the baseline did not report for this commit. Check that job, or set \`partial\` if it was not meant to run. ` +
        "If its benchmarks were deleted or renamed, a rule with `ignore: true` or `rename` says so.",
    );
  }

  const settled =
    base.length > 0 ||
    (race && !rows.some((row) => row.verdict !== "failed" && failsGate(row, failOn) && row.method !== "paired"));
  if (outcome !== "fail" || !unrecordedBase || settled) return comparison;
  const commit = shortCommit(unrecordedBase);
  return saying("slow-on-base", [
    `the slowdown may come from main: the branch's base, ${commit}, has no run yet, so the baseline is older. Check again once ${commit} is recorded.`,
  ]);
}
