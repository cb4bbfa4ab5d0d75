import { join } from "node:path";
import { expect, test } from "vitest";
import { read } from "../../src/index.js";
import { gatedMetrics, logFixture } from "../support/harness-logs.js";
import { figures, lines, readFolder, refusal } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const stored = (file: string) => logFixture(`criterion-dir/criterion/codec/sort_u8_/new/${file}`);
const runIn = (folder: string, sample = stored("sample.json")) => ({
  [`${folder}/benchmark.json`]: stored("benchmark.json"),
  [`${folder}/estimates.json`]: stored("estimates.json"),
  [`${folder}/sample.json`]: sample,
  [`${folder}/tukey.json`]: "[1,2,3,4]",
  [`${folder}/raw.csv`]: lines("group,sample_measured_value", "codec,52000"),
});
const whole = {
  ...runIn("codec/sort/new"),
  ...runIn("codec/sort/base", '{"iters":[1],"times":[900]}'),
  "codec/sort/change/estimates.json": '{"median":{"point_estimate":-0.44}}',
  "codec/sort/report/both/pdf.svg": "<svg/>",
  "codec/1024/report/index.html": "<html></html>",
  "report/index.html": "<html></html>",
};

test.each(["", "codec/sort", "codec/sort/new", "**/new/estimates.json"])(
  "reads the latest run from %j",
  async (path) => {
    const run = await read([join(scratch(whole), path)]);
    expect(figures(run)).toEqual({ "codec/sort<u8>: time": 5e-7, "codec/sort<u8>: bandwidth": 2e9 });
    expect(run.measurements[0]?.samples).toEqual([5.2e-7, 5e-7, 4.9e-7]);
    expect(gatedMetrics(run)).toEqual(["time"]);
    expect(run.warnings).toEqual([]);
  },
);

test("reads a saved baseline when only that is given, and refuses to choose among several", async () => {
  expect(figures(await read([join(scratch(whole), "**/base/*.json")]))["codec/sort<u8>: time"]).toBe(9e-7);
  const { message } = await refusal(readFolder({ ...runIn("a/main"), ...runIn("a/topic") }));
  expect(message).toContain("**/main/*.json");
});

test("leaves other results in the folder to their readers", async () => {
  const run = await readFolder({ ...whole, "benchmark.json": lines("name,ms", "load,3") });
  expect(figures(run)).toMatchObject({ "load: time": 0.003, "codec/sort<u8>: time": 5e-7 });
});

test("reads the early layout of samples", async () => {
  expect(figures(await readFolder(runIn("a/new", "[[2],[800]]")))["codec/sort<u8>: time"]).toBe(4e-7);
});

test("falls back on criterion's median, with a warning, when the samples make no sense", async () => {
  const run = await readFolder(runIn("a/new", '{"iters":[0],"times":[1]}'));
  expect(figures(run)["codec/sort<u8>: time"]).toBe(5e-7);
  expect(run.warnings).toEqual([expect.stringContaining("samples")]);
});

test("names a file that is cut short", async () => {
  const { message } = await refusal(readFolder(runIn("a/new", '{"iters":[1],"times":[9')));
  expect(message).toMatch(/sample\.json.*cut short/);
});
