import { expect, test } from "vitest";
import { cutAfter, failures, logFixture } from "../support/harness-logs.js";
import { figures, lines, readContent } from "../support/results.js";

const log = logFixture("benchmarkjs/suite.txt");

test.each([
  ["as printed", log],
  ["with its line ends trimmed", log.replace(/ +$/gm, "")],
  ["with its line ends padded", log.replaceAll("\n", " \n")],
  ["with the error's properties", log.replace("wasm sort: ", "wasm sort: code: ENOENT")],
])("reads rates and a benchmark that threw, %s", async (_, text) => {
  const run = await readContent(text);
  expect(figures(run)).toEqual({
    "resize 640 x 480: ops/s": 1204.5,
    "Array#sort: ops/s": 2310400,
    "wasm sort: ops/s": null,
  });
  expect(failures(run)).toEqual({ "wasm sort": "it threw an error" });
  expect(run.measurements[0]?.better).toBe("higher");
});

test("an error counts only next to a result", async () => {
  const run = await readContent(lines("setup: TypeError: retried", "ready", "first: ", log.split("\n")[1] ?? ""));
  expect(Object.keys(failures(run))).toEqual(["first"]);
});

test("a line cut within its value is a failure", async () => {
  const run = await readContent(cutAfter(log, "x 2,310"));
  expect(failures(run)).toEqual({ "Array#sort": "its value cannot be read" });
  expect(run.warnings).toEqual([expect.stringContaining(":3")]);
});
