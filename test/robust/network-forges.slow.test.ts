// A fault at each request of a job that has a red verdict to report.

import { expect, test } from "vitest";
import { recordRuns } from "../../src/history/record.js";
import type { StoredRun } from "../../src/model/history.js";
import { openStore } from "../../src/stores/open.js";
import { actionStep } from "../support/action-step.js";
import { pacegateAsync } from "../support/cli-async.js";
import { fakeGitLab, GITLAB_TOKEN } from "../support/fake-gitlab.js";
import { FaultyNetwork, mendable } from "../support/faults.js";
import { project, results } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { speed, story } from "../support/story.js";

const RED = /^### ❌/;

/** A pull request on a main whose commits were recorded at 100 to 104 ms. */
async function onGitHub(commits = 1) {
  const [s, network] = [await story(), new FaultyNetwork()];
  const runs = Array.from({ length: commits }, (_, at): StoredRun => {
    const value = (100 + ((at * 7) % 5)) / 1000;
    const measurements = [{ benchmark: "render", metric: "time", unit: "s", better: "lower", value } as const];
    return { suite: "bench", machine: "default", commit: s.commit(), date: new Date(at).toISOString(), measurements };
  });
  await recordRuns(await openStore(s.store, { cwd: s.dir, env: {} }), runs);
  const pull = s.openPull();
  const env = { ...network.env, GITHUB_API_URL: await network.before(s.hub.api) };
  return { ...s, network, env, trigger: s.on.pullRequest(pull), check: () => s.hub.checkOf(pull.head) };
}

test("GitHub, with results from an artifact", async () => {
  const s = await onGitHub();
  const { outputs } = await s.ci(s.trigger, ["plan"]);
  await s.measure(s.trigger, JSON.parse(outputs.jobs ?? ""), { runner: () => ({ "speed.csv": speed(300) }) });
  const planned = structuredClone(s.hub.checks);
  await s.network.sweep(async (trial) => {
    Object.assign(s.hub, { checks: structuredClone(planned), comments: [] });
    const { status, stderr } = await actionStep(s, s.trigger, "action", {}, { env: s.env });
    const about = `${JSON.stringify(trial)}\n${stderr}`;
    const seen = {
      status,
      check: s.check()?.conclusion ?? "pending",
      said: s.hub.said(1).map((text) => RED.test(text)),
    };
    if (mendable(trial)) expect.soft(seen, about).toEqual({ status: 1, check: "failure", said: [true] });
    expect.soft([1, 2], about).toContain(status);
    expect.soft(["failure", "pending"], about).toContain(seen.check);
    expect.soft([[], [true]], about).toContainEqual(seen.said);
  }, /check-runs|comments|signature/);
}, 900_000);

test("a green check and comment each turn red, although the other cannot be written", async () => {
  const s = await onGitHub();
  expect((await s.ci(s.trigger, ["speed.csv"])).status).toBe(0);
  const green = { checks: s.hub.checks, comments: s.hub.comments };
  for (const [on, check, mark] of [
    [/^PATCH .*comments/, "failure", "✅"],
    [/^PATCH .*check-runs/, "success", "❌"],
  ] as const) {
    Object.assign(s.hub, structuredClone(green));
    s.network.arm({ on, fault: "500", lasting: true });
    const ended = await s.ci(s.trigger, ["speed.csv"], { env: s.env, changed: { "speed.csv": speed(300) } });
    expect(ended).toMatchObject({ status: 1, stderr: expect.stringContaining("could not be posted") });
    expect([s.check()?.conclusion, s.hub.said(1)]).toEqual([check, [expect.stringContaining(`### ${mark}`)]]);
  }
});

test("a second run that cannot be fetched, or whose job is lost, does not clear the first", async () => {
  const s = await onGitHub(12);
  for (const [role, ms] of [
    ["first", 112],
    ["again", 113],
  ] as const) {
    const job = { id: "bench-1", role, suite: "bench", runner: [], ref: s.trigger.sha };
    await s.measure(s.trigger, [job], { runner: () => ({ "speed.csv": speed(ms) }) });
  }
  const judged = async (...args: string[]) => {
    s.hub.checks = [];
    const { status, stderr } = await s.ci(s.trigger, args, { env: s.env });
    return [status, s.check()?.conclusion, stderr];
  };
  const again = s.hub.artifacts.at(-1);
  expect(await judged()).toEqual([1, "failure", ""]);
  s.network.arm({ on: new RegExp(`/${again?.id}/zip`), fault: "500", lasting: true });
  expect(await judged()).toEqual([2, "failure", expect.stringMatching(/pacegate-results-again.*500/)]);
  s.hub.artifacts = s.hub.artifacts.filter((artifact) => artifact !== again);
  const lost = await judged("--jobs", JSON.stringify({ again: { result: "failure" } }));
  expect(lost).toEqual([2, "failure", expect.stringContaining("a second run, which did not report")]);
});

test("GitLab", async () => {
  const [{ dir, store, commit }, lab, network] = [project(), await fakeGitLab(), new FaultyNetwork()];
  const base = commit(100);
  lab.head = commit();
  const args = ["ci", results(300), "--store", store, "--output", scratch()];
  const env = {
    ...network.env,
    GITLAB_CI: "true",
    GITLAB_TOKEN,
    CI_API_V4_URL: `${await network.before(new URL(lab.api).origin)}/api/v4`,
    CI_PROJECT_ID: "42",
    CI_DEFAULT_BRANCH: "main",
    CI_COMMIT_SHA: lab.head,
    CI_PIPELINE_SOURCE: "merge_request_event",
    CI_MERGE_REQUEST_IID: "7",
    CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
  };
  await network.sweep(async (trial) => {
    lab.notes.length = 0;
    const { status, stderr } = await pacegateAsync(args, dir, env);
    const [about, said] = [`${JSON.stringify(trial)}\n${stderr}`, lab.said().map((text) => RED.test(text))];
    expect.soft(status, about).toBe(1);
    expect.soft(said, about).toEqual(said.length === 0 && !mendable(trial) ? [] : [true]);
    if (said.length === 0) expect.soft(stderr, about).toContain("could not be posted");
  }, /notes/);
}, 900_000);
