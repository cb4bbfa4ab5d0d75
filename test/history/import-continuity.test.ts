// A history as github-action-benchmark stores it, against pacegate's reading of the same harness output.

import { describe, expect, test } from "vitest";
import { parseActionHistory } from "../../src/history/import/read.js";
import { TOOLS } from "../../src/history/import/tools.js";
import { compare, type ReadOptions } from "../../src/index.js";
import { bench, dataJs, storedRun } from "../support/action-history.js";
import { figures, lines, readContent } from "../support/results.js";

function imported(tool: string, ...runs: unknown[][]) {
  const text = dataJs({ B: runs.map((benches) => storedRun(tool, benches)) });
  const { entries, warnings } = parseActionHistory(text, "data.js");
  return { runs: entries.get("B") ?? [], warnings };
}

const json = JSON.stringify;
const GO_EXTRA = "100 times\n4 procs";
const GO_LINE = "\t100\t250 ns/op\t40.00 MB/s\t16 B/op\t2 allocs/op";
const goLog = (pkg: string, ...names: string[]) => lines(`pkg: ${pkg}`, ...names.map((name) => name + GO_LINE), "PASS");
const goWhole = (name: string) => [bench(name, 250, "ns/op\t40.00 MB/s\t  16 B/op\t 2 allocs/op", GO_EXTRA)];
const goSplit = (name: string) => [
  ...goWhole(name),
  ...Object.entries({ "ns/op": 250, "MB/s": 40, "B/op": 16, "allocs/op": 2 }).map(([unit, value]) =>
    bench(`${name} - ${unit}`, value, unit, GO_EXTRA),
  ),
];

const JMH_EXTRA = "iterations: 3\nforks: 1\nthreads: 2";
const jmhResult = (benchmark: string, mode: string, score: number, scoreUnit: string, params?: object) => ({
  ...{ benchmark, mode, threads: 2, params },
  primaryMetric: { score, scoreUnit },
});

const googleRow = (run_name: string, real_time: number, aggregate_name?: string) => ({
  name: aggregate_name ? `${run_name}_${aggregate_name}` : run_name,
  run_type: aggregate_name ? "aggregate" : "iteration",
  ...{ run_name, aggregate_name, real_time, cpu_time: real_time, time_unit: "us", iterations: aggregate_name ? 3 : 90 },
});
const GOOGLE = [
  ...[10, 11, 15].map((time) => googleRow("BM_sort/8", time)),
  ...Object.entries({ mean: 12, median: 11, stddev: 2.6, cv: 0.2 }).map(([k, v]) => googleRow("BM_sort/8", v, k)),
  ...Object.entries({ mean: 7, median: 6, stddev: 1 }).map(([k, v]) => googleRow("BM_only", v, k)),
  googleRow("BM_mean", 3),
];

const RULE = "-".repeat(79);
const CATCH2 = lines(
  ...[RULE, "Fibonacci", RULE, "fib.cpp:10", ".".repeat(79), ""],
  "benchmark name                       samples       iterations    estimated",
  "                                     mean          low mean      high mean",
  "                                     std dev       low std dev   high std dev",
  RULE,
  "Fibonacci 20                                   100             2     8.4318 ms ",
  "                                        43.186 us     41.402 us     46.246 us ",
  "                                        11.719 us      7.847 us     17.747 us ",
  "",
);

const CASES: [tool: string, what: string, stored: unknown[], output: string, options?: ReadOptions][] = [
  ["cargo", "a time", [bench("a::fib", 1135, "ns/iter")], "test a::fib ... bench:  1,135 ns/iter (+/- 24)\n"],
  ["go", "whole lines", goWhole("BenchmarkA/n-7"), goLog("x/y", "BenchmarkA/n-7-4")],
  ["go", "split lines, on other cores", goSplit("BenchmarkA"), goLog("x/y", "BenchmarkA-8")],
  ["go", "one core", [bench("BenchmarkA", 5, "ns/op", "9 times")], "pkg: x/y\nBenchmarkA\t9\t5 ns/op\n"],
  [
    "go",
    "packages, of which a name holds one",
    ["BenchmarkA (x/y)", "BenchmarkA (x/z)", "BenchmarkB/x_w"].flatMap(goSplit),
    goLog("x/y", "BenchmarkA-4") + goLog("x/z", "BenchmarkA-4") + goLog("x/w", "BenchmarkB/x_w-4"),
  ],
  ["benchmarkjs", "a rate", [bench("a x b", 1431, "ops/sec")], "a x b x 1,431 ops/sec ±0.74% (93 runs sampled)\n"],
  [
    "benchmarkluau",
    "a digit in the unit",
    [bench("chess", 7.56, "7ms", "luau")],
    "SUCCESS: chess      :    7.560ms +/-  0.212% on luau\n",
  ],
  [
    "pytest",
    "a rate for a time",
    [bench("t.py::test_a[1]", 250, "iter/sec", "mean: 4 msec\nrounds: 5")],
    json({ benchmarks: [{ fullname: "t.py::test_a[1]", stats: { median: 0.004, mean: 0.004, ops: 250 } }] }),
  ],
  [
    "googlecpp",
    "repetitions, statistics and fits",
    [
      ...GOOGLE.map((row) =>
        bench(row.name, row.real_time, "us/iter", `iterations: ${row.iterations}\ncpu: ${row.cpu_time} us\nthreads: 1`),
      ),
      bench("BM_sort_BigO", undefined, "us/iter", "iterations: undefined\ncpu: undefined us"),
      bench("BM_sort_RMS", undefined, "undefined/iter", "iterations: undefined"),
    ],
    json({ context: { num_cpus: 4 }, benchmarks: GOOGLE }),
  ],
  ["catch2", "no test case", [bench("Fibonacci 20", 43.186, "us", "100 samples\n2 iterations")], CATCH2],
  [
    "julia",
    "figures in extra",
    [bench("trig/sin", 12.5, "ns", "gctime=0\nmemory=32\nallocs=1\nparams={}")],
    json([
      { Julia: "1.10", BenchmarkTools: "1.5" },
      [
        [
          "BenchmarkGroup",
          {
            data: {
              trig: ["BenchmarkGroup", { data: { sin: ["TrialEstimate", { time: 12.5, memory: 32, allocs: 1 }] } }],
            },
          },
        ],
      ],
    ]),
  ],
  [
    "jmh",
    "no mode",
    [
      bench('a.B.c ( {"size":"8","mode":"fast"} )', 2, "ops/ms", JMH_EXTRA),
      bench('a.B.c ( {"size":"8","mode":"fast"} )', 500, "us/op", JMH_EXTRA),
      bench("a.B.once", 3, "ms/op", JMH_EXTRA),
      ...[4, 5, 6].map((score) => bench("a.B.all", score, "ms/op", JMH_EXTRA)),
    ],
    json([
      jmhResult("a.B.c", "thrpt", 2, "ops/ms", { size: "8", mode: "fast" }),
      jmhResult("a.B.c", "avgt", 500, "us/op", { size: "8", mode: "fast" }),
      jmhResult("a.B.once", "ss", 3, "ms/op"),
      ...["avgt", "sample", "ss"].map((mode, at) => jmhResult("a.B.all", mode, 4 + at, "ms/op")),
    ]),
  ],
  [
    "benchmarkdotnet",
    "no job",
    [bench("N.T.A(n: 1)", 24, "ns"), bench("N.T.B", 30, "ns")],
    json({
      Benchmarks: [
        { FullName: "N.T.A(n: 1)", DisplayInfo: "T.A: DefaultJob", MethodTitle: "A", Statistics: { Median: 24 } },
        { FullName: "N.T.B", DisplayInfo: "T.B: ShortRun", MethodTitle: "B", Statistics: { Median: 30 } },
      ],
    }),
  ],
  ["customSmallerIsBetter", "another unit", [bench("load", 1500, "ms")], json([bench("load", 1.5, "s")])],
  ["customBiggerIsBetter", "a score", [bench("q", 9, "points")], json([bench("q", 9, "points")]), { better: "higher" }],
];

test("every tool has a case", () => {
  expect(new Set(CASES.map(([tool]) => tool))).toEqual(new Set(TOOLS.keys()));
});

test.each(CASES)("%s continues: %s", async (tool, _, stored, output, options) => {
  const { runs } = imported(tool, stored);
  const current = await readContent(output, options);
  const { rows } = compare({ baseline: runs, current: [current] });
  expect(rows.length).toBe(current.measurements.length);
  expect(rows.filter(({ verdict }) => verdict === "unchanged").length).toBeGreaterThan(0);
  for (const { change } of rows) expect(change ?? Number.NaN).toBeCloseTo(0, 9);
  const kinds = ({ measurements }: (typeof runs)[number] | typeof current) =>
    measurements.map(({ metric, unit, better, side }) => `${metric} ${unit} ${better} ${side}`).sort();
  expect(runs.map(kinds)).toEqual([kinds(current)]);
});

describe("Go", () => {
  test("three generations of names are one series", () => {
    const { runs } = imported("go", goWhole("BenchmarkA"), goSplit("BenchmarkA"), goSplit("BenchmarkA (x/y)"));
    expect(runs.map(figures)).toEqual(Array(3).fill(runs.map(figures)[2]));
    expect(runs[0]?.measurements[0]?.params).toEqual({ name: "BenchmarkA", pkg: "x/y", procs: "4" });
  });

  test("-count gives samples, each once", () => {
    const { runs } = imported("go", [...goSplit("BenchmarkA"), ...goSplit("BenchmarkA")]);
    expect(runs[0]?.measurements.map(({ samples }) => samples?.length)).toEqual([2, 2, 2, 2]);
  });
});

test.each(["catch2", "jmh", "benchmarkdotnet"])("%s: benchmarks that only share a name are not blended", (tool) => {
  const { runs, warnings } = imported(tool, [bench("a", 1, "ns"), bench("a", 90, "ns"), bench("b", 2, "ns")]);
  expect(runs.map(figures)).toEqual([{ "b: time": 2e-9 }]);
  expect(warnings.join()).toContain('several benchmarks are stored as "a"');
});

test("it warns of a mean, and of a direction that only the tool knows", () => {
  expect(imported("pytest", [bench("a", 1, "iter/sec")]).warnings).toEqual([expect.stringContaining("median")]);
  expect(imported("customBiggerIsBetter", [bench("a", 1, "%")]).warnings.join()).toContain("--better higher");
  expect(imported("customSmallerIsBetter", [bench("a", 1, "ms")]).warnings).toEqual([]);
});
