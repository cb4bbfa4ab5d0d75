import { expect, test } from "vitest";
import { cutAfter, failures, gatedMetrics, logFixture } from "../support/harness-logs.js";
import { figures, lines, readContent, readFolder } from "../support/results.js";

const log = logFixture("criterion-text/console.txt");

test("reads the middle figures, and not the percentages", async () => {
  const run = await readContent(log);
  expect(figures(run)).toEqual({
    "encode: time": 1.045e-6,
    "decode/nested records/4096: time": 4e-6,
    "decode/nested records/4096: throughput": 1.024e9,
  });
  expect(gatedMetrics(run)).toEqual(["time"]);
  expect(run.warnings).toEqual([]);
});

test("reads microseconds that a Windows console has garbled", async () => {
  expect(figures(await readContent(log.replaceAll("µ", "┬╡")))["encode: time"]).toBe(1.045e-6);
});

test("reads libtest's results from the same log", async () => {
  const run = await readContent(lines("running 1 test", "test sum ... bench:   40 ns/iter (+/- 2)", "") + log);
  expect(figures(run)).toMatchObject({ "sum: time": 4e-8, "encode: time": 1.045e-6 });
});

test("blames a panic on the running benchmark, or else on the run", async () => {
  const panic = "thread 'main' panicked at benches/codec.rs:9:5:";
  expect(failures(await readContent(log + lines("Benchmarking pack: Warming up for 3.0000 s", panic)))).toEqual({
    pack: "it panicked",
  });
  expect(failures(await readContent(log + lines(panic)))).toEqual({ "cargo bench": "it panicked" });
});

test("a line cut within its values is a failure", async () => {
  const run = await readContent(cutAfter(log, "[3.9100 µs 4"));
  expect(figures(run)["decode/nested records/4096: time"]).toBeNull();
  expect(run.warnings).toEqual([expect.stringContaining(":17")]);
});

test("progress that was saved apart is no failure", async () => {
  const rows = log.split("\n");
  const part = (progress: boolean) => lines(...rows.filter((row) => row.startsWith("Benchmarking") === progress));
  const run = await readFolder({ "stderr.txt": part(true), "stdout.txt": part(false) });
  expect(run.measurements).toEqual((await readContent(log)).measurements);
});
