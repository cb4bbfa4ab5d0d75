import { expect, test } from "vitest";
import { lines, readContent } from "../support/results.js";
import { benchmarks, byMetric, failures, fixtureText, fixtureWith, gated } from "../support/serving.js";

const profile = (changes?: object) => fixtureWith("aiperf/profile.json", changes);
const csv = fixtureText("aiperf/profile.csv");
const CSV_GATED = { throughput: 320.5, "ttft.p50": 0.04, "tpot.p50": 0.012, "requests.failed": 3 };

test("inter-token latency is TPOT and inter-chunk latency is ITL, as the other tools have it", async () => {
  const result = await readContent(profile());
  expect(benchmarks(result)).toEqual(["acme/chat-8b concurrency=4 endpoint=chat input=512 output=128"]);
  expect(gated(result)).toEqual({ throughput: 320, "ttft.p50": 0.04, "tpot.p50": 0.012, "requests.failed": 0 });
  expect(byMetric(result)["itl.p50"]).toBe(0.011);
  expect(result.environment).toEqual({ gpu: "NVIDIA L4", gpu_count: "1" });
});

test("a cancelled run and one of nothing but errors are failures", async () => {
  expect(failures(await readContent(profile({ was_cancelled: true })))).toEqual(["the run was cancelled"]);
  const json = JSON.stringify({ request_latency: null, input_config: {}, error_summary: [{ count: 64 }] });
  for (const text of [json, lines("Metric,Value", "Error Request Count,64.00")]) {
    const result = await readContent(text);
    expect(failures(result)).toEqual(["no request succeeded"]);
    expect(gated(result)).toEqual({ throughput: null, "requests.failed": 64 });
  }
});

test.each([
  { model: ["acme/chat-8b"], concurrency: 4, synthetic_input_tokens_mean: 512, output_tokens_mean: -1 },
  {
    model_names: ["acme/chat-8b"],
    perf_analyzer: { stimulus: { concurrency: 4 } },
    input: { synthetic_tokens: { mean: 512 } },
  },
])("GenAI-Perf's settings name the run, and its unit is heeded", async (input_config) => {
  const result = await readContent(
    JSON.stringify({ request_latency: { unit: "ns", avg: 3e9, p50: 2e9 }, input_config }),
  );
  expect(benchmarks(result)).toEqual(["acme/chat-8b concurrency=4 input=512"]);
  expect(gated(result)).toEqual({ "latency.p50": 2 });
});

const telemetry = lines(
  "",
  "Endpoint,GPU_Index,GPU_Name,GPU_UUID,Metric,avg,min,max,p50,p99,std",
  "localhost:9400,0,NVIDIA L4,GPU-1,GPU Power Usage (W),61.20,20.00,71.90,66.00,71.50,9.10",
);

test.each([
  ["as written", csv],
  ["with decimal commas", csv.replaceAll(",", ";").replaceAll(".", ",")],
  ["with telemetry below", csv + telemetry],
])("both tables of the CSV are read %s", async (_, text) => {
  const result = await readContent(text);
  expect(gated(result)).toEqual(CSV_GATED);
  expect([failures(result), result.warnings]).toEqual([[undefined], []]);
});

test("a CSV without a row of errors has none, unless it is cut short", async () => {
  expect(gated(await readContent(csv.replace(/Error.*\r\n/, "")))["requests.failed"]).toBe(0);
  expect(failures(await readContent(csv.slice(0, csv.indexOf("Error"))))).toEqual(["the file is cut short"]);
});

test("GenAI-Perf's CSV groups thousands, and does not count errors", async () => {
  const result = await readContent(
    lines(
      "Metric,avg,min,max,p99,p50",
      'Request Latency (ms),"1,610.50",900.00,"2,050.25","2,010.00","1,600.00"',
      "",
      "Metric,Value",
      "Request Throughput (per sec),2.38",
      "Request Count (count),61.00",
    ),
  );
  expect(gated(result)).toEqual({ "throughput.requests": 2.38, "latency.p50": 1.6, "requests.completed": 61 });
});
