import { expect, test } from "vitest";
import { parseLimit } from "../../src/model/policy.js";

test.each([
  ["10%", 0.1],
  ["2.5 %", 0.025],
  ["0%", 0],
  ["150%", 1.5],
  ["1.10x", 0.1],
  ["2X", 1],
  ["1x", 0],
  ["1.15", 0.15],
  [1.1, 0.1],
])("%j is a limit of %d", (written, limit) => {
  expect(parseLimit(written)).toBe(limit);
});

test.each([
  ["10", "10% or 10x"],
  ["0.1", "10% or 1.1x"],
  ["1", "ambiguous"],
  ["2", "2% or 2x"],
  ["0.9x", "not a limit"],
  ["-5%", "not a limit"],
  ["5 ms", "not a limit"],
  ["", "not a limit"],
])("%j is refused: %s", (written, says) => {
  expect(() => parseLimit(written)).toThrow(says);
});
