// Several comparisons as one.

import {
  type Comparison,
  isSlow,
  type Notice,
  type Row,
  STANDINGS,
  standingOf,
  withNotices,
} from "../model/comparison.js";
import { byIdentity, IdentityMap } from "../model/names.js";
import { outcomeOf, overallWorse } from "./outcome.js";
import { findPattern } from "./pattern/find.js";

const OUTCOMES = ["fail", "warn", "pass"] as const;

const isGated = ({ verdict }: Row) => verdict !== "ungated" && verdict !== "failed";

/** Several suites' races as one: the longest, the costliest and the least sensitive. */
function worstRace(races: NonNullable<Comparison["race"]>[]): Comparison["race"] {
  const most = (key: "pairs" | "cost" | "detectable") => Math.max(...races.map((race) => race[key] ?? 0));
  return (
    races[0] && { ...races[0], pairs: most("pairs"), cost: most("cost"), detectable: most("detectable") || undefined }
  );
}

/** Several suites' or cases' comparisons as one, which is as bad as the worst of them. */
export function mergeComparisons(parts: { suite: string; comparison: Comparison }[]): Comparison {
  const all = parts.map(({ comparison }) => comparison);
  if (all[0] && all.length === 1) return all[0];
  const several = new Set(parts.map(({ suite }) => suite)).size > 1;
  const rows = parts.flatMap(({ suite, comparison }) =>
    comparison.rows.map((row) => (several ? { suite, ...row } : row)),
  );
  const named = (suite: string, text: string) => (several ? `${suite}: ${text}` : text);
  const overalls = all.map(({ overall }) => overall).filter(({ verdict }) => verdict !== "ungated");
  const [worst] = overalls.sort((a, b) => STANDINGS.indexOf(standingOf(a)) - STANDINGS.indexOf(standingOf(b)));
  const doubtful = all.filter(({ rerun }) => rerun);
  const notices = parts.flatMap(({ suite, comparison }) =>
    comparison.notices.flatMap((notice): Notice[] => {
      if (notice.kind !== "unused-rule") return [{ ...notice, message: named(suite, notice.message) }];
      // A rule is unused only if it matches nothing in any part that it applies to.
      const applies = notice.suite === undefined ? parts : parts.filter((part) => part.suite === suite);
      return applies.every(({ comparison: part }) => part.notices.some(({ rule }) => rule === notice.rule))
        ? [notice]
        : [];
    }),
  );
  const stuck = parts.find(({ comparison }) => comparison.noVerdict);
  const optional = {
    noVerdict: stuck && named(stuck.suite, stuck.comparison.noVerdict ?? ""),
    noVerdictCause: stuck?.comparison.noVerdictCause,
    pattern: findPattern(rows),
    environment: all.find(({ environment }) => environment)?.environment,
    runAgain:
      doubtful.length > 0 &&
      doubtful.every(({ runAgain }) => runAgain) &&
      doubtful.flatMap(({ runAgain }) => runAgain ?? []),
    race: worstRace(all.flatMap(({ race }) => race ?? [])),
    learning: all.reduce((sum, { learning = 0 }) => sum + learning, 0),
    base: all.find(({ base }) => base?.commit)?.base ?? (all.every(({ base }) => base) && all[0]?.base),
  };
  return {
    outcome: OUTCOMES.find((outcome) => all.some((part) => part.outcome === outcome)) ?? "fail",
    rerun: doubtful.length > 0,
    overall: {
      verdict: "ungated",
      ...worst,
      worse: overallWorse(rows.filter(isGated), rows),
    },
    failOn: [...new Set(all.flatMap(({ failOn }) => failOn))],
    ...withNotices({}, notices),
    ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value)),
    rows,
  };
}

/**
 * Lets a later measurement overrule single rows of an earlier comparison, and works out the outcome again.
 * A row that the later one could not compare, such as one that it lists as added, keeps its earlier verdict.
 */
export function replaceRows(earlier: Comparison, later: Comparison): Comparison {
  const decided = new IdentityMap<Row[]>();
  const jumped = byIdentity([...earlier.rows, ...later.rows].filter((row) => row.jumped));
  const decides = (row: Row) =>
    !["added", "removed", "ungated"].includes(row.verdict) || (row.change !== null && jumped.get(row));
  for (const row of later.rows.filter(decides)) {
    decided.set(row, [...(decided.get(row) ?? []), row]);
  }
  const kept: Row[] = [];
  const rows = earlier.rows.map((row) => {
    const fresh = decided.get(row)?.find(({ suite = row.suite }) => suite === (row.suite ?? suite));
    // A benchmark that failed once is not mended by another run's figure.
    if (fresh && row.verdict !== "failed") return { ...(row.suite && { suite: row.suite }), ...fresh };
    kept.push(row);
    return row;
  });
  const replaced = kept.length < rows.length;
  // What only the later one found to be gone or broken is news too.
  const known = byIdentity(earlier.rows);
  const news = later.rows.filter(
    (row) => !known.get(row) && (row.verdict === "failed" || (replaced && row.verdict === "removed")),
  );
  if (!replaced && news.length === 0)
    return withNotices(earlier, [...earlier.notices, ...later.notices.filter(({ kind }) => kind === "race")]);
  rows.push(...news);

  const judged = kept.filter((row) => isGated(row) && row.baseline !== null && row.current !== null);
  // The verdict on the suite as a whole stands for as long as any of the rows that it was made from do.
  const { overall } = judged.length > 0 ? earlier : later;
  const verdicts = new Set(rows.map(standingOf));
  if (isSlow(overall)) verdicts.add(standingOf(overall));
  const inDoubt = kept.filter((row) => standingOf(row) === "suspect" && earlier.runAgain?.includes(row.benchmark));
  const suiteInDoubt = [later, ...(judged.length > 0 ? [earlier] : [])].some((one) => one.rerun && !one.runAgain);
  const runAgain = [...new Set([...inDoubt.map(({ benchmark }) => benchmark), ...(later.runAgain ?? [])])];
  const outcome = outcomeOf(verdicts, earlier.failOn);
  const stuck = [later, ...(kept.some((row) => standingOf(row) === "suspect") ? [earlier] : [])];
  const undecided = outcome === "fail" ? undefined : stuck.find(({ noVerdictCause }) => noVerdictCause === "undecided");
  // These were said of the earlier baseline, which no longer decides.
  const outdated: Notice["kind"][] = [
    "no-baseline",
    ...(judged.length > 0 ? [] : (["different-environment", "gpu", "repeat", "slow-on-base"] as const)),
  ];
  const notices = [...earlier.notices.filter(({ kind }) => !replaced || !outdated.includes(kind)), ...later.notices];
  return {
    outcome: undecided ? "fail" : outcome,
    ...(undecided && { noVerdict: undecided.noVerdict, noVerdictCause: undecided.noVerdictCause }),
    rerun: suiteInDoubt || runAgain.length > 0,
    overall: { ...overall, worse: overallWorse(rows.filter(isGated), rows) },
    failOn: earlier.failOn,
    ...withNotices({}, notices),
    runAgain: suiteInDoubt || runAgain.length === 0 ? undefined : runAgain,
    learning: Math.min(earlier.learning ?? 0, judged.length) || undefined,
    pattern: findPattern(rows),
    environment: judged.length > 0 ? earlier.environment : later.environment,
    base: earlier.base && { ...earlier.base, absent: replaced ? undefined : earlier.base.absent },
    race: later.race,
    rows,
  };
}
