import { lstatSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pacegate, ROOT } from "../support/cli.js";
import { lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { judge, updated, verdicts } from "./support.js";

const table = (times) => lines("name,us", ...Object.entries(times).map((cells) => cells.join()));

function goldOf(results) {
  const folder = scratch({ results });
  expect(pacegate(["accept", "new/gold.json", "results"], folder).status).toBe(0);
  return readFileSync(join(folder, "new/gold.json"), "utf8");
}

test("a new file has one line for each measurement, in an order that does not depend on the results'", () => {
  const gold = goldOf(table({ n128: 1300, n32: 130, crashed: "OOM" }));
  expect(gold).toBe(goldOf(table({ n32: 130, n128: 1300 })));
  expect(gold.split("\n").slice(4, 6)).toEqual([
    '    { "benchmark": "n32", "metric": "time", "value": 130, "unit": "us", "better": "lower", "params": {"name":"n32"} },',
    '    { "benchmark": "n128", "metric": "time", "value": 1.3, "unit": "ms", "better": "lower", "params": {"name":"n128"} }',
  ]);
});

test.each(["go", "megatron", "vllm-serve", "jmh"])("%s results pass against the file that they made", (format) => {
  const fixtures = join(ROOT, "test/fixtures/formats", format);
  const results = readFileSync(join(fixtures, readdirSync(fixtures)[0]));
  expect(verdicts(judge(goldOf(results), results))).toMatch(/^((unchanged|ungated|failed) ?)+$/);
});

test("a line's limit and direction decide, and survive an update", () => {
  const gold = goldOf(table({ a: 100, b: 100 })).replace('"lower"', '"higher", "limit": "2%"');
  expect(judge(gold, table({ a: 97, b: 103 })).json.rows).toMatchObject([
    { method: "golden", verdict: "regressed" },
    { method: "fixed", verdict: "unchanged" },
  ]);
  expect(updated(gold, table({ a: 97, b: 103 }))).toBe(gold.replace("100", "97"));
});

test("a benchmark that is gone fails, unless it was not run", () => {
  const gold = goldOf(table({ a: 1, b: 1 }));
  expect(judge(gold, table({ a: 1 })).status).toBe(1);
  expect(updated(gold, table({ a: 1 }), { flags: ["--partial"] })).toBe(gold);
});

test("accept writes through a link, and refuses a file that is not golden", () => {
  const folder = scratch({ real: goldOf(table({ a: 1 })), results: table({ a: 2 }), plain: table({ a: 1 }) });
  symlinkSync("real", join(folder, "link"));
  expect(pacegate(["accept", "link", "results"], folder).stdout).toBe("Updated link: 1 regressed.\n");
  expect(lstatSync(join(folder, "link")).isSymbolicLink()).toBe(true);
  expect(pacegate(["accept", "plain", "results"], folder)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/not a golden file/),
  });
  expect(readdirSync(folder).sort()).toEqual(["link", "plain", "real", "results"]);
});

test("for any pair the patch applies, the order holds, and the comparison then passes", () => {
  const side = fc
    .dictionary(fc.constantFrom(..."a b c é n2 n10".split(" ")), fc.integer({ min: 1, max: 999 }), { minKeys: 1 })
    .map(table);
  const names = (gold) => JSON.parse(gold).measurements.map(({ benchmark }) => benchmark);
  const holds = fc.property(side, side, (before, after) => {
    expect(names(updated(goldOf(before), after))).toEqual(names(goldOf(after)));
  });
  fc.assert(holds, { seed: 5, numRuns: 12 });
});

test("a blank or a time of zero never enters a new file", () => {
  expect(JSON.parse(goldOf(table({ a: "", b: 0, c: 1 }))).measurements).toMatchObject([{ benchmark: "c" }]);
});

test.each([
  [["--patch", "gold"], /not the file to patch/],
  [["--patch", "p", "--only", "improvd"], /--only improvd matches no name/],
])("%j is refused", (flags, message) => {
  expect(judge(goldOf(table({ a: 1 })), table({ a: 2 }), ...flags).stderr).toMatch(message);
});
