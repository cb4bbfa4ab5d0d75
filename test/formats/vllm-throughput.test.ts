import { expect, test } from "vitest";
import { readContent } from "../support/results.js";
import { failures, fixtureText, fixtureWith, gated } from "../support/serving.js";

test("the rate of all tokens is gated, under a metric apart from the rate of output tokens", async () => {
  const result = await readContent(fixtureText("vllm-throughput/throughput.json"));
  expect(gated(result)).toEqual({ "throughput.total": 1800 });
  expect(result.measurements).toMatchObject([{ better: "higher" }, { metric: "throughput.requests", value: 4 }]);
});

test("a run of no requests is a failure", async () => {
  const result = await readContent(fixtureWith("vllm-throughput/throughput.json", { num_requests: 0 }));
  expect(failures(result)).toEqual(["no request ran"]);
});
