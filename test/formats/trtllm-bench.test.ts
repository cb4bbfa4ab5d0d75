import { expect, test } from "vitest";
import { readContent, readFolder } from "../support/results.js";
import { benchmarks, fixtureWith, gated } from "../support/serving.js";

const report = (changes?: object) => fixtureWith("trtllm-bench/report.json", changes);

test("a streaming run gates the system's output and the times of tokens", async () => {
  const result = await readContent(report({ machine: { name: "NVIDIA H100" } }));
  expect(benchmarks(result)).toEqual(["input=512 model=acme/chat-8b output=128 tp=2"]);
  expect(gated(result)).toEqual({ throughput: 8000, "ttft.p50": 0.11, "tpot.p50": 0.007, "requests.completed": 1000 });
  expect(result.environment).toMatchObject({ gpu: "NVIDIA H100", gpu_count: "2", framework: "TensorRT-LLM 1.0.0" });
});

test("without streaming, the latency of a request is gated", async () => {
  const result = await readContent(report({ streaming_metrics: undefined }));
  expect(gated(result)).toEqual({ throughput: 8000, "latency.p50": 1, "requests.completed": 1000 });
});

test("the files of a concurrency sweep stay apart", async () => {
  const result = await readFolder({ "c1.json": report(), "c64.json": report() });
  expect(benchmarks(result).map((name) => name.split(" ")[0])).toEqual(["c1.json", "c64.json"]);
});
