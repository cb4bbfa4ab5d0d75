import { expect, test } from "vitest";
import { closest } from "../../src/model/text/suggest.js";

test.each([
  ["FAIL_ON", "failOn"],
  ["fial", "fail"],
  ["faill", "fail"],
  ["celing", "ceiling"],
  ["US", "us"],
  ["ms", undefined],
  ["floor", undefined],
  ["", undefined],
])("%j is taken for %s", (word, meant) => {
  expect(closest(word, ["fail", "failOn", "ceiling", "us"])).toBe(meant);
});

test("an exact spelling wins over one that differs in case", () => {
  expect(closest("m", ["M", "m"])).toBe("m");
});
