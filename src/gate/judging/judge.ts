// The one way to judge a suite: its baselines and what was measured go in, and a judgement comes out.

import { foldRepeats } from "../../formats/repeats.js";
import { resultsOfCase, underSuiteNames } from "../../golden/cases.js";
import type { GoldenFile } from "../../golden/file.js";
import { excludeBaseSlowdown } from "../../judge/attribution.js";
import { compare } from "../../judge/compare.js";
import { mergeComparisons, replaceRows } from "../../judge/merge.js";
import { lostRow } from "../../judge/missing.js";
import { outcomeOf } from "../../judge/outcome.js";
import { applySlo } from "../../judge/slo.js";
import {
  type Base,
  type Comparison,
  isSlow,
  type Notice,
  noticesOf,
  standingOf,
  withNotices,
  worseOf,
} from "../../model/comparison.js";
import { located } from "../../model/error.js";
import type { Policy } from "../../model/policy.js";
import { type BenchmarkExplanation, brief, type Profiled } from "../../model/profile.js";
import { endingOf, type Pairs, type Run } from "../../model/run.js";
import type { Case } from "../../model/suite.js";
import { listed, plural } from "../../model/text/words.js";
import type { Project } from "../project.js";
import { withHistoryLimits } from "./history-limits.js";
import { racedLabel, withRace } from "./race-verdict.js";
import type { Trailers } from "./trailers.js";

/** A row that is this much worse calls for a race, even if its history is noisy enough to explain it. */
const MASKED_BY_NOISE = 0.1;

/** The commit that a suite is raced against: a branch's merge base, or on the default branch the last one recorded. */
export interface Opponent {
  commit: string;
  /** When to race: in any case, if the history leaves any doubt, or only if the history finds a row slow. */
  when: "always" | "doubt" | "slow";
  /** Its config differs from the one that both sides of the race use. */
  otherConfig?: boolean;
}

/** What results are judged against: files, a history or a golden file. */
export interface Baseline {
  /** Oldest first. */
  runs: Run[];
  /** What reports call it. */
  label: string;
  notices?: Notice[];
  history?: {
    base: Base;
    /** The branch's merge base, if the newest run is of an older commit. */
    unrecordedBase?: string;
    /** Why there is no baseline, where that is a mistake and not a new start. Only a race can then give a verdict. */
    cutOff?: string;
    /** What each shard that the baseline declared is due to measure. */
    shards?: Run[];
    opponent?: Opponent;
    trailers?: Trailers;
    /** One shard is judged, and the history does not say which benchmarks are that shard's. */
    partial: boolean;
    /** Gives the results the names that a store keeps, and the baseline only the rows that they are due to hold. */
    align(current: Run[]): { baseline: Run[]; current: Run[] };
  };
  golden?: GoldenFile;
  /** The one case that it judges, where each case of a suite has a golden file to itself. */
  only?: Case;
}

/** All that has been measured of one suite. */
export interface Evidence {
  suite?: string;
  /** What reports call it. */
  label: string;
  runs: Run[];
  /** Runs that were made afterwards, to settle a doubt. */
  repeats?: Run[];
  /** Runs of the same commit by earlier attempts of a CI job. They count as repeats. */
  earlier?: Run[];
  /** The benchmarks that such an attempt found regressed. */
  redBefore?: string[];
  /** Runs of the branch's merge base. */
  base?: Run[];
  /** A race of the two commits, whose verdicts replace the history's. */
  pairs?: Pairs;
  /** What profiling that race's worst rows found. */
  profiled?: Profiled;
  /** Only some of the suite's cases or shards were meant to run. */
  subset?: boolean;
  /** The results are a harness's own files, which do not say whether they are all of the shards. */
  loose?: boolean;
  /** Why results may be missing, such as a crashed job. `certain` says that some are. */
  lost?: { cause: string; certain: boolean };
  notices?: Notice[];
}

/** A measurement that could change a verdict. Without `benchmarks`, it is of the whole suite. */
export type NextStep = { suite?: string; benchmarks?: string[] } & (
  | { measure: "repeat" }
  /** Without `commit`, these are more of the pairs that were judged. */
  | { measure: "pairs"; commit?: string }
  | { measure: "base"; commit: string }
);

export interface Judgement {
  kind: "comparison";
  comparison: Comparison;
  /** Empty if the verdict is final. */
  next: NextStep[];
  /** 0 for pass or warn, 1 if the gate failed, and 2 if there is no verdict. */
  exitCode: 0 | 1 | 2;
  /** Absent where there are several suites, or none was named. */
  suite?: string;
  /** A commit trailer could waive a slowdown. */
  waivable?: boolean;
  /** The comparison's explanations, each with its flame graph. */
  explanations?: BenchmarkExplanation[];
  baseline: Run[];
  current: Run[];
  labels: { baseline: string; current: string };
}

/** Whether all of these files say that only some of their suite's cases were selected. */
export const isSubset = (shards: Run[]) => shards.length > 0 && shards.every(({ subset }) => subset);

function exitCodeOf({ noVerdict, outcome }: Comparison): Judgement["exitCode"] {
  return noVerdict ? 2 : outcome === "fail" ? 1 : 0;
}

/** The one rule for whether to measure again. */
function nextSteps(comparison: Comparison, history?: Baseline["history"]): NextStep[] {
  const { unrecordedBase, opponent } = history ?? {};
  const { rows, overall, outcome, rerun, runAgain: benchmarks } = comparison;
  // A crash has to be mended first, and no further run would change that.
  const undecided = comparison.noVerdictCause === "undecided";
  const stuck = comparison.noVerdict && !undecided && comparison.noVerdictCause !== "cut-off";
  const bad = rows.filter((row) => isSlow(row) || row.verdict === "failed");
  if (stuck || bad.some(({ verdict }) => verdict === "failed")) return [];
  const unwaived = [overall, ...bad].filter(({ waived }) => !waived);
  if (opponent) {
    const unsure =
      comparison.learning ||
      comparison.notices.some(({ kind }) => kind === "different-environment") ||
      rows.some((row) => row.method === "learned" && !row.waived && worseOf(row) > MASKED_BY_NOISE);
    const race = opponent.when === "always" || unwaived.some(isSlow) || (opponent.when === "doubt" && unsure);
    return race ? [{ measure: "pairs", commit: opponent.commit }] : [];
  }
  const slow =
    rerun ||
    unwaived.some(({ verdict }) => verdict === "regressed") ||
    (unwaived.some(isSlow) && comparison.notices.some(({ kind }) => kind === "slow-on-base"));
  const base: NextStep[] = slow && unrecordedBase ? [{ measure: "base", commit: unrecordedBase }] : [];
  // Settling a doubtful row is of no use while another fails the gate, unless a run of the base may yet clear that one.
  // A golden file fails a row that a sick GPU explains, and a repeat may clear that too.
  const red = bad.filter(({ verdict }) => verdict === "regressed");
  const sick = comparison.notices.some(({ kind }) => kind === "gpu") && new Set(benchmarks);
  const mayClear =
    undecided || base.length > 0 || (sick && red.length > 0 && red.every((row) => sick.has(row.benchmark)));
  if (!rerun || (outcome === "fail" && !mayClear)) return base;
  return [{ measure: rows.some(({ method }) => method === "paired") ? "pairs" : "repeat", benchmarks }, ...base];
}

/** Compares results with one baseline. A case's own golden file sees that case's results alone. */
export function compareWith({ runs, history, only }: Baseline, results: Run[], policy: Policy): Comparison {
  const current = only ? results.map((run) => resultsOfCase(only, run)) : results;
  if (!history) return compare({ baseline: runs, current, policy });
  const { rows, ...comparison } = compare({
    ...history.align(current),
    policy: { ...policy, partial: policy.partial || history.partial, learning: true },
  });
  const { base } = history;
  const notices = comparison.notices.map((notice) =>
    notice.kind === "no-baseline" ? { ...notice, message: base.absent ?? notice.message } : notice,
  );
  return withNotices({ ...comparison, base, rows }, notices);
}

/** Judges each case by its own golden file. Where only some cases were meant to run, the others are left out. */
function judgeCases(baselines: Baseline[], current: Run[], policy: Policy, subset = false): Comparison[] {
  const ran = ({ only }: Baseline) => only && current.some((run) => resultsOfCase(only, run).measurements.length > 0);
  const anyRan = baselines.some(ran);
  return baselines.flatMap((baseline) => {
    const absent = anyRan && !ran(baseline);
    if (!baseline.only || (absent && (subset || policy.partial))) return [];
    const comparison = underSuiteNames(baseline.only, compareWith(baseline, current, policy));
    if (!absent) return comparison;
    // Other cases were measured, so there is a verdict, in which this one's rows are removed or failed.
    const outcome = outcomeOf(
      new Set(["removed", ...comparison.rows.map(({ verdict }) => verdict)]),
      comparison.failOn,
    );
    return { ...comparison, outcome, noVerdict: undefined, noVerdictCause: undefined };
  });
}

/** Where results are certain to be lost and no row shows it, one for the whole suite is added. */
function withLostRow(comparison: Comparison, suite: string, cause: string): Comparison {
  const shown = comparison.rows.some(({ verdict }) => verdict === "failed") && comparison.outcome === "fail";
  const rows = shown ? comparison.rows : [...comparison.rows, lostRow(suite, cause)];
  const outcome = outcomeOf(new Set(rows.map(standingOf)), comparison.failOn);
  return { ...comparison, noVerdict: undefined, noVerdictCause: undefined, rerun: false, outcome, rows };
}

export function judge(project: Project, baselines: Baseline[], evidence: Evidence): Judgement {
  const { suite, runs, repeats = [], earlier = [], base = [], pairs, subset, lost } = evidence;
  const withLoss = (run: Run) => (lost ? { ...run, ...endingOf([run, { incomplete: [lost.cause] }]) } : run);
  const measured = [...runs.map(withLoss), ...repeats, ...earlier];
  const ofSuite = project.policyFor(suite ?? project.settings.suite ?? runs[0]?.suite);
  const history = baselines[0]?.history;
  const trailers = history?.trailers;
  const policy = {
    ...ofSuite,
    partial: ofSuite.partial || subset,
    redBefore: evidence.redBefore,
    waivers: trailers?.own,
  };
  // A case's own golden file sees one point of a sweep, and so cannot hold its figure.
  const byCase = baselines[0]?.only !== undefined;
  const { baseline: used, current } = applySlo({
    baseline: baselines.flatMap((baseline) => baseline.runs),
    current: measured,
    policy: byCase ? {} : { ...policy, partial: policy.partial || history?.partial },
  }).input;
  // Main's waivers only stand in for a measurement of the branch's base. A run of it or a race replaces them.
  const baseWaivers = base.length > 0 ? [] : trailers?.main;
  const parts = byCase
    ? judgeCases(baselines, current, { ...ofSuite, slo: undefined }, subset)
    : baselines.map((baseline) => {
        const against = (results: Run[]) => compareWith(baseline, results, { ...policy, baseWaivers });
        return baseline.history && base.length > 0
          ? excludeBaseSlowdown(against, current, foldRepeats(base))
          : against(current);
      });
  let comparison = mergeComparisons(parts.map((part) => ({ suite: suite ?? "", comparison: part })));
  if (pairs && history) comparison = withRace(project, comparison, pairs, policy, suite, history.opponent?.otherConfig);
  const labels = comparison.race?.commit ? [racedLabel(comparison.race.commit)] : baselines.map(({ label }) => label);
  if (lost && (lost.certain || used.length === 0)) comparison = withLostRow(comparison, suite ?? "", lost.cause);
  if (history) comparison = withHistoryLimits(comparison, history, evidence);

  const notices = [
    ...(evidence.notices ?? []),
    ...baselines.flatMap((one) => one.notices ?? []),
    ...(trailers?.notices ?? []),
    ...comparison.notices,
  ];
  if (byCase && policy.slo)
    notices.push({
      kind: "golden",
      message: "slo is not applied, since it needs one golden file for the whole sweep.",
    });
  if (earlier.length > 0)
    notices.push({ kind: "repeat", message: `${plural(earlier.length, "earlier run")} of this commit counted too.` });
  // Two runs that disagree by more than luck explains call for a third.
  const tied = comparison.noVerdictCause === "undecided" && current.length === 2;
  const measuredTwice = (repeats.length > 0 && !tied) || base.length > 0 || pairs !== undefined;
  const next = measuredTwice ? [] : nextSteps(comparison, history);
  const judgement = judgementOf(project, withNotices(comparison, notices), {
    suite,
    waivable: trailers?.enabled,
    next: next.map((step) => ({ suite, ...step })),
    baseline: used,
    current,
    labels: { baseline: listed(labels, 3), current: evidence.label },
  });
  return withProfiles(judgement, evidence.profiled);
}

function withExplanations(judgement: Judgement, explanations: BenchmarkExplanation[]): Judgement {
  if (explanations.length === 0) return judgement;
  return { ...judgement, explanations, comparison: { ...judgement.comparison, explanations: explanations.map(brief) } };
}

/** Adds what the profiles say of the slow rows. No verdict depends on it. */
export function withProfiles(judgement: Judgement, profiled?: Profiled): Judgement {
  if (!profiled) return judgement;
  const { rows, notices } = judgement.comparison;
  const slow = new Set(rows.filter(isSlow).map(({ benchmark }) => benchmark));
  const failure = noticesOf("profile", profiled.failure && slow.size > 0 ? [profiled.failure] : []);
  return withExplanations(
    { ...judgement, comparison: withNotices(judgement.comparison, [...notices, ...failure]) },
    profiled.explanations.filter(({ benchmark }) => slow.has(benchmark)),
  );
}

/** Completes a judgement of a comparison that was made elsewhere, as that of paired runs is. */
export function judgementOf(
  { config }: Project,
  comparison: Comparison,
  rest: Omit<Judgement, "kind" | "comparison" | "exitCode" | "next"> & { next?: NextStep[] },
): Judgement {
  // The judge knows a rule by its number, and the user by its line.
  const notices = comparison.notices.map((notice) => {
    const line = config.ruleLines[notice.rule ?? -1];
    return line === undefined ? notice : { ...notice, message: located(notice.message, { file: config.file, line }) };
  });
  const next = rest.next ?? nextSteps(comparison);
  return {
    kind: "comparison",
    comparison: withNotices(comparison, notices),
    exitCode: exitCodeOf(comparison),
    ...rest,
    next,
  };
}

/** Lets a later judgement, such as one of paired runs, overrule the rows that it measured. The others stay. */
export function revise(earlier: Judgement, later: Judgement): Judgement {
  const comparison = replaceRows(earlier.comparison, later.comparison);
  const next = nextSteps(comparison).map((step) => ({ suite: earlier.suite, ...step }));
  return { ...earlier, comparison, exitCode: exitCodeOf(comparison), next };
}

/** The judgements of several suites as one, which is as bad as the worst of them. */
export function combine(all: Judgement[]): Judgement {
  if (all[0] && all.length === 1) return all[0];
  const comparison = mergeComparisons(all.map(({ suite = "", comparison }) => ({ suite, comparison })));
  const mostRuns = Math.max(...all.map(({ current }) => current.length));
  const label = (side: keyof Judgement["labels"]) => listed([...new Set(all.map(({ labels }) => labels[side]))], 3);
  const combined: Judgement = {
    kind: "comparison",
    comparison,
    waivable: all.some(({ waivable }) => waivable),
    next: all.flatMap(({ next }) => next),
    exitCode: exitCodeOf(comparison),
    // The histories of different suites have no common axis to be drawn on.
    baseline: all.every(({ baseline }) => baseline[0]?.golden) ? all.flatMap(({ baseline }) => baseline) : [],
    current: Array.from({ length: mostRuns }, (_, at) => foldRepeats(all.flatMap(({ current }) => current[at] ?? []))),
    labels: { baseline: label("baseline"), current: label("current") },
  };
  return withExplanations(
    combined,
    all.flatMap(({ suite, explanations = [] }) => explanations.map((explanation) => ({ suite, ...explanation }))),
  );
}
