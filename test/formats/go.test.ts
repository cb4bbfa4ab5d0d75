import { expect, test } from "vitest";
import { compare } from "../../src/index.js";
import { cutAfter, failures, gatedMetrics, logFixture } from "../support/harness-logs.js";
import { figures, lines, readContent } from "../support/results.js";

const header = ["goos: linux", "goarch: arm64", "pkg: shop", "cpu: Neoverse N1"];
const readGo = (...rows: string[]) => readContent(lines(...header, ...rows));
const timed = (name: string, ns = 100) => `${name}  \t    1000\t  ${ns} ns/op`;

test("reads every metric, with repeats as samples", async () => {
  const run = await readGo(
    "BenchmarkPut-4 \t 10\t 300 ns/op\t 2.50 MB/s\t 9 rows/s\t 16 B/op\t 0 allocs/op",
    timed("BenchmarkPut-4", 100),
    timed("BenchmarkPut-4", 200),
  );
  expect(run.measurements.map((m) => [m.metric, m.value, m.better])).toEqual([
    ["time", 2e-7, "lower"],
    ["bandwidth", 2.5e6, "higher"],
    ["rows/s", 9, "higher"],
    ["memory", 16, "lower"],
    ["allocs", 0, "lower"],
  ]);
  expect(gatedMetrics(run)).toEqual(["time", "rows/s", "memory", "allocs"]);
  expect(run.measurements[0]).toMatchObject({
    benchmark: "BenchmarkPut-4 pkg=shop",
    params: { name: "BenchmarkPut", pkg: "shop", procs: "4" },
    samples: [3e-7, 1e-7, 2e-7],
  });
  expect(run.environment).toEqual({ os: "linux", arch: "arm64", cpu: "Neoverse N1" });
});

test("a Unit line gives the direction, wherever it stands", async () => {
  const run = await readGo("BenchmarkGet \t 1\t 0.9 hit-ratio", "Unit hit-ratio assume=exact better=higher");
  expect(run.measurements).toMatchObject([{ metric: "hit-ratio", better: "higher" }]);
  expect(run.warnings).toEqual([]);
});

test.each([
  ["-4", "-8"],
  ["", "-8"],
])("pairs a runner that prints %j with one that prints %j", async (before, after) => {
  const on = (procs: string, ns: number) =>
    readGo(timed(`BenchmarkA${procs}`), timed(`BenchmarkM/llama-7${procs}`), timed(`BenchmarkM/llama-13${procs}`, ns));
  const { rows } = compare({ baseline: [await on(before, 200)], current: [await on(after, 400)] });
  expect(Object.fromEntries(rows.map((row) => [row.benchmark, row.verdict]))).toEqual({
    "BenchmarkA-8 pkg=shop": "unchanged",
    "BenchmarkM/llama-7-8 pkg=shop": "unchanged",
    "BenchmarkM/llama-13-8 pkg=shop": "regressed",
  });
});

test("tells a list of -cpu from a number in a name", async () => {
  const run = await readGo(timed("BenchmarkA"), timed("BenchmarkM/n-7"), timed("BenchmarkM/n-7-2"));
  expect(run.measurements.map(({ params }) => `${params?.name} ${params?.procs}`)).toEqual([
    "BenchmarkA 1",
    "BenchmarkM/n-7 1",
    "BenchmarkM/n-7 2",
  ]);
});

test.each([
  ["failures.txt", 1.816e-7],
  ["verbose.txt", 1.493e-7],
])("%s: names failures as a good run would, and takes no skip for one", async (file, talk) => {
  const run = await readContent(logFixture(`go/${file}`));
  expect(Object.keys(failures(run))).toEqual(
    ["BenchmarkEarly-2", "BenchmarkLate-2", "BenchmarkSize/n-2-2"].map((name) => `${name} pkg=example.test/shop/a`),
  );
  expect(figures(run)["BenchmarkTalk-2 pkg=example.test/shop/a: time"]).toBe(talk);
  expect(run.warnings).toEqual([]);
});

test("puts panics, build failures and a failure above its header in the right package", async () => {
  expect(failures(await readContent(logFixture("go/panics.txt")))).toEqual({
    "go test pkg=example.test/shop/a": "the package's build failed",
    "BenchmarkBoom-2 pkg=example.test/shop/b": "panic: boom",
    "go test pkg=example.test/shop/c": "the package's build failed",
    "BenchmarkBoom-2 pkg=example.test/shop/d": "panic: boom",
    "BenchmarkEarly-2 pkg=example.test/shop/e": "the harness printed FAIL",
  });
});

test("finds the figures below a benchmark's own output", async () => {
  const run = await readGo("BenchmarkA-2 \tloaded", "3 500 items", "panic: recovered", " 20\t 7 ns/op", "PASS");
  expect(figures(run)).toEqual({ "BenchmarkA-2 pkg=shop: time": 7e-9 });
  expect(failures(run)).toEqual({});
});

test("reads the events of -json, which split a line", async () => {
  const outputs = ["pkg: shop\n", "BenchmarkA\n", "BenchmarkA-2   \t", "  20\t 7 ns/op\n", "PASS\n"];
  const run = await readContent(lines(...outputs.map((Output) => JSON.stringify({ Action: "output", Output }))));
  expect(figures(run)).toEqual({ "BenchmarkA-2 pkg=shop: time": 7e-9 });
});

test.each(["50474\t       15", "152.9 ns/"])("a log cut after %j has a failure and a warning", async (piece) => {
  const run = await readContent(cutAfter(logFixture("go/failures.txt"), piece));
  expect(run.measurements).toMatchObject([{ metric: "time", value: null, failure: expect.any(String) }]);
  expect(run.warnings).toEqual([expect.stringContaining(":5")]);
});

test("leaves a table of Go's figures to the table reader", async () => {
  const run = await readContent(lines("name,time", "BenchmarkA,12 ns/op", "BenchmarkB,14 ns/op"));
  expect(run.sources).toMatchObject([{ format: "table", measurements: 2 }]);
});
