import { expect, test } from "vitest";
import { compare, type Policy, type Run } from "../../src/index.js";
import { random, rate, times } from "../support/random.js";
import { measurement, run } from "../support/results.js";
import { perSecond, runOf, type Side } from "./support.js";

function paired(baseline: Run[], current: Run[], policy?: Policy) {
  return compare({ baseline, current, policy: { method: "paired", ...policy } });
}
const rowOf = (before: Side[], after: Side[], policy?: Policy) =>
  paired(before.map(runOf), after.map(runOf), policy).rows[0];
const steady = (value: Side, count = 10) => times(count, () => value);
const wobbling = (level: number, by: number, count = 10) => times(count, (at) => level + (at % 2 ? by : -by));

test("ten pairs with 1% noise settle a slowdown of 10% and no change in a suite of 20", () => {
  const { normal } = random(1);
  const side = (first: number) =>
    times(10, () =>
      run(...times(20, (at) => measurement((at ? 1 : first) * normal(1, 0.01), { benchmark: `b${at}` }))),
    );
  const settled = rate(200, () => {
    const [first, ...others] = paired(side(1), side(1.1)).rows;
    return first?.verdict === "regressed" && others.every(({ verdict }) => verdict === "unchanged");
  });
  expect(settled).toBeGreaterThanOrEqual(0.95);
});

test("what both sides of a pair share cancels", () => {
  const load = [1, 3, 2, 5, 1.5, 4, 1, 2];
  const row = rowOf(
    load,
    load.map((value) => value * 1.05),
  );
  expect(row).toMatchObject({ verdict: "regressed", method: "paired", reason: expect.stringContaining("8 pairs") });
  expect(row?.change).toBeCloseTo(0.05, 9);
});

test.each([
  [101.5, {}, "unchanged"],
  [102, {}, "unchanged"],
  [103, {}, "regressed"],
  [97, {}, "improved"],
  [108, { fail: 0.1 }, "unchanged"],
  [108, { warn: 0.1 }, "unchanged"],
  [108, { warn: 0.05, fail: 0.1 }, "suspect"],
  [112, { warn: 0.05, fail: 0.1 }, "regressed"],
  [108, { rules: [{ minChange: 9 }] }, "unchanged"],
  [110, { rules: [{ minChange: 9 }] }, "regressed"],
])("100 against a steady %d with %j is %s, and settled", (value, policy, verdict) => {
  const result = paired(steady(100).map(runOf), steady(value).map(runOf), policy);
  expect(result).toMatchObject({ rerun: false, rows: [{ verdict }] });
});

test("too few pairs ask for more, and give no interval", () => {
  const result = paired(steady(1, 4).map(runOf), steady(1.5, 4).map(runOf));
  expect(result).toMatchObject({
    outcome: "warn",
    rerun: true,
    warnings: [],
    rows: [{ verdict: "suspect", change: expect.closeTo(0.5) }],
  });
  expect(result.rows[0]).not.toHaveProperty("interval");
});

test("too few pairs never pass a doubling", () => {
  expect(paired(steady(1, 4).map(runOf), steady(2, 4).map(runOf))).toMatchObject({
    outcome: "fail",
    noVerdict: expect.any(String),
  });
});

test("a rate gets its time's verdict, and the interval of its own change", () => {
  const after = wobbling(1.2, 0.02);
  const time = rowOf(steady(1), after);
  const speed = rowOf(
    steady(perSecond(1)),
    after.map((value) => perSecond(1 / value)),
  );
  expect([time?.verdict, speed?.verdict]).toEqual(["regressed", "regressed"]);
  const inverted = time?.interval?.map((end) => expect.closeTo(1 / (1 + end) - 1, 9));
  expect(speed?.interval).toEqual(inverted?.toReversed());
});

test("counts may be zero or negative", () => {
  const count = (value: number) => steady(measurement(value, { metric: "allocations", unit: "allocs" }));
  expect(rowOf(count(0), count(0))).toMatchObject({ verdict: "unchanged" });
  expect(rowOf(count(0), count(3))).toMatchObject({ verdict: "regressed", current: 3, change: null });
  expect(rowOf(count(3), count(0))).toMatchObject({ verdict: "improved", change: -1 });
  expect(rowOf(count(-10), count(-5))).toMatchObject({ verdict: "regressed", interval: [-0.5, -0.5] });
});

test("a gap on either side drops only its own pair", () => {
  const before = times<Side>(9, (at) => 2 ** at)
    .with(1, undefined)
    .with(6, null);
  const after = times<Side>(9, (at) => 1.1 * 2 ** at).with(3, undefined);
  expect(rowOf(before, after)).toMatchObject({
    change: expect.closeTo(0.1, 9),
    reason: expect.stringContaining("6 pairs"),
  });
});

test("an outlier does not hide a slowdown", () => {
  expect(rowOf(steady(1, 12).with(4, 3), wobbling(1.06, 0.01, 12))?.verdict).toBe("regressed");
});

test("a comparison that shares its outcome needs more evidence", () => {
  const [before, after] = [steady(1, 12), wobbling(1.06, 0.02, 12)];
  expect(rowOf(before, after)?.verdict).toBe("regressed");
  expect(rowOf(before, after, { shares: 1000 })).toMatchObject({
    verdict: "suspect",
    interval: [0, expect.any(Number)],
  });
});

test("the hardware does not cap the verdict", () => {
  const on = (cpu: string, value: number) => times(10, () => ({ ...runOf(value), environment: { cpu } }));
  expect(paired(on("A", 1), on("B", 1.1))).toMatchObject({ outcome: "fail", warnings: [] });
});

test("what cannot be paired is refused", () => {
  expect(() => rowOf([1, 1], [1, 1, 1])).toThrow("the baseline has 2 runs and the results have 3");
  expect(() => rowOf([1], [1], { learning: true })).toThrow("history holds no pairs");
  expect(() => rowOf([1], [1], { shares: 0 })).toThrow("1 or more");
});
