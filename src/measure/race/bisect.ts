// Finds the commit that made a benchmark slower, by racing commits against a good one on that benchmark alone.

import type { Git } from "../../git/git.js";
import { judgeRace, openRows } from "../../judge/race.js";
import { type Row, worseBy } from "../../model/comparison.js";
import { PacegateError } from "../../model/error.js";
import { shortCommit } from "../../model/history.js";
import { matches } from "../../model/names.js";
import type { Policy } from "../../model/policy.js";
import type { BenchmarkExplanation } from "../../model/profile.js";
import { failureOf } from "../../model/run.js";
import type { Case } from "../../model/suite.js";
import { formatChange } from "../../model/text/words.js";
import type { CaseRunner } from "../runner.js";
import type { Catalog } from "./filter.js";
import { Race, type RaceOptions } from "./race.js";

/** Seconds of measuring for each commit. */
const DEFAULT_BUDGET = 60;
/** A search whose answer does not hold up gets this many tries. */
const TRIES = 3;

export interface Probe {
  commit: string;
  state: "fast" | "slow" | "broken";
  /** Against the good commit. */
  change?: number | null;
  pairs?: number;
  failure?: string;
}

export interface Bisection {
  /** The first slow commit that could be measured. */
  commit: string;
  subject: string;
  /** It, and any broken ones just before it. */
  candidates: string[];
  /** The last fast commit, which `evidence` holds it against. */
  parent: string;
  evidence: Row;
  /** The bad end against the good. */
  ends: Row;
  probes: Probe[];
  /** Why `commit` is slower than `parent`, if the suite has a `profile`. */
  explanation?: BenchmarkExplanation;
}

interface BisectOptions extends RaceOptions {
  /** A pattern for the benchmark to follow. */
  benchmark?: string;
  /** Checks a commit out into one of the two trees. */
  runnerAt(tree: "base" | "next", commit: string): Promise<CaseRunner>;
  /** Profiles the last race, while both its trees are still set up. */
  explain(race: Race, rows: Row[], parent: string): Promise<BenchmarkExplanation | undefined>;
  onProbe?(probe: Probe, left: number): void;
}

/** The benchmark that is followed, with its row between the two ends. */
interface Followed {
  one: Case;
  row: Row;
  catalog?: Catalog;
}

/** From the good commit to the bad, along first parents where those lead there. */
async function pathBetween(git: Git, good: string, bad: string): Promise<string[]> {
  if (good === bad || (await git.ask(["merge-base", good, bad])) !== good) {
    throw new PacegateError(
      `${shortCommit(good)} is not an ancestor of ${shortCommit(bad)}. Name the older, faster commit first.`,
    );
  }
  const lines = (await git.output(["rev-list", "--parents", "--ancestry-path", `${good}..${bad}`])).split("\n");
  const parents = new Map(lines.map((line) => [line.split(" ")[0], line.split(" ").slice(1)]));
  const path = [bad];
  while (path[0] !== good) path.unshift(parents.get(path[0])?.find((one) => one === good || parents.has(one)) ?? good);
  return path;
}

/** Logarithms of how much worse a row is: its estimate, and its interval. */
function extentOf({ change, interval, better }: Row): { size: number; low: number; high: number } {
  const worse = (one: number) => Math.log1p(worseBy(1, 1 + one, better));
  const [low = Number.NEGATIVE_INFINITY, high = Number.POSITIVE_INFINITY] =
    interval?.map(worse).sort((a, b) => a - b) ?? [];
  return { size: worse(change ?? 0), low, high };
}

function sameRow(wanted: Row, rows: Row[]): Row | undefined {
  return rows.find(({ benchmark, metric }) => benchmark === wanted.benchmark && metric === wanted.metric);
}

class Search {
  private readonly trees: Partial<Record<"base" | "next", { commit: string; runner: CaseRunner }>> = {};

  constructor(private readonly options: BisectOptions) {}

  /** A tree that holds the commit already is not built again. */
  private async runnerAt(tree: "base" | "next", commit: string): Promise<CaseRunner> {
    const held = this.trees[tree];
    if (held?.commit === commit) return held.runner;
    await held?.runner.tearDown();
    const runner = await this.options.runnerAt(tree, commit);
    this.trees[tree] = { commit, runner };
    return runner;
  }

  async close(): Promise<void> {
    for (const { runner } of Object.values(this.trees)) await runner.tearDown();
  }

  /** Races two commits while `open` picks any row. Returns the rows, and why the newer commit cannot be measured. */
  private async race(old: string, commit: string, cases: Case[], open: Parameters<Race["settle"]>[0], only?: Followed) {
    const runners = { base: await this.runnerAt("base", old), head: await this.runnerAt("next", commit) };
    for (const runner of Object.values(runners)) if (only?.catalog) runner.catalogs.set(only.one.name, only.catalog);
    const race = new Race(runners, { ...this.options, budget: this.options.budget ?? DEFAULT_BUDGET });
    for (const one of cases) await race.start(one, only?.row);
    await race.settle(open);
    this.options.signal?.throwIfAborted();
    const broken = failureOf(race.pairs.base);
    if (broken) {
      throw new PacegateError(
        `${cases[0]?.suiteName} cannot be measured at ${shortCommit(old)}: ${broken}\nName a good commit at which it runs, or fix the setup command.`,
      );
    }
    return {
      race,
      runners,
      failure: failureOf(race.pairs.head),
      rows: judgeRace(race.pairs, this.options.policy).rows,
    };
  }

  /** Finds the benchmark that got slower by most between the ends. */
  async confirmEnds(suites: Case[][], good: string, bad: string): Promise<Followed> {
    const followed = (rows: Row[]) => rows.filter(({ benchmark }) => matches(this.options.benchmark ?? "*", benchmark));
    // The search goes by half the slowdown, so its size must be known as well as its sign.
    const unsized = (row: Row) => row.verdict === "regressed" && extentOf(row).low <= extentOf(row).size / 2;
    const open = (rows: Row[], overtime: boolean) => followed([...openRows(rows, overtime), ...rows.filter(unsized)]);
    const seen: Followed[] = [];
    for (const cases of suites) {
      const { race, runners, failure, rows } = await this.race(good, bad, cases, open);
      if (failure) {
        throw new PacegateError(
          `${cases[0]?.suiteName} cannot be measured at ${shortCommit(bad)}: ${failure}\nName a bad commit at which it runs, or fix the setup command.`,
        );
      }
      for (const row of followed(rows)) {
        const one = race.caseOf(row.benchmark);
        if (one) seen.push({ one, row, catalog: runners.head.catalogs.get(one.name) });
      }
    }
    seen.sort((a, b) => extentOf(b.row).size - extentOf(a.row).size);
    const found = seen.find(({ row }) => row.verdict === "regressed");
    if (found) return found;
    const row = seen.find(({ row }) => row.verdict !== "ungated")?.row;
    if (!row)
      throw new PacegateError(
        `no gated benchmark${this.options.benchmark ? " matches --benchmark" : " was measured"}. \`pacegate run\` shows what the suite measures.`,
      );
    throw new PacegateError(
      `${shortCommit(bad)} is not measurably slower than ${shortCommit(good)}, so there is nothing to find. At worst, ` +
        `${row.benchmark} is ${formatChange(row.change ?? 0)}: ${row.reason}. Check the order, or raise --budget.`,
    );
  }

  /** Races the followed benchmark alone until `settled`. */
  private async follow(target: Followed, old: string, commit: string, settled: (row: Row) => boolean) {
    const open = (rows: Row[]) =>
      [sameRow(target.row, rows) ?? []].flat().filter((row) => row.change !== null && !settled(row));
    const { race, failure, rows } = await this.race(old, commit, [target.one], open, target);
    return { race, rows, failure, row: failure ? undefined : sameRow(target.row, rows) };
  }

  /** A commit is slow if it has most of the slowdown. It is measured for as long as its interval reaches both ends. */
  async probe(target: Followed, good: string, commit: string): Promise<Probe> {
    const whole = extentOf(target.row).size;
    const { failure, row } = await this.follow(target, good, commit, (found) => {
      const { size, low, high } = extentOf(found);
      return size > whole / 2 ? low > whole / 4 : high < (3 * whole) / 4;
    });
    if (typeof row?.change !== "number")
      return { commit, state: "broken", failure: failure ?? row?.reason ?? "the benchmark is missing" };
    return { commit, state: extentOf(row).size > whole / 2 ? "slow" : "fast", change: row.change, pairs: row.pairs };
  }

  evidence(target: Followed, parent: string, commit: string): Promise<{ race: Race; rows: Row[]; row?: Row }> {
    return this.follow(target, parent, commit, ({ odds }) => !odds);
  }
}

/** A bisection follows one benchmark, and a sweep's figure is made of several. So the figures that bound it are gated. */
function byPoints({ slo = {}, rules = [], ...policy }: Policy): Policy {
  return { ...policy, rules: [...Object.keys(slo).map((metric) => ({ metric, gate: true })), ...rules] };
}

export async function bisect(
  git: Git,
  suites: Case[][],
  good: string,
  bad: string,
  options: BisectOptions,
): Promise<Bisection> {
  const path = await pathBetween(git, good, bad);
  const search = new Search({ ...options, policy: byPoints(options.policy) });
  const probes: Probe[] = [];
  const broken = new Set<string>();
  try {
    const target = await search.confirmEnds(suites, good, bad);
    for (let attempt = 1; ; attempt++) {
      let [fast, slow] = [good, bad];
      const between = () => path.slice(path.indexOf(fast) + 1, path.indexOf(slow));
      const untried = () => between().filter((commit) => !broken.has(commit));
      for (let left = untried(); left.length > 0; left = untried()) {
        const probe = await search.probe(target, good, left[left.length >> 1] as string);
        if (probe.state === "broken") broken.add(probe.commit);
        else if (probe.state === "slow") slow = probe.commit;
        else fast = probe.commit;
        probes.push(probe);
        options.onProbe?.(probe, untried().length);
      }
      // One unlucky probe misleads a whole search, so its answer is measured afresh.
      const { race, rows, row: evidence } = await search.evidence(target, fast, slow);
      if (evidence?.verdict === "regressed") {
        const subject = await git.output(["log", "-1", "--format=%s", slow]);
        const candidates = [...between(), slow];
        const explanation = await options.explain(
          race,
          rows.filter(({ benchmark }) => benchmark === evidence.benchmark),
          fast,
        );
        return { commit: slow, subject, candidates, parent: fast, evidence, ends: target.row, probes, explanation };
      }
      if (attempt < TRIES) continue;
      throw new PacegateError(
        `${target.row.benchmark} is ${formatChange(target.row.change ?? 0)} from the good commit to the bad one, but no single commit is measurably slower ` +
          `than its parent. Half of the slowdown is reached near ${shortCommit(slow)}. It may have built up over many commits; a larger --budget can detect smaller steps.`,
      );
    }
  } finally {
    await search.close();
  }
}
