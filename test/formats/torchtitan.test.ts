import { expect, test } from "vitest";
import { read } from "../../src/index.js";
import { figures, lines, readContent } from "../support/results.js";

const step = (number: number, tps: string, gib = "10.00", loss = "7.1") =>
  `step: ${number}  loss: ${loss}  memory: ${gib}GiB(12.00%)  tps: ${tps}  tflops: 1,050.25  mfu: N/A`;
const BEGUN = "Training starts at step 1, with local batch size 8, total steps 3 (warmup 2)";

test("gates tokens per second, and passes over validation", async () => {
  const run = await read(["test/fixtures/formats/torchtitan/llama.log"]);
  expect(figures(run)).toEqual({
    "run: tokens/s": 6500,
    "run: loss": 9.5,
    "run: flops": 325e12,
    "run: mfu": 32.5,
    "run: memory": 40 * 2 ** 30,
  });
  expect(run.measurements.filter(({ side }) => !side)).toMatchObject([{ better: "higher", steps: [1, 10, 20, 30] }]);
  expect(run.measurements[0]?.unfinished).toBeUndefined();
  expect(run.environment).toEqual({ gpu: "NVIDIA H100 80GB HBM3", gpu_count: "8" });
});

test("several ranks make one step, with the largest memory", async () => {
  const rows = [step(1, "90", "30.00"), step(2, "1,000", "32.00"), step(1, "91"), step(2, "1,002")];
  const run = await readContent(lines(...rows));
  expect(figures(run)).toEqual({
    "run: tokens/s": 1002,
    "run: loss": 7.1,
    "run: flops": 1050.25e12,
    "run: memory": 32 * 2 ** 30,
  });
  expect(run.warnings).toEqual([]);
});

test("reads early versions' wps, and newer ones' mesh", async () => {
  const mesh = "Building device mesh with parallelism: pp=2, dp_replicate=1, dp_shard=8, cp=1, tp=1, ep=4, etp=2";
  const run = await readContent(lines(mesh, "step:  1  loss:  8.2  memory:  1.00GiB(1.05%)  wps: 5,120  mfu: 30.00%"));
  expect(figures(run)).toMatchObject({ "run: tokens/s": 5120, "run: mfu": 30 });
  expect(run.environment).toEqual({ gpu_count: "16" });
});

test("warns of a NaN loss and of a line that was cut", async () => {
  const run = await readContent(
    `${lines(BEGUN, step(1, "90"), step(2, "1,000", "10.00", "nan"))}step: 3  loss: 7  tps: 1,0`,
  );
  expect(run.measurements[0]).toMatchObject({ samples: [90, 1000], unfinished: "the log stops at step 2 of 3" });
  expect(run.warnings).toEqual([
    expect.stringContaining(":4: this looks like a result"),
    expect.stringContaining(":3: 1 step with a NaN"),
  ]);
});

test.each([
  [[BEGUN, step(1, "90"), "Training completed"], undefined],
  [[BEGUN, step(1, "90"), "Ran out of data; last step was canceled.", "Training completed"], "at step 1 of 3"],
  [[step(1, "90"), step(2, "95")], "at step 2, and does not say that training ended"],
])("knows whether a run finished: %#", async (rows, where) => {
  expect((await readContent(lines(...rows))).measurements[0]?.unfinished).toBe(where && `the log stops ${where}`);
});

test("a crash in the first step is a failure, but another trainer's log is not", async () => {
  const run = await readContent(lines(BEGUN, "Traceback (most recent call last):"));
  expect(run.measurements).toMatchObject([{ metric: "tokens/s", value: null, failure: expect.any(String) }]);
  await expect(readContent(lines("Training starts at step 1", "done"))).rejects.toThrow("no benchmark results");
});
