import { expect, test } from "vitest";
import { cutAfter, failures, logFixture } from "../support/harness-logs.js";
import { figures, readContent } from "../support/results.js";

const analysis = logFixture("catch2/analysis.txt");

test.each([
  ["analysis.txt", [2.83707e-7, 2.51036e-7, 2.73913e-7, 3.14566e-7, 2.61833e-7, 2.53847e-7]],
  ["no-analysis.txt", [2.49754e-7, 3.20708e-7, 2.87941e-7, 2.63832e-7, 2.57842e-7, 2.25858e-7]],
])("%s: reads means, wrapped names and failures amid other output", async (file, means) => {
  const run = await readContent(logFixture(`catch2/${file}`));
  const names = [
    "add case=Cart",
    "total of every item in a very full cart of 100 case=Cart/full",
    `${"a".repeat(51)} case=Cart/full`,
    "std::unordered_map<std::string,std::vector<int>> case=Cart/full",
    "chatty case=Talks",
    "after case=Talks",
  ];
  expect(names.map((name) => figures(run)[`${name}: time`])).toEqual(means);
  expect(failures(run)).toEqual({
    "bad case=Throws": "Benchmark failed (no stock)",
    "abort case=Crash": "it crashed, or an assertion in it failed",
    Checks: "an assertion of this test case failed",
  });
  expect(run.measurements).toHaveLength(12);
});

test("trimmed line ends change nothing", async () => {
  const trimmed = await readContent(analysis.replace(/ +$/gm, ""));
  expect(trimmed.measurements).toEqual((await readContent(analysis)).measurements);
});

test("reads v2's header, minutes, and a name that goes on beside the means", async () => {
  const log = analysis.replaceAll("est run time", "estimated").replace("          283.707 ns", "an item        1.5 m");
  const run = await readContent(log.replace(/^ +an item/m, "an item"));
  expect(figures(run)["add an item case=Cart: time"]).toBe(90);
});

test.each(["306.6 us", "283.7", "283.707 n"])("a log cut after %j gives no figure", async (piece) => {
  const run = await readContent(cutAfter(analysis, piece));
  expect(run.measurements).toMatchObject([{ benchmark: "add case=Cart", value: null, failure: expect.any(String) }]);
});
