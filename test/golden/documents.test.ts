import { expect, test } from "vitest";
import { logFixture } from "../support/harness-logs.js";
import { judge, trainingLog, updated, verdicts } from "./support.js";

const NEWER = logFixture("flagscale-gold/newer.json");
const GOLDEN_VALUES = logFixture("megatron-golden/golden_values.json");
const PERF = logFixture("megatron-perf/baseline_values.json");
const json = JSON.stringify;

const inferenceLog = (rate, latency) =>
  `Benchmark Results\nTotal iters: 10\nThroughput: ${rate} tokens/s\nAvg latency: ${latency}s\n`;
const bySteps = (key, values) =>
  json({ [key]: { start_step: 1, values: Object.fromEntries(values.map((value, at) => [at + 1, value])) } });
const filled = (count, value) => Array(count).fill(value);

test.each([
  [90, 1.1, 0, "unchanged unchanged"],
  [89.9, 1, 1, "regressed unchanged"],
  [100, 1.101, 1, "unchanged regressed"],
  [200, 0.5, 0, "improved improved"],
])("FlagScale inference at %d tokens/s and %d s", (rate, latency, status, wanted) => {
  const run = judge(json({ throughput: 100, avg_latency: 1 }), inferenceLog(rate, latency));
  expect([run.status, verdicts(run)]).toEqual([status, wanted]);
});

test("FlagScale's first design takes the trimmed median, warm-up included", () => {
  const gold = json({ iteration_time_ms: { values: [9000, 100, 100, 100, 100] } });
  const run = judge(gold, trainingLog([9000, 120, 120, 120, 120, 120, 100, 100, 100, 50]));
  expect(run.json.rows[0]).toMatchObject({ baseline: 0.1, current: 0.12, method: "golden", verdict: "regressed" });
});

test.each([
  [[500, 700], "unchanged"],
  [[500, 701], "regressed"],
])("FlagScale's newer design takes the mean after five values: %j", (times, verdict) => {
  expect(judge(NEWER, trainingLog([...filled(5, 5000), ...times])).json.rows[0]).toMatchObject({
    baseline: 0.5,
    verdict,
  });
});

test("--machine picks a platform, and only that one is updated", () => {
  const both = json({ ...JSON.parse(NEWER), rocm: { mi300: JSON.parse(NEWER).cuda.a100 } });
  const log = trainingLog(filled(7, 900));
  expect(judge(both, log).stderr).toMatch(/several platforms.*cuda\/a100 and rocm\/mi300/);
  expect(judge(both, log, "--machine", "h100").stderr).toMatch(/no platform "h100".*cuda\/a100 and rocm\/mi300/);
  const after = JSON.parse(updated(both, log, { flags: ["--machine", "mi300"] }));
  expect(after.cuda).toEqual(JSON.parse(NEWER).cuda);
  expect(Object.values(after.rocm.mi300)).toEqual([
    { values: filled(7, 900), threshold: { type: "upper_bound", tolerance: 0.2 } },
  ]);
});

test.each([
  [json({ throughput: 0, avg_latency: 1 }), /gold: "throughput" is zero/],
  [NEWER.replace(/\[.*\]/, "[]"), /gold: .* holds no value/],
  [NEWER.replace("upper_bound", "range"), /gold: .* has the type "range"/],
  ["output.prompt='What is this?'\n", /gold: no benchmark results/],
])("a gold that is none is refused (%#)", (gold, message) => {
  expect(judge(gold, trainingLog(filled(7, 500)))).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test.each([
  ["a log that stops short", trainingLog(filled(6, 500), 20), "failed"],
  ["a log without the figure", inferenceLog(1, 1), "removed"],
])("%s fails", (_, log, verdict) => {
  const run = judge(NEWER, log);
  expect([run.status, verdicts(run)]).toEqual([1, expect.stringContaining(verdict)]);
});

test.each([
  [20, 5, 1.05, "unchanged"],
  [20, 5, 1.06, "regressed"],
  [20, 5, 0.94, "improved"],
  [50, 30, 1.06, "regressed"],
  [50, 40, 1.5, "unchanged"],
])("Megatron's time over %d steps, from step %d at %d times", (steps, from, factor, verdict) => {
  const actual = filled(steps, 1).map((time, at) => (at + 1 >= from ? time * factor : time));
  const run = judge(bySteps("iteration-time", filled(steps, 1)), bySteps("iteration-time", actual));
  expect([verdicts(run), run.status]).toEqual([verdict, verdict === "unchanged" ? 0 : 1]);
});

test.each([
  [1, "unchanged"],
  [2, "regressed"],
])("Megatron's memory goes step by step: %d over", (misses, verdict) => {
  const memory = (values) => bySteps("mem-allocated-bytes", values);
  expect(
    verdicts(judge(memory(filled(50, 1000)), memory([...filled(50 - misses, 1000), ...filled(misses, 1060)]))),
  ).toBe(verdict);
});

test("a training log updates Megatron's time, and leaves the loss alone", () => {
  const after = updated(GOLDEN_VALUES, trainingLog([900, 800, 700, 700, 700, 750]));
  expect(after).toBe(
    GOLDEN_VALUES.replace(/"1": "nan".*0\.52/, '"1": 0.9, "2": 0.8, "3": 0.7, "4": 0.7, "5": 0.7, "6": 0.75'),
  );
});

test.each([
  [{ throughput_tok_per_sec: 400, avg_latency_ms: 1000 }, "unchanged unchanged"],
  [{ throughput_tok_per_sec: 420, avg_latency_ms: 3200 }, "improved regressed"],
  [{ throughput_tok_per_sec: 300 }, "regressed removed"],
])("baseline_values.json against %j", (batch, wanted) => {
  expect(verdicts(judge(PERF, json({ batch_8: batch })))).toBe(wanted);
  expect(JSON.parse(updated(PERF, json({ batch_8: batch }))).h100.batch_8).toEqual(
    wanted.startsWith("unchanged") ? JSON.parse(PERF).h100.batch_8 : { batch_size: 8, ...batch },
  );
});

test.each([
  ["cut short", filled(31, 1)],
  ["with NaN steps", [...filled(30, 1), "nan", ...filled(19, 1)]],
])("Megatron's actual values fail when %s", (_, actual) => {
  for (const key of ["iteration-time", "mem-allocated-bytes"]) {
    expect(verdicts(judge(bySteps(key, filled(50, 1)), bySteps(key, actual)))).toBe("failed");
  }
});

test("zero iterations fail", () => {
  const log = inferenceLog(100, 1).replace("iters: 10", "iters: 0");
  expect(verdicts(judge(json({ throughput: 100, avg_latency: 1 }), log))).toBe("failed failed");
});

test("each of Megatron's requests takes its own figure, though one's number ends another's", () => {
  const requests = (latencies) =>
    json(
      Object.fromEntries(
        Object.entries(latencies).map(([id, latency]) => [id, { input_prompt: "", generated_tokens: [1], latency }]),
      ),
    );
  const after = requests({ 1: 5, 11: 2, 111: 9 });
  expect(updated(requests({ 1: 1, 11: 2, 111: 3 }), after)).toBe(after);
});
