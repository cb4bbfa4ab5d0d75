import { expect, test } from "vitest";
import { lines, readContent } from "../support/results.js";
import { benchmarks, byMetric, failures, fixtureText, gated } from "../support/serving.js";

const single = fixtureText("mlperf-loadgen/mlperf_log_summary.txt");
const summary = (scenario: string, ...rows: string[]) =>
  lines(
    "MLPerf Results Summary",
    `Scenario : ${scenario}`,
    "Mode     : PerformanceOnly",
    ...rows,
    "Test Parameters Used",
    "ttft_latency (ns): 5",
  );

test("SingleStream gates its percentile, however the version spells it", async () => {
  for (const text of [single, single.replace("SingleStream", "Single Stream").replace("90.0th", "90th")]) {
    const result = await readContent(text);
    expect(benchmarks(result)).toEqual(["scenario=SingleStream"]);
    expect(gated(result)).toEqual({ "latency.p90": 0.0125 });
    expect(byMetric(result)).toMatchObject({
      "latency.p50": 0.012,
      "latency.p99.9": 0.014,
      "throughput.samples": 82.64,
    });
    expect(failures(result)).toEqual([undefined]);
  }
});

test("Offline gates its rate, and the old MultiStream its streams", async () => {
  const offline = summary("Offline", "Samples per second: 1.2e+03", "Tokens per second: 9000", "Result is : VALID");
  const result = await readContent(offline + summary("Multi Stream", "Samples per query : 8", "Result is : VALID"));
  expect(gated(result)).toEqual({ "throughput.samples": 1200, streams: 8 });
  expect(result.measurements.every(({ better }) => better === "higher")).toBe(true);
});

test("Server gates what was completed, and the latencies that it limits", async () => {
  const result = await readContent(
    summary(
      "Server",
      "Scheduled samples per second : 10.10",
      "Result is : VALID",
      "Completed samples per second    : 9.90",
      "99.00 percentile latency (ns)   : 9000000000",
      "99.00 percentile first token latency (ns)   : 800000000",
      "Mean Time per Output Token (ns) : 20000000",
      "99.00 percentile time to output token (ns)   : 30000000",
    ),
  );
  expect(gated(result)).toEqual({ "throughput.samples": 9.9, "ttft.p99": 0.8, "tpot.p99": 0.03 });
  expect(byMetric(result)["tpot.mean"]).toBe(0.02);
});

test("INVALID is a failure beside the figure, and says why", async () => {
  const result = await readContent(single.replace("VALID", "INVALID").replace(": Yes", ": NO"));
  expect(gated(result)).toEqual({ "latency.p90": 0.0125 });
  expect(failures(result)).toEqual(["the result is INVALID; not satisfied: min duration"]);
});

test("a number that is cut is not read", async () => {
  const result = await readContent(single.slice(0, single.indexOf("12500000") + 4));
  expect(result.measurements).toMatchObject([
    { metric: "latency.p90", value: null, failure: "the summary is cut short" },
  ]);
});
