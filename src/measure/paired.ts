// Two commits measured in turn on one machine, so that both meet the same noise.

import { join } from "node:path";
import { compare } from "../judge/compare.js";
import { mergeComparisons } from "../judge/merge.js";
import type { Comparison } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { shortCommit } from "../model/history.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { CaseRunner, failureOf, type RunContext } from "./runner.js";
import { Worktrees } from "./worktrees.js";

/** Seconds of measuring, builds apart. */
export const DEFAULT_BUDGET = 300;

/** The pairs of processes of one case. */
export class Pairs {
  readonly baseline: Run[] = [];
  readonly current: Run[] = [];
  /** Why a side could not be measured. */
  failure?: { side: "baseline" | "current"; run: Run };
  private warm = false;

  constructor(
    private readonly one: Case,
    private readonly runners: Record<"baseline" | "current", CaseRunner>,
    private readonly signal?: AbortSignal,
  ) {}

  /** Builds both sides, and throws the suite's warm-up runs away. */
  async prepare(): Promise<void> {
    for (const side of this.warm ? [] : (["baseline", "current"] as const)) {
      const run = await this.runners[side].measure(this.one, { warmup: this.one.suite.warmup, repeat: 0 });
      if (failureOf(run)) this.failure ??= { side, run };
    }
    this.warm = true;
  }

  private async add(): Promise<void> {
    const pair: Partial<Record<"baseline" | "current", Run>> = {};
    // In a fixed order, one side would always have the warmer cache.
    for (const side of Math.random() < 0.5 ? (["baseline", "current"] as const) : (["current", "baseline"] as const)) {
      const run = await this.runners[side].measure(this.one, {});
      if (this.signal?.aborted) return;
      if (failureOf(run) && this.failure?.side !== "baseline") this.failure = { side, run };
      pair[side] = run;
    }
    if (this.failure || !pair.baseline || !pair.current) return;
    this.baseline.push(pair.baseline);
    this.current.push(pair.current);
  }

  judge(policy: Policy): Comparison {
    return compare({ baseline: this.baseline, current: this.current, policy: { ...policy, method: "paired" } });
  }

  /** Adds pairs until `settled` says so, a side fails, or the next would overrun. There is always one. */
  async until(settled: () => boolean, seconds: number): Promise<void> {
    await this.prepare();
    const start = performance.now();
    for (let pairs = 1; !this.failure && !this.signal?.aborted; pairs++) {
      await this.add();
      const spent = (performance.now() - start) / 1000;
      if (this.failure || this.baseline.length === 0 || settled() || spent + spent / pairs > seconds) return;
    }
  }
}

interface PairedOptions {
  policy: Policy;
  budget?: number;
  failFast?: boolean;
  onPair?(one: Case, pairs: number, unsettled: number): void;
}

export function runnerAt(context: RunContext, root: string, name: string): CaseRunner {
  return new CaseRunner({ ...context, root, output: join(context.output, name) });
}

/** Each case has an equal share of the time that is left. */
export async function runPaired(
  cases: Case[],
  context: RunContext,
  commits: { baseline: string; current: string },
  options: PairedOptions,
) {
  const trees = new Worktrees(context);
  const made: CaseRunner[] = [];
  const parts: { suite: string; comparison: Comparison; pairs: Pairs }[] = [];
  const policy = { ...options.policy, shares: cases.length };
  let left = options.budget ?? DEFAULT_BUDGET;
  try {
    for (const side of ["baseline", "current"] as const)
      made.push(runnerAt(context, await trees.add(commits[side]), side));
    const [baseline, current] = made as [CaseRunner, CaseRunner];
    for (const [at, one] of cases.entries()) {
      const pairs = new Pairs(one, { baseline, current }, context.signal);
      await pairs.prepare();
      const start = performance.now();
      await pairs.until(
        () => {
          const { rerun, rows } = pairs.judge(policy);
          options.onPair?.(one, pairs.current.length, rows.filter(({ verdict }) => verdict === "suspect").length);
          return !rerun;
        },
        left / (cases.length - at),
      );
      left -= (performance.now() - start) / 1000;
      const failure = context.signal?.aborted ? undefined : pairs.failure;
      if (failure?.side === "baseline") {
        throw new PacegateError(
          `${one.name} cannot be measured at ${shortCommit(commits.baseline)}: ${failureOf(failure.run)}\n` +
            `Its log is ${baseline.logOf(one)}. Only committed files are there: give the suite a set-up that builds the rest.`,
        );
      }
      if (failure) {
        const alone = compare({ baseline: [{ measurements: [] }], current: [failure.run], policy: options.policy });
        parts.push({ suite: one.suiteName, comparison: alone, pairs });
      } else if (pairs.current.length > 0) parts.push({ suite: one.suiteName, comparison: pairs.judge(policy), pairs });
      if (context.signal?.aborted || (failure && options.failFast)) break;
    }
  } finally {
    for (const runner of made) await runner.tearDown();
    await trees.close();
  }
  const warnings = made.flatMap((runner) => [...runner.warnings]);
  return {
    comparison: parts.length > 0 ? mergeComparisons(parts) : undefined,
    pairs: parts.map(({ pairs }) => pairs),
    warnings,
  };
}
