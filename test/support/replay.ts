import type { Run } from "../../src/model/run.js";
import { random, times } from "./random.js";

export const commitAt = (at: number): string =>
  String(at + 1)
    .padStart(4, "0")
    .repeat(10);

/** Runs of four benchmarks, b0 to b3, near 1 ms. `factor` slows one of them in one run. */
export function noisyRuns(count: number, noise: number, factor = (_at: number, _benchmark: number) => 1): Run[] {
  const { uniform } = random(7);
  return times(count, (at) => ({
    commit: commitAt(at),
    measurements: times(4, (benchmark) => ({
      benchmark: `b${benchmark}`,
      metric: "time",
      unit: "s",
      better: "lower",
      value: 1e-3 * Math.exp(uniform(-noise, noise)) * factor(at, benchmark),
    })),
  }));
}
