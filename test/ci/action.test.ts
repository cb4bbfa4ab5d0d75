import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { COMPAT_DEFAULTS } from "../../src/action/compat.js";
import { INPUTS } from "../../src/action/inputs.js";
import { actionStep } from "../support/action-step.js";
import { ENV, pacegate, ROOT } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { speed, story } from "../support/story.js";
import { ownFile } from "../support/workflows.js";

test("the three stages hand on their outputs, and give all that action.yml declares", async () => {
  const project = await story(
    'store: artifacts:history\nsuites:\n  bench: { command: test -z "$PACEGATE_INPUTS" && cat speed.csv }\n',
  );
  const push = project.on.push();
  const planned = await actionStep(project, push, "action", { stage: "plan" });
  const job = JSON.stringify(JSON.parse(planned.outputs.jobs ?? "")[0], null, 2);
  const measured = await actionStep(project, push, "action", {
    stage: "measure",
    job,
    reports: "a b.html\nout/*.svg\n",
  });
  const { artifact = "", results = "", "raw-paths": raw = "" } = measured.outputs;
  expect(JSON.parse(raw)).toEqual([join(measured.cwd, "a b.html"), join(measured.cwd, "out/*.svg")]);
  project.hub.addArtifact(push.run.id, artifact, {
    "bench/results.json": readFileSync(join(results, "bench/results.json")),
  });
  const judged = await actionStep(project, push, "action", {
    plan: planned.outputs.plan ?? "",
    jobs: "{}",
    "second-run": "false",
  });
  expect([planned.status, measured.status, judged.status], judged.stderr).toEqual([0, 0, 0]);
  const used = [...ownFile("action.yml").matchAll(/steps\.run\.outputs\.([\w-]+)/g)].map(([, name]) => name);
  expect(new Set(used)).toEqual(new Set(Object.keys({ ...planned.outputs, ...measured.outputs, ...judged.outputs })));
});

test("one job judges raw results, and names its uploads although the gate fails", async () => {
  const project = await story("");
  await actionStep(project, project.on.push(), "action", { results: "speed.csv" });
  const pull = project.openPull({ "--slow.csv": speed(130) });
  const inputs = { results: "--slow.csv", fail: "20%", summary: "false" };
  const judged = await actionStep(project, project.on.pullRequest(pull), "action", inputs);
  expect(judged).toMatchObject({ status: 1, summary: "", outputs: { outcome: "fail", regressed: "1" } });
  expect(judged.outputs["raw-name"]).toMatch(/^pacegate-raw-/);
});

test.each([
  [{ stage: "judging" }, /one of run, plan, measure/],
  [{ result: "a.csv" }, /Did you mean results/],
  [{ "second-run": "yes" }, /second-run is "yes"/],
  [{ stage: "measure" }, /needs the input job/],
  [{ stage: "measure", job: "{}", cc: "@a" }, /cc is for run and judge/],
  [{ warn: "lots" }, /input warn.*not a limit/s],
  [{ expect: " , " }, /input expect.*at least one suite/s],
  ["{", /no JSON object/],
])("%j is refused", (inputs, says) => {
  const cwd = scratch();
  const env = { PACEGATE_INPUTS: typeof inputs === "string" ? inputs : JSON.stringify(inputs), RUNNER_TEMP: cwd };
  expect(pacegate(["action"], cwd, { env })).toMatchObject({ status: 2, stderr: expect.stringMatching(says) });
});

test("every input is a flag that ci or triage has", () => {
  const help = ["ci plan", "ci measure", "ci judge", "triage"]
    .map((command) => pacegate([...command.split(" "), "--help"], scratch()).stdout)
    .join("");
  const absent = Object.keys(INPUTS).filter((name) => !new RegExp(`--(no-)?${name} `).test(help));
  expect(absent).toEqual(["stage", "token", "reports", "results"]);
});

test("the manifests, the commands and the manual agree", () => {
  const { inputs, outputs, runs } = parse(ownFile("action.yml"));
  expect(Object.keys(inputs).sort()).toEqual(Object.keys(INPUTS).sort());
  for (const name of Object.keys({ ...inputs, ...outputs }))
    expect(ownFile("docs/reference/ci.md")).toContain(`| \`${name}\` |`);
  // Only the step that runs pacegate gets the token, and not the one that installs packages.
  expect(runs.steps.filter((step) => JSON.stringify(step).includes("github.token"))).toMatchObject([{ id: "run" }]);
  const compat = Object.entries<{ default?: string }>(parse(ownFile("compat/action.yml")).inputs);
  expect(Object.fromEntries(compat.map(([name, input]) => [name, input.default ?? ""]))).toEqual(COMPAT_DEFAULTS);
});

test("the install step names its Node, and puts the job's own PATH back in front", () => {
  const folder = scratch();
  const env = {
    ...ENV,
    EARLIER_PATH: "/own/node:/bin",
    GITHUB_PATH: join(folder, "path"),
    GITHUB_OUTPUT: join(folder, "output"),
  };
  execFileSync("bash", [join(ROOT, "scripts/install-action.sh")], { env });
  expect(readFileSync(env.GITHUB_PATH, "utf8")).toBe("/own/node:/bin\n");
  expect(readFileSync(env.GITHUB_OUTPUT, "utf8")).toMatch(/^node=.+node\S*\n$/);
});
