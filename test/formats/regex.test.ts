import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { figures, lines, readContent, refusal } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const KERNEL = String.raw`kernel (?<name>\S+) batch=(?<batch>\d+): (?:(?<failure>crashed.*)|(?<value>\S+) (?<unit>\w+))`;
const extract = (regex, more = {}) => ({ extract: [{ regex, ...more }] });

test("groups give the name, the parameters and the unit, and repeats are samples", async () => {
  const log = lines(
    "start",
    "\x1b[32mkernel gemm batch=8: 1,200 us\x1b[0m",
    "kernel gemm batch=8: 1.4 ms",
    "kernel gemm batch=16: 3 ms",
  );
  const run = await readContent(log, extract(KERNEL));
  expect(figures(run)).toEqual({ "gemm batch=8: time": 0.0013, "gemm batch=16: time": 0.003 });
  expect(run.measurements[0].better).toBe("lower");
});

test("a failure group marks the benchmark, and a figure that is not a number is warned of", async () => {
  const run = await readContent(
    lines("kernel a batch=1: crashed (OOM)", "kernel b batch=1: 1..2 us"),
    extract(KERNEL, { unit: "us" }),
  );
  expect(run.measurements).toMatchObject([{ metric: "time", failure: "crashed (OOM)" }, { value: null }]);
  expect(run.warnings).toEqual([expect.stringContaining("results:2:")]);
});

test("a step that is printed twice counts once, in Python's syntax too", async () => {
  const rule = extract(String.raw`epoch (?P<step>\d+): (?P<value>\d+)`, { metric: "score", better: "higher" });
  const run = await readContent(lines("epoch 1: 10", "epoch 1: 10", "epoch 2: 30"), rule);
  expect(run.measurements).toMatchObject([{ metric: "score", better: "higher", steps: [1, 2], value: 20 }]);
});

test("other formats still read beside a rule", async () => {
  expect(figures(await readContent(lines("name,ms", "a,2"), extract(KERNEL)))).toEqual({ "a: time": 0.002 });
});

test("an unknown file shows how it starts and the ways forward", async () => {
  const { message } = await refusal(readContent(lines("kernel gemm took a while")));
  expect(message).toMatch(/starts "kernel gemm took a while.*`extract` in pacegate\.yml/);
});

test.each([
  ["'took (\\d+)'", /pacegate\.yml:2: the regex has no group called value/],
  ["'took (?<value>\\d+'", /pacegate\.yml:2: .*Unterminated group/],
])("the config refuses %s", (regex, message) => {
  const folder = scratch({ "pacegate.yml": lines("extract:", `  - regex: ${regex}`), log: "took 3\n" });
  expect(pacegate(["read", "log"], folder)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test("a rule in the config gates a log", () => {
  const config = lines("extract:", `  - regex: '${KERNEL}'`);
  const folder = scratch({ "pacegate.yml": config, a: "kernel k batch=1: 10 us\n", b: "kernel k batch=1: 0.02 ms\n" });
  expect(pacegate(["compare", "a", "b", "--json"], folder).json.rows).toMatchObject([
    { verdict: "regressed", change: 1 },
  ]);
});
