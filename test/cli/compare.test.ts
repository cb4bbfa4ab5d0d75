import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const table = (gemm: number | string) => lines("name,us", `gemm,${gemm}`, "conv,50");

const FILES = {
  "main.csv": table(100),
  "same.csv": table(101),
  "iffy.csv": table(112),
  "slow.csv": table(130),
  "slow-again.csv": table(130),
  "blank.csv": table(""),
  "gemm.csv": lines("name,us", "gemm,100"),
  "conv.csv": lines("name,us", "conv,50"),
  "other.csv": lines("name,us", "norm,5"),
  "bad.csv": table("1.2.3"),
  "empty.csv": "",
  "ratio.csv": lines("name,ratio", "gemm,1.234"),
};

function compare(args: string, files: Record<string, string> = {}, input = "") {
  const folder = scratch({ ...FILES, ...files });
  return { folder, result: pacegate(["compare", ...args.split(" ")], folder, { input }) };
}

describe("a verdict", () => {
  test.each([
    ["same.csv", "PASS", 0],
    ["iffy.csv", "WARN", 0],
    ["slow.csv", "FAIL", 1],
    ["blank.csv", "FAIL", 1],
    ["gemm.csv", "WARN", 0],
    ["gemm.csv conv.csv", "PASS", 0],
    ["gemm.csv --partial", "PASS", 0],
    ["gemm.csv --fail-on regressed,removed", "FAIL", 1],
    ["slow.csv --fail-on none", "WARN", 0],
    ["slow.csv --fail-on none --fail-on-regress", "FAIL", 1],
    ["slow.csv --fail 1.5x", "WARN", 0],
    ["same.csv --fail 0.5%", "FAIL", 1],
    ["slow.csv --rerun same.csv", "PASS", 0],
    ["slow.csv --rerun slow-again.csv", "FAIL", 1],
    ["slow.csv --better higher", "PASS", 0],
  ])("on %s is %s, with exit code %d", (args, outcome, code) => {
    const { status, stdout, stderr } = compare(`main.csv ${args}`).result;
    expect([stdout.slice(0, 4), status, stderr]).toEqual([outcome, code, ""]);
    expect(stdout).not.toContain("\x1b");
  });

  test("takes aiter's flags as they are", () => {
    const flags = "--warn 1.10 --fail 1.15 --fail-on-regress --baseline-label trunk --current-label mine";
    const { status, stdout } = compare(`main.csv slow.csv ${flags}`).result;
    expect(status).toBe(1);
    expect(stdout).toContain("mine against trunk");
  });

  test.each([
    ["main.csv -", 130],
    ["- main.csv", 70],
  ])("reads standard input in `%s`", (args, gemm) => {
    expect(compare(args, {}, table(gemm)).result.status).toBe(1);
  });

  test("keeps warnings out of the results", () => {
    const { stderr, json } = compare("main.csv same.csv empty.csv --json").result;
    expect(stderr).toMatch(/^warning: .*empty\.csv/);
    expect(json).toMatchObject({ version: 1, outcome: "pass", warnings: [expect.stringContaining("empty.csv")] });
  });

  test("takes --env to describe the current side only", () => {
    const measurements = [{ benchmark: "gemm", unit: "us", value: 50 }];
    const files = { "main.json": JSON.stringify({ environment: { gpu: "H100" }, measurements }) };
    const { json } = compare("main.json gemm.csv --env gpu=A100 --json", files).result;
    expect(json.rows).toMatchObject([{ verdict: "suspect", reason: expect.stringMatching(/H100.*A100/) }]);
  });
});

test.each([
  ["main.csv missing.csv", /missing\.csv: .*no such file/],
  ["main.csv empty.csv --fail-on none", /empty\.csv: /],
  ["empty.csv main.csv", /empty\.csv: /],
  ["main.csv bad.csv --json", /bad\.csv:2: .*1\.2\.3/],
  ["main.csv other.csv", /no benchmark in common/],
  ["ratio.csv ratio.csv", /nothing is gated.*`better: higher`/],
  ["main.csv", /missing .*current/],
  ["- -", /only once/],
  ["main.csv same.csv --fail 10", /10% or 10x/],
  ["main.csv same.csv --fail-on regresed", /Did you mean regressed/],
  ["main.csv same.csv --fial 5%", /--fial/],
  ["main.csv same.csv --out report.doc", /report\.doc: .*\.md/],
  ["main.csv slow.csv --out main.csv/report.md", /report\.md: cannot be written/],
  ["main.csv same.csv --config missing.yml", /missing\.yml/],
])("`compare %s` gives no verdict, one message and exit code 2", (args, says) => {
  const { status, stdout, stderr } = compare(args).result;
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(says);
  expect(stderr.match(/^(error|warning): /gm)).toEqual(["error: "]);
});

describe("pacegate.yml", () => {
  test.each([
    ["fail: 50%", "", "suspect"],
    ["fail: 50%", " --fail 20%", "regressed"],
    ["fail: 5%", " --warn 40%", "unchanged"],
    ["warn: 40%\nfail: 50%", " --fail 20%", "regressed"],
    ["rules: [{ benchmark: gemm, fail: 50% }]", " --fail 20%", "suspect"],
    ["better: higher", "", "improved"],
    ["better: higher", " --better lower", "regressed"],
  ])("%j with the flags %j makes 30%% more time %s", (config, flags, verdict) => {
    const { json } = compare(`main.csv slow.csv --json${flags}`, { "pacegate.yml": config }).result;
    expect(json.rows[0].verdict).toBe(verdict);
  });

  test.each([
    ["warn: 5%\nfial: 10%", 2, /^error: .*pacegate\.yml:2: .*fail/],
    ["rules:\n  - warn: 5%\n  - benchmark: gem\n    fail: 5%", 0, /^warning: .*pacegate\.yml:3: .*matches nothing/],
  ])("%j is answered with its line", (config, code, says) => {
    const { status, stderr } = compare("main.csv same.csv", { "pacegate.yml": config }).result;
    expect([status, stderr]).toEqual([code, expect.stringMatching(says)]);
  });
});

test("--out writes the report that each extension picks, even when the gate fails", () => {
  const { folder, result } = compare("main.csv slow.csv --out new/r.md --out r.JSON --out r.txt");
  const saved = (name: string) => readFileSync(join(folder, name), "utf8");
  expect(result.status).toBe(1);
  expect(saved("r.txt")).toBe(result.stdout);
  expect(saved("new/r.md")).toBe(compare("main.csv slow.csv --markdown").result.stdout);
  expect(JSON.parse(saved("r.JSON"))).toMatchObject({ version: 1, outcome: "fail" });
});

// The baseline's table takes a name from the results' row in the same place, if the two are the same.
test.each([
  ["another order", ["op,m,us", "b,2,20", "a,1,10"], ["op,m,us", "a,1,10", "b,2,20"]],
  ["a parameter more", ["op,m,us", "a,1,10", "a,2,20"], ["op,m,n,us", "a,1,8,10", "a,2,9,20"]],
  ["a parameter less", ["op,m,n,us", "a,1,8,10", "a,2,9,20"], ["op,m,us", "a,1,10", "a,2,20"]],
  ["a cell filled in", ["op,m,us", "a,,10", "b,2,20"], ["op,m,us", "a,1,10", "b,2,20"]],
  ["a renamed column", ["op,m,us", "a,1,10", "b,2,20"], ["op,n,us", "a,1,10", "b,2,20"]],
  ["a metric more", ["op,m,us", "a,1,10", "b,2,20"], ["op,m,us,tflops", "a,1,10,1.5", "b,2,20,2.5"]],
])("results with %s leave the baseline's names and values as they are", (_, before, after) => {
  const { folder, result } = compare("a.csv b.csv --json", { "a.csv": lines(...before), "b.csv": lines(...after) });
  const compared = result.json.rows
    .filter(({ baseline }) => baseline !== null)
    .map((row) => [(row.formerly ?? row).benchmark, row.baseline]);
  const alone = pacegate(["read", "a.csv", "--json"], folder).json.measurements;
  expect(compared.sort()).toEqual(alone.map(({ benchmark, value }) => [benchmark, value]).sort());
});

// While the baseline's rows have the names of the results' rows, it is not searched for repeats.
test.each([
  ["after rows that match", ["name,us", "a,10", "b,20", "a,30"], ["name,us", "a,20", "b,20", "c,5"]],
  ["at the end", ["name,us", "a,10", "b,20", "a,30"], ["name,us", "a,20", "b,20"]],
  ["where the results have a second metric", ["name,us", "a,10", "a,30"], ["name,us,tflops", "a,20,1.5"]],
])("a repeated row of the baseline is a sample: %s", (_, before, after) => {
  const { result } = compare("a.csv b.csv --json", { "a.csv": lines(...before), "b.csv": lines(...after) });
  const row = result.json.rows.find(({ benchmark, metric }) => benchmark === "a" && metric === "time");
  expect(row.baseline).toBeCloseTo(20e-6, 12);
});

test("versions that differ only in a last zero are two benchmarks, so a slowdown in one fails", () => {
  const versions = (ms) => lines("name,numpy,time_ms", "k,2.1,90.5", "k,2.90,9.5", `k,2.10,${ms}`);
  const { result } = compare("a.csv b.csv --json", { "a.csv": versions(10.5), "b.csv": versions(19.5) });
  expect(result.status).toBe(1);
  expect(Object.fromEntries(result.json.rows.map(({ params, verdict }) => [params.numpy, verdict]))).toEqual({
    "2.1": "unchanged",
    "2.9": "unchanged",
    "2.10": "regressed",
  });
});

test.each([
  ["a.csv b.csv", '"batch=2" is gone and "gemm batch=2" is new'],
  ["b.csv c.csv", '"gemm batch=2" is gone and "batch=2" is new'],
])("a slower row whose blank cell is filled from above on one side only is pointed out: %s", (args, warning) => {
  const start = ["name,batch,time_ms", "gemm,1,1.5"];
  const { result } = compare(args, {
    "a.csv": lines(...start, ",2,10.5"),
    "b.csv": lines(...start, ",2,30.5", "conv,1,3.5", ",2,4.5"),
    "c.csv": lines(...start, ",2,90.5", "conv,1,3.5"),
  });
  expect(result.stderr).toContain(warning);
});
