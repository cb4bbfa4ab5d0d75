import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EDITORS } from "../../src/golden/file.js";
import { updatesOf } from "../../src/golden/update.js";
import { compare, type Run } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

// Each line of the golden file spells every column's name twice.
const header = Array.from({ length: 70 }, (_, at) => `${"x".repeat(48)}${at},`).join("");
const rows = Array.from({ length: 36_000 }, (_, at) => `${"a,".repeat(70)}k${at},1\n`);
const results = `${header}name,us\n${rows.join("")}`;
const OWN = '{ "golden": true, "measurements": [{ "benchmark": "a", "value": 1, "unit": "us" }] }';
const TENSORRT = "perf_case_name,metric_type,perf_metric,threshold,absolute_threshold\na,INFERENCE_TIME,1,0.1,0\n";

test("a golden file too large to read back is neither written nor changed", () => {
  const folder = scratch({ "results.csv": results, "old.json": OWN });
  for (const file of ["new.json", "old.json"]) {
    const { status, stderr } = pacegate(["accept", file, "results.csv"], folder);
    expect(stderr).toMatch(/would be larger than 256 MiB.*nothing is written.*--only/);
    expect(status).toBe(2);
  }
  expect(readdirSync(folder).sort()).toEqual(["old.json", "results.csv"]);
  expect(readFileSync(join(folder, "old.json"), "utf8")).toBe(OWN);
});

test.each([
  ["pacegate", OWN],
  ["tensorrt-llm", TENSORRT],
])("a golden file of %s does not grow past a million measurements", (format, text) => {
  const run: Run = { measurements: [{ benchmark: "b", metric: "time", unit: "s", better: "lower", value: 1 }] };
  const [added] = updatesOf(compare({ baseline: [], current: [run] }), run);
  expect(() => [...(EDITORS[format]?.(text, Array(1_000_000).fill(added), { file: "gold" }) ?? [])]).toThrow(
    "more than 1,000,000 measurements",
  );
});
