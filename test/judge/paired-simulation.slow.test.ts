import { expect, test } from "vitest";
import { NOISES, normalNoise, simulate } from "./paired-trials.js";

/** PACEGATE_SUITES=10 simulates ten times as many suites, and prints the figures of docs/reference/races.md. */
const scale = Number(process.env.PACEGATE_SUITES ?? 1);
const timeout = 60_000 * scale;

function figures(name: string, ...given: Parameters<typeof simulate>) {
  const result = simulate(...given);
  if (scale > 1) console.log(name, ...given.slice(1), JSON.stringify(result));
  return result;
}

test.each([
  [1, 200],
  [10, 20],
  [100, 2],
])("at most 2%% of unchanged suites of %d fail", { timeout }, (benchmarks, suites) => {
  const results = Object.entries(NOISES).map(([name, noise]) => figures(name, noise, benchmarks, 0, suites * scale));
  // Too few suites of each kind to hold each to the limit.
  const average = (key: "failed" | "covered") => results.reduce((sum, one) => sum + one[key], 0) / results.length;
  expect(average("failed")).toBeLessThanOrEqual(0.02);
  expect(average("covered")).toBeGreaterThanOrEqual(0.95);
});

test.each([
  [0.02, 0.95, 12],
  [0.05, 0.95, 40],
  [0.1, 0.75, 140],
])("a slowdown of 5%% is caught under noise of %d", { timeout }, (size, power, pairs) => {
  const { caught, covered, medianPairs } = figures(`noise ${size}`, normalNoise(size), 1, 0.05, 100 * scale);
  expect(caught).toBeGreaterThanOrEqual(power);
  expect(covered).toBeGreaterThanOrEqual(0.95);
  expect(medianPairs).toBeLessThanOrEqual(pairs);
});
