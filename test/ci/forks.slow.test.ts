import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git } from "../support/git.js";
import type { FakePull } from "../support/github-state.js";
import { scratch } from "../support/scratch.js";
import { type PlayOptions, type Story, speed, story } from "../support/story.js";

const SLOW = { "speed.csv": speed(300) };
const GOLDEN_SUITE = "suites:\n  bench: { command: cat speed.csv, results: stdout, golden: perf/golden.json }\n";

function golden(value: number, limit = "5%") {
  const row = { benchmark: "render", metric: "time", value, unit: "ms", better: "lower", limit };
  return { "perf/golden.json": `{ "version": 1, "golden": true, "measurements": [\n${JSON.stringify(row)}\n] }\n` };
}

async function recorded() {
  const s = await story();
  await s.play(s.on.push());
  expect(s.recorded()).toHaveLength(1);
  return s;
}

/** The fork's own run, which can only read, and then the trusted job. */
async function reported(s: Story, pull: FakePull, options?: PlayOptions) {
  const trigger = s.on.pullRequest(pull);
  const own = await s.play(trigger, options);
  return { own, ...(await s.ci(s.on.workflowRun(trigger))) };
}

test("a fork gets its comment and its check from the trusted job", async () => {
  const s = await recorded();
  const pull = s.openPull(SLOW, { fork: true });
  const slow = await reported(s, pull);
  expect(slow.own).toMatchObject({ status: 1, summary: expect.stringContaining("render") });
  expect(slow.outputs).toMatchObject({ outcome: "fail", regressed: "1", baseline: git(s.origin, "rev-parse", "main") });
  expect(s.hub.said(1)).toEqual([expect.stringMatching(/^### ❌.*render/s)]);
  expect(s.hub.checks).toMatchObject([{ head_sha: pull.head, conclusion: "failure" }]);

  s.commit({ "speed.csv": speed(100) }, pull.branch);
  expect((await reported(s, pull)).status).toBe(0);
  expect(s.hub.said(1)).toEqual([expect.stringMatching(/^### ✅/)]);
  expect(s.hub.checkOf(pull.head)?.conclusion).toBe("success");
  expect(s.recorded()).toHaveLength(1);
});

test("the trusted job takes main's config, and runs none of the fork's code", async () => {
  const s = await recorded();
  const trace = join(scratch(), "trace");
  const suite = `{ command: "echo ran >> ${trace}; cat speed.csv", results: stdout }`;
  const pull = s.openPull(
    { ...SLOW, "pacegate.yml": `store: ${scratch()}\nsuites:\n  bench: ${suite}\n` },
    { fork: true },
  );
  const judged = await reported(s, pull);
  expect([judged.own.status, judged.status]).toEqual([0, 1]);
  expect(readFileSync(trace, "utf8")).toBe("ran\n");
});

test("a fork that drops the suite from its config has no verdict", async () => {
  const s = await recorded();
  const config = `store: ${s.store}\nsuites:\n  other: { command: cat speed.csv, results: stdout }\n`;
  const pull = s.openPull({ "pacegate.yml": config }, { fork: true });
  expect((await reported(s, pull)).status).toBe(2);
  expect(s.hub.checkOf(pull.head)?.conclusion).toBe("failure");
  expect(s.hub.said(1)).toEqual([expect.stringContaining("No verdict")]);
});

test.each([
  ["damaged", { "bench/results.json": "{ not json" }, false],
  ["expired", {}, true],
])("results that are %s do not pass", async (_, files, expired) => {
  const s = await recorded();
  const pull = s.openPull({}, { fork: true });
  const trigger = s.on.pullRequest(pull);
  s.hub.addArtifact(trigger.run.id, "pacegate-results-first-bench-1-1", files).expired = expired;
  expect((await s.ci(s.on.workflowRun(trigger))).status).not.toBe(0);
  expect(s.hub.checkOf(pull.head)?.conclusion).toBe("failure");
  expect(s.hub.said(1)[0]).toContain("cannot be read");
});

test("nothing is said after a branch's own run, or after a fork has moved on", async () => {
  const s = await recorded();
  const [own, fork] = [s.openPull(SLOW), s.openPull(SLOW, { fork: true })];
  const triggers = [s.on.pullRequest(own), s.on.pullRequest(fork)];
  s.commit({}, fork.branch);
  for (const trigger of triggers) {
    expect(await s.ci(s.on.workflowRun(trigger))).toMatchObject({ status: 0, outputs: { outcome: "skipped" } });
  }
  expect([...s.hub.comments, ...s.hub.checks]).toEqual([]);
});

test("the patch for a golden file applies, and then the fork passes with its change listed", async () => {
  const s = await story(GOLDEN_SUITE, golden(100));
  const pull = s.openPull(SLOW, { fork: true });
  const slow = await reported(s, pull);
  expect(slow.status, slow.stderr).toBe(1);
  const upload = s.hub.artifacts.at(-1);
  expect(s.hub.said(1)[0]).toContain(`gh run download ${upload?.run} -n ${upload?.name} `);
  expect(s.hub.said(1)[0]).not.toContain("changes its golden values");

  git(s.dir, "checkout", "-q", pull.branch);
  git(s.dir, "apply", join(slow.outputs.report ?? "", "golden.patch"));
  s.commit({}, pull.branch);
  const accepted = await reported(s, pull);
  expect(accepted.status, accepted.stdout).toBe(0);
  expect(existsSync(join(accepted.outputs.report ?? "", "golden.patch"))).toBe(false);
  expect(s.hub.said(1)).toEqual([expect.stringMatching(/changes its golden values.*render.*100.*300/s)]);
});

test.each([true, false])("a loosened limit is listed, even in `moved` mode (fork: %s)", async (fork) => {
  const s = await story(`${GOLDEN_SUITE}ci: { comment: moved }\n`, golden(100));
  await reported(s, s.openPull({ ...SLOW, ...golden(100, "500%") }, { fork }));
  expect(s.hub.said(1)).toEqual([expect.stringMatching(/changes its golden values.*5%.*500%/s)]);
});

test("main's own change to a golden file is not taken for the fork's", async () => {
  const s = await story(GOLDEN_SUITE, golden(100));
  const pull = s.openPull({ "notes.txt": "words" }, { fork: true });
  s.commit({ ...SLOW, ...golden(300) });
  expect((await reported(s, pull)).status).toBe(0);
  expect(s.hub.said(1)).toEqual([expect.not.stringContaining("changes its golden values")]);
});

test("no patch removes the figures that a lost job did not measure", async () => {
  const s = await story(GOLDEN_SUITE, golden(100));
  const judged = await reported(s, s.openPull({}, { fork: true }), { runner: () => "lost" });
  expect(judged.status).toBe(1);
  expect(s.hub.said(1)).toEqual([expect.stringContaining("a job failed")]);
  expect(existsSync(join(judged.outputs.report ?? "", "golden.patch"))).toBe(false);
});
