import { describe, expect, test } from "vitest";
import { compare, type Run } from "../../src/index.js";
import { lines, readContent, readFolder, refusal } from "../support/results.js";
import { iteration, megatronLog } from "../support/training.js";

const steady = (steps: number, total = steps) => megatronLog(Array(steps).fill(100), total);
const judged = (before: Run, after: Run) => compare({ baseline: [before], current: [after] });
const logOf = (...steps: [step: number, ms: number][]) => lines(...steps.map(([step, ms]) => iteration(step, 5, ms)));

describe("warm-up", () => {
  test.each([
    [2, 1],
    [7, 3],
    [10, 5],
    [40, 5],
  ])("of %i steps is %i", async (steps, warmup) => {
    expect((await readContent(steady(steps))).measurements[0]?.warmup).toBe(warmup);
  });

  test("cannot be dropped from one step, which a warning says", async () => {
    const run = await readContent(steady(1));
    expect(run.measurements[0]?.value).toBe(0.1);
    expect(run.warnings).toEqual([expect.stringContaining("include warm-up")]);
  });

  test.each([
    [0, 0.35, 0],
    [1, 0.3, 0],
    [3, 0.1, 0],
    [4, 0.1, 1],
  ])("of %i as told gives %f, with %i warnings", async (warmup, value, warnings) => {
    const run = await readContent(megatronLog([900, 400, 300, 100]), { warmup });
    expect(run.measurements[0]?.value).toBeCloseTo(value, 12);
    expect(run.warnings).toHaveLength(warnings);
  });

  test("applies to any format's samples, and leaves a single figure alone", async () => {
    const run = await readContent(lines("name,ms", "a,900", "a,100", "a,100", "a,300", "b,5"), { warmup: 1 });
    expect(run.measurements).toMatchObject([{ value: 0.1, warmup: 1 }, { value: 0.005 }]);
  });

  test.each([-1, 1.5, Number.NaN])("of %f is refused", async (warmup) => {
    expect((await refusal(readContent(steady(4), { warmup }))).message).toContain("whole number");
  });

  test("is named once in a comparison, and not among its warnings", async () => {
    const run = await readContent(steady(10));
    const { rows, warnings } = judged(run, run);
    expect(rows.map(({ reason }) => reason).filter((reason) => reason.includes("warm-up"))).toEqual([
      "within 10% of the baseline (5 warm-up steps dropped)",
    ]);
    expect(warnings).toEqual([expect.stringContaining("the loss is not compared")]);
  });
});

describe("a step counts once", () => {
  test("when it is printed twice, or late", async () => {
    const run = await readContent(logOf([1, 10], [1, 10], [3, 30], [2, 20], [4, 40], [5, 50], [1, 10]));
    expect(run.measurements[0]).toMatchObject({ steps: [1, 2, 3, 4, 5], samples: [0.01, 0.02, 0.03, 0.04, 0.05] });
    expect(run.warnings).toEqual([]);
  });

  test("after a restart, whose crash the earlier run does not hide", async () => {
    const run = await readContent(`${steady(5)}[after training is done]\n${logOf([2, 700], [3, 800])}`);
    expect(run.measurements[0]).toMatchObject({ samples: [0.1, 0.7, 0.8], unfinished: "the log stops at step 3 of 5" });
    expect(run.warnings).toEqual([expect.stringContaining(":7: the steps start again at 2")]);
  });
});

describe("a run that stops short", () => {
  test.each([
    [20, 14, "failed", "the log stops at step 14 of 20, though the baseline finished"],
    [16, 8, "unchanged", "within 10%"],
    [16, 7, "failed", "the log stops at step 7 of 20, with less than half the baseline's steps"],
    [7, 20, "unchanged", "within 10%"],
  ])("after %i steps of 20, %i are %s", async (before, after, verdict, reason) => {
    const { rows } = judged(await readContent(steady(before, 20)), await readContent(steady(after, 20)));
    expect(rows).toMatchObject([
      { verdict, reason: expect.stringContaining(reason) },
      { verdict: "ungated" },
      { verdict: "ungated" },
    ]);
  });

  test("is only added where there is no baseline", async () => {
    expect(compare({ baseline: [], current: [await readContent(steady(7, 20))] }).rows[0]?.verdict).toBe("added");
  });

  test("stays so in pacegate's JSON, and among repeats", async () => {
    const [whole, short] = [await readContent(steady(20)), await readContent(steady(7, 20))];
    const folded = await readFolder({ "a.json": JSON.stringify(whole), "b.json": JSON.stringify(short) });
    expect(judged(whole, folded).rows[0]?.verdict).toBe("failed");
  });
});
