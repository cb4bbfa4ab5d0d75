import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { decodeRun } from "../../src/history/codec.js";

test("a run that version 1 stored with a doubt keeps it", () => {
  const { measurements } = decodeRun(readFileSync(join(import.meta.dirname, "v1/doubtful-run.json.gz")));
  expect(measurements).toMatchObject([{ benchmark: "train", value: 0.5, doubt: "most of its steps were skipped" }]);
});
