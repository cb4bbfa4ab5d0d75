import { describe, expect, test } from "vitest";
import type { Rule, Verdict } from "../../src/index.js";
import { measurement, run, shape, timings } from "../support/results.js";
import { judge, perSecond, rowOf, type Side, verdictsOf } from "./support.js";

test.each<[Rule, boolean]>([
  [{}, true],
  [{ benchmark: "gemm *" }, true],
  [{ benchmark: "gemm" }, false],
  [{ benchmark: "GEMM *" }, false],
  [{ metric: "time" }, true],
  [{ benchmark: "gemm *", metric: "memory" }, false],
  [{ params: { dtype: "fp8*", token: "1" } }, true],
  [{ params: { dtype: "fp8*", token: "16" } }, false],
  [{ params: { batch: "*" } }, false],
])("%j matches: %s; a rule that does not gets a warning", (patterns, matches) => {
  const timed = (value: number) => run(shape({ name: "gemm", dtype: "fp8_e4m3", token: "1" }, value));
  const { rows, warnings } = judge(timed(100), timed(130), { rules: [{ ...patterns, warn: 0.5 }] });
  expect(rows[0]?.verdict).toBe(matches ? "unchanged" : "regressed");
  expect(warnings).toEqual(matches ? [] : [expect.stringMatching(/^rule 1 .*matches nothing/)]);
});

test.each<[Rule[], Side, Side, Verdict | undefined]>([
  [[{ fail: 0.02 }], 100, 103, "regressed"],
  [[{ fail: 0.02 }, { fail: 0.5 }], 100, 130, "suspect"],
  [[{ fail: 0.5 }, { warn: 0.01 }], 100, 130, "suspect"],
  [[{ minChange: "5 us" }], 2e-6, 7e-6, "unchanged"],
  [[{ minChange: "5 us" }], 7e-6, 2e-6, "unchanged"],
  [[{ minChange: "5 us" }], 2e-6, 8e-6, "regressed"],
  [[{ minChange: "5 MB" }], 1, 2, "regressed"],
  [[{ minChange: 5 }], 1, 2, "unchanged"],
  [[{ minChange: 5 }], 1, 0, "failed"],
  [[{ ceiling: "100 ms" }], 0.1, 0.1, "unchanged"],
  [[{ ceiling: "100 ms" }], 0.2, 0.101, "regressed"],
  [[{ ceiling: "100 ms" }], undefined, 0.2, "regressed"],
  [[{ floor: "900 ops/s" }], perSecond(900), perSecond(900), "unchanged"],
  [[{ floor: "900 ops/s" }], perSecond(900), perSecond(899), "regressed"],
  [[{ floor: "900 ops/s" }], 1, 1, "unchanged"],
  [[{ better: "higher" }], 100, 50, "regressed"],
  [[{ gate: false }], 100, 200, "ungated"],
  [[{ gate: false }], 100, null, "failed"],
  [[{ gate: true }], 100, measurement(200, { side: true }), "regressed"],
  [[{ ignore: true }], 100, null, undefined],
  [[{ ignore: true }], 100, undefined, undefined],
  [[{ ignore: true }, { ignore: false }], 100, 200, "regressed"],
])("with %j, %j to %j is %s", (rules, before, after, verdict) => {
  expect(rowOf(before, after, { rules })?.verdict).toBe(verdict);
});

test("a rule's limits hold for its rows, and the policy's for the rest", () => {
  const policy = { fail: 0.05, rules: [{ benchmark: "noisy", warn: 0.3 }] };
  const comparison = judge(timings({ noisy: 100, calm: 100 }), timings({ noisy: 120, calm: 120 }), policy);
  expect(verdictsOf(comparison)).toEqual({ noisy: "unchanged", calm: "regressed" });
});

describe("rename", () => {
  const rules = [{ benchmark: "matmul/*", rename: "gemm/*" }];

  test("lets a benchmark meet its old self", () => {
    const before = timings({ "matmul/bf16": 1, "matmul/fp8": 2 });
    const comparison = judge(before, timings({ "gemm/bf16": 2, "gemm/fp8": 2 }), { rules });
    expect(verdictsOf(comparison)).toEqual({ "gemm/bf16": "regressed", "gemm/fp8": "unchanged" });
    expect(comparison.warnings).toEqual([]);
  });

  test("does not displace a baseline that has the new name", () => {
    const comparison = judge(timings({ "matmul/a": 1, "gemm/a": 2 }), timings({ "gemm/a": 2 }), { rules });
    expect(verdictsOf(comparison)).toEqual({ "gemm/a": "unchanged", "matmul/a": "removed" });
  });

  test("applies to the metric if the rule names no benchmark", () => {
    const row = rowOf(measurement(1, { metric: "latency" }), 2, { rules: [{ metric: "latency", rename: "time" }] });
    expect(row).toMatchObject({ metric: "time", baseline: 1, verdict: "regressed" });
  });
});
