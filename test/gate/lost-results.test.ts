import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compare, read } from "../../dist/index.js";
import { pacegate } from "../support/cli.js";
import { project } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { speed, story } from "../support/story.js";
import { twoCommits } from "../support/two-commits.js";

const [BOTH, HALF] = [speed({ a: 100, b: 100 }), speed({ a: 100 })];
const TRACEBACK = 'Traceback (most recent call last):\n  File "bench.py", line 3, in <module>\nMemoryError\n';
const DAY = 86_400;

const libtest = (announced: number, names: string[], end = "\ntest result: ok.\n") =>
  `running ${announced} tests\n${names.map((name) => `test ${name} ... bench: 136 ns/iter (+/- 7)\n`).join("")}${end}`;

/** Compares two folders through the command and through the library, which must agree. `ages` are in seconds. */
async function judged(before: object, after: object, { partial = false, ages = {} as Record<string, number> } = {}) {
  const [baseline, current] = [scratch({ ...before }), scratch({ ...after })];
  for (const [name, age] of Object.entries(ages)) utimesSync(join(current, name), 2e9 - age, 2e9 - age);
  const flags = partial ? ["--partial"] : [];
  const { status, stderr } = pacegate(["compare", baseline, current, ...flags], current);
  const runs = { baseline: [await read([baseline])], current: [await read([current])] };
  const comparison = compare({ ...runs, policy: { partial } });
  expect(status).toBe(comparison.noVerdict ? 2 : Number(comparison.outcome === "fail"));
  expect(stderr).toContain(comparison.noVerdict ?? "");
  const saved = pacegate(["read", current, "--json"], current).stdout;
  expect(pacegate(["compare", baseline, "-", ...flags], current, { input: saved }).status).toBe(status);
  return { status, ...comparison };
}

describe("rows that are missing", () => {
  test.each([
    ["gpu.csv", ""],
    ["gpu.csv", "name,ms\n"],
    ["gpu.md", "| name | ms |\n| --- | --- |\n"],
    ["gpu.json", "[]"],
    ["gpu.json", '{"benchmarks": [], "context": {"num_cpus": 2}}'],
    ["gpu.json", '{"error": {"code": 500, "message": "no device"}}'],
    ["gpu.json", '{"status": "failed"}'],
    ["gpu.log", TRACEBACK],
    ["gpu.log", `${"loading\n".repeat(20_000)}${TRACEBACK}`],
    ["gpu.log", 'Exception in thread "main" java.lang.OutOfMemoryError\n\tat Main.main(Main.java:3)\n'],
    ["gpu.log", "run.sh: line 3:  4211 Killed                  ./bench\n"],
    ["gpu.log", "running 3 tests\n"],
    ["gpu.log", "goos: linux\ngoarch: amd64\n"],
    ["stderr.txt", TRACEBACK],
    ["part-2.csv", "starting\n"],
  ])("fail beside a crashed %s (%#)", async (name, text) => {
    const after = { "part-1.csv": HALF, [name]: text };
    expect(await judged({ "all.csv": BOTH }, after)).toMatchObject({
      status: 1,
      rows: [{ verdict: "unchanged" }, { benchmark: "b", verdict: "failed", reason: expect.stringContaining(name) }],
    });
    expect(await judged({ "all.csv": BOTH }, after, { partial: true })).toMatchObject({ status: 1 });
    expect(await judged({ "all.csv": HALF }, after)).toMatchObject({ status: 0, outcome: "pass" });
  });

  test.each([
    ["README.md", "If you see\n\nValueError: no device\n\ninstall the driver.\n"],
    ["stderr.txt", ""],
    ["__init__.py", ""],
    ["build.log", "Compiling demo\nFinished with 0 errors\n"],
    ["meta.json", '{"status": "ok", "error": null, "errors": []}'],
  ])("only warn beside %s, which never held results", async (name, text) => {
    const after = { "all.csv": HALF, [name]: text };
    expect(await judged({ "all.csv": BOTH }, after)).toMatchObject({ status: 0, outcome: "warn" });
    expect(await judged({ "all.csv": BOTH }, after, { partial: true })).toMatchObject({ status: 0, outcome: "pass" });
  });

  test("fail if a log holds fewer than it announces or lacks its last line, and warn if they were deleted", async () => {
    const before = { log: libtest(3, ["a", "b", "c"]) };
    for (const log of [libtest(3, ["a"], ""), libtest(3, ["a"]), libtest(2, ["a", "b"], "")])
      expect(await judged(before, { log })).toMatchObject({ status: 1 });
    expect(await judged(before, { log: libtest(2, ["a", "b"]) })).toMatchObject({ status: 0, outcome: "warn" });
  });

  test("in a history, a file that has always been empty is no sign of a crash", () => {
    const { call, commit } = project();
    commit();
    expect(call("record", scratch({ "all.csv": BOTH, "output.txt": "" })).status).toBe(0);
    commit();
    expect(call("check", scratch({ "all.csv": HALF, "output.txt": "" })).status).toBe(0);
    expect(call("check", scratch({ "all.csv": HALF, "output.txt": "", "gpu.csv": "" })).status).toBe(1);
  });

  test("are not taken out of a golden file", () => {
    const cwd = scratch({ "all.csv": BOTH, "now/1.csv": HALF, "now/2.csv": "" });
    writeFileSync(join(cwd, "golden.json"), pacegate(["read", "all.csv", "--json"], cwd).stdout);
    pacegate(["accept", "golden.json", "now"], cwd);
    expect(pacegate(["read", "golden.json", "--json"], cwd).json.measurements).toHaveLength(2);
  });

  test.each(["never", "always"])("fail in `run` with paired: %s, and in the results that it saves", (paired) => {
    const { dir, call, commit, config } = project();
    config(`suites:\n  s: { command: cat log, paired: ${paired} }\n`);
    writeFileSync(join(dir, "log"), libtest(2, ["a", "b"]));
    commit();
    expect(call("run", "--record").status).toBe(0);
    commit();
    writeFileSync(join(dir, "log"), libtest(2, ["a"], ""));
    expect(call("run", "--check").status).toBe(1);
    expect(call("check", ".pacegate/logs/s/results.json").status).toBe(1);
  });

  test("fail in a race", () => {
    const { call } = twoCommits((ms) => ({ log: ms === 100 ? libtest(2, ["a", "b"]) : libtest(2, ["a"], "") }));
    const { status, json } = call(["run", "--against", "HEAD^"], { command: "cat log" });
    expect([status, json.rows[1].verdict]).toEqual([1, "failed"]);
  });

  test("fail in `ci`, from an uploaded run and from files", async () => {
    const s = await story(undefined, { "speed.csv": libtest(2, ["a", "b"]) });
    expect((await s.play(s.on.push())).status).toBe(0);
    const trigger = s.on.pullRequest(s.openPull({ "speed.csv": libtest(2, ["a"], "") }));
    for (const ended of [await s.play(trigger), await s.ci(trigger, ["speed.csv", "--partial"])])
      expect(ended).toMatchObject({ status: 1, summary: expect.stringContaining("announces 2 tests") });
  });
});

describe("a file of an earlier run", () => {
  const before = { "all.csv": speed(100) };
  const folderOf = (...values: number[]) => Object.fromEntries(values.map((ms, at) => [`${at}.csv`, speed(ms)]));

  test.each([
    [[100, 99, 500], {}],
    [[100, 101, 1000], {}],
    [[1000, 100, 101], { "0.csv": DAY, "1.csv": 0, "2.csv": 0 }],
    [[100, 101, 130], { "0.csv": 2 * DAY, "1.csv": DAY, "2.csv": 0 }],
  ])("does not hide a slowdown: %j with the ages %j", async (values, ages) => {
    const { status, noVerdict } = await judged(before, folderOf(...values), { ages });
    expect(status).toBe(2);
    for (const at of values.keys()) expect(noVerdict).toContain(`${at}.csv`);
  });

  test.each([
    [[100, 104, 97], { "0.csv": DAY, "1.csv": 0, "2.csv": 0 }],
    [[100, 190, 101], {}],
    [[100, 20], { "0.csv": DAY, "1.csv": 0 }],
    [[125, 100], { "0.csv": DAY, "1.csv": 0 }],
  ])("is no reason to stop noise or a gain: %j with the ages %j", async (values, ages) => {
    expect(await judged(before, folderOf(...values), { ages })).toMatchObject({ status: 0 });
  });

  test("does not hide a slowdown from learned noise, or a fall in a rate", () => {
    const rate = (value: number) => `name,tokens/s\na,${value}\n`;
    const past = Array.from({ length: 20 }, (_, at) => [`past/${at}.csv`, rate(1000 + ((at * 7) % 20))]);
    const cwd = scratch({ ...Object.fromEntries(past), "now/a.csv": rate(1005), "now/b.csv": rate(100) });
    expect(pacegate(["compare", "past", "now"], cwd).status).toBe(2);
    expect(pacegate(["compare", "past", "now", "--fail-on", "none"], cwd).status).toBe(0);
  });

  test("does not stand in for a run that crashed", async () => {
    const ages = { "old.log": DAY, "new.log": 0 };
    const whole = libtest(2, ["a", "b"]);
    for (const crashed of [TRACEBACK, libtest(2, ["a"], "")]) {
      const { status, noVerdict } = await judged({ log: whole }, { "old.log": whole, "new.log": crashed }, { ages });
      expect([status, noVerdict]).toEqual([2, expect.stringMatching(/new\.log.*old\.log/)]);
    }
  });
});
