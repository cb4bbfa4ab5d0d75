import { expect, test } from "vitest";
import { figures, readContent, readFolder } from "../support/results.js";
import { failures, fixtureText } from "../support/serving.js";

test("the time is the median of the iterations, and files are named by their paths", async () => {
  const text = fixtureText("vllm-latency/latency.json");
  const result = await readFolder({ "a.json": text, "b.json": text });
  expect(figures(result)).toEqual({ "a.json: time": 2.1, "b.json: time": 2.1 });
  expect(result.measurements[0]?.samples).toEqual([2, 2.5, 2.1]);
});

test.each(['{"avg_latency": NaN, "latencies": []}', '{"avg_latency": 1, "latencies": [2, 0]}'])(
  "%s is a failure",
  async (text) => {
    expect(failures(await readContent(text))).toEqual(["an iteration has no time"]);
  },
);
