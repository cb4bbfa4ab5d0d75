// Runs that went wrong and still look healthy, and files that hold secrets.

import { expect, test } from "vitest";
import { compare } from "../../src/index.js";
import { logFixture } from "../support/harness-logs.js";
import { readContent, refusal } from "../support/results.js";

const TOKEN = `hf_${"x1".repeat(16)}`;
const judge = async (before, after) =>
  compare({ baseline: [await readContent(before)], current: [await readContent(after)] });
const serve = (changes = {}) =>
  JSON.stringify({ ...JSON.parse(logFixture("vllm-serve/serve.json")), failed: 0, ...changes });

test("failed requests in one repeat of three are a regression", async () => {
  const { rows } = await judge(serve(), [serve(), serve(), serve({ failed: 50 })].join("\n"));
  expect(rows.find(({ metric }) => metric === "requests.failed")).toMatchObject({ current: 50, verdict: "regressed" });
});

test.each([
  ["llama-bench/sweep.md", "main: error: failed to create context with model 'b.gguf'"],
  ["megatron/pretrain.log", "RuntimeError: CUDA out of memory."],
  ["torchtitan/llama.log", "torch.OutOfMemoryError: tried to allocate 2 GiB"],
])("%s fails when it ends in %s", async (name, error) => {
  const log = logFixture(name);
  expect((await judge(log, `${log}\n${error}\n`)).outcome).toBe("fail");
});

test("a changed batch size is shown", async () => {
  const log = logFixture("megatron/pretrain.log");
  const { rows } = await judge(log, log.replaceAll("global batch size:    64", "global batch size:    32"));
  expect(rows[0].changedNotes).toEqual([{ name: "global batch size", baseline: "64", current: "32" }]);
});

test.each([
  [`HF=${TOKEN} ./run`, "HF=*** ./run"],
  ["serve --api-key abc123def456 --port 80", "serve --api-key *** --port 80"],
  ["MY_TOKEN=abc123def456 ./run", "MY_TOKEN=*** ./run"],
  ["fetch https://me:pw@example.test/a", "fetch https://***@example.test/a"],
  ["run --max_token=40960000 token=32", "run --max_token=40960000 token=32"],
  ["sk-learn-random-forest-classifier", "sk-learn-random-forest-classifier"],
])("the name %s is kept as %s", async (name, kept) => {
  const { measurements } = await readContent(JSON.stringify([{ name, unit: "ms", value: 1 }]));
  expect(measurements[0].benchmark).toBe(kept);
});

test("an unknown file's start is shown without its secrets", async () => {
  const { message } = await refusal(readContent(`export HF_TOKEN=${TOKEN}\n`));
  expect(message).toContain("export HF_TOKEN=***");
});
