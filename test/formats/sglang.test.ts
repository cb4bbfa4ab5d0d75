import { expect, test } from "vitest";
import { figures, readContent } from "../support/results.js";
import { benchmarks, byMetric, fixtureText, gated } from "../support/serving.js";

const sweep = fixtureText("sglang/sweep.jsonl");
const last = (changes: object) => JSON.stringify({ ...JSON.parse(sweep.trim().split("\n")[2] ?? ""), ...changes });

test("lines of one load are repeats, and only the dataset's own lengths are identity", async () => {
  expect(figures(await readContent(sweep))).toMatchObject({
    "backend=sglang dataset=random input=512 output=128 rate=inf: throughput": 950,
    "backend=sglang dataset=sharegpt rate=4: throughput": 210,
  });
});

test("without a count of failures or a TPOT, successes and ITL are gated", async () => {
  const result = await readContent(last({}));
  expect(gated(result)).toEqual({ throughput: 210, "ttft.p50": 0.08, "itl.p50": 0.011, "requests.completed": 100 });
  expect(byMetric(result)["latency.p50"]).toBe(1.5);
});

test("a newer line names the model and lists errors, and its API key stays out", async () => {
  const server_info = { model_path: "acme/chat-8b", tp_size: 2, dp_size: 1, version: "0.5.1", api_key: "hunter2" };
  const result = await readContent(last({ server_info, median_tpot_ms: 12, errors: ["", "timeout", ""] }));
  expect(benchmarks(result)).toEqual(["acme/chat-8b backend=sglang dataset=sharegpt rate=4 tp=2"]);
  expect(gated(result)).toEqual({ throughput: 210, "ttft.p50": 0.08, "tpot.p50": 0.012, "requests.failed": 1 });
  expect(result.environment).toEqual({ framework: "SGLang 0.5.1" });
  expect(JSON.stringify(result)).not.toContain("hunter2");
});
