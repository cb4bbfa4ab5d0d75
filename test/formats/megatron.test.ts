import { expect, test } from "vitest";
import { read } from "../../src/index.js";
import { figures, lines, readContent } from "../support/results.js";
import { iteration, megatronLog } from "../support/training.js";

const BEGUN = "[before the start of training step] datetime: 2026-02-03 09:00:00";

test("gates the step time, and keeps every step, the rates and the fullest rank's memory", async () => {
  const run = await read(["test/fixtures/formats/megatron/pretrain.log"]);
  expect(figures(run)).toEqual({
    "run: time": 0.5,
    "run: loss": 10.5,
    "run: flops": 400e12,
    "run: samples/s": 128,
    "run: memory": 4 * 2 ** 30,
    "run: memory.max": 8 * 2 ** 30,
  });
  const gated = run.measurements.filter(({ side }) => !side);
  expect(gated).toMatchObject([{ samples: [21, 4, 0.9, 0.5, 0.4, 0.64], steps: [1, 2, 3, 4, 5, 6], warmup: 3 }]);
  expect(run.environment).toEqual({ gpu_count: "8" });
  expect(run.warnings).toEqual([]);
});

test.each([
  [
    "DeepSpeed",
    "elapsed time per iteration (s): 2.50 | global batch size: 8 | samples per second: 3.200 | tokens per gpu per second (tgs): 900.000 | TFLOPs: 40.00 |",
  ],
  [
    "Primus",
    "\x1b[1melapsed time per iteration (ms): 2500.0/9000.0 | throughput per GPU (TFLOP/s/GPU): 40.0/11.1  | tokens per GPU (tokens/s/GPU): 900.0/250.0 | global batch size: 8 |\x1b[0m",
  ],
  [
    "newer Primus",
    "elapsed time per iteration (ms): 2500.0 | compute per GPU (TFLOP/s/GPU): 40.0 (avg 11.1) | global batch size: 8 | tokens/s/GPU inst/harmonic mean: 900.0/250.0",
  ],
])("reads the fields of %s", async (_, fields) => {
  const run = await readContent(lines(`node-02:  iteration        5/       5 | ${fields}`));
  expect(figures(run)).toEqual({ "run: time": 2.5, "run: flops": 40e12, "run: samples/s": 3.2, "run: tokens/s": 900 });
});

test("warns once of skipped and of NaN iterations, however often they are printed", async () => {
  const counts = (skipped: number, nan: number) =>
    `number of skipped iterations:   ${skipped} | number of nan iterations:   ${nan} |`;
  const rows = [
    iteration(10, 40, 100, counts(0, 0)),
    iteration(20, 40, 100, counts(3, 0)),
    iteration(20, 40, 100, counts(3, 0)),
    iteration(30, 40, 100, counts(1, 1)),
    iteration(40, 40, 100, `lm loss: NAN | ${counts(0, 0)}`),
  ];
  expect((await readContent(lines(...rows))).warnings).toEqual([
    expect.stringContaining(":2: 4 steps skipped, the first logged at step 20"),
    expect.stringContaining(":4: 2 steps with a NaN or infinite loss, the first logged at step 30"),
  ]);
});

test("a time that was cut is no sample", async () => {
  const run = await readContent(`${megatronLog([1300, 1300], 3)} iteration 3/ 3 | elapsed time per iteration (ms): 13`);
  expect(run.measurements[0]).toMatchObject({ samples: [1.3, 1.3], unfinished: "the log stops at step 2 of 3" });
  expect(run.warnings).toEqual([expect.stringContaining(":3: this looks like a result")]);
});

test.each([
  ["the last steps do not fill an interval", [1, 10], 19, "", false],
  ["a line is missing", [1, 10], 20, "", true],
  ["the last line is missing", [1, 2], 3, "", true],
  ["the arguments give the interval", [10], 15, "  log_interval ........ 10", false],
  ["it exits as planned", [1, 2], 900, "[exiting program at iteration 2] datetime: now", false],
  ["it is killed", [1, 2], 900, "[exiting program after receiving SIGTERM.] datetime: now", true],
])("knows whether a run finished when %s", async (_, steps, total, other, unfinished) => {
  const run = await readContent(lines(other, ...steps.map((step) => iteration(step, total, 100))));
  expect(Boolean(run.measurements[0]?.unfinished)).toBe(unfinished);
});

test.each([
  ["torch.OutOfMemoryError: CUDA out of memory.", "it ran out of memory (line 2)"],
  ["Killed", "training began, and the log stops before its first step"],
])("a crash in the first step is a failure: %s", async (last, failure) => {
  const run = await readContent(lines(BEGUN, last));
  expect(run.measurements).toMatchObject([{ benchmark: "run", metric: "time", value: null, failure }]);
});

test("the log of a rank that prints no steps adds nothing", async () => {
  const reading = readContent(lines(BEGUN, "[after training is done] datetime: 2026-02-03 09:00:27"));
  await expect(reading).rejects.toThrow("no benchmark results found");
});
