// What a race's pairs say, by themselves and beside the history.

import { scrubbed } from "../history/codec.js";
import { replaceRows } from "../judge/merge.js";
import { judgeRace } from "../judge/race.js";
import { alignmentAdvice } from "../measure/alignment.js";
import { type Comparison, type Notice, type Row, withNotices, worseBy } from "../model/comparison.js";
import { shortCommit } from "../model/history.js";
import { IdentityMap } from "../model/names.js";
import type { Policy } from "../model/policy.js";
import { failureOf, type Pairs } from "../model/run.js";
import type { Suite } from "../model/suite.js";
import { formatWorse, listed, plural, quoted } from "../model/words.js";
import type { Workspace } from "../model/workspace.js";
import type { Project } from "./project.js";

/** Up to this size, a slowdown may well come from where the linker put a function. Only the smallest loops move more. */
const LAYOUT_EFFECT = 0.25;
/** How much slower than its own record the base may be before that is mentioned, and before the race is not believed. */
const SLOW_BASE = { mentioned: 0.5, unbelievable: 3 };

export const racedLabel = (commit: string) => `${shortCommit(commit)} (raced on the same machine)`;

const worseOf = ({ baseline, current, better }: Pick<Row, "baseline" | "current" | "better">) =>
  baseline === null || current === null ? 0 : worseBy(baseline, current, better);

export function compareRace({ env }: Workspace, pairs: Pairs, policy: Policy, suite?: Suite): Comparison {
  const comparison = judgeRace(pairs, policy);
  const advice = suite && alignmentAdvice(suite, env);
  const rows = comparison.rows.map((row) =>
    advice && row.verdict === "regressed" && row.unit === "s" && worseOf(row) < LAYOUT_EFFECT
      ? { ...row, reason: `${row.reason}; code layout alone can do this in an unaligned build, so ${advice}` }
      : row,
  );
  return { ...comparison, rows };
}

/** Replaces the history's verdicts with the race's. Rows that the base could not measure keep the history's. */
export function withRace(
  project: Project,
  history: Comparison,
  { base, head }: Pairs,
  policy: Policy,
  suite = "",
): Comparison {
  // The history knows benchmarks by names that hold no secrets.
  const pairs = {
    base: { ...base, measurements: scrubbed(base.measurements) },
    head: { ...head, measurements: scrubbed(head.measurements) },
  };
  const race = compareRace(project, pairs, policy, project.suite(suite).definition);
  const commit = base.commit ? shortCommit(base.commit) : "the base";
  const notices: Notice[] = [];
  const namesOf = (rows: Row[]) => listed([...new Set(rows.map(({ benchmark }) => quoted(benchmark)))]);
  const [failure, lacking] = [failureOf(base), race.rows.filter(({ verdict }) => verdict === "added")];
  if (failure)
    notices.push({ kind: "race", message: `${commit} could not be raced, so the history decides: ${failure}` });
  else if (lacking.length > 0)
    notices.push({ kind: "race", message: `${commit} lacks ${namesOf(lacking)}, which only the history can judge.` });

  // A race cannot see a slowdown that is in both of its sides, as when both run one installed copy of the code.
  const recorded = new IdentityMap<number | null>();
  for (const row of history.rows) if (row.verdict === "regressed") recorded.set(row, row.baseline);
  const baseSlowdown = (row: Row) =>
    row.verdict === "regressed" ? 0 : worseOf({ ...row, baseline: recorded.get(row) ?? null, current: row.baseline });
  const slowOnBase = race.rows.filter((row) => baseSlowdown(row) > SLOW_BASE.mentioned);
  const isRecorded = history.base?.commit === base.commit;
  const unbelievable = new Set(slowOnBase.filter((row) => isRecorded && baseSlowdown(row) > SLOW_BASE.unbelievable));
  if (slowOnBase[0]) {
    const cause = isRecorded ? "This machine is slow today" : "Main has slowed since it was last recorded";
    const kept = unbelievable.size > 0 ? ` The history's verdict stands for ${plural(unbelievable.size, "row")}.` : "";
    const found = `${commit} is slow too, by ${formatWorse(baseSlowdown(slowOnBase[0]))} against the history, in ${namesOf(slowOnBase)}`;
    notices.push({ kind: "race", message: `${found}. ${cause}, or both sides run the same installed code.${kept}` });
  }
  const absent = history.base?.absent;
  return replaceRows(
    failure && history.base && absent
      ? { ...history, base: { ...history.base, absent: `${commit} could not be raced, and ${absent}` } }
      : history,
    withNotices({ ...race, rows: race.rows.filter((row) => !unbelievable.has(row)) }, notices),
  );
}
