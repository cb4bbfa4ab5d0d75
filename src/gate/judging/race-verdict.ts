// What a race's pairs say, by themselves and beside the history.

import { scrubbed } from "../../history/scrub.js";
import { replaceRows } from "../../judge/merge.js";
import { judgeRace } from "../../judge/race.js";
import { alignmentAdvice } from "../../measure/race/alignment.js";
import { type Comparison, type Notice, noticesOf, type Row, withNotices, worseOf } from "../../model/comparison.js";
import { shortCommit } from "../../model/history.js";
import { IdentityMap } from "../../model/names.js";
import type { Policy } from "../../model/policy.js";
import { failureOf, isMeasured, type Pairs, type Run } from "../../model/run.js";
import type { Suite } from "../../model/suite.js";
import { formatWorse, listed, plural, quotedName } from "../../model/text/words.js";
import type { Workspace } from "../../model/workspace.js";
import type { Project } from "../project.js";

/** Up to this size, a slowdown may well come from where the linker put a function. Only the smallest loops move more. */
const LAYOUT_EFFECT = 0.25;
/** How much slower than its own record the base may be before that is mentioned, and before the race is not believed. */
const SLOW_BASE = { mentioned: 0.5, unbelievable: 3 };
const SLOW_BASE_IN_OTHER_CONFIG = { mentioned: 0.1, unbelievable: 0.1 };

export const racedLabel = (commit: string) => `${shortCommit(commit)} (raced on the same machine)`;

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

const nameOfBase = ({ commit }: Run) => (commit ? shortCommit(commit) : "the base");
const namesOf = (rows: Row[]) => listed([...new Set(rows.map(({ benchmark }) => quotedName(benchmark)))]);

/** Says which cases failed on the base, or else which benchmarks it does not have. */
export function whatBaseLacks(base: Run, race: Comparison): Notice[] {
  const commit = nameOfBase(base);
  const [failure, lacking] = [failureOf(base), race.rows.filter(({ verdict }) => verdict === "added")];
  const which = base.measurements.some(isMeasured) ? ` on ${namesOf(lacking)}` : "";
  if (failure) return noticesOf("race", [`${commit} could not be raced${which}: ${failure}`]);
  if (lacking.length === 0) return [];
  return noticesOf("race", [`${commit} lacks ${namesOf(lacking)}, which could not be raced.`]);
}

/** Replaces the history's verdicts with the race's. Rows that the base could not measure keep the history's. */
export function withRace(
  project: Project,
  history: Comparison,
  { base, head }: Pairs,
  policy: Policy,
  suite = "",
  otherConfig = false,
): Comparison {
  // The history knows benchmarks by names that hold no secrets.
  const pairs = {
    base: { ...base, measurements: scrubbed(base.measurements) },
    head: { ...head, measurements: scrubbed(head.measurements) },
  };
  const race = compareRace(project, pairs, policy, project.suite(suite).definition);
  const commit = nameOfBase(base);
  const notices = whatBaseLacks(base, race);
  if (otherConfig) {
    const message = `the config has changed since ${commit}. Both sides ran with the new one, so only the history can show a slowdown that it causes.`;
    notices.push({ kind: "race", message });
  }

  // A race cannot see a slowdown that is in both of its sides, as when both run one installed copy of the code.
  const recorded = new IdentityMap<number | null>();
  for (const row of history.rows) if (row.verdict === "regressed") recorded.set(row, row.baseline);
  const baseSlowdown = (row: Row) =>
    row.verdict === "regressed" ? 0 : worseOf({ ...row, baseline: recorded.get(row) ?? null, current: row.baseline });
  const limits = otherConfig ? SLOW_BASE_IN_OTHER_CONFIG : SLOW_BASE;
  const slowOnBase = race.rows.filter((row) => baseSlowdown(row) > limits.mentioned);
  const isRecorded = history.base?.commit === base.commit;
  const unbelievable = new Set(slowOnBase.filter((row) => isRecorded && baseSlowdown(row) > limits.unbelievable));
  if (slowOnBase[0]) {
    const cause = isRecorded ? "This machine is slow today" : "Main has slowed since it was last recorded";
    const kept = unbelievable.size > 0 ? ` The history's verdict is kept for ${plural(unbelievable.size, "row")}.` : "";
    const found = `${commit} is slow too, by ${formatWorse(baseSlowdown(slowOnBase[0]))} against the history, in ${namesOf(slowOnBase)}`;
    notices.push({
      kind: "race",
      message: `${found}. ${cause}, or the cause is something that both sides share, such as a setting or an install.${kept}`,
    });
  }
  const absent = history.base?.absent;
  return replaceRows(
    failureOf(base) && history.base && absent
      ? { ...history, base: { ...history.base, absent: `${commit} could not be raced, and ${absent}` } }
      : history,
    withNotices({ ...race, rows: race.rows.filter((row) => !unbelievable.has(row)) }, notices),
  );
}
