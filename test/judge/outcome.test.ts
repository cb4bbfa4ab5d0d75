import { expect, test } from "vitest";
import { compare, PacegateError, type Policy, type Run } from "../../src/index.js";
import { measurement, run, timings } from "../support/results.js";
import { judge, perSecond } from "./support.js";

const BASELINE = timings({ a: 100, b: 100 });

test.each<[Record<string, number | null>, Policy, string]>([
  [{ a: 100, b: 50, c: 1 }, {}, "pass"],
  [{ a: 100, b: 112 }, {}, "warn"],
  [{ a: 100 }, {}, "warn"],
  [{ a: 100 }, { partial: true }, "pass"],
  [{ a: 100, b: 130 }, {}, "fail"],
  [{ a: 100, b: null }, {}, "fail"],
  [{ a: null, b: null }, {}, "fail"],
  [{ a: 100, b: 130 }, { failOn: [] }, "warn"],
  [{ a: 100, b: null }, { failOn: ["regressed"] }, "warn"],
  [{ a: 100, b: 112 }, { failOn: ["suspect"] }, "fail"],
  [{ a: 100 }, { failOn: ["removed"] }, "fail"],
  [{ a: 100 }, { failOn: ["removed"], partial: true }, "pass"],
  [{ a: 100, b: 100, c: 1 }, { failOn: ["added"] }, "fail"],
])("%j with %j is %s", (values, policy, outcome) => {
  const comparison = judge(BASELINE, timings(values), policy);
  expect([comparison.outcome, comparison.noVerdict]).toEqual([outcome, undefined]);
});

test.each<[string, Run, Policy]>([
  ["nothing was measured", run(), {}],
  ["nothing was measured", run(), { partial: true }],
  ["nothing was measured", timings({ a: null, b: null }), { failOn: [] }],
  ["no benchmark in common", timings({ c: 100 }), {}],
  ["nothing is gated", run(measurement(100, { benchmark: "a", side: true })), {}],
  ["nothing is gated", BASELINE, { rules: [{ ignore: true }] }],
])("there is no verdict when %s, case %#", (cause, current, policy) => {
  expect(judge(BASELINE, current, policy)).toMatchObject({
    outcome: "fail",
    noVerdict: expect.stringContaining(cause),
  });
});

test("no baseline yet is a warning", () => {
  expect(compare({ baseline: [], current: [BASELINE] })).toMatchObject({
    outcome: "warn",
    warnings: [expect.stringContaining("no baseline")],
    overall: { worse: null },
  });
});

test("overall is the geometric mean over the matched, gated rows", () => {
  const side = (value: number) => measurement(value, { metric: "stddev", side: true });
  const { overall } = judge(
    run(measurement(1), perSecond(8), side(1), measurement(1, { benchmark: "gone" })),
    run(measurement(2), perSecond(1), side(50), measurement(9, { benchmark: "new" })),
  );
  expect(overall).toEqual({ worse: expect.closeTo(3, 10), verdict: "ungated" });
});

test("the input is left as it was", () => {
  const sampled = (value: number) => run(measurement(value, { samples: [value + 2, value - 2, value] }));
  const input = { baseline: [sampled(9), sampled(8)], current: [sampled(11), sampled(10)], policy: { fail: 0.2 } };
  const copy = structuredClone(input);
  compare(input);
  expect(input).toEqual(copy);
});

test.each([
  { fail: -0.1 },
  { warn: Number.NaN },
  { fail: "10%" },
  { failOn: ["slower"] },
  { method: "guess" },
  { rules: [{ floor: "fast" }] },
])("the policy %j is refused", (policy) => {
  expect(() => judge(BASELINE, BASELINE, policy as Policy)).toThrow(PacegateError);
});
