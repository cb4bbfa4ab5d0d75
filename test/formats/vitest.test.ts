import { expect, test } from "vitest";
import { failuresIn, gatedIn, readDocument, readFixture } from "../support/harnesses.js";
import { figures, refusal } from "../support/results.js";

test("the median in milliseconds is the time, and a benchmark that threw failed", async () => {
  const result = await readFixture("vitest/version-3.json");
  expect(figures(result)["err.bench.js > json > parse: time"]).toBeCloseTo(451e-9, 12);
  expect(Object.keys(failuresIn(result))).toEqual(["err.bench.js > json > throws"]);
  expect(gatedIn(result)).toEqual(
    ["parse", "stringify", "throws"].map((name) => `err.bench.js > json > ${name}: time`),
  );
});

test("version 5: stored results and skipped tests are left out, and a failed test is kept", async () => {
  const result = await readFixture("vitest/version-5.json");
  expect(figures(result)).toEqual({
    "sort.bench.ts > sort > small > native: time": 0.0005,
    "sort.bench.ts > sort > small > native: ops/s": 1000,
    "sort.bench.ts > sort > large: time": null,
  });
  expect(failuresIn(result)).toEqual({ "sort.bench.ts > sort > large": "RangeError: too long" });
});

test("the mean stands in for a median that is missing or 0, and an empty file gets a warning", async () => {
  const benchmarks = [
    { name: "old", mean: 2 },
    { name: "coarse", median: 0, mean: 0.25 },
  ];
  const result = await readDocument({
    files: [
      { filepath: "/a", groups: [{ fullName: "a", benchmarks }] },
      { filepath: "C:\\b.bench.ts", groups: [] },
    ],
  });
  expect(figures(result)).toEqual({ "a > old: time": 0.002, "a > coarse: time": 0.00025 });
  expect(result.warnings).toEqual([expect.stringContaining('"b.bench.ts" has no results')]);
});

test("a file that does not load failed, unless it holds ordinary tests", async () => {
  const report = (name: string) => ({
    testResults: [{ name, status: "failed", message: "no such module", assertionResults: [] }],
  });
  expect(failuresIn(await readDocument(report("/p/a.bench.ts")))).toEqual({ "a.bench.ts": "no such module" });
  expect((await refusal(readDocument(report("/p/a.test.ts")))).message).toContain("no benchmark results");
});
