import { expect, test } from "vitest";
import { failuresIn, gatedIn, readDocument, readFixture } from "../support/harnesses.js";
import { figures, refusal } from "../support/results.js";

test("version 0: built-in measures have their units, and others no direction", async () => {
  const result = await readFixture("bmf/version-0.json");
  expect(figures(result)).toEqual({ "parse: time": 880e-9, "parse: total blocks": 0, "app: file-size": 4200 });
  expect(gatedIn(result)).toEqual(["parse: time", "app: file-size"]);
});

test("version 1: parameters are identity, and one statistic of a measure is gated", async () => {
  const result = await readFixture("bmf/version-1.json");
  const variant = "parse simd=true size=64";
  expect(figures(result)).toEqual({
    [`${variant}: time`]: 90e-9,
    [`${variant}: time.mean`]: 95e-9,
    [`${variant}: time.p99`]: 200e-9,
    [`${variant}: time.samples`]: 50,
    "parse: throughput": 1200,
  });
  expect(gatedIn(result)).toEqual([`${variant}: time`, "parse: throughput"]);
});

test("an ignored benchmark is a side figure, and a missing value a failure", async () => {
  const result = await readDocument({
    "a-bencher-ignore": { Latency: { value: 1 } },
    b: { latency: { value: null } },
    c: {},
  });
  expect(result.measurements[0]).toMatchObject({ benchmark: "a", metric: "time", side: true });
  expect(failuresIn(result)).toEqual({ b: "it has no value", c: "it has no measures" });
});

test.each([
  { a: {} },
  { a: [] },
  { a: { b: 1 } },
  { a: { b: { c: 1 } } },
  { a: { b: { value: "text" } } },
  { a: { b: { value: 1, default: 2 } } },
  { a: { b: { value: 1 } }, version: 2 },
  { a: [{ measures: { b: 1 } }] },
  { a: [1, 2] },
])("%j is not claimed", async (document) => {
  expect((await refusal(readDocument(document))).message).toContain("no benchmark results found");
});
