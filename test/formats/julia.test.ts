import { expect, test } from "vitest";
import { failuresIn, readDocument, readFixture } from "../support/harnesses.js";
import { figures, refusal } from "../support/results.js";

const saved = (...values: unknown[]) => [{ BenchmarkTools: "0.2.2", Julia: "1.0.0" }, values];
const trial = (...times: number[]) => ["BenchmarkTools.Trial", { times }];

test("a name is the path through the groups", async () => {
  expect(figures(await readFixture("julia/suite.json"))).toEqual({
    "dense/n10: time": 500e-9,
    "dense/n10: memory": 896,
    "dense/n10: allocs": 2,
    "sparse/n10: time": 250e-9,
    "sparse/n10: memory": 0,
    "sparse/n10: allocs": 0,
  });
});

test("bare trials are told apart by their order, and an empty one failed", async () => {
  const result = await readDocument(saved(trial(1e9), trial(2e9), trial()));
  expect(result.measurements.map((m) => [m.params?.entry, m.value])).toEqual([
    [undefined, 1],
    ["2", 2],
    ["3", null],
  ]);
  expect(Object.values(failuresIn(result))).toEqual(["it has no times"]);
});

test("PkgBenchmark's wrapper gives the machine", async () => {
  const result = await readDocument({
    benchmarkgroup: JSON.stringify(
      saved(["BenchmarkGroup", { data: { a: trial(1e9), b: ["TrialRatio", { time: 1.1 }] } }]),
    ),
    vinfo: "Platform Info:\n  OS: Linux (x86_64-linux-gnu)\n  CPU: Xeon @ 2GHz: \n",
    commit: "dirty",
  });
  expect(figures(result)).toEqual({ "a: time": 1 });
  expect(result.environment).toEqual({ cpu: "Xeon @ 2GHz", os: "Linux (x86_64-linux-gnu)", runtime: "Julia 1.0.0" });
  expect(result.warnings).toEqual([expect.stringContaining('"b" is not a Trial')]);
});

test("tuned parameters are no results", async () => {
  const tuning = saved(["BenchmarkGroup", { data: { a: ["Parameters", { evals: 5 }] } }]);
  expect((await refusal(readDocument(tuning))).message).toContain("julia output with no results");
});
