// A suite's `profile`, from a red race to the terminal, the comment and the annotations.

import { describe, expect, test } from "vitest";
import { story } from "../support/story.js";
import { twoCommits } from "../support/two-commits.js";

const stacks = (ms: number, name = "layout") =>
  `main (app.py:1);parse (app.py:5) 500\nmain (app.py:1);paint (app.py:9) 400\nmain (app.py:1);${name} (layout.py:12) ${10 * ms - 900}\n`;
const files = (ms: number, name?: string) => ({
  "speed.csv": `name,ms\nrender,${ms}\n`,
  "stacks.txt": stacks(ms, name),
  "app.py": "",
  "layout.py": `# ${ms}\n`,
});
const SUITE = { command: "cat speed.csv", results: "stdout", profile: "cp stacks.txt {profile_dir}" };
const CAUSE = "`layout` (layout.py:12): 100% of the slowdown";

describe("a red race", () => {
  const race = (suite: object) => twoCommits(files).call(["run", "--against", "HEAD^"], { ...SUITE, ...suite });

  test("is explained", () => {
    const { status, json } = race({});
    expect([status, json.explanations]).toMatchObject([
      1,
      [{ benchmark: "render", causes: [{ name: "layout", file: "layout.py", line: 12, touched: true }] }],
    ]);
  });

  test("of a bisect is explained", () => {
    const { json } = twoCommits(files).call(["bisect", "HEAD^", "HEAD"], SUITE);
    expect(json.explanation.causes).toMatchObject([{ name: "layout" }]);
  });

  test("of a benchmark that runs for a fixed time is not blamed on the start-up", () => {
    const fixed = (ms: number) => ({
      ...files(ms),
      "stacks.txt": "run (node:main:1);load (node:loader:1) 600\nrun (node:main:1);layout (layout.js:12) 400\n",
    });
    const { json } = twoCommits(fixed).call(["run", "--against", "HEAD^"], SUITE);
    expect(json.explanations[0].causes).toMatchObject([{ name: "layout", share: 1 }]);
  });

  test("that allocates more as well is explained by a bisect", () => {
    const allocating = (ms: number) => ({
      ...files(ms),
      "speed.csv": `BenchmarkRender 10 ${ms} ns/op ${ms ** 3} allocs/op\nPASS\n`,
    });
    const { json } = twoCommits(allocating).call(["bisect", "HEAD^", "HEAD"], SUITE);
    expect([json.evidence.metric, json.explanation.causes[0].name]).toEqual(["allocs", "layout"]);
  });

  test.each([
    ["fails", { profile: "exit 3" }, "exited with 3"],
    ["hangs", { profile: "sleep 100", timeout: "2s" }, "on the base"],
    ["writes nothing", { profile: "true" }, "wrote nothing"],
    ["removes its folder", { profile: "rm -r {profile_dir}" }, "wrote nothing"],
    ["writes rubbish", { profile: "echo hello > {profile_dir}/x" }, "no profile was found"],
  ])("stays red if the profiler %s", (_, suite, reason) => {
    const { status, json } = race(suite);
    expect([status, json.rows[0].verdict, json.explanations]).toEqual([1, "regressed", undefined]);
    expect(json.warnings.join()).toMatch(new RegExp(`could not be profiled.*${reason}`));
  });
});

test("a green race is not profiled", () => {
  const { status, json } = twoCommits(files).call(["run", "--against", "HEAD"], { ...SUITE, profile: "exit 3" });
  expect([status, json.warnings.join()]).toEqual([0, expect.not.stringContaining("profiled")]);
});

describe("a pull request", () => {
  const config = `suites:\n  bench: ${JSON.stringify({ ...SUITE, paired: "always" })}\n`;

  test("has the cause in its comment, and on the line that it touched", async () => {
    const s = await story(config, files(100));
    const { status, stdout } = await s.play(s.on.pullRequest(s.openPull(files(200))), { secondRun: true });
    expect([status, stdout]).toEqual([1, expect.stringContaining(CAUSE)]);
    expect(stdout).toMatch(/^::warning file=layout\.py,line=12,.*::render is slower\. `layout`/m);
    expect(s.hub.said(1)[0]).toMatch(/Why `render` is slower.*- `layout` \(layout\.py.*flame-1\.html/s);
  });

  test("from a fork has it from the trusted job, as bounded text", async () => {
    const name = `@octocat${"x".repeat(100_000)}`;
    const s = await story(config, files(100, name));
    const trigger = s.on.pullRequest(s.openPull(files(200, name), { fork: true }));
    await s.play(trigger, { secondRun: true });
    await s.ci(s.on.workflowRun(trigger));
    const [comment = ""] = s.hub.said(1);
    expect(comment).toMatch(/- `@octocatx+…x*…?` \(layout\.py/);
    expect(comment.length).toBeLessThan(3000);
  });
});
