import { expect, test } from "vitest";
import { compare } from "../../src/index.js";
import { pacegate } from "../support/cli.js";
import { readContent } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { benchmarks, byMetric, failures, fixtureWith, gated } from "../support/serving.js";

const serve = (changes?: object) => fixtureWith("vllm-serve/serve.json", changes);

test("five figures are gated, and the other percentiles are side figures", async () => {
  const result = await readContent(serve({ "p99.9_e2el_ms": 4000, "request_goodput:": 4.5 }));
  expect(benchmarks(result)).toEqual(["acme/chat-8b backend=openai concurrency=16 prompts=200 rate=inf"]);
  expect(gated(result)).toEqual({
    throughput: 640,
    goodput: 4.5,
    "ttft.p50": 0.12,
    "tpot.p50": 0.0235,
    "requests.failed": 0,
  });
  expect(byMetric(result)).toMatchObject({ "itl.p99": 0.088, "latency.p99.9": 4, goodput: 4.5 });
});

test("requests that start to fail fail the gate, also where the file only counts successes", async () => {
  const current = await readContent(serve({ failed: undefined, completed: 197, median_ttft_ms: 100 }));
  const { outcome, rows } = compare({ baseline: [await readContent(serve())], current: [current] });
  expect(outcome).toBe("fail");
  expect(rows.filter(({ verdict }) => verdict === "regressed")).toMatchObject([
    { metric: "requests.failed", current: 3 },
  ]);
});

test.each([
  [{ "request_goodput:": 0 }, /: "goodput" of "acme.*" fell to zero\n/],
  [{ "request_goodput:": 0, median_ttft_ms: 125 }, /fell to zero; the rest is 1.4% worse overall\n/],
  [{ failed: 1, completed: 199 }, /"requests.failed" of "acme.*" rose from zero\n.* 0 requests +1 request\n/s],
])("%j is not reported as no change", (changes, words) => {
  const good = { "request_goodput:": 4.5 };
  const folder = scratch({ "a.json": serve(good), "b.json": serve({ ...good, ...changes }) });
  expect(pacegate(["compare", "a.json", "b.json"], folder).stdout).toMatch(words);
});

test("a run in which nothing succeeded is a failure", async () => {
  const result = await readContent(serve({ completed: 0, failed: 200, output_throughput: 0, median_ttft_ms: 0 }));
  expect(failures(result)).toEqual(["no request succeeded"]);
});

test("metadata tells deployments apart, unless it changes by the run or is private", async () => {
  const noise = { timestamp: "10-15", gitSha: "x", hf_token: "hunter2", source: "9fceb02d", night: "2026-01-05" };
  const result = await readContent(serve({ ...noise, stack: "a" }) + serve({ ...noise, stack: "b", name: "c" }));
  expect(benchmarks(result)).toEqual([
    "acme/chat-8b backend=openai concurrency=16 prompts=200 rate=inf stack=a",
    "acme/chat-8b backend=openai concurrency=16 metadata.name=c prompts=200 rate=inf stack=b",
  ]);
  expect(JSON.stringify(result)).not.toContain("hunter2");
});

test("--key and --note overrule the choice of metadata, and --name keeps the model as a parameter", async () => {
  const result = await readContent(serve({ version: "2", stack: "a" }), {
    key: ["version"],
    note: ["stack"],
    name: "tp4",
  });
  expect(benchmarks(result)).toEqual([
    "tp4 backend=openai concurrency=16 model=acme/chat-8b prompts=200 rate=inf version=2",
  ]);
});

test.each([
  ["/home/ann/models/chat-8b/", "chat-8b"],
  ["/cache/hub/models--acme--chat-8b/snapshots/0123abc", "acme/chat-8b"],
])("the model at %s is called %s", async (model_id, name) => {
  expect((await readContent(serve({ model_id }))).measurements[0]?.params?.name).toBe(name);
});

test("repeats with prompts of another length get a warning", async () => {
  expect((await readContent(serve() + serve())).warnings).toEqual([]);
  const { warnings } = await readContent(serve() + serve({ total_input_tokens: 819200 }));
  expect(warnings.join()).toContain("prompts of 512 and of 4096 tokens");
});

test("detailed times are samples in seconds, without the failed requests", async () => {
  const { measurements } = await readContent(serve({ ttfts: [0.1, 0, 0.12, 0.3] }));
  expect(measurements.find(({ metric }) => metric === "ttft.p50")).toMatchObject({
    value: 0.12,
    samples: [0.1, 0.12, 0.3],
  });
});

test("an embedding run has no first token, so its whole latency is gated", async () => {
  const run = { model_id: "acme/embed", completed: 9, failed: 0, request_throughput: 3, median_e2el_ms: 20 };
  const result = await readContent(JSON.stringify(run));
  expect(gated(result)).toEqual({ "throughput.requests": 3, "latency.p50": 0.02, "requests.failed": 0 });
});
