import { expect, test } from "vitest";
import { read } from "../../src/index.js";
import { figures, readContent } from "../support/results.js";

const state = (history: object[], reached = 30) =>
  JSON.stringify({ global_step: reached, max_steps: 30, log_history: history });

test("gates the time of training, and of evaluation after its first pass", async () => {
  const run = await read(["test/fixtures/formats/hf-trainer-state/trainer_state.json"]);
  expect(figures(run)).toMatchObject({ "phase=train: samples/s": 20, "phase=eval: samples/s": 45 });
  expect(run.measurements.filter(({ side }) => !side)).toMatchObject([
    { benchmark: "phase=train", metric: "time", value: 120, notes: { steps: "300" } },
    { benchmark: "phase=eval", metric: "time", value: 4.5, samples: [8, 5, 4], steps: [100, 200, 300], warmup: 1 },
  ]);
});

test("keeps evaluation sets apart, and takes the last of the running times", async () => {
  const history = [
    { step: 10, loss: 2, train_runtime: 11 },
    { step: 30, eval_wiki_runtime: 2 },
    { step: 30, eval_code_runtime: 3 },
    { step: 30, train_runtime: 31 },
  ];
  expect(figures(await readContent(state(history), { name: "t5" }))).toEqual({
    "t5 phase=train: time": 31,
    "t5 phase=train: loss": 2,
    "t5 phase=eval_wiki: time": 2,
    "t5 phase=eval_code: time": 3,
  });
});

test("a checkpoint is unfinished, and one without times is refused", async () => {
  const run = await readContent(state([{ step: 10, eval_runtime: 2 }], 10));
  expect(run.measurements).toMatchObject([{ unfinished: "the log stops at step 10 of 30" }]);
  await expect(readContent(state([{ step: 10, loss: 2 }], 10))).rejects.toThrow("no results in it");
});

test("warns of NaN", async () => {
  const history = [
    { step: 10, loss: 2, grad_norm: 1 },
    { step: 20, loss: 2, grad_norm: "?" },
    { step: 30, loss: "?", train_runtime: 9 },
  ];
  expect((await readContent(state(history).replaceAll('"?"', "NaN"))).warnings).toEqual([
    expect.stringContaining("1 step skipped, the first logged at step 20"),
    expect.stringContaining("1 step with a NaN or infinite loss, the first logged at step 30"),
  ]);
});
