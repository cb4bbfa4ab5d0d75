import { expect, test } from "vitest";
import { cutAfter, gatedMetrics, logFixture } from "../support/harness-logs.js";
import { figures, lines, readContent } from "../support/results.js";

const log = logFixture("iai-callgrind/two-tools.txt");

test.each([
  ["plain", log],
  [
    "with a grid",
    log
      .replace(/^ {2}(?=##|Comparison)/gm, "|-")
      .replace(/^ {2}=/gm, "|==")
      .replace(/^ {2}/gm, "| "),
  ],
])("reads the new counts and totals, %s", async (_, text) => {
  const run = await readContent(text);
  expect(figures(run)).toEqual({
    "counts::parsing::scan short: instructions": 5120,
    "counts::parsing::scan short: ll hits": 3,
    "counts::parsing::scan short: estimated cycles": 7044,
    "counts::parsing::scan short: total bytes": 640,
    "counts::parsing::spawn short: instructions": 1200,
  });
  expect(gatedMetrics(run)).toEqual(["instructions", "total bytes"]);
});

test("keeps a second tool's instructions apart", async () => {
  const run = await readContent(log.replace("DHAT", "CACHEGRIND").replace("Total bytes", "Instructions"));
  expect(figures(run)).toMatchObject({
    "counts::parsing::scan short: instructions": 5120,
    "counts::parsing::scan short: cachegrind.instructions": 640,
  });
});

test("reads the original iai", async () => {
  const run = await readContent(lines("scan", "  Instructions:       1735", "  Estimated Cycles:   2404"));
  expect(figures(run)).toEqual({ "scan: instructions": 1735, "scan: estimated cycles": 2404 });
});

test("a benchmark that exits with an error is a failure", async () => {
  const error = "Error running 'callgrind': Exit code was: '101'";
  const run = await readContent(lines("counts::parsing::scan long:9", `gungraun_runner: Error: ${error}`));
  expect(run.measurements).toMatchObject([
    { benchmark: "counts::parsing::scan long", metric: "instructions", failure: error },
  ]);
});

test("a log cut within a count gives no figure", async () => {
  const run = await readContent(cutAfter(log, "   51"));
  expect(run.measurements).toMatchObject([{ metric: "instructions", value: null, failure: expect.any(String) }]);
});
