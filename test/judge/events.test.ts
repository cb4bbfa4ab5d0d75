import { describe, expect, test } from "vitest";
import { compare, type Measurement, type Policy } from "../../src/index.js";
import { project } from "../support/project.js";
import { random, rate, times } from "../support/random.js";
import { measurement, run, timings } from "../support/results.js";

/** Judges the first of ten benchmarks with 2% of noise. It was quiet, then had the factors of `past`, and now of `now`. */
function judged(past: number[], now: number[], { seed = 1, quiet = 25, policy = {} as Policy } = {}) {
  const dice = random(seed);
  const runOf = (factor: number) =>
    timings(Object.fromEntries(times(10, (at) => [`b${at}`, (at ? 1 : factor) * Math.exp(dice.normal(0, 0.02))])));
  const baseline = [...times(quiet, () => 1), ...past].map(runOf);
  const comparison = compare({ baseline, current: now.map(runOf), policy });
  return { ...comparison, row: comparison.rows[0], newest: baseline.at(-1)?.measurements[0].value };
}

const EVENTS: Record<string, number[]> = {
  "a spike": [10, 1, 1],
  "two spikes": [10, 1, 1, 4, 1],
  "a run that was far too fast": [0.01, 1, 1],
  "a revert": [2, 2, 2, 1, 1],
  "a step in the newest run": [1.3],
  "a step two runs ago": [3, 3],
  "a gain two runs ago": [0.3, 0.3],
  "three steps": [1.5, 1.5, 1.5, 2.5, 2.5, 2.5, 4, 4, 4],
  creep: times(5, (at) => 1.12 ** (at + 1)),
  "long creep": times(40, (at) => 1.06 ** (at + 1)),
};

describe.each(Object.entries(EVENTS))("after %s", (_, past) => {
  const level = past.at(-1) as number;
  const share = (slower: number, policy?: Policy) => {
    let seed = 0;
    const now = [level * slower, level * slower];
    return rate(30, () => judged(past, now, { seed: ++seed, policy }).row.verdict === "regressed");
  };

  test("a slowdown is caught, with or without a limit, and a harmless change is not blamed", () => {
    expect(share(1.3)).toBeGreaterThan(0.9);
    expect(share(1.3, { fail: 0.15 })).toBeGreaterThan(0.9);
    expect(share(1)).toBeLessThan(0.05);
  });

  test("ten times the time fails in one run, and the row shows what the newest commit measured", () => {
    const { row, newest } = judged(past, [10 * level]);
    expect(row).toMatchObject({ verdict: "regressed", baseline: newest });
  });
});

test("a short history survives a spike too", () => {
  expect(judged([10, 1, 1], [1.5, 1.5], { quiet: 8 }).row.verdict).toBe("regressed");
});

test("a series that spikes often is noisy", () => {
  const past = times(32, (at) => (at % 4 === 2 ? 2 : 1));
  expect(judged(past, [2]).row).toMatchObject({
    verdict: "unchanged",
    noise: expect.toSatisfy((noise) => noise > 0.2),
  });
});

test("a result that is slow unless the newest run is main's real level is suspect", () => {
  const verdicts = (past: number, ...now: number[]) => now.map((factor) => judged([past], [factor]).row.verdict);
  expect(verdicts(0.33, 0.33, 0.6, 1)).toEqual(["unchanged", "suspect", "suspect"]);
  expect(verdicts(5, 1, 1.5, 5)).toEqual(["unchanged", "suspect", "suspect"]);
  expect(judged([1.3], [1.45, 1.45], { policy: { fail: 0.2 } }).row.verdict).not.toBe("regressed");
});

test("a series that has crept says how far, and one that has stepped does not", () => {
  const { row, outcome, warnings } = judged(
    times(50, (at) => 1.01 ** (at + 1)),
    [1.01 ** 50],
  );
  expect([outcome, row.crept]).toEqual(["pass", expect.closeTo(0.65, 0.6)]);
  expect(row.reason).toMatch(/it had crept by \d+(\.\d)?% in \d+ runs/);
  expect(warnings).toEqual([expect.stringMatching(/crept.*"b0" \(time\) is \d+/)]);
  expect(judged(EVENTS.creep, [1.12 ** 5]).row.crept).toBeGreaterThan(0.6);
  for (const past of [[2, 2, 2], EVENTS["three steps"], EVENTS["a revert"], EVENTS["a spike"]])
    expect(judged(past, [2]).warnings).toEqual([]);
});

test("one tick of a timer does not count, but more do, and so does one more of an exact count", () => {
  const outcome = (before: number, now: number, fields: Partial<Measurement> = {}) => {
    const runOf = (value: number) => run(...times(3, (at) => measurement(value, { benchmark: `b${at}`, ...fields })));
    return compare({ baseline: times(30, () => runOf(before)), current: [runOf(now)] }).outcome;
  };
  const ticks = [outcome(0.003, 0.004), outcome(1e-6, 2e-6), outcome(0.03, 0.04), outcome(3, 4)];
  expect(ticks).toEqual(times(4, () => "pass"));
  const real = [outcome(0.003, 0.03), outcome(0.003, 0.005), outcome(0.1, 0.2), outcome(1, 2), outcome(0.0031, 0.004)];
  expect([...real, outcome(3, 4, { unit: "allocs" })]).toEqual(times(6, () => "fail"));
});

test("a waived step is main's level at once", () => {
  const { commit, call, check } = project();
  const dice = random(3);
  const figures = (slower: number) => ({ parse: dice.normal(100, 1) * slower, render: dice.normal(100, 1) * slower });
  times(12, () => commit(figures(1)));
  // The waived commit has no run of its own.
  const waived = commit();
  commit(figures(2));
  commit();
  const verdicts = () => check(figures(1.5)).json.rows.map(({ verdict }: { verdict: string }) => verdict);
  expect(verdicts()).toEqual(["suspect", "suspect"]);
  expect(call("history", "waive", waived, "--reason", "checks bounds", "--benchmark", "parse").status).toBe(0);
  expect(verdicts()).toEqual(["improved", "suspect"]);
});
