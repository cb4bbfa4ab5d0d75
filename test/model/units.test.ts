import { expect, test } from "vitest";
import { formatChange, formatValue } from "../../src/model/text/words.js";
import { parseAmount, parseUnit, toBase } from "../../src/model/units.js";

test.each([
  ["ns", 130e-9, "s", "lower"],
  ["us", 130e-6, "s", "lower"],
  ["µs", 130e-6, "s", "lower"],
  ["μs", 130e-6, "s", "lower"],
  [" Milliseconds ", 0.13, "s", "lower"],
  ["min", 7800, "s", "lower"],
  ["ns/op", 130e-9, "s", "lower"],
  ["ms per token", 0.13, "s", "lower"],
  ["B/op", 130, "B", "lower"],
  ["MB", 130e6, "B", "lower"],
  ["MiB", 130 * 2 ** 20, "B", "lower"],
  ["kibibytes", 130 * 1024, "B", "lower"],
  ["GB/s", 130e9, "B/s", "higher"],
  ["ops/ms", 130_000, "ops/s", "higher"],
  ["it/s", 130, "ops/s", "higher"],
  ["tok/sec", 130, "tokens/s", "higher"],
  ["TFLOPS", 130e12, "FLOP/s", "higher"],
  ["allocs/op", 130, "allocs/op", "lower"],
  ["cycles", 130, "cycles", "lower"],
  ["Mb", 130, "Mb", "unknown"],
  ["%", 130, "%", "unknown"],
  ["", 130, "", "unknown"],
])("130 %j is %d %j, and %s is better", (written, value, base, better) => {
  const unit = parseUnit(written);
  expect([toBase(130, unit), unit.base, unit.better]).toEqual([value, base, better]);
});

test.each([
  ["5 us", { value: 5e-6, unit: "s" }],
  ["2GiB", { value: 2 ** 31, unit: "B" }],
  ["900 tokens/s", { value: 900, unit: "tokens/s" }],
  ["1e-3", { value: 0.001 }],
  [-4, { value: -4 }],
  ["fast", undefined],
  ["1,5 ms", undefined],
  [Number.NaN, undefined],
])("the amount %j is %j", (amount, expected) => {
  expect(parseAmount(amount)).toEqual(expected);
});

test.each([
  [0.00013, "s", "130 µs"],
  [0.00099999, "s", "1 ms"],
  [2.5e-10, "s", "0.25 ns"],
  [0, "s", "0 s"],
  [1_234_567, "B", "1.235 MB"],
  [2.5e12, "FLOP/s", "2.5 TFLOP/s"],
  [123_456.7, "tokens/s", "123,457 tokens/s"],
  [12.5, "%", "12.5%"],
])("%d %s is shown as %s", (value, unit, shown) => {
  expect(formatValue(value, unit)).toBe(shown);
});

test.each([
  [0.3, "+30.0%"],
  [-0.146, "-14.6%"],
  [-0.0001, "0.0%"],
  [25, "+2,500%"],
])("a change of %d is shown as %s", (change, shown) => {
  expect(formatChange(change)).toBe(shown);
});
