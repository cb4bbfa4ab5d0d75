// Gold files and Megatron logs, and what goes wrong with them.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { project } from "../support/project.js";
import { lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";
import { iteration, megatronLog } from "../support/training.js";

const steps = (ms: number, count = 20) => Array<number>(count).fill(ms);
const byStep = (value: number) => ({
  start_step: 1,
  end_step: 20,
  step_interval: 1,
  values: Object.fromEntries(steps(value).map((one, at) => [at + 1, one])),
});
const FLAGSCALE = JSON.stringify({ "elapsed time per iteration (ms):": { values: steps(100) } });
const MEGATRON = JSON.stringify({ "iteration-time": byStep(0.1), "mem-allocated-bytes": byStep(2 ** 20) });
const OWN = JSON.stringify({ golden: true, measurements: [{ benchmark: "run", unit: "ms", value: 100 }] });
const [WHOLE, CUT] = [megatronLog(steps(100)), megatronLog(steps(100, 12), 20)];

const call = (command: string, files: Record<string, string>, ...flags: string[]) => {
  const folder = scratch(files);
  const run = pacegate([command, ...Object.keys(files), ...flags], folder);
  return Object.assign(run, { first: readFileSync(join(folder, Object.keys(files)[0]), "utf8") });
};
const timeRow = (before: string, after: string) =>
  call("compare", { before, after }, "--json").json.rows.find(({ metric }) => metric === "time");

describe("a golden file that comes second", () => {
  test.each([
    ["compare", "own.json", OWN],
    ["compare", "golden_values.json", MEGATRON],
    ["accept", "gold.json", FLAGSCALE],
  ])("is refused by %s: %s", (command, name, gold) => {
    const { status, stderr } = call(command, { "new.log": WHOLE, [name]: gold });
    expect([status, stderr]).toEqual([2, expect.stringContaining(`pacegate ${command} ${name} new.log`)]);
  });

  test("gets a warning where it may as well be results", () => {
    const { status, stderr } = call("compare", { "new.log": WHOLE, "values.json": MEGATRON });
    expect([status, stderr]).toEqual([0, expect.stringContaining("If it is a golden file, the baseline comes first")]);
  });
});

describe("a crash", () => {
  test.each([
    [WHOLE, "[rank1]: RuntimeError: CUDA error: an illegal memory access", '(line 21: "RuntimeError: CUDA error: an'],
    [CUT, "[Rank 1] Watchdog caught collective operation timeout: WorkNCCL", '(line 13: "Watchdog caught'],
    [CUT, "RuntimeError: found NaN\nChildFailedError: ", '(line 13: "RuntimeError: found NaN")'],
    [CUT, "RuntimeError: found NaN in local forward loss", '(line 13: "RuntimeError: found NaN'],
  ])("fails, though the baseline got no further, and is quoted: case %#", (log, last, said) => {
    expect(timeRow(log, `${log}${last}\n`)).toMatchObject({ verdict: "failed", reason: expect.stringContaining(said) });
  });

  test.each([
    `${WHOLE}Exception ignored in atexit\nOSError: Bad file descriptor\n`,
    WHOLE.replace(" iteration 7/", "RuntimeError: CUDA error: retrying\n iteration 7/"),
    `${WHOLE}[after training is done]\nRuntimeError: CUDA error: driver shutting down\n`,
  ])("is not an exception that the job survived: case %#", (log) => {
    expect(timeRow(WHOLE, log).verdict).toBe("unchanged");
  });

  test("is not any exception of a job that is always stopped, though that is quoted where the baseline finished", () => {
    const stopped = `${CUT}BrokenPipeError: Broken pipe\n`;
    expect(timeRow(CUT, stopped).verdict).toBe("unchanged");
    expect(timeRow(WHOLE, stopped).reason).toContain('12 of 20 (line 13: "BrokenPipeError: Broken pipe")');
  });

  test("before training is quoted", () => {
    const { stderr } = call("read", { log: "building the model\ntorch.OutOfMemoryError: CUDA out of memory\n" });
    expect(stderr).toContain('but the error "torch.OutOfMemoryError: CUDA out of memory"');
  });

  test("is not accepted, and the exit code says so", () => {
    const { status, stderr, first } = call("accept", { gold: FLAGSCALE, log: `${CUT}CUDA out of memory\n` });
    expect([status, first, stderr]).toEqual([2, FLAGSCALE, expect.stringContaining("it ran out of memory (line 13)")]);
  });
});

describe("skipped steps", () => {
  const withSkipped = (from: number, ms: number) =>
    lines(
      ...steps(100).map((usual, at) =>
        at < from ? iteration(at + 1, 20, usual) : iteration(at + 1, 20, ms, "number of skipped iterations:   1 |"),
      ),
    );

  test.each([
    ["most of them", FLAGSCALE, withSkipped(6, 50), "suspect"],
    ["a few", FLAGSCALE, withSkipped(18, 100), "unchanged"],
    ["most, and slower", FLAGSCALE, withSkipped(6, 200), "regressed"],
    ["most, as in the baseline", withSkipped(6, 50), withSkipped(6, 50), "unchanged"],
  ])("%s", (_, before, after, verdict) => {
    expect(timeRow(before, after).verdict).toBe(verdict);
  });

  test("on main do not fail the next sound run", () => {
    const { call: inProject, commit } = project();
    const folder = scratch({ "ok.log": WHOLE, "skipped.log": withSkipped(6, 50) });
    const warnings = ["ok.log", "skipped.log"].map((log) => commit() && inProject("record", join(folder, log)).stderr);
    expect(warnings).toEqual(["", expect.stringContaining("pacegate history drop")]);
    commit();
    expect(inProject("check", join(folder, "ok.log"), "--json").json.rows[0]).toMatchObject({
      baseline: 0.1,
      verdict: "unchanged",
    });
  });
});

test.each([
  [1, "unchanged"],
  [600, "suspect"],
])("%i skipped steps in each thousand are %s", (skipped, verdict) => {
  const log = (rest?: string) => lines(...steps(100).map((ms, at) => iteration(1000 * (at + 1), 20_000, ms, rest)));
  expect(timeRow(log(), log(`number of skipped iterations: ${skipped} |`)).verdict).toBe(verdict);
});

test("a log that was copied from a web page reads the same", () => {
  expect(timeRow(WHOLE, WHOLE.replaceAll(" ", "\u00a0")).verdict).toBe("unchanged");
});

describe("accept", () => {
  test("warns of a log that stops short", () => {
    const { stderr } = pacegate(["accept", "new.json", "log"], scratch({ log: CUT }));
    expect(stderr).toContain("stops at step 12 of 20. Check that this run is fit");
  });

  test("warns that one report of memory replaces twenty", () => {
    const memory = "(after 1 iterations) memory (MB) | allocated: 9.0 | max allocated: 9.0 |\n";
    expect(call("accept", { gold: MEGATRON, log: WHOLE + memory }).stderr).toContain("memory goes from 20 steps to 1");
  });

  test("does not empty a platform for results that have nothing to do with it", () => {
    const batch = { batch_8: { batch_size: 8, throughput_tok_per_sec: 100, avg_latency_ms: 5 } };
    const gold = JSON.stringify({ h100: batch, gb200: batch });
    expect(call("accept", { gold, log: WHOLE }, "--machine", "h100")).toMatchObject({ status: 2, first: gold });
  });

  test("is not advised without a word about the rows that it would delete", () => {
    expect(call("compare", { gold: MEGATRON, log: megatronLog(steps(200)) }).stdout).toContain(
      "also deletes the removed rows",
    );
  });
});
