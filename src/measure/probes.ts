// The paired measurements that a bisection is made of.

import { type Row, worseBy } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { shortCommit } from "../model/history.js";
import { matches } from "../model/names.js";
import type { Policy } from "../model/policy.js";
import type { Case } from "../model/suite.js";
import { formatChange } from "../model/words.js";
import { Pairs, runnerAt } from "./paired.js";
import { type CaseRunner, failureOf, type RunContext } from "./runner.js";
import { Worktrees } from "./worktrees.js";

/** Seconds of measuring for each commit. */
const DEFAULT_BUDGET = 60;
/** A commit that stays in doubt, and a search whose answer does not hold up, get this many tries. */
export const TRIES = 3;

export interface Probe {
  commit: string;
  state: "fast" | "slow" | "broken";
  /** Against the good commit. */
  change?: number | null;
  pairs?: number;
  failure?: string;
}

export interface BisectOptions {
  policy: Policy;
  budget?: number;
  /** A pattern for the benchmark to follow. */
  benchmark?: string;
  onProbe?(probe: Probe, left: number): void;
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

export class Search {
  readonly probes: Probe[] = [];
  private readonly trees: Worktrees;
  private readonly open = new Map<string, { runner: CaseRunner; root: string }>();
  private readonly budget: number;

  constructor(
    private readonly context: RunContext,
    private readonly options: BisectOptions,
  ) {
    this.trees = new Worktrees(context);
    this.budget = options.budget ?? DEFAULT_BUDGET;
  }

  private async runnerOf(commit: string): Promise<CaseRunner> {
    const root = this.open.get(commit)?.root ?? (await this.trees.add(commit));
    const runner = this.open.get(commit)?.runner ?? runnerAt(this.context, root, shortCommit(commit));
    this.open.set(commit, { runner, root });
    return runner;
  }

  /** A build can take gigabytes, so only those that will be measured again stay. */
  async closeAllBut(...kept: string[]): Promise<void> {
    for (const [commit, { runner, root }] of this.open) {
      if (kept.includes(commit)) continue;
      this.open.delete(commit);
      await runner.tearDown();
      await this.trees.remove(root);
    }
  }

  async close(): Promise<void> {
    await this.closeAllBut().finally(() => this.trees.close());
  }

  /** Pairs two commits until `settled`. Gives the rows, or why the newer one cannot be measured. */
  private async measure(
    one: Case,
    old: string,
    commit: string,
    settled: (rows: Row[]) => boolean,
    tries: number,
    shares = 1,
  ) {
    const pairs = new Pairs(
      one,
      { baseline: await this.runnerOf(old), current: await this.runnerOf(commit) },
      this.context.signal,
    );
    const rowsNow = () => pairs.judge({ ...this.options.policy, shares }).rows;
    await pairs.until(() => settled(rowsNow()), this.budget * tries);
    this.context.signal?.throwIfAborted();
    const failure = pairs.failure && failureOf(pairs.failure.run);
    if (pairs.failure?.side === "baseline") {
      throw new PacegateError(
        `${one.name} cannot be measured at ${shortCommit(old)}: ${failure}\nName a good commit at which it runs, or mend the set-up.`,
      );
    }
    return { failure, rows: failure ? [] : rowsNow(), pairs: pairs.current.length };
  }

  /** The case and the row that got slower by most between the ends. */
  async confirmEnds(cases: Case[], good: string, bad: string): Promise<{ one: Case; row: Row }> {
    const followed = (rows: Row[]) => rows.filter(({ benchmark }) => matches(this.options.benchmark ?? "*", benchmark));
    // The search goes by half the slowdown, so its size must be known as well as its sign.
    const sized = (row: Row) => row.verdict === "regressed" && extentOf(row).low > extentOf(row).size / 2;
    const settled = (rows: Row[]) =>
      followed(rows).some(sized) ||
      followed(rows).every(({ verdict }) => verdict !== "suspect" && verdict !== "regressed");
    const seen: { one: Case; row: Row }[] = [];
    for (const one of cases) {
      const { failure, rows } = await this.measure(one, good, bad, settled, TRIES, cases.length);
      if (failure)
        throw new PacegateError(
          `${one.name} cannot be measured at ${shortCommit(bad)}: ${failure}\nName a bad commit at which it runs, or mend the set-up.`,
        );
      seen.push(...followed(rows).map((row) => ({ one, row })));
    }
    seen.sort((a, b) => extentOf(b.row).size - extentOf(a.row).size);
    const found = seen.find(({ row }) => row.verdict === "regressed");
    if (found) return found;
    const row = seen.find(({ row }) => row.verdict !== "ungated")?.row;
    if (!row)
      throw new PacegateError(
        `no gated benchmark${this.options.benchmark ? " fits --benchmark" : " was measured"}. \`pacegate run\` shows what the suite measures.`,
      );
    throw new PacegateError(
      `${shortCommit(bad)} is not measurably slower than ${shortCommit(good)}, so there is nothing to find. At worst, ` +
        `${row.benchmark} is ${formatChange(row.change ?? 0)}: ${row.reason}. Check the order, or raise --budget.`,
    );
  }

  /** Slow if it has most of the slowdown. It measures on while the interval reaches both ends. */
  async probe({ one, row: ends }: { one: Case; row: Row }, good: string, commit: string): Promise<Probe> {
    const whole = extentOf(ends).size;
    const settled = (rows: Row[]) => {
      const row = sameRow(ends, rows);
      if (typeof row?.change !== "number") return true;
      const { size, low, high } = extentOf(row);
      return size > whole / 2 ? low > whole / 4 : high < (3 * whole) / 4;
    };
    const { failure, rows, pairs } = await this.measure(one, good, commit, settled, TRIES);
    const row = sameRow(ends, rows);
    if (typeof row?.change !== "number")
      return { commit, state: "broken", failure: failure ?? row?.reason ?? "the benchmark is missing" };
    return { commit, state: extentOf(row).size > whole / 2 ? "slow" : "fast", change: row.change, pairs };
  }

  async evidence(
    { one, row: ends }: { one: Case; row: Row },
    parent: string,
    commit: string,
  ): Promise<Row | undefined> {
    const { rows } = await this.measure(
      one,
      parent,
      commit,
      (found) => sameRow(ends, found)?.verdict !== "suspect",
      TRIES,
    );
    return sameRow(ends, rows);
  }
}
