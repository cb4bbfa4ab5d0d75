import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bench, dataJs, storedRun } from "../support/action-history.js";
import { actionStep } from "../support/action-step.js";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import type { Trigger } from "../support/github-events.js";
import { scratch } from "../support/scratch.js";
import { type Story, story } from "../support/story.js";

const COMMON = { tool: "customBiggerIsBetter", "output-file-path": "out.json", "alert-threshold": "115%" };

/** A project whose first commit scored 100. */
async function moving() {
  const project = await story("");
  const entries = {
    Benchmark: [storedRun(COMMON.tool, [bench("render", 100, "points")], git(project.dir, "rev-parse", "main"))],
  };
  return { project, entries };
}

function pages(files: Record<string, string>): string {
  const folder = repository(files);
  git(folder, "add", "-A");
  git(folder, "commit", "-qm", "results");
  git(folder, "branch", "gh-pages");
  return folder;
}

function step(project: Story, trigger: Trigger, score: number, inputs: Record<string, string>, env = {}) {
  const files = { "out.json": JSON.stringify([bench("render", score, "points")]) };
  return actionStep(project, trigger, "compat", { ...COMMON, ...inputs }, { files, env });
}

test("a pull request is judged by the old history's ratios, and only main imports it for good", async () => {
  const { project, entries } = await moving();
  git(pages({ "dev/bench/data.js": dataJs(entries) }), "push", "-q", project.origin, "gh-pages");
  const stored = () => git(project.origin, "ls-tree", "-r", "--name-only", "gh-pages").split("\n").length - 1;
  const inputs = {
    "auto-push": "true",
    "fail-on-alert": "true",
    "comment-on-alert": "true",
    "alert-comment-cc-users": "@ada",
  };
  const pull = project.openPull();
  const trigger = project.on.pullRequest(pull);

  expect(await step(project, trigger, 90, inputs)).toMatchObject({
    status: 0,
    summary: "",
    outputs: { outcome: "pass" },
  });
  expect(project.hub.said(pull.number)).toEqual([]);
  expect((await step(project, trigger, 80, { ...inputs, "fail-threshold": "150%" })).outputs.outcome).toBe("warn");
  expect((await step(project, trigger, 80, { "auto-push": "true" })).status).toBe(0);
  expect((await step(project, trigger, 80, inputs)).status).toBe(1);
  expect(project.hub.said(pull.number)).toEqual([expect.stringContaining("@ada")]);
  expect([stored(), project.hub.checks]).toEqual([0, []]);

  project.commit();
  expect((await step(project, project.on.push(), 200, {})).stdout).toContain("Nothing is recorded");
  expect(stored()).toBe(0);
  expect((await step(project, project.on.push(), 200, inputs)).stdout).toContain("Imported 1 run");
  expect(stored()).toBe(2);
  const later = await step(project, project.on.pullRequest(project.openPull()), 160, {
    ...inputs,
    "summary-always": "true",
  });
  expect(later).toMatchObject({
    status: 1,
    summary: expect.stringContaining("render"),
    stdout: expect.not.stringContaining("Imported"),
  });
});

test("gh-repository names another repository's branch", async () => {
  const { project, entries } = await moving();
  const other = pages({ "charts/data.js": dataJs({ Speed: entries.Benchmark }) });
  const env = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${other}.insteadOf`,
    GIT_CONFIG_VALUE_0: "https://127.0.0.1:1/acme/data",
  };
  const inputs = {
    name: "Speed",
    "gh-repository": "127.0.0.1:1/acme/data",
    "github-token": "t",
    "benchmark-data-dir-path": "./charts/",
  };
  project.commit();
  const ended = await step(
    project,
    project.on.push(),
    50,
    { ...inputs, "auto-push": "true", "fail-on-alert": "true" },
    env,
  );
  expect(ended.status, ended.stderr).toBe(1);
  expect(git(other, "ls-tree", "-r", "--name-only", "gh-pages").match(/runs\/Speed\//g)).toHaveLength(2);
});

test("an external file keeps its entries and carries the history on", async () => {
  const { project, entries } = await moving();
  const file = join(scratch({ "data.json": JSON.stringify({ entries }) }), "data.json");
  const saved = () => JSON.parse(readFileSync(file, "utf8"));
  const inputs = { "external-data-json-path": file, "fail-on-alert": "true", "max-items-in-chart": "5" };
  project.commit();
  const unsaved = await step(project, project.on.push(), 80, { ...inputs, "save-data-file": "false" });
  expect(unsaved).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^::notice.*max-items-in-chart has no effect/m),
  });
  expect(saved().pacegate).toBeUndefined();
  await step(project, project.on.push(), 200, inputs);
  expect(saved()).toEqual({ entries, pacegate: [expect.any(String), expect.any(String)] });
  expect((await step(project, project.on.pullRequest(project.openPull()), 160, inputs)).status).toBe(1);
  expect(saved().pacegate).toHaveLength(2);
});

test("an external file is started if it is absent, and left alone if it is damaged", async () => {
  const [project, folder] = [await story(""), scratch({ "cut.json": '{"entries":{' })];
  const using = (name: string) =>
    step(project, project.on.push(), 100, { "external-data-json-path": join(folder, name) });
  expect((await using("cache/new.json")).status).toBe(0);
  expect(JSON.parse(readFileSync(join(folder, "cache/new.json"), "utf8")).pacegate).toHaveLength(1);
  expect(await using("cut.json")).toMatchObject({ status: 2, stderr: expect.stringContaining("damaged") });
  expect(readFileSync(join(folder, "cut.json"), "utf8")).toBe('{"entries":{');
});

test.each([
  [{ tool: "criterion" }, /one of cargo, go/],
  [{ "output-file-path": "" }, /output-file-path is missing/],
  [{ "alert-threshold": "1.15" }, /ratio in percent/],
  [{ "fail-threshold": "110%" }, /below alert-threshold/],
  [{ "alert-comment-cc-users": "ada" }, /needs an @/],
  [{ "auto-push": "true", "external-data-json-path": "a.json" }, /Remove one/],
  [{ "gh-repository": "127.0.0.1:1/acme/data" }, /needs github-token/],
])("%j is refused", (inputs, says) => {
  const env = { PACEGATE_INPUTS: JSON.stringify({ ...COMMON, ...inputs }) };
  expect(pacegate(["compat"], scratch(), { env })).toMatchObject({ status: 2, stderr: expect.stringMatching(says) });
});
