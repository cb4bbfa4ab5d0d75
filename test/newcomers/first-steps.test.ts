// What a new user meets first, and should not have to puzzle over.

import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { project, results } from "../support/project.js";
import { lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { megatronLog } from "../support/training.js";

const compare = (files: Record<string, string>, ...flags: string[]) =>
  pacegate(["compare", ...Object.keys(files), ...flags], scratch(files));

test("a missing baseline is explained once, with what to do", () => {
  const { dir, store, commit } = project();
  commit();
  const call = (...args: string[]) => pacegate([...args, results(10), "--store", store], dir);
  const { stdout, stderr } = call("check");
  expect((stdout + stderr).match(/is no baseline for/g)).toHaveLength(1);
  expect(call("check", "--json").stderr).toContain("is no baseline for");
  call("record");
  expect(call("check").stdout).toContain("set the base to HEAD");
});

const GO = ["pkg: shop", "BenchmarkPut-4 \t100\t 50 ns/op", "BenchmarkGet-4 \t100\t 20 ns/op", "PASS"];
const NCCL = [
  "# nThread 1 nGpus 1 minBytes 8 maxBytes 16 step: 2(factor) warmup iters: 5 iters: 20",
  "#  size  count  type  redop  root  time  algbw  busbw  #wrong  time  algbw  busbw  #wrong",
  "  8  2  float  sum  -1  10.5  0.00  0.00  0  10.4  0.00  0.00  0",
  "  16  4  float  sum  -1  10.7  0.00  0.00  0  10.6  0.00  0.00  0",
  "# Out of bounds values : 0 OK",
  "# Avg bus bandwidth    : 0.001",
];

test.each([
  ["Go", GO, 2],
  ["nccl-tests", NCCL, 3],
])("a run of %s that was killed between two results fails, unless the baseline has no end either", (_, log, kept) => {
  const cut = lines(...log.slice(0, kept));
  const { status, stdout } = compare({ whole: lines(...log), cut });
  expect(stdout).toMatch(/the log stops before .*, though the baseline finished/);
  expect(status).toBe(1);
  expect(compare({ before: cut, after: cut }).status).toBe(0);
});

test("a passing training report says what it dropped and what it did not gate", () => {
  const log = megatronLog(Array(20).fill(100));
  const { stdout } = compare({ before: log, after: log });
  expect(stdout).toMatch(/^PASS.*Ungated: 2 rows of samples\/s and loss.*5 warm-up steps dropped/s);
  expect(compare({ before: log, after: log }, "--markdown", "--warmup", "2").stdout).toContain("2 warm-up steps");
});

test("a gold file in the place of the results is refused, where a slowdown would pass", () => {
  const gold = JSON.stringify({ "elapsed time per iteration (ms):": { values: Array(10).fill(100) } });
  const { status, stderr } = compare({ "slow.log": megatronLog(Array(10).fill(200)), "gold.json": gold });
  expect(stderr).toContain("the baseline comes first: pacegate compare gold.json slow.log");
  expect(status).toBe(2);
});

test("shards that are mistaken for a baseline, or lost, are pointed out", () => {
  const shard = (...rows: string[]) => lines("name,ms", ...rows);
  const spread = compare({ "1.csv": shard("a,1.5"), "2.csv": shard("b,1.5"), "3.csv": shard("c,1.5") });
  expect(spread.stderr).toContain("only 1.csv is the baseline");
  const lost = compare({ "all.csv": shard("a,1.5", "b,1.5"), "1.csv": shard("a,1.5") });
  expect(lost.stdout).toContain("a missing shard or a run that crashed: --fail-on regressed,failed,removed");
});
