import { describe, expect, test } from "vitest";
import { changeInterval } from "../../src/stats/intervals.js";
import { mannWhitney } from "../../src/stats/mann-whitney.js";
import { random, rate, times } from "../support/random.js";
import { NOISES, stepped } from "./samples.js";

// With d = np.sort(np.subtract.outer(np.log(current), np.log(baseline)).ravel()), the ends are np.expm1(d[[k - 1, -k]]),
// where k is the least U for which scipy.stats.mannwhitneyu gives p > 0.05 (exact, but asymptotic in the last row).
test.each([
  { n: 4, m: 4, low: -0.00413223140496, high: 0.415 },
  { n: 3, m: 5, low: 0.0570175438596, high: 0.485 },
  { n: 10, m: 12, low: 0.0416666666667, high: 0.415 },
  { n: 20, m: 20, low: 0.143979057592, high: 0.555084745763 },
  { n: 1, m: 39, low: 0.205, high: 2.865 },
  { n: 1, m: 1000, low: 0.445, high: 10.005 },
  { n: 30, m: 50, low: 0.669491525424, high: 1.29076086957 },
])("$n values against $m agree with SciPy", ({ n, m, low, high }) => {
  expect(changeInterval(stepped(n, 100, 101), stepped(m, 120.5, 1009))).toEqual([
    expect.closeTo(low, 9),
    expect.closeTo(high, 9),
  ]);
});

test.each([
  [0, 500],
  [1, 38],
  [2, 7],
  [3, 4],
])("%d against %d are too few", (n, m) => {
  expect(changeInterval(stepped(n, 1, 101), stepped(m, 1, 101))).toBeUndefined();
});

test.each([0, -1, Number.NaN, Infinity])("a value of %d has no ratio", (value) => {
  const good = [1, 2, 3, 4, 5];
  expect(changeInterval([...good, value], good)).toBeUndefined();
  expect(changeInterval(good, [...good, value])).toBeUndefined();
});

test("constant samples give a point", () => {
  expect(changeInterval([2, 2, 2, 2], [3, 3, 3, 3])).toEqual([0.5, 0.5]);
});

test("ratios may overflow", () => {
  const wide = [1e-300, 1, 2, 1e300];
  expect(changeInterval(wide, wide)).toEqual([-1, Infinity]);
});

test("without ties, it excludes zero exactly when the test is significant", () => {
  const source = random(1);
  for (let trial = 0; trial < 400; trial++) {
    const baseline = times(source.integer(4, 30), () => source.normal(100, 5));
    const current = times(source.integer(4, 30), () => source.normal(103, 5));
    const [low, high] = changeInterval(baseline, current) ?? [0, 0];
    expect(low > 0 || high < 0).toBe(mannWhitney(baseline, current).p <= 0.05 + 1e-12);
  }
});

test("100,000 samples a side pin the change down", () => {
  const source = random(2);
  const draw = (scale: number) => times(100_000, () => scale * source.normal(100, 5));
  expect(changeInterval(draw(1), draw(1.1))).toEqual([expect.closeTo(0.0995, 3), expect.closeTo(0.1005, 3)]);
});

describe.each(NOISES)("on %s noise", (name, noise) => {
  test.each([
    [5, 5],
    [8, 20],
    [40, 40],
  ])("%d against %d cover the true change 95 times in 100", (n, m) => {
    const source = random(n + m);
    const draw = (count: number, scale: number) => times(count, () => scale * noise(source));
    const coverage = rate(2000, () => {
      const [low, high] = changeInterval(draw(n, 1), draw(m, 1.25)) ?? [0, 0];
      return low <= 0.25 && 0.25 <= high;
    });
    expect(coverage).toBeGreaterThan(0.935);
    if (name !== "heavily tied") expect(coverage).toBeLessThan(0.98);
  });
});
