import { describe, expect, test } from "vitest";
import { compare, type Policy, type Run } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { readContent } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { fixtureText } from "../support/serving.js";

const table = (column: string, value: unknown, us = 100) => `op,us,${column}\ngemm,${us},${value}\n`;
const runs = (column: string, values: unknown[]) =>
  Promise.all(values.map((value) => readContent(table(column, value))));
const rowIn = (baseline: Run[], current: Run[], policy?: Policy) =>
  compare({ baseline, current, policy }).rows.find(({ quality }) => quality);

describe.each([
  ["fixed limits", 1, 1, { fail: 0.05 }],
  ["a history", 20, 1, { learning: true }],
  ["pairs", 8, 8, { method: "paired" }],
] as const)("under %s", (_, past, repeats, policy) => {
  test.each([
    ["logits_diff", 0.00013, 0.00014, "unchanged"],
    ["logits_diff", 0.0001, 0.9, "regressed"],
    ["logits_diff", 0.00001, 0.0001, "suspect"],
    ["logits_diff", 0.9, 0.0001, "improved"],
    ["logits_diff", 0.0001, "nan", "failed"],
    ["max_abs_err", 0, 1e-7, "unchanged"],
    ["max_abs_err", 0, 0.5, "regressed"],
    ["cos_sim", 0.9999, 0.95, "regressed"],
    ["err%", 0.1, 0.2, "unchanged"],
    ["err%", 0.1, 30, "regressed"],
    ["err", "16.7%", "16.9%", "unchanged"],
    ["err", "16.7%", "30%", "regressed"],
    ["error_rate", 0.02, 0.63, "regressed"],
    ["error_rate", 0.02, 0.025, "unchanged"],
    ["error_rate", 12, 12.5, "unchanged"],
    ["success_rate", 0.99, 0.9, "regressed"],
    ["pass_rate", 0.04, 0, "regressed"],
    ["pass_rate", 0.04, 0.035, "unchanged"],
    ["logits_diff", 0.0001, "", "failed"],
    ["accuracy", 0.95, 0.1, "regressed"],
    ["accuracy", 0.95, 0.945, "unchanged"],
    ["accuracy", "1e-8", "1e-9", undefined],
    ["top1", 76.1, 10.2, "regressed"],
    ["perplexity", 5.6, 900, "regressed"],
    ["grad_acc", 8, 8, undefined],
    ["failed", 0, 1, "regressed"],
    ["failed", 0, 0, "unchanged"],
    ["errors", 2, 3, "unchanged"],
    ["errors", 1, 10, "regressed"],
    ["errors", 1000, 1300, "regressed"],
  ])("%s from %s to %s is %s", async (column, before, after, verdict) => {
    const [baseline, current] = [
      await runs(column, Array(past).fill(before)),
      await runs(column, Array(repeats).fill(after)),
    ];
    expect(rowIn(baseline, current, policy)?.verdict).toBe(verdict);
  });
});

test("a fast but wrong kernel is no gain, and errors are no part of the overall change", () => {
  const files = { a: table("logits_diff", 0.0001), b: table("logits_diff", 0.9, 50), c: table("logits_diff", 0.00015) };
  const folder = scratch(files);
  const { status, stdout } = pacegate(["compare", "a", "b"], folder);
  expect(status).toBe(1);
  expect(stdout).toContain("Fix the wrong results");
  expect(stdout).not.toMatch(/improved|better|slow/);
  expect(pacegate(["compare", "a", "c", "--json"], folder).json.overall.worse).toBe(0);
});

test("a history's noise excuses a few failures, and never a flood", async () => {
  const past = await runs("failed", [0, 2, 0, 0, 900, 0, 800, 0, 0, 0]);
  expect(rowIn(past, await runs("failed", [2]))?.verdict).toBe("unchanged");
  expect(rowIn(past, await runs("failed", [50]))?.verdict).toBe("regressed");
  expect(rowIn([...past, ...(await runs("failed", [50]))], await runs("failed", [50]))?.verdict).toBe("suspect");
});

test("one bad run in three is suspect, and one bad pair neither passes nor convicts", async () => {
  const base = await runs("failed", [0]);
  expect(rowIn(base, await runs("failed", [0, 70, 0]))?.verdict).toBe("suspect");
  const paired = compare({ baseline: base, current: await runs("failed", [70]), policy: { method: "paired" } });
  expect(paired).toMatchObject({ noVerdictCause: "undecided", rerun: true });
});

test("only a rule or a waiver that names the metric moves its limit", async () => {
  const [before, after] = [await runs("error_rate", [0.02]), await runs("error_rate", [0.08])];
  expect(rowIn(before, after, { rules: [{ benchmark: "*", fail: 9 }] })?.verdict).toBe("regressed");
  expect(rowIn(before, after, { rules: [{ metric: "error_rate", fail: 9 }] })?.verdict).toBe("unchanged");
  const waiver = { commit: "a", size: 9, reason: "meant" };
  expect(rowIn(before, after, { waivers: [waiver] })?.waived).toBeUndefined();
  expect(rowIn(before, after, { waivers: [{ ...waiver, metric: "error_rate" }] })?.waived).toEqual(waiver);
});

test.each([
  ['[{"route":"a","mean_ms":1.25,"failed":0},{"route":"b","mean_ms":2.5,"failed":3}]', "count"],
  ["name,metric,value\na,time_ms,1.25\na,error_rate,0.01\n", "share"],
  ["name,mean,error\na,1.25,0.01\n", undefined],
  ["name,time_ms,time_err\na,1.25,0.01\n", undefined],
  ["name,ns/op,err%\na,1.25,0.3%\n", undefined],
  ["name,error_rate,us\nbloom,0.1,1.25\nbloom,0.01,2.25\n", undefined],
  ["name,max_errors,us\na,5,1.25\n", undefined],
])("%j holds errors of the kind %s", async (text, quality) => {
  expect((await readContent(text)).measurements.find((one) => one.quality)?.quality).toBe(quality);
});

test.each([
  ["3.4%", "unchanged"],
  ["40.0%", "regressed"],
])("a retuned aiter kernel with %s wrong is %s", async (share, verdict) => {
  const tuned = (err: string) => readContent(`cu_num,token,us1,kernelName1,err1,us\n256,16,10.5,k,${err},20.5\n`);
  expect(rowIn([await tuned("0.0%")], [await tuned(share)])?.verdict).toBe(verdict);
});

describe("lm-eval", () => {
  const json = fixtureText("lm-eval/results.json");

  test.each([
    ["0.75,", "0.73,", "unchanged"],
    ["0.75,", "0.715,", "suspect"],
    ["0.75,", "0.70,", "regressed"],
    ["0.75,", "NaN,", "failed"],
    ["0.6,", "0.5,", "unchanged"],
    ["12.5,", "13.5,", "regressed"],
  ])("a score of %s that becomes %s is %s", async (before, after, verdict) => {
    const { rows } = compare({
      baseline: [await readContent(json)],
      current: [await readContent(json.replace(before, after))],
    });
    expect(rows.find(({ baseline }) => baseline === Number.parseFloat(before))?.verdict).toBe(verdict);
  });

  test("the printed table gives each score once, with its standard error", async () => {
    const { measurements } = await readContent(fixtureText("lm-eval/console.txt"));
    expect(measurements.map((m) => [m.benchmark, m.metric, m.value, m.standardError, m.samples])).toEqual([
      ["sums", "exact_match.flexible-extract", 0.77, 0.01, undefined],
      ["sums", "exact_match.strict-match", 0.75, 0.01, undefined],
      ["quiz", "acc", 0.6, 0.05, undefined],
      ["rivers", "acc", 0.6, 0.05, undefined],
      ["prose", "word_perplexity", 12.5, undefined, undefined],
    ]);
  });

  test("a store and a golden file keep the standard error", () => {
    // Only the baseline's larger standard error makes this fall too small to count.
    const files = { "a.json": json.replace("0.01", "0.05"), "b.json": json.replace("0.75", "0.68") };
    const folder = repository(files);
    git(folder, "commit", "-qm", "Start", "--allow-empty");
    pacegate(["record", "a.json"], folder);
    pacegate(["accept", "gold.json", "a.json"], folder);
    git(folder, "checkout", "-qb", "change");
    git(folder, "commit", "-qm", "Change", "--allow-empty");
    for (const command of [["check"], ["compare", "gold.json"]]) {
      const { rows } = pacegate([...command, "b.json", "--json"], folder).json;
      expect(rows.find(({ benchmark }) => benchmark === "sums")).toMatchObject({
        verdict: "unchanged",
        quality: "score",
      });
    }
  });
});

test.each([
  ["allclose", "True", "False"],
  ["accuracy", "pass", "fail_accuracy"],
])("a row whose %s goes from %s to %s has failed", async (column, before, after) => {
  const [baseline, current] = [await runs(column, [before]), await runs(column, [after])];
  expect(compare({ baseline, current }).rows).toMatchObject([{ verdict: "failed" }]);
});

test("a score that was given a direction keeps the user's limit", () => {
  const dir = scratch({ "a.csv": table("accuracy", 0.951), "b.csv": table("accuracy", 0.932) });
  expect(pacegate(["compare", "a.csv", "b.csv", "--better", "accuracy=higher", "--fail", "1%"], dir).status).toBe(1);
});

test("a golden file that holds no loss says so, and one that holds it warns of a loss that jumped", () => {
  const golden = (loss: number) => {
    const curve = (value: number) => ({ start_step: 1, end_step: 2, step_interval: 1, values: { 1: value, 2: value } });
    return JSON.stringify({ "lm loss": curve(loss), "mem-allocated-bytes": curve(1024) });
  };
  const dir = scratch({ log: fixtureText("megatron/pretrain.log"), "a.json": golden(10), "b.json": golden(99) });
  pacegate(["accept", "own.json", "log"], dir);
  expect(pacegate(["compare", "own.json", "log"], dir).stderr).toContain("the loss is not compared");
  expect(pacegate(["compare", "a.json", "b.json", "--json"], dir).json.outcome).toBe("warn");
});
