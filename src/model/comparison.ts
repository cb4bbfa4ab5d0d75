import { keep } from "./group.js";
import type { BriefExplanation } from "./profile.js";
import type { Direction, Quality } from "./units.js";
import type { Waived } from "./waiver.js";

/** In the order that reports list them. */
export const VERDICTS = [
  "failed",
  "regressed",
  "suspect",
  "improved",
  "removed",
  "added",
  "unchanged",
  "ungated",
] as const;
export type Verdict = (typeof VERDICTS)[number];

/** A note or a fact about the machine that differs between the two sides. Null where a side does not have it. */
export interface Difference {
  name: string;
  baseline: string | null;
  current: string | null;
}

export interface Row {
  /** Only where a comparison covers several suites. */
  suite?: string;
  benchmark: string;
  metric: string;
  unit: string;
  better: Direction;
  params?: Record<string, string>;
  /** The figure says whether the results are right. It is no part of `overall`. */
  quality?: Quality;
  baseline: number | null;
  current: number | null;
  /** current / baseline - 1. Null from a zero baseline. */
  change: number | null;
  /** How far one run usually lies from the series' level: 0.03 is 3%. Only where noise is learned. */
  noise?: number;
  /** The smallest slowdown that two runs would confirm. Only where noise is learned. */
  detectable?: number;
  /** The 95% interval of `change`. For paired runs it holds however often one looked. */
  interval?: [number, number];
  /** How many pairs of a race held it. */
  pairs?: number;
  /** Only for a row that a race has not settled: how much likelier its pairs are if it is slower, or faster, than if it is the same. */
  odds?: { slower: number; faster: number };
  method: "fixed" | "learned" | "paired" | "golden";
  verdict: Verdict;
  reason: string;
  /** How much worse the result is than the level that the series has crept from: 0.5 is 50%. Only if it has crept. */
  crept?: number;
  /** Some runs were slow, but too few of them. */
  cleared?: true;
  /** The absolute limit that it is past. */
  bound?: "floor" | "ceiling";
  /** A commit trailer accepts this slowdown, so it does not fail the gate. */
  waived?: Waived;
  /** The metric of the time that this rate only repeats. The two are counted and listed as one. */
  follows?: string;
  changedNotes?: Difference[];
  /** How the two sides' work differs. Such a row is no part of `overall`. */
  differentWork?: Difference[];
  /** For the figure of a load sweep: its objective, and the benchmarks that are each side's best point. */
  slo?: { objective: string; points: string[] };
  /** A side figure that is several times worse, or a rate that fell without its time. It is still ungated, and makes the outcome a warning. */
  jumped?: true;
  /** What the baseline calls it, if that is something else. */
  formerly?: { benchmark: string; metric: string };
}

export interface Condition {
  param: string;
  operator: "=" | ">=" | "<=";
  value: string;
}

/** What the regressed benchmarks share and the others lack. */
export interface Pattern {
  conditions: Condition[];
  regressed: { matching: number; total: number };
  /** Every other benchmark that was judged on both sides. */
  others: { matching: number; total: number };
  /** No row regressed, so `regressed` counts the suspects. */
  suspect?: true;
}

/** The stored history that a comparison was made against. */
export interface Base {
  /** The newest commit with runs. Null if there is no baseline yet. */
  commit: string | null;
  /** How many commits it lies back from the merge base. */
  distance: number | null;
  /** How many commits' runs were used. */
  runs: number;
  /** Why there is no baseline, and what the store does hold. */
  absent?: string;
}

/** A warning that a program can act on without reading its text. */
export interface Notice {
  kind:
    | "input"
    | "history"
    | "no-baseline"
    | "unmatched"
    | "unknown-direction"
    | "different-environment"
    | "gpu"
    | "golden"
    | "not-compared"
    | "repeat"
    | "slow-on-base"
    | "creep"
    | "race"
    | "profile"
    | "unused-rule"
    | "waiver"
    | "run";
  message: string;
  /** For "unused-rule": the rule's index in the policy. */
  rule?: number;
  /** For "unused-rule": the suite that was judged, if the rule is limited to some. */
  suite?: string;
}

export function noticesOf(kind: Notice["kind"], messages: string[]): Notice[] {
  return messages.map((message) => ({ kind, message }));
}

/** The comparison with these notices in place of its own, each once. */
export function withNotices<T extends object>(
  comparison: T,
  all: Notice[],
): T & Pick<Comparison, "notices" | "warnings"> {
  const notices = [...new Map(all.map((notice) => [notice.message, notice])).values()];
  return { ...comparison, warnings: notices.map(({ message }) => message), notices };
}

export interface Comparison {
  outcome: "pass" | "warn" | "fail";
  /** A second run would settle a suspect row. */
  rerun: boolean;
  rows: Row[];
  /** The geometric mean over the matched, gated rows: 0.1 is 10% worse. */
  overall: {
    worse: number | null;
    /** Of the suite's median change, where noise is learned. It counts like a row's. */
    verdict: Verdict;
    reason?: string;
    noise?: number;
    /** Waived rows explain it. */
    waived?: Waived;
  };
  /** The messages of `notices`. */
  warnings: string[];
  notices: Notice[];
  /** The verdicts that fail the gate. */
  failOn: Verdict[];
  pattern?: Pattern;
  /** How the two machines differ. */
  environment?: Difference[];
  /** Why nothing could be judged. The outcome is then "fail", and the command exits with 2. */
  noVerdict?: string;
  noVerdictCause?:
    | "nothing-measured"
    | "nothing-in-common"
    | "nothing-gated"
    | "undecided"
    | "cut-off"
    | "shard-missing";
  /** The stored history that `check` used. */
  base?: Base;
  /** How many rows have too short a past to learn from, and so the wide fail limit. */
  learning?: number;
  /** The benchmarks that a second run must hold. Absent if it must hold them all. */
  runAgain?: string[];
  /** What a race of the two commits cost and could see. */
  race?: {
    /** The commit that the results were raced against. */
    commit?: string;
    /** The most pairs that any row got. */
    pairs: number;
    /** In plain runs of the suite, by the number of benchmarks that were run. */
    cost: number;
    /** About the smallest slowdown of one benchmark that it would have caught four times in five. */
    detectable?: number;
  };
  /** Why the worst rows of a race are slower, from profiles of both sides. */
  explanations?: BriefExplanation[];
  /** The patch that the command wrote for a golden file. */
  patch?: string;
}

/**
 * How much worse `current` is: 0.1 is 10%. A time is current / baseline - 1 and a rate is baseline / current - 1,
 * so that both spellings of one measurement agree. Infinite when it leaves zero or falls to it.
 */
export function worseBy(baseline: number, current: number, better: Direction): number {
  if (baseline === current) return 0;
  if (baseline >= 0 && current >= 0) return (better === "higher" ? baseline / current : current / baseline) - 1;
  // A ratio across zero has the wrong sign.
  return (better === "higher" ? baseline - current : current - baseline) / Math.abs(baseline);
}

/** How much worse a row is, or 0 if it lacks a side. */
export function worseOf({ baseline, current, better }: Pick<Row, "baseline" | "current" | "better">): number {
  return baseline === null || current === null ? 0 : worseBy(baseline, current, better);
}

/** What a row, or the suite as a whole, means for the gate. */
export type Standing = Verdict | "waived" | "jumped";

/** In the order that reports list them. */
export const STANDINGS = VERDICTS.flatMap((verdict): Standing[] =>
  verdict === "suspect" ? [verdict, "jumped", "waived"] : [verdict],
);

export function standingOf({ verdict, waived, jumped }: Pick<Row, "verdict" | "waived" | "jumped">): Standing {
  return waived ? "waived" : jumped ? "jumped" : verdict;
}

export function failsGate({ verdict, waived }: Pick<Row, "verdict" | "waived">, failOn: Verdict[]): boolean {
  return !waived && failOn.includes(verdict);
}

/** The rows without the rates that only repeat a time. */
export function countedRows(rows: Row[]): Row[] {
  return keep(rows, ({ follows }) => !follows);
}

export function countVerdicts(rows: Row[]): Record<Verdict, number> {
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as Record<Verdict, number>;
  for (const row of rows) counts[row.verdict]++;
  return counts;
}

export function countStandings(rows: Row[]): Record<Standing, number> {
  const counts = Object.fromEntries(STANDINGS.map((standing) => [standing, 0])) as Record<Standing, number>;
  for (const row of rows) counts[standingOf(row)]++;
  return counts;
}

export function isSlow({ verdict }: { verdict: Verdict }): boolean {
  return verdict === "regressed" || verdict === "suspect";
}
