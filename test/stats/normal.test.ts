import { expect, test } from "vitest";
import { normalTail, Z_95 } from "../../src/stats/mann-whitney.js";

// scipy.stats.norm.sf(z)
test.each([
  [-2, 0.9772498680518208],
  [0, 0.5],
  [0.3, 0.3820885778110474],
  [1, 0.15865525393145707],
  [1.96, 0.024997895148220435],
  [2.999, 0.0013543365337271057],
  [3, 0.0013498980316300933],
  [5, 2.866515718791933e-7],
  [12, 1.776482112077653e-33],
  [30, 4.906713927147908e-198],
])("the tail past %d", (z, expected) => {
  expect(normalTail(z) / expected).toBeCloseTo(1, 11);
});

test("Z_95 leaves 2.5% on each side", () => {
  expect(normalTail(Z_95)).toBeCloseTo(0.025, 14);
});
