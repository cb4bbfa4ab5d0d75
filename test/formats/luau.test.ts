import { join } from "node:path";
import { expect, test } from "vitest";
import { read } from "../../src/index.js";
import { ROOT } from "../support/cli.js";
import { figures, lines, readContent } from "../support/results.js";

test("reads times by virtual machine, and failures", async () => {
  const run = await read([join(ROOT, "test/fixtures/formats/luau/bench.txt")]);
  expect(figures(run)).toEqual({
    "base64 vm=luau: time": 0.015041,
    "chess vm=luau: time": 0.00756,
    "TableSort: table.sort vm=luau: time": 0.12025,
    "life vm=luau: time": null,
  });
  expect(run.measurements.at(-1)?.failure).toContain("FAILED");
});

test("warns of a line that is cut", async () => {
  const run = await readContent(lines("SUCCESS: a : 1.5ms +/- 0.2% on luau", "SUCCESS: b : 2.5ms +/"));
  expect(run.warnings).toEqual([expect.stringContaining("cannot be read")]);
});
