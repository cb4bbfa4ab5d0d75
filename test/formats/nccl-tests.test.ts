import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { figures, lines, readContent } from "../support/results.js";

const log = readFileSync("test/fixtures/formats/nccl-tests/all-reduce.log", "utf8");
const LARGE = "all_reduce_perf op=sum ranks=2 size=1048576 type=float";
const INFO = "7f3a9c:411:411 [0] NCCL INFO AllReduce: 1024 Bytes -> Algo RING proto LL\n";

const older = (verdict: string) =>
  lines(
    "# nThread 1 nGpus 1 minBytes 64 maxBytes 64 step: 2(factor)",
    "#       size         count    type   redop     time   algbw   busbw  error     time   algbw   busbw  error",
    "          64            16   float            33508    0.00    0.00  2e-07    85.77    0.00    0.00    N/A",
    `# Out of bounds values : ${verdict}`,
    "# Avg bus bandwidth    : 0",
  );

async function failures(text: string): Promise<string[]> {
  const { measurements } = await readContent(text);
  return measurements.filter((m) => m.failure).map((m) => `${m.benchmark}: ${m.metric}`);
}

describe("nccl-tests", () => {
  it("gates both times at each size, beside the bus bandwidth", async () => {
    const run = await readContent(log);
    expect(figures(run)).toMatchObject({
      [`${LARGE}: time`]: 20.48e-6,
      [`${LARGE}: time.in_place`]: 20e-6,
      [`${LARGE}: busbw`]: 51.2e9,
      [`${LARGE}: busbw.in_place`]: 52.43e9,
    });
    expect(run.measurements.filter((m) => !m.side)).toHaveLength(4);
    expect(run.environment).toEqual({ gpu: "NVIDIA H100 80GB HBM3", gpu_count: "2" });
    expect(run.warnings).toEqual([]);
  });

  it.each([
    [
      "debug lines from a host that starts with a digit",
      log.replace(/( -1| 0)(?= {4,5}\d+\.\d\d )/g, `$1${INFO}${INFO}`),
    ],
    ["srun's labels amid other output", `${"setting up\n".repeat(20)}${log.replace(/^(?=.)/gm, " 0: ")}`],
  ])("reads through %s", async (_, text) => {
    const run = await readContent(text);
    expect(run.measurements).toEqual((await readContent(log)).measurements);
    expect(run.warnings).toEqual([]);
  });

  it("reads older output, without root, operation or name", async () => {
    expect(figures(await readContent(older("0 OK")))).toMatchObject({ "size=64 type=float: time": 0.033508 });
    expect(await failures(older("0 OK"))).toEqual([]);
    expect(await failures(older("3 FAILED"))).toEqual(["size=64 type=float: time"]);
  });

  it("tells older runs apart by an echoed command, and else warns", async () => {
    const named = await readContent(`+ ./alltoall_perf\n${older("0 OK")}+ ./gather_perf\n${older("0 OK")}`);
    expect(new Set(named.measurements.map((m) => m.params?.name))).toEqual(new Set(["alltoall_perf", "gather_perf"]));
    expect((await readContent(older("0 OK").repeat(2))).warnings.join()).toMatch(/neither names its collective/);
  });

  it("fails the row with wrong values", async () => {
    const wrong = log.replace("52.43       0", "52.43      12").replace("0 OK", "12 FAILED");
    expect(await failures(wrong)).toEqual([`${LARGE}: time.in_place`]);
  });

  it("fails a row that is cut within a number, or by a crash", async () => {
    const cut = log.slice(0, log.indexOf("0.48"));
    expect(figures(await readContent(cut))[`${LARGE}: time`]).toBeNull();
    expect((await readContent(cut)).warnings.join()).toMatch(/stops before its footer/);
    const crash = "7f3a9c: Test NCCL failure common.cu:401 'internal error'\n";
    const within = log.slice(0, log.indexOf("    20.48")) + crash;
    expect(await failures(within)).toEqual([`${LARGE}: time`, `${LARGE}: time.in_place`]);
    expect(await failures(log.slice(0, log.indexOf("     1048576 ")) + crash)).toEqual([
      "all_reduce_perf ranks=2: time",
    ]);
  });

  it("warns of a damaged row", async () => {
    const { warnings } = await readContent(log.replace("262144", "26#144"));
    expect(warnings.join()).toMatch(/12.*cannot be read/);
  });
});
