import { expect, test } from "vitest";
import { failuresIn, gatedIn, readDocument, readFixture } from "../support/harnesses.js";
import { figures, lines, readContent } from "../support/results.js";

const MAP = "BM_Map<int, long>/repeats:3";
const HEADER = "Benchmark                Time             CPU   Iterations";
const row = (name: string, real_time: number, more: object = {}) => ({
  name,
  iterations: 3,
  real_time,
  cpu_time: 1,
  time_unit: "s",
  ...more,
});
const readRows = (...benchmarks: object[]) =>
  readDocument({ context: { num_cpus: 2, host_name: "alices-laptop" }, benchmarks });
const times = (result: Parameters<typeof figures>[0]) =>
  Object.fromEntries(result.measurements.filter((m) => m.metric === "time").map((m) => [m.benchmark, m.value]));

test.each(["results.json", "results.csv", "console.txt"])(
  "%s: repetitions are samples, statistics and skips are no benchmarks",
  async (file) => {
    const result = await readFixture(`google-benchmark/${file}`);
    expect(gatedIn(result)).toEqual(["BM_Copy/1024: time", "BM_Copy/65536: time", `${MAP}: time`, "BM_Gpu: time"]);
    expect(result.measurements.find((m) => m.benchmark === MAP)?.samples).toHaveLength(3);
    expect(times(result)[MAP]).toBeCloseTo(2.35e-6, 7);
    expect(times(result).BM_Gpu).toBeNull();
    expect(failuresIn(result)).toEqual({ BM_Gpu: "the benchmark reported an error: no device" });
    expect(result.warnings).toEqual([]);
  },
);

test("with only statistics, the median stands in", async () => {
  const statistic = (aggregate_name: string, time: number) =>
    row(`a_${aggregate_name}`, time, {
      run_name: "a",
      run_type: "aggregate",
      aggregate_name,
      bytes_per_second: 60 / time,
    });
  const result = await readRows(statistic("mean", 5), statistic("median", 4), statistic("cv", 0.1));
  expect(figures(result)).toEqual({ "a: time": 4, "a: cpu_time": 1, "a: bandwidth": 15 });
  expect(result.environment).toEqual({ cpu_count: "2" });
});

test("old files mark statistics only by name, which a benchmark may share", async () => {
  const result = await readRows(
    row("a_mean", 5),
    row("a_stddev", 1),
    row("a_max", 9),
    row("BM_mean", 2, { iterations: 700 }),
    row("BM_stddev", 3, { iterations: 500 }),
  );
  expect(times(result)).toEqual({ a: 5, BM_mean: 2, BM_stddev: 3 });
});

test("one errored repetition fails the benchmark, and its zero is no sample", async () => {
  const { measurements } = await readRows(row("a", 4), row("a", 0, { error_occurred: true }));
  expect(measurements[0]).toMatchObject({ value: 4, failure: "the benchmark reported an error" });
});

test("a counter called time is not the time", async () => {
  expect(figures(await readRows(row("a", 4, { time: 99 })))).toMatchObject({ "a: time": 4, "a: counter.time": 99 });
});

test("in CSV, an errored row lacks the counters", async () => {
  const result = await readContent(
    lines(
      'name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,error_occurred,error_message,"n","m"',
      '"a",10,1.5,1.5,ms,,,,,,4,5',
      '"b",,,,,,,,true,"no device"',
    ),
  );
  expect(figures(result)).toEqual({ "a: time": 0.0015, "a: cpu_time": 0.0015, "a: n": 4, "a: m": 5, "b: time": null });
});

test("a console row that is cut short gives a warning and no figure", async () => {
  const result = await readContent(
    lines(HEADER, "BM_a                  12.5 ns         12.5 ns         1000", "BM_b                  12"),
  );
  expect(times(result)).toEqual({ BM_a: 1.25e-8 });
  expect(result.warnings).toEqual([expect.stringMatching(/:3: this looks like a result/)]);
});
