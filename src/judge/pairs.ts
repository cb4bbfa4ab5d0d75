// Finds the pairs of a series: baseline[i] goes with current[i].

import { PacegateError } from "../model/error.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import { plural } from "../model/words.js";
import type { Candidate } from "./lessons.js";

export type Pair = [baseline: number, current: number];

export function checkPaired(baseline: Run[], current: Run[], { learning, shares = 1 }: Policy): void {
  if (learning) {
    throw new PacegateError(
      "a stored history holds no pairs, so the paired method cannot judge it. Use `pacegate run --against REF`, or --method auto.",
    );
  }
  if (baseline.length !== current.length) {
    throw new PacegateError(
      `the paired method needs as many runs on each side, but the baseline has ${plural(baseline.length, "run")} and ` +
        `the results have ${current.length}. Give one result file for each side of each pair, in the same order.`,
    );
  }
  if (!Number.isFinite(shares) || shares < 1) {
    throw new PacegateError(`shares is ${shares}, but it counts comparisons, so it must be 1 or more.`);
  }
}

/** Only the pairs that hold a usable figure on both sides count. */
export function pairFinder(current: Run[]): (candidate: Candidate) => Pair[] {
  const held = current.map(({ measurements }) => new Set(measurements));
  return ({ series, facts }) => {
    const pairs: Pair[] = [];
    // `facts.past` and `facts.current` have no gaps, so each needs its own cursor.
    let [nextBefore, nextAfter] = [0, 0];
    held.forEach((run, at) => {
      const [past, repeat] = [series.past[at], facts.current[nextAfter]];
      const before = past && past === facts.past[nextBefore] ? facts.pastValues[nextBefore++] : undefined;
      if (!repeat || !run.has(repeat)) return;
      nextAfter++;
      if (before !== undefined && Number.isFinite(repeat.value)) pairs.push([before, repeat.value as number]);
    });
    return pairs;
  };
}
