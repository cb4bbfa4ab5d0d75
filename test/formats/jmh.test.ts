import { expect, test } from "vitest";
import { failuresIn, gatedIn, readDocument, readFixture } from "../support/harnesses.js";
import { figures } from "../support/results.js";

const RATE = "demo.QueueBench.offer mode=thrpt size=64 threads=1";
const SAMPLE = "demo.QueueBench.offer mode=sample size=64 threads=1";

test("each mode is a benchmark with its own direction, at its median", async () => {
  const result = await readFixture("jmh/modes.json");
  expect(figures(result)).toEqual({
    [`${RATE}: ops/s`]: 10000,
    [`${RATE}: gc.alloc.rate`]: 230e6,
    [`${RATE}: memory`]: 24,
    [`${SAMPLE}: time`]: 98e-6,
    [`${SAMPLE}: p0.99`]: 900e-6,
  });
  expect(result.measurements.map((m) => m.better)).toEqual(["higher", "unknown", "lower", "lower", "lower"]);
  expect(gatedIn(result)).toEqual([`${RATE}: ops/s`, `${RATE}: memory`, `${SAMPLE}: time`]);
  expect(result.measurements[0]?.samples).toEqual([9000, 10000, 10000, 15000]);
  expect(result.environment).toEqual({ runtime: "OpenJDK 64-Bit Server VM 21.0.4", framework: "JMH 1.37" });
});

test("older names of secondary figures match the newer, and a @Param may be called mode", async () => {
  const score = (scoreUnit: string) => ({ score: 2, scoreUnit });
  const secondaryMetrics = {
    "·gc.alloc.rate.norm": score("B/op"),
    "b·p0.99": score("s/op"),
    "put·p0.99": score("s/op"),
  };
  const result = await readDocument([
    { benchmark: "A.b", mode: "ss", params: { mode: "x" }, primaryMetric: score("s/op"), secondaryMetrics },
  ]);
  expect(result.measurements.map((m) => m.metric)).toEqual(["time", "memory", "p0.99", "put.p0.99"]);
  expect(result.measurements[0]?.benchmark).toBe("A.b mode=ss param.mode=x");
});

test("a score of NaN is a failure", async () => {
  const result = await readDocument([{ benchmark: "A.b", primaryMetric: { score: "NaN", scoreUnit: "ns/op" } }]);
  expect(failuresIn(result)).toEqual({ "A.b": "it has no score" });
});

test("the CSV has the names of the JSON, and its error is no part of them", async () => {
  expect(figures(await readFixture("jmh/decimal-comma.csv"))).toEqual({
    [`${RATE}: ops/s`]: 11250,
    [`${RATE}: memory`]: 24,
    "demo.QueueBench.peek mode=avgt threads=2: time": 55.5e-9,
  });
});
