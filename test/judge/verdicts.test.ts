import { describe, expect, test } from "vitest";
import { compare, type Policy, type Verdict } from "../../src/index.js";
import { median } from "../../src/stats/quantiles.js";
import { random, times } from "../support/random.js";
import { measurement } from "../support/results.js";
import { judge, perSecond, rowOf, runOf, type Side } from "./support.js";

const count = (value: number) => measurement(value, { metric: "allocations", unit: "allocs" });
const undirected = (value: number) => measurement(value, { unit: "", better: "unknown" });
const sampled = (...samples: number[]) => measurement(median(samples), { samples });

describe("fixed limits", () => {
  test.each<[number, Policy, Verdict]>([
    [100, {}, "unchanged"],
    [110, {}, "unchanged"],
    [110.001, {}, "suspect"],
    [115, {}, "suspect"],
    [115.001, {}, "regressed"],
    [90, {}, "unchanged"],
    [89.999, {}, "improved"],
    [106, { warn: 0.05 }, "suspect"],
    [94, { warn: 0.05 }, "improved"],
    [200, { fail: 1 }, "suspect"],
    [201, { fail: 1 }, "regressed"],
    [106, { fail: 0.05 }, "regressed"],
    [125, { warn: 0.3 }, "unchanged"],
    [131, { warn: 0.3 }, "regressed"],
    [49, { warn: 2 }, "improved"],
    [100, { fail: 0 }, "unchanged"],
    [100.001, { fail: 0 }, "regressed"],
  ])("100 to %d with %j is %s, as a time and as a rate", (time, policy, verdict) => {
    expect(rowOf(100, time, policy)?.verdict).toBe(verdict);
    expect(rowOf(perSecond(1 / 100), perSecond(1 / time), policy)?.verdict).toBe(verdict);
  });

  test("exactly on a limit is inside it, whatever the rounding", () => {
    const { uniform } = random(1);
    for (const before of times(500, () => 10 ** uniform(-9, 9))) {
      const verdicts = [0.9, 1.1, 1.15].map((ratio) => rowOf(before, before * ratio)?.verdict);
      expect(verdicts).toEqual(["unchanged", "unchanged", "suspect"]);
    }
  });

  test("a row says against what, by how much and why", () => {
    expect(rowOf(perSecond(200), perSecond(100))).toMatchObject({
      baseline: 200,
      current: 100,
      change: -0.5,
      method: "fixed",
      reason: expect.stringContaining("more than 15% worse"),
    });
  });

  test("there is no change from a zero baseline", () => {
    expect(rowOf(count(0), count(3))).toMatchObject({ baseline: 0, current: 3, change: null });
  });
});

describe("the first line that applies decides", () => {
  test.each<[string, Side, Side, Verdict]>([
    ["a failure with a good value", 1, measurement(1, { failure: "wrong result" }), "failed"],
    ["a failure with no baseline", undefined, measurement(null, { failure: "crashed" }), "failed"],
    ["a failure of a side figure", 1, measurement(1, { failure: "crashed", side: true }), "failed"],
    ["a blank", 1, null, "failed"],
    ["NaN", 1, Number.NaN, "failed"],
    ["an infinite time", 1, Number.POSITIVE_INFINITY, "failed"],
    ["a time of zero", 1, 0, "failed"],
    ["a negative time", 1, -1, "failed"],
    ["a blank on both sides", null, null, "ungated"],
    ["a figure where the baseline failed", measurement(1, { failure: "crashed" }), 5, "added"],
    ["a count from 0 to 3", count(0), count(3), "regressed"],
    ["a count from 0 to 0", count(0), count(0), "unchanged"],
    ["a count from 3 to 0", count(3), count(0), "improved"],
    ["a rate that falls to zero", perSecond(5), perSecond(0), "regressed"],
    ["a cost that rises below zero", count(-10), count(-5), "regressed"],
    ["a side figure", 1, measurement(9, { side: true }), "ungated"],
    ["a side figure of the baseline", measurement(1, { side: true }), 9, "ungated"],
    ["an unknown direction", undirected(1), undirected(9), "ungated"],
    ["a direction that only the baseline has", measurement(1, { unit: "" }), undirected(9), "regressed"],
    ["directions that disagree", 1, measurement(9, { better: "higher" }), "regressed"],
    ["a new benchmark", undefined, 1, "added"],
    ["a missing benchmark", 1, undefined, "removed"],
    ["a unit of another kind", 1, measurement(1, { unit: "cycles" }), "suspect"],
    ["a change within minChange", measurement(1, { minChange: 2 }), 3, "unchanged"],
    ["a change past minChange", measurement(1, { minChange: 2 }), 3.1, "regressed"],
  ])("%s", (_, before, after, verdict) => {
    expect(rowOf(before, after)).toMatchObject({ verdict, reason: expect.stringMatching(/\w/) });
  });

  test("an unknown direction gets a warning that names the setting", () => {
    expect(judge(runOf(undirected(1)), runOf(undirected(9))).warnings).toEqual([
      expect.stringContaining("`better: higher`"),
    ]);
  });
});

describe("samples", () => {
  const steady = (centre: number) => times(30, (i) => centre + i);

  test.each<[string, Side, Side, Verdict]>([
    ["that overlap too much leave a slowdown suspect", sampled(80, 100, 140), sampled(90, 130, 150), "suspect"],
    ["that overlap too much show no gain", sampled(90, 130, 150), sampled(80, 100, 140), "unchanged"],
    ["that overlap, but are many, can tell", sampled(...steady(85)), sampled(...steady(105)), "regressed"],
    ["that do not overlap never excuse, however few", sampled(99, 101), sampled(129, 131), "regressed"],
    ["that are all ties never excuse", sampled(100, 100, 100), sampled(130, 130, 130), "regressed"],
    ["on one side never excuse", 100, sampled(90, 130, 150), "regressed"],
    ["never tighten a limit", sampled(...steady(1000)), sampled(...steady(1080)), "unchanged"],
    [
      "of the warm-up never excuse",
      measurement(100, { samples: [900, 99, 101], warmup: 1 }),
      sampled(129, 131),
      "regressed",
    ],
  ])("%s", (_, before, after, verdict) => {
    expect(rowOf(before, after)?.verdict).toBe(verdict);
  });

  test("give an interval around the change, for a rate too", () => {
    const [before, after] = [sampled(...steady(1000)), sampled(...steady(1000).map((value) => value * 1.3))];
    for (const better of ["lower", "higher"] as const) {
      const [low = 0, high = 0] = rowOf({ ...before, better }, { ...after, better })?.interval ?? [];
      expect([0.29, low, 0.3, high, 0.31]).toEqual([0.29, low, 0.3, high, 0.31].toSorted((a, b) => a - b));
    }
  });
});

describe("several runs", () => {
  test.each<[Side[], Side[], Verdict, boolean]>([
    [[100], [112], "suspect", true],
    [[100], [130], "regressed", false],
    [[100], [130, 130], "regressed", false],
    [[100], [130, 112], "suspect", false],
    [[100], [200, 100], "unchanged", false],
    [[100], [130, 100, 130], "regressed", false],
    [[100], [130, 100, 100], "unchanged", false],
    [[100], [130, 130, 100, 100], "unchanged", false],
    [[100], [50, 100], "unchanged", false],
    [[100], [50, 50], "improved", false],
    [[100], [100, 100, null], "failed", false],
    [[100], [100, measurement(100, { failure: "crashed" }), 100], "failed", false],
    [[100, 500, 100], [130], "regressed", false],
    [[100, 100, 50], [100], "unchanged", false],
    [[100, 100, 130], [130], "suspect", false],
    [[100, 100, 130], [170], "regressed", false],
    [[100, undefined], [130], "regressed", false],
  ])("baselines %j and repeats %j give %s (rerun: %s)", (before, after, verdict, rerun) => {
    const comparison = compare({ baseline: before.map(runOf), current: after.map(runOf) });
    expect(comparison).toMatchObject({ rows: [{ verdict }], rerun });
  });

  test("what the two newest baseline runs lack is not removed again", () => {
    expect(
      compare({ baseline: [runOf(1), runOf(undefined), runOf(undefined)], current: [runOf(undefined)] }).rows,
    ).toEqual([]);
  });
});

describe("machines", () => {
  type Machine = Record<string, string>;
  const slowdown = (before: Machine, after: Machine) =>
    judge({ ...runOf(1), environment: before }, { ...runOf(2), environment: after });

  test.each<[Machine, Machine, RegExp]>([
    [{ gpu: "H100" }, { gpu: "A100" }, /H100.*A100/],
    [{ gpu: "H100", gpu_count: "8" }, { gpu: "H100", gpu_count: "4" }, /gpu_count.*8.*4/],
    [{ cpu: "Xeon" }, { cpu: "EPYC" }, /Xeon.*EPYC/],
    [{ cpu: "Xeon" }, { cpu: "EPYC", gpu: "H100" }, /Xeon.*EPYC/],
    [{ TRTLLM_ENABLE_DUMMY_ALLREDUCE: "1" }, {}, /TRTLLM_ENABLE_DUMMY_ALLREDUCE/],
  ])("%j against %j is at worst suspect, and the reason says why", (before, after, says) => {
    expect(slowdown(before, after).rows).toMatchObject([{ verdict: "suspect", reason: expect.stringMatching(says) }]);
  });

  test.each<[Machine, Machine]>([
    [
      { gpu: "H100", cpu: "Xeon" },
      { gpu: "H100", cpu: "EPYC" },
    ],
    [{ gpu: "H100" }, {}],
    [{ driver: "550" }, { driver: "560" }],
    [{ TRTLLM_ENABLE_DUMMY_ALLREDUCE: "0" }, {}],
  ])("%j against %j excuses nothing", (before, after) => {
    expect(slowdown(before, after).rows[0]?.verdict).toBe("regressed");
  });

  test("other differences are shown", () => {
    expect(slowdown({ driver: "550", os: "Linux" }, { driver: "560", os: "Linux" }).environment).toEqual([
      { name: "driver", baseline: "550", current: "560" },
    ]);
  });
});

test("a row lists the notes that changed", () => {
  const noted = (kernel: string) => measurement(1, { notes: { kernel, host: "a" } });
  expect(rowOf(noted("old"), noted("new"))?.changedNotes).toEqual([
    { name: "kernel", baseline: "old", current: "new" },
  ]);
});
