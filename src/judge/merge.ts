import { type Comparison, VERDICTS } from "../model/comparison.js";
import { overallWorse } from "./outcome.js";
import { findPattern } from "./pattern/find.js";

const OUTCOMES = ["fail", "warn", "pass"] as const;

/** Several suites' or cases' comparisons as one, which is as bad as the worst of them. */
export function mergeComparisons(parts: { suite: string; comparison: Comparison }[]): Comparison {
  const all = parts.map(({ comparison }) => comparison);
  if (all[0] && all.length === 1) return all[0];
  const several = new Set(parts.map(({ suite }) => suite)).size > 1;
  const rows = parts.flatMap(({ suite, comparison }) =>
    comparison.rows.map((row) => (several ? { suite, ...row } : row)),
  );
  const named = (suite: string, text: string) => (several && !/^rule \d/.test(text) ? `${suite}: ${text}` : text);
  const overalls = all.map(({ overall }) => overall).filter(({ verdict }) => verdict !== "ungated");
  const [worst] = overalls.sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
  const doubtful = all.filter(({ rerun }) => rerun);
  // A rule is idle only if it matches nothing in any part.
  const counts = (warning: string) =>
    !/^rule \d/.test(warning) || all.every(({ warnings }) => warnings.includes(warning));
  const stuck = parts.find(({ comparison }) => comparison.noVerdict);
  const optional = {
    noVerdict: stuck && named(stuck.suite, stuck.comparison.noVerdict ?? ""),
    pattern: findPattern(rows),
    environment: all.find(({ environment }) => environment)?.environment,
    runAgain:
      doubtful.length > 0 &&
      doubtful.every(({ runAgain }) => runAgain) &&
      doubtful.flatMap(({ runAgain }) => runAgain ?? []),
    learning: all.reduce((sum, { learning = 0 }) => sum + learning, 0),
    base: all.find(({ base }) => base?.commit)?.base ?? (all.every(({ base }) => base) && all[0]?.base),
  };
  return {
    outcome: OUTCOMES.find((outcome) => all.some((part) => part.outcome === outcome)) ?? "fail",
    rerun: doubtful.length > 0,
    overall: {
      verdict: "ungated",
      ...worst,
      worse: overallWorse(rows.filter(({ verdict }) => verdict !== "ungated" && verdict !== "failed")),
    },
    failOn: [...new Set(all.flatMap(({ failOn }) => failOn))],
    warnings: [
      ...new Set(
        parts.flatMap(({ suite, comparison }) => comparison.warnings.filter(counts).map((text) => named(suite, text))),
      ),
    ],
    ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value)),
    rows,
  };
}
