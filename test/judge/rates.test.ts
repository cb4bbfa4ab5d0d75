import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";

function compared(header: string, before: string[], after: string[], ...flags: string[]) {
  const folder = scratch({ "a.csv": lines(header, ...before), "b.csv": lines(header, ...after) });
  const run = pacegate(["compare", "a.csv", "b.csv", "--out", "r.json", ...flags], folder);
  const saved = (name: string) => readFileSync(join(folder, name), "utf8");
  return {
    status: run.status,
    stdout: run.stdout,
    saved,
    headline: run.stdout.split("\n")[0],
    comparison: JSON.parse(saved("r.json")),
  };
}

const KERNELS = "op,us,tflops,GB/s";
const BEFORE = ["gemm,10.5,100.5,50.5", "norm,20.5,,", "relu,30.5,,"];
const withGemm = (gemm: string, ...flags: string[]) => compared(KERNELS, BEFORE, [gemm, ...BEFORE.slice(1)], ...flags);

test("a time and the rates that repeat it count once in every report", () => {
  const reports = ["r.md", "r.html", "r.svg"];
  const run = withGemm("gemm,84,12.56,6.31", ...reports.flatMap((name) => ["--out", name]));
  expect([run.status, run.headline]).toEqual([1, "FAIL  1 regressed, 2 unchanged"]);
  expect(run.stdout).toContain("Regressed (1)");
  for (const name of reports) expect(run.saved(name)).toContain(": 1 regressed, 2 unchanged");
  expect(run.comparison.overall.worse).toBeCloseTo(1);
  expect(run.comparison.rows.slice(0, 3)).toMatchObject([
    { metric: "time", verdict: "regressed" },
    { metric: "flops", verdict: "regressed", follows: "time" },
    { metric: "bandwidth", verdict: "regressed", follows: "time" },
  ]);
  expect(withGemm("gemm,84,12.56,6.31", "--all").stdout).toContain("Rates that repeat a time (2)");
});

test.each([
  ["alone", "gemm,10.5,10.05,50.5", "FAIL  1 regressed, 3 unchanged"],
  ["to zero", "gemm,10.5,0,50.5", expect.stringMatching(/^FAIL {2}1 (regressed|failed), 3 unchanged/)],
  ["while the time improves", "gemm,5.25,10.05,101", "FAIL  1 regressed, 1 improved, 2 unchanged"],
  ["further than the time", "gemm,21,10.05,25.25", "FAIL  2 regressed, 2 unchanged"],
])("a rate that falls %s is a row of its own", (_, gemm, headline) => {
  expect(withGemm(gemm)).toMatchObject({ status: 1, headline });
});

test("each kernel of a wide table keeps its own rate", () => {
  const run = compared("m,ck us,ck TFLOPS,asm us,asm TFLOPS", ["1,1.5,9.5,1.5,9.5"], ["1,3.0,4.75,1.5,4.75"]);
  expect(run.comparison.rows.map(({ follows }: { follows?: string }) => follows)).toEqual([
    undefined,
    "ck",
    undefined,
    undefined,
  ]);
});

const TUNER = "cu_num,token,us1,kernelName1,us,tflops,bw";
const tuned = (figures: string) => compared(TUNER, ["80,4,5.5,k,10.5,0.05,200.5"], [`80,4,5.5,k,${figures}`]);

test("a tuner's table leads with what was judged", () => {
  const run = tuned("10.6,0.04,198.6");
  expect(run.headline).toBe("PASS  1 unchanged");
  expect(run.stdout).toMatch(/time that they repeat: 2 rows of flops and bw\.\nUngated: 1 row of time1/);
});

test("a tuner's rate that falls alone does not pass", () => {
  expect(tuned("10.5,0.05,150.5").headline).toBe("WARN  1 jumped, 1 unchanged");
});

test("Vitest's ops/s is not listed beside a slow time, but warns when it falls alone", () => {
  const results = (median: number, hz: number) =>
    JSON.stringify({
      files: [{ filepath: "a", groups: [{ fullName: "a", benchmarks: [{ name: "b", median, hz }] }] }],
    });
  const folder = scratch({ "a.json": results(1, 990), "slow.json": results(10, 70), "mean.json": results(1, 70) });
  const headline = (file: string) => pacegate(["compare", "a.json", file], folder).stdout.split("\n")[0];
  expect(headline("slow.json")).toBe("FAIL  1 regressed");
  expect(headline("mean.json")).toBe("WARN  1 jumped, 1 unchanged");
});
