import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { times } from "../support/random.js";
import { measurement, run } from "../support/results.js";
import { scratch } from "../support/scratch.js";

/** Each pair is twice as slow as the last, so only the right partner gives a steady ratio. */
function side(name: string, count: number, factor: number, gap?: number) {
  return Object.fromEntries(
    times(count, (at) => {
      const held = at === gap ? ["a"] : ["a", "b"];
      const results = run(...held.map((benchmark) => measurement(factor * 2 ** at, { benchmark })));
      return [`${name}/${at}.json`, JSON.stringify({ version: 1, ...results })];
    }),
  );
}
const ARGS = ["compare", "old", "new", "--method", "paired"];

test("--method paired pairs the files in order, also where one lacks a benchmark", () => {
  const { status, stdout } = pacegate(
    [...ARGS, "--json"],
    scratch({ ...side("old", 8, 1, 2), ...side("new", 8, 1.05) }),
  );
  const row = (pairs: number) => ({
    change: expect.closeTo(0.05, 9),
    reason: expect.stringContaining(`${pairs} pairs`),
  });
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ rows: [row(8), row(7)], warnings: [] });
});

test("an unsettled row asks for more pairs", () => {
  const { status, stdout } = pacegate(ARGS, scratch({ ...side("old", 3, 1), ...side("new", 3, 1.05) }));
  expect([status, stdout]).toEqual([0, expect.stringContaining("run more pairs")]);
});

test("unequal counts give no verdict", () => {
  const { status, stderr } = pacegate(ARGS, scratch({ ...side("old", 3, 1), ...side("new", 4, 1) }));
  expect([status, stderr]).toEqual([2, expect.stringContaining("as many runs on each side")]);
});
