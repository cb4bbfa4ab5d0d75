import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { figures, lines, readContent } from "../support/results.js";

const COPY = 'copy Block Size=2^8 Device=0 T="unsigned int"';
const copy = readFileSync("test/fixtures/formats/nvbench/copy.json");

describe("NVBench", () => {
  it("gates the cold GPU time, and names a state by its axes", async () => {
    const { measurements, environment } = await readContent(copy);
    expect(measurements.filter((m) => m.benchmark === COPY).map((m) => [m.metric, m.value, m.side])).toEqual([
      ["time", 0.00125, undefined],
      ["time.cpu", 0.00126, true],
      ["time.batch", 0.0012, true],
      ["bandwidth", 2.4e11, true],
    ]);
    expect(environment).toEqual({ gpu: "NVIDIA L4", gpu_count: "1" });
  });

  it("tells an exception from a skip", async () => {
    const { measurements } = await readContent(copy);
    expect(measurements.filter((m) => m.benchmark !== COPY)).toMatchObject([
      { params: { T: "F64" }, metric: "time", value: null, failure: "Unexpected error: bad_alloc" },
    ]);
  });

  it("reads the layout of 2021", async () => {
    const summaries = { "Average GPU Time (Cold)": { value: { type: "float64", value: "0.5" } } };
    const states = { "Device=1 N=4": { axis_values: { N: { value: "4" } }, summaries } };
    const run = await readContent(JSON.stringify({ devices: [], benchmarks: [{ name: "scan", states }] }));
    expect(figures(run)).toEqual({ "scan Device=1 N=4: time": 0.5 });
  });

  it("gates a benchmark without a GPU on its CPU time, and fails one without any", async () => {
    const summaries = [{ tag: "nv/cpu_only/time/cpu/mean", data: [{ name: "value", value: "2" }] }];
    const benchmarks = [
      { name: "host", states: [{ name: "", summaries }] },
      { name: "empty", states: [{ name: "", summaries: null }] },
    ];
    const run = await readContent(lines(JSON.stringify({ benchmarks })));
    expect(figures(run)).toEqual({ "host: time": 2, "empty: time": null });
    expect(run.measurements[1]?.failure).toMatch(/no time/);
  });
});
