import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { logFixture } from "../support/harness-logs.js";
import { lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { judge, updated, verdicts } from "./support.js";

const BASE = logFixture("tensorrt-llm/base_perf.csv");
const RESULTS = logFixture("tensorrt-llm-results/perf_script_test_results.csv");
const HEADER = "network_name,perf_case_name,test_name,threshold,absolute_threshold,metric_type,perf_metric";
const table = (rows) =>
  lines(HEADER, ...rows.map(([name, threshold, absolute, value]) => `n,${name},t,${threshold},${absolute},M,${value}`));

test("the allowances add, scale with the current figure, and take their direction from the sign", () => {
  const cases = [
    [0.1, 0, 111.1, "unchanged"],
    [0.1, 0, 111.2, "regressed"],
    [0.1, 0, 90.9, "improved"],
    [-0.1, 0, 90.9, "regressed"],
    [0.1, 10, 122.2, "unchanged"],
    [0.1, -10, 122.3, "regressed"],
    [0, 10, 110, "unchanged"],
    [0, 10, 110.001, "improved"],
  ];
  const side = (value) =>
    table(cases.map(([threshold, absolute, current], at) => [`c${at}`, threshold, absolute, value ?? current]));
  expect(verdicts(judge(side(100), side()))).toBe(cases.map((entry) => entry[3]).join(" "));
});

test("the device selects rows, and BUILD_TIME is shown but not gated", () => {
  const run = judge(BASE, RESULTS);
  expect([run.status, verdicts(run)]).toEqual([0, "unchanged unchanged ungated unchanged"]);
});

test.each([
  ["a regression", RESULTS.replace("2100", "4000"), /Fix the slowdown in the branch/],
  ["an improvement", RESULTS.replace("2100", "1000"), /update the golden file for the improved rows/],
  ["an added row", `${RESULTS}tiny,h,A,new,new,5,valid,,,BUILD_TIME\n`, /for the added rows/],
  ["a removed row", RESULTS.replace(/.*stage\/build.*\n/, ""), /for the removed rows/],
])("%s fails, says what to do, and leaves a patch beside the results", (_, results, advice) => {
  const folder = scratch({ "base_perf.csv": BASE, "out/results.csv": results });
  const compare = (...flags) => pacegate(["compare", "base_perf.csv", "out/results.csv", ...flags], folder);
  expect(compare("--no-patch").status).toBe(1);
  expect(compare("--fail-on", "failed").status).toBe(0);
  expect(existsSync(join(folder, "out/perf_patch.patch"))).toBe(false);
  expect(compare().stdout).toMatch(advice);
  expect(existsSync(join(folder, "out/perf_patch.patch"))).toBe(true);
});

test("a failed state is failed, and is never accepted", () => {
  const results = RESULTS.replace("2100,valid", "5,failed");
  expect(judge(BASE, results).json.rows[3]).toMatchObject({ verdict: "failed" });
  expect(updated(BASE, results, { passes: false, status: 2 })).toBe(BASE);
});

test("a key that is repeated for each metric type gives a row for each", () => {
  const rows = (ttft) => lines(HEADER, `n,c,t,0.1,0,SERVER_TTFT,${ttft}`, "n,c,t,0.1,0,SERVER_E2EL,900");
  expect(verdicts(judge(rows(100), rows(200)))).toBe("regressed unchanged");
});

test.each([
  [RESULTS, BASE, /the baseline comes first: pacegate compare results gold/],
  [BASE.replace("1000.50", "fast"), RESULTS, /gold:2: "fast" in the column perf_metric/],
  [BASE, RESULTS.replace("perf_metric", "figure"), /results:1: there is no column perf_metric/],
  [
    table([
      ["a", 0.1, 0, 1],
      ["a", 0.1, 0, 2],
    ]),
    RESULTS,
    /gold:3: "a" is on line 2 too/,
  ],
])("bad input is refused (%#)", (gold, results, message) => {
  expect(judge(gold, results)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test("a limit that cannot do its job is warned of", () => {
  const base = lines(HEADER, "n,a,t,-0.1,10,SEQ_THROUGHPUT,0.4", "n,b,t,0.1,10,USER_THROUGHPUT,90");
  expect(judge(base, base).json.warnings).toEqual([
    expect.stringMatching(/^gold:3: .*sign/),
    expect.stringMatching(/^gold:2: .*fall to zero/),
  ]);
});

test.each([
  ["as it is", (text) => text],
  ["with CRLF and a byte-order mark", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["without its last line end", (text) => text.trimEnd()],
])("only the figure that moved changes in a file %s", (_, save) => {
  const text = updated(save(BASE), RESULTS.replace("1010", "1999.25"), { name: "pérf dir/base.csv" });
  expect(text).toBe(save(BASE.replace("1000.50", "1999.25")));
});

test("--only takes the improvements without the regressions", () => {
  const results = RESULTS.replace("1010", "5000").replace("790", "1600");
  expect(updated(BASE, results, { flags: ["--only", "improved"], passes: false })).toBe(BASE.replace("800", "1600"));
  expect(updated(BASE, results, { flags: ["--only", "*time[*"], passes: false })).toBe(BASE.replace("1000.50", "5000"));
});

test("for any pair the patch applies, and the comparison then passes", () => {
  const value = fc.integer({ min: 0, max: 1e7 }).map((n) => n / 1000);
  const row = fc.tuple(
    fc.constantFrom(...'a b c d "e,f" é g h'.split(" ")),
    fc.constantFrom("0.20", "-0.1", "0"),
    fc.constantFrom(0, 5),
    value,
  );
  const side = fc.uniqueArray(row, { minLength: 1, selector: ([name]) => name }).map(table);
  const save = fc.constantFrom(
    (text) => text,
    (text) => text.trimEnd(),
    (text) => text.replaceAll("\n", "\r\n"),
  );
  const holds = fc.property(side, side, save, (gold, results, saved) => void updated(saved(gold), results));
  fc.assert(holds, { seed: 4, numRuns: 20 });
});

test("a second device's row, and a row that is given again, are warned of", () => {
  const again = (device) => `tiny_autodeploy,h2,${device},stage/auto,auto,2100,valid,0.1,50,INFERENCE_TIME\n`;
  const { warnings } = judge(BASE, RESULTS + again("B") + again("A")).json;
  expect(warnings).toEqual([
    expect.stringMatching(/^results:6: .*only A/),
    expect.stringMatching(/^results:7: .*given again/),
  ]);
});

const resultsOf = (rows: [string, number][], threshold = "") =>
  lines(
    "perf_case_name,perf_metric,state,threshold,metric_type",
    ...rows.map(([name, value]) => `"${name}",${value},valid,${threshold},DISAGG_SERVER_TTFT`),
  );

test("two files of results compare by pacegate's own limits, and neither is edited", () => {
  const [before, after] = [100, 130].map((value) => resultsOf([["a", value]], "0.5"));
  const folder = scratch({ "old.csv": before, "new.csv": after, "base_perf.csv": before });
  const slower = pacegate(["compare", "old.csv", "new.csv"], folder);
  expect(slower).toMatchObject({ status: 1, stderr: expect.stringMatching(/own limits apply and not its thresholds/) });
  expect(existsSync(join(folder, "perf_patch.patch"))).toBe(false);
  expect(pacegate(["compare", "new.csv", "old.csv"], folder).status).toBe(0);
  expect(pacegate(["compare", "old.csv", "new.csv", "--format", "tensorrt-llm"], folder).status).toBe(0);
  for (const swapped of [
    ["compare", "new.csv", "base_perf.csv"],
    ["accept", "old.csv", "new.csv"],
  ])
    expect(pacegate(swapped, folder)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/baseline comes first/),
    });
});

test.each([
  [
    "H100-Perf-1/perf/test_perf.py::test_ttft[tiny_v3.1-subtype:H100_NVL-bench-_autodeploy-maxbs:512-input_output_len:128,64]",
    { subtype: "H100_NVL", maxbs: "512", input_output_len: "128,64" },
  ],
  [
    "test_benchmark[disagg_perf_file:tiny-fp4_000_1k1k_tep:8_bs:32_ccbackend:UCX]_con:16",
    { input_output_len: "1k1k", file: "tiny-fp4", tep: "8", bs: "32", ccbackend: "UCX", con: "16" },
  ],
  ["perf.py::test_plain[tiny-name:other]", {}],
])("the settings in %s become parameters, and the name stays", (name, params) => {
  const [row] = judge(resultsOf([[name, 1]]), resultsOf([[name, 1]])).json.rows;
  expect([row.benchmark, row.params]).toEqual([name, { ...params, name }]);
});

test("a pattern is found in the settings of the names", () => {
  const sweep = (slowdown: number) =>
    resultsOf(
      [1, 2, 4, 8, 16, 32].flatMap((bs) =>
        [4, 8, 16, 32].map((con): [string, number] => [`t[tp:8_bs:${bs}]_con:${con}`, con === 32 ? slowdown : 1]),
      ),
    );
  expect(judge(sweep(1), sweep(2)).json.pattern.conditions).toMatchObject([{ param: "con", value: "32" }]);
});

describe("in a sweep of only twelve cases", () => {
  const names = [0, 3].flatMap((mtp) => [4, 8, 16, 32, 64, 128].map((con) => `t[bs:32_mtp:${mtp}]_con:${con}`));
  const patternOf = (isSlow: (name: string, at: number) => boolean) =>
    judge(
      resultsOf(names.map((name) => [name, 1])),
      resultsOf(names.map((name, at) => [name, isSlow(name, at) ? 2 : 1])),
    ).json.pattern;

  test("one setting that picks exactly the slow half is a pattern", () => {
    expect(patternOf((name) => name.includes("mtp:3")).conditions).toMatchObject([{ param: "mtp", value: "3" }]);
    expect(patternOf((_, at) => at % 6 >= 3).conditions).toEqual([{ param: "con", operator: ">=", value: "32" }]);
  });

  test("a scattered half is none", () => {
    expect(patternOf((_, at) => [0, 3, 4, 7, 8, 11].includes(at))).toBeUndefined();
  });
});
