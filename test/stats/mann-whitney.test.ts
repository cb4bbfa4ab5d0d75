import { describe, expect, test } from "vitest";
import { mannWhitney, overlap } from "../../src/stats/mann-whitney.js";
import { random, rate, times } from "../support/random.js";
import { NOISES, stepped } from "./samples.js";

function expectBothWays(a: number[], b: number[], u: number, p: number): void {
  const forward = mannWhitney(a, b);
  const backward = mannWhitney(b, a);
  expect([forward.u, backward.u]).toEqual([u, a.length * b.length - u]);
  expect(forward.p / p).toBeCloseTo(1, 9);
  expect(backward.p / p).toBeCloseTo(1, 9);
}

describe("agrees with SciPy 1.17", () => {
  // scipy.stats.mannwhitneyu(a, b, method="exact"), and with ties method=PermutationMethod(n_resamples=np.inf)
  test.each([
    { a: [1, 2, 3], b: [4, 5, 6], u: 0, p: 0.1 },
    { a: [19, 22, 16, 29, 24], b: [20, 11, 17, 12], u: 17, p: 0.111111111111 },
    { a: [1, 4], b: [2, 3], u: 2, p: 1 },
    { a: [3], b: [1, 2, 4, 5, 6, 7, 8], u: 2, p: 0.75 },
    { a: [1, 1, 2, 2, 3], b: [2, 3, 3, 4, 4, 4], u: 3, p: 0.04329004329 },
    { a: [5, 5, 5, 5], b: [6, 6, 6, 6], u: 0, p: 0.0285714285714 },
    { a: [1, 1, 1, 1, 1, 1, 1, 2, 9], b: [1, 2, 2, 2], u: 10, p: 0.237762237762 },
    { a: [2, 2, 3], b: [1, 1, 1, 1, 1, 1, 2, 2, 2, 3], u: 24.5, p: 0.174825174825 },
    { a: [1, 1, 1, 2, 2, 2, 2, 3], b: [2, 2, 3, 3, 3, 3, 3, 4], u: 8.5, p: 0.0153846153846 },
  ])("$a against $b", ({ a, b, u, p }) => expectBothWays(a, b, u, p));

  // scipy.stats.mannwhitneyu(a, b, method="exact") for the first three, and method="asymptotic" for the rest
  test.each([
    { n: 20, m: 20, offset: 30.5, period: 101, u: 96, p: 0.00426674568475 },
    { n: 4, m: 100, offset: 30.5, period: 101, u: 0, p: 4.34959807539e-7 },
    { n: 1, m: 1000, offset: -20.5, period: 1009, u: 21, p: 0.043956043956 },
    { n: 21, m: 20, offset: 30.5, period: 101, u: 99, p: 0.00395079561958 },
    { n: 60, m: 45, offset: 1, period: 5, u: 864, p: 0.00138081191234 },
    { n: 500, m: 700, offset: 3, period: 11, u: 92616, p: 2.51696684829e-44 },
  ])("$n values against $m", ({ n, m, offset, period, u, p }) => {
    expectBothWays(stepped(n, 0, period), stepped(m, offset, period), u, p);
  });
});

test("a lone value is as surprising as it is rare", () => {
  expectBothWays(
    [1],
    times(999, (i) => Number(i < 99)),
    949.5,
    0.2,
  );
});

test.each([0, 1, 5, 100])("%d equal values a side are no evidence", (count) => {
  const same = times(count, () => 3);
  expect(mannWhitney(same, same)).toEqual({ u: count ** 2 / 2, p: 1 });
});

test("infinities have a rank, and NaN has none", () => {
  expectBothWays([-Infinity, 1, 2], [3, 4, Infinity], 0, 0.1);
  expect(mannWhitney([1, Number.NaN], [2, 3]).p).toBeNaN();
});

describe.each(NOISES)("on %s noise", (_, noise) => {
  const alarms = (n: number, m: number, shift: number, trials: number) => {
    const source = random(n * m);
    const draw = (count: number, by: number) => times(count, () => noise(source) + by);
    return rate(trials, () => mannWhitney(draw(n, 0), draw(m, shift)).p <= 0.05);
  };

  test.each([
    [5, 5],
    [4, 15],
    [12, 12],
    [40, 30],
  ])("%d against %d raise at most 5 false alarms in 100", (n, m) => {
    const found = alarms(n, m, 0, 3000);
    expect(found).toBeLessThan(0.06);
    expect(found).toBeGreaterThan(0.003);
  });

  test("10 against 10 show a slowdown of 15%", () => {
    expect(alarms(10, 10, 15, 500)).toBeGreaterThan(0.95);
  });
});

test.each([
  { a: [3, 1], b: [2, 4], expected: true },
  { a: [1, 2], b: [3, 2], expected: true },
  { a: [9, 1], b: [5], expected: true },
  { a: [2, 1], b: [4, 3], expected: false },
  { a: [], b: [1], expected: false },
])("overlap of $a and $b is $expected", ({ a, b, expected }) => {
  expect([overlap(a, b), overlap(b, a)]).toEqual([expected, expected]);
});
