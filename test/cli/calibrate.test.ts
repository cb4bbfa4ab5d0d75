import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Run } from "../../src/model/run.js";
import { bench, dataJs, storedRun } from "../support/action-history.js";
import { pacegate } from "../support/cli.js";
import { repository } from "../support/git.js";
import { commitAt, noisyRuns } from "../support/replay.js";

const STEPPED = noisyRuns(60, 0.02, (at, benchmark) => (benchmark === 1 && at >= 40 ? 2 : 1));

function imported(runs: Run[], suites = ["Benchmark"]) {
  const stored = runs.map(({ commit, measurements }, at) => {
    const benches = measurements.map(({ benchmark, value }) => bench(benchmark, (value ?? 0) * 1e3, "ms"));
    return storedRun("customSmallerIsBetter", benches, commit, Date.UTC(2026, 0, 1 + at));
  });
  const folder = repository({ "data.js": dataJs(Object.fromEntries(suites.map((suite) => [suite, stored]))) });
  expect(pacegate(["import", "data.js"], folder).status).toBe(0);
  return { folder, run: (...args: string[]) => pacegate(["calibrate", ...args], folder) };
}

test("an imported history is replayed, and the report ends with advice", () => {
  const { run } = imported(STEPPED);
  const { status, stdout } = run();
  expect(status).toBe(0);
  expect(stdout).toContain("The replay uses the next commit's run");
  expect(stdout).toMatch(new RegExp(`lasting step\n.*\n  ${commitAt(40).slice(0, 8)} .* b1 `));
  expect(stdout).toMatch(/^Safe to block\.$/m);
  expect(run("--json", "--last", "30").json).toMatchObject({
    version: 1,
    lines: [{ suite: "default", runs: 60, replayed: 30, secondRun: { step: 1 } }],
  });
  expect(run("--json", "--warn", "3x", "--fail", "3x").json.lines[0].alarms).toEqual([]);
});

test("a new golden file holds today's levels, passes a usual run and fails a slow one", () => {
  const { folder, run } = imported(STEPPED);
  expect(run("--golden", "perf/golden.json").stdout).toContain("today's levels and 4 limits");
  const judge = (factor: number) => {
    const measurements = STEPPED[55]?.measurements.map((one) => ({ ...one, value: (one.value ?? 0) * factor }));
    writeFileSync(join(folder, "now.json"), JSON.stringify({ measurements }));
    const { rows } = pacegate(["compare", "perf/golden.json", "now.json", "--json"], folder).json;
    return rows.map(({ method, verdict }: Record<string, string>) => `${method} ${verdict}`);
  };
  expect(judge(1)).toEqual(Array(4).fill("golden unchanged"));
  expect(judge(1.12)).toEqual(Array(4).fill("golden regressed"));
});

test("in a golden file that exists, only limits change", () => {
  const { folder, run } = imported(noisyRuns(20, 0, () => 1.0123));
  const text = (first: string, second: string, third: string) =>
    [
      '{"golden": true, "measurements": [',
      `\t{"benchmark": "b2", "value": 1.50, "unit": "ms"${first}},`,
      `\t{"benchmark": "b0", "limit": ${second}, "value": 1, "unit": "ms"},`,
      `\t{"benchmark": "b1", "value": 1, "unit": "ms", "limit": {"worse": ${third}, "absolute": 2}},`,
      '\t{"benchmark": "other", "value": 1, "unit": "ms", "limit": "7%"}',
      "]}",
    ].join("\r\n");
  writeFileSync(join(folder, "golden.json"), text("", '"50%"', "0.5"));
  const { stderr, json } = run("--golden", "golden.json", "--json");
  expect(stderr).toContain('no learned noise: "other"');
  expect(json.golden).toMatchObject({ created: false, limits: 3 });
  expect(readFileSync(join(folder, "golden.json"), "utf8")).toBe(text(', "limit": "2%"', '"2%"', "0.02"));
});

test("what cannot be done is refused with 2, and nothing is written", () => {
  const { folder, run } = imported(noisyRuns(5, 0.01), ["one", "two"]);
  writeFileSync(join(folder, "results.csv"), "name,time_ms\nb0,1\n");
  const refusals = {
    "Choose with --suite": ["--golden", "new.json"],
    "needs 10 stored runs": ["--golden", "new.json", "--suite", "one"],
    "only into pacegate's own": ["--golden", "results.csv", "--suite", "one"],
    "no runs of the base branch": ["--store", "."],
    "a whole number, 1 or more": ["--last", "0"],
  };
  for (const [message, args] of Object.entries(refusals)) {
    expect(run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
  expect(existsSync(join(folder, "new.json"))).toBe(false);
});
