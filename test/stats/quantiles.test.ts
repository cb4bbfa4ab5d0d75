import { expect, test } from "vitest";
import { ascending, mean, median, quantile } from "../../src/stats/quantiles.js";
import { times } from "../support/random.js";

test.each([
  { values: [7], expected: 7 },
  { values: [9, 2], expected: 5.5 },
  { values: [100, 9, 20], expected: 20 },
  { values: [4, -1, 10, 2], expected: 3 },
  { values: [1, Infinity, Infinity], expected: Infinity },
  { values: [], expected: Number.NaN },
])("the median of $values is $expected, and they stay as they are", ({ values, expected }) => {
  expect(median(Object.freeze(values))).toBe(expected);
});

test("two million values have a median and a mean", () => {
  const values = times(2_000_000, (i) => (i * 7) % 2_000_000);
  expect([median(values), mean(values)]).toEqual([999_999.5, 999_999.5]);
});

// numpy.quantile([40, 1, 7, 100, 2], q)
test.each([
  [0, 1],
  [0.1, 1.4],
  [0.25, 2],
  [0.6, 20.2],
  [0.99, 97.6],
  [1, 100],
])("quantile %d is %d", (q, expected) => {
  expect(quantile(ascending([40, 1, 7, 100, 2]), q)).toBeCloseTo(expected, 12);
});
