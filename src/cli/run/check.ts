// `run --check`: each case against its golden file or its suite's history, with a second run for what is in doubt.

import { join } from "node:path";
import { foldRepeats } from "../../formats/repeats.js";
import type { Baseline } from "../../history/baseline.js";
import { checkAgainst, describeBase } from "../../history/check.js";
import { compare } from "../../judge/compare.js";
import { mergeComparisons } from "../../judge/merge.js";
import type { Site } from "../../measure/bench.js";
import { goldenPath, hasOwnGolden, readGolden, relabelled, shareOf } from "../../measure/golden.js";
import { type CaseResult, runCases } from "../../measure/suites.js";
import type { Comparison } from "../../model/comparison.js";
import { groupBy } from "../../model/group.js";
import type { Policy } from "../../model/policy.js";
import type { Run } from "../../model/run.js";
import type { Case } from "../../model/suite.js";
import { listed, plural } from "../../model/words.js";
import type { ComparisonReport } from "../../reports/report.js";
import { tell } from "../output.js";
import { caseProgress } from "./progress.js";

/** Cases that are judged together. */
interface Group {
  suite: string;
  results: CaseResult[];
  baseline: Run[];
  label: string;
  judge(current: Run[]): Comparison;
}

const runOf = (results: CaseResult[]) => foldRepeats(results.map(({ run }) => run));

async function groupsOf(
  results: CaseResult[],
  site: Site,
  baselines: Map<string, Baseline>,
  policy: Policy,
): Promise<Group[]> {
  const groups: Group[] = [];
  for (const own of groupBy(results, ({ one }) =>
    hasOwnGolden(one) && one.suite.golden ? one.name : one.suiteName,
  ).values()) {
    const { one } = own[0] as CaseResult;
    const [suite, path, history] = [one.suiteName, goldenPath(one, site.root), baselines.get(one.suiteName)];
    if (path !== undefined) {
      const { run: golden } = await readGolden(one, path, site.options);
      // A case that ran owes every row of its own file.
      const whole = hasOwnGolden(one) ? { ...policy, partial: false } : policy;
      const judge = (runs: Run[]) =>
        relabelled(one, compare({ baseline: [golden], current: runs.map((run) => shareOf(one, run)), policy: whole }));
      groups.push({ suite, results: own, baseline: [golden], label: path, judge });
    } else if (history) {
      const judge = (current: Run[]) => checkAgainst(history, current, policy);
      groups.push({ suite, results: own, baseline: history.runs, label: describeBase(history.base), judge });
    }
  }
  return groups;
}

/** While noise is being learned a second run cannot fail a suspect, but it can clear one. */
function doubtfulCases({ results }: Group, { rerun, runAgain, learning, rows }: Comparison): Case[] {
  const suspects = learning ? rows.filter(({ verdict }) => verdict === "suspect") : [];
  const names = new Set([...(runAgain ?? []), ...suspects.map(({ benchmark }) => benchmark)]);
  const holds = ({ run }: CaseResult) =>
    (rerun && !runAgain) || run.measurements.some(({ benchmark }) => names.has(benchmark));
  return results.filter(holds).map(({ one }) => one);
}

export async function checkCases(results: CaseResult[], site: Site, baselines: Map<string, Baseline>, policy: Policy) {
  const parts = (await groupsOf(results, site, baselines, policy)).map((group) => {
    const current = [runOf(group.results)];
    return { ...group, current, comparison: group.judge(current) };
  });
  const warnings: string[] = [];
  const failed = parts.some(({ comparison }) => comparison.outcome === "fail");
  const doubtful = failed ? [] : parts.flatMap((part) => doubtfulCases(part, part.comparison));
  if (doubtful.length > 0) {
    tell(`Running ${plural(doubtful.length, "suspect case")} again.`);
    const again = await runCases(
      doubtful,
      { ...site, output: join(site.output, "again") },
      caseProgress(doubtful.length),
    );
    for (const part of parts) {
      const own = again.results.filter(({ one }) => part.results.some((first) => first.one === one));
      if (own.length === 0) continue;
      part.current.push(runOf(own));
      part.comparison = part.judge(part.current);
    }
    warnings.push(
      ...again.warnings,
      `${listed(doubtful.map(({ name }) => name))} ran twice. A repeat on the same machine is weaker evidence than one on a fresh runner, since it shares the first run's luck.`,
    );
  }
  const report: ComparisonReport = {
    comparison: mergeComparisons(parts),
    baseline:
      parts.length === 1 || parts.every(({ baseline }) => baseline[0]?.golden)
        ? parts.flatMap(({ baseline }) => baseline)
        : [],
    current: [0, 1].flatMap((at) =>
      parts.some(({ current }) => current[at]) ? foldRepeats(parts.flatMap(({ current }) => current[at] ?? [])) : [],
    ),
    labels: { baseline: listed([...new Set(parts.map(({ label }) => label))], 3), current: "this run" },
  };
  return { report, warnings };
}
