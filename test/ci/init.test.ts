import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { NODE } from "../../src/init/harnesses.js";
import { workflowsFor } from "../../src/init/workflows.js";
import { WHEN_IT_BLOCKS } from "../../src/model/text/words.js";
import { pacegate, ROOT } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";
import { initialised, ownFile, PROJECTS, STORES, workflowsIn } from "../support/workflows.js";

interface Job {
  permissions: Record<string, string>;
  steps: { uses?: string; run?: string; with?: Record<string, unknown> }[];
}

const configIn = (folder: string) => parse(readFileSync(join(folder, "pacegate.yml"), "utf8"));

test.each(Object.entries(PROJECTS))("%s becomes a suite that pacegate accepts", (name, files) => {
  const folder = initialised(files);
  expect(Object.keys(configIn(folder).suites)).toEqual([name]);
  expect(pacegate(["run", "--list"], folder)).toMatchObject({ status: 0, stdout: expect.stringContaining(name) });
});

test("a suite runs where its manifest is, and vendored code does not count", () => {
  const files = { ...PROJECTS.go, ...PROJECTS["google-benchmark"], "vendor/a/Cargo.toml": 'criterion = "0.7"' };
  const { suites } = configIn(initialised(files));
  expect(Object.keys(suites)).toEqual(["go", "google-benchmark"]);
  expect([suites.go.cwd, suites["google-benchmark"].command[0]]).toEqual(["server", ".pacegate/build/perf/sorting"]);
});

test("the placeholder fails until it is filled in", () => {
  const { status, stdout, stderr } = pacegate(["run"], initialised({}));
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining("Fill in the command")]);
});

test("nothing is overwritten, and the workflows follow the config that is there", () => {
  const config = "store: git:runs\nci: { prefix: /bot }\n";
  const folder = repository({ "pacegate.yml": config, ".github/workflows/pacegate.yml": "mine" });
  const { stdout } = pacegate(["init", "--fleet", "--commands"], join(folder, ".github"));
  expect(stdout).toMatch(/Skipped pacegate.yml.*Skipped .github\/workflows\/pacegate.yml.*under suites/s);
  expect(readFileSync(join(folder, "pacegate.yml"), "utf8")).toBe(config);
  expect(workflowsIn(folder)).toMatchObject({
    "pacegate.yml": "mine",
    "pacegate-record.yml": expect.stringContaining("contents: write"),
    "pacegate-command.yml": expect.stringContaining("'/bot'"),
  });
  expect(pacegate(["init"], folder).stdout).toContain("Nothing changed");
});

test.each([
  ["# Mine.\nfail:   20%", "# Mine.\nfail:   20%\nstore: artifacts:pacegate-history\n"],
  ["fail: 20%\r\n", "fail: 20%\r\nstore: artifacts:pacegate-history\r\n"],
])("the store is added to the config %j, which names none", (config, extended) => {
  const folder = repository({ "pacegate.yml": config });
  const { stdout } = pacegate(["init"], folder);
  expect(stdout).toContain('Added "store: artifacts:pacegate-history" to pacegate.yml');
  expect(stdout).not.toMatch(/Set "store|Skipped/);
  expect(pacegate(["init"], folder).stdout).toContain("Nothing changed");
  expect(readFileSync(join(folder, "pacegate.yml"), "utf8")).toBe(extended);
});

test.each(["{ fail: 20% }\n", "store: git:old\n"])("the config %j is left for the user to change", (config) => {
  const folder = repository({ "pacegate.yml": config });
  expect(pacegate(["init", "--store", "git:new"], folder).stdout).toContain('Set "store: git:new" in pacegate.yml.');
  expect(readFileSync(join(folder, "pacegate.yml"), "utf8")).toBe(config);
});

test("Vitest is profiled in threads, since it kills a forked worker that is still writing its profile", () => {
  expect(configIn(initialised(PROJECTS.vitest)).suites.vitest.profile).toContain("--pool=threads");
});

test("a command whose output cannot be read, on either side of a race, gets advice that fits", () => {
  const folder = repository({ "pacegate.yml": "suites: { s: { command: echo done, results: stdout } }\n" });
  git(folder, "add", ".");
  git(folder, "commit", "--allow-empty", "-qm", "gate");
  const { status, stderr } = pacegate(["run", "--against", "HEAD"], folder);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/`pacegate read` on its output.*work tree fails too/s)]);
});

test("the remote's default branch, the runner and the action are written", () => {
  const [origin, folder] = [repository(), scratch()];
  git(origin, "checkout", "-qb", "trunk");
  git(origin, "commit", "--allow-empty", "-qm", "first");
  git(folder, "clone", "-q", origin, ".");
  git(folder, "checkout", "-qb", "add-gate");
  pacegate(["init", "--fleet", "--runner", "self-hosted, gpu", "--action", "me/gate@v2"], folder);
  const { on, jobs } = parse(workflowsIn(folder)["pacegate-record.yml"] ?? "");
  expect(on).toMatchObject({ push: { branches: ["trunk"] }, workflow_dispatch: null });
  expect(jobs.plan.steps[1].uses).toBe("me/gate@v2");
  expect(configIn(folder).ci.runners).toEqual({ default: ["self-hosted", "gpu"] });
});

test.each([
  [["--store", "history"], /not a store that CI can use/],
  [["--store", "/srv/history"], /--runner/],
  [["--store", "git:runs@https://me:hunter2hunter2@example.test/r"], /holds a secret/],
  [["--action", "pacegate"], /OWNER\/REPO@REF/],
])("%j is refused, and nothing is written", (flags, says) => {
  const folder = repository();
  expect(pacegate(["init", ...flags], folder)).toMatchObject({ status: 2, stderr: expect.stringMatching(says) });
  expect(git(folder, "status", "--short")).toBe("");
});

describe.each(STORES)("with the store %s", (store) => {
  test("in a fleet, the project's code gets no secret, cache or write permission, and only one job can record", () => {
    const folder = initialised(
      Object.assign({}, ...Object.values(PROJECTS)),
      "--store",
      store,
      "--runner",
      "gpu",
      "--fleet",
      "--commands",
    );
    const writers: string[] = [];
    for (const [file, text] of Object.entries(workflowsIn(folder))) {
      const workflow: { jobs: Record<string, Job> } = parse(text);
      for (const [name, job] of Object.entries(workflow.jobs)) {
        const [checkout, ...steps] = job.steps;
        const whole = JSON.stringify(job);
        if (job.permissions.contents === "write" || whole.includes("PACEGATE_WRITE")) writers.push(`${file} ${name}`);
        if (name !== "measure" && name !== "again") {
          expect([checkout?.with?.ref, steps.map(({ uses }) => uses)]).toEqual([undefined, ["./.github/pacegate"]]);
          continue;
        }
        expect([job.permissions, checkout?.with?.["persist-credentials"]]).toEqual([{ contents: "read" }, false]);
        expect(whole).not.toMatch(/secrets\.|token|"environment"|actions\/cache|cache":(?!false)/);
        for (const { run = "", uses = "", with: inputs } of steps) {
          expect(run).not.toContain("${{");
          // These two restore a cache unless told not to.
          if (/setup-(go|node)/.test(uses)) expect(JSON.stringify(inputs)).toContain('cache":false');
        }
      }
    }
    expect(writers).toEqual(/^(git|s3|hf):/.test(store) ? ["pacegate-record.yml judge"] : []);
  });
});

test.each(STORES.slice(0, -1))("by default, no job of a pull request can write the store %s", (store) => {
  const workflows = workflowsIn(initialised(PROJECTS.go, "--store", store));
  const { pacegate: gate, record } = parse(workflows["pacegate.yml"]).jobs;
  expect(Object.keys(workflows)).toEqual(["pacegate.yml"]);
  expect([gate.permissions.contents, JSON.stringify(gate).includes("PACEGATE_WRITE")]).toEqual(["read", false]);
  expect(record?.if).toBe(store.startsWith("artifacts:") ? undefined : "github.ref == 'refs/heads/main'");
});

test("the suites that init writes always race", () => {
  const folder = initialised({ "go.mod": "module a", "a_test.go": "func BenchmarkA(b *testing.B) {}" });
  expect(configIn(folder).suites.go.paired).toBe("always");
});

test("running init again brings the action up to date, and changes nothing else", () => {
  const folder = initialised({});
  writeFileSync(join(folder, ".github/pacegate/pacegate.mjs"), "// an older version");
  expect(pacegate(["init"], folder).stdout).toMatch(
    /^Wrote \.github\/pacegate\/\nSkipped.*Commit \.github\/pacegate/ms,
  );
  expect(
    readFileSync(join(folder, ".github/pacegate/pacegate.mjs"), "utf8") === ownFile("dist/action/pacegate.mjs"),
  ).toBe(true);
});

test("a schedule has a workflow to itself, and only a suite that waits for a label listens for labels", () => {
  const config = "suites:\n  a: { command: x, nightly: true, when: 'label:perf' }\n";
  const workflows = workflowsIn(initialised({ "pacegate.yml": config }));
  expect(Object.keys(parse(workflows["pacegate-nightly.yml"]).on)).toEqual(["schedule"]);
  expect(parse(workflows["pacegate.yml"]).on).toMatchObject({
    pull_request: { types: expect.arrayContaining(["labeled"]) },
    workflow_dispatch: null,
  });
  expect(workflowsIn(initialised({}))["pacegate.yml"]).not.toMatch(/labeled|schedule/);
});

test.each([
  ["git@github.com:me/app.git", "artifacts:pacegate-history", ".github/workflows/pacegate.yml"],
  ["https://git.corp.test/me/app", "git:pacegate-data", ".github/workflows/pacegate.yml"],
  ["https://gitlab.corp.test/me/app", undefined, ".gitlab-ci.yml"],
])("the remote %s gets the store %s and %s", (address, store, file) => {
  const folder = repository();
  git(folder, "remote", "add", "origin", address);
  git(folder, "config", `url.${repository()}.insteadOf`, address);
  expect(pacegate(["init"], folder).stdout).toContain(`Wrote ${file}`);
  expect(configIn(folder).store).toBe(store);
});

test("on GitLab, the job fits into a pipeline that is there", () => {
  const folder = initialised({ ".gitlab-ci.yml": "stages: [build, check]\nunit: { stage: check, script: make }\n" });
  const { stage, rules } = parse(readFileSync(join(folder, ".gitlab/pacegate.yml"), "utf8")).pacegate;
  expect([stage, rules]).toEqual(["build", [{ if: "$CI_COMMIT_BRANCH" }]]);
});

test("pacegate gates itself with the workflows that init writes", () => {
  const setting = {
    action: "./",
    branch: "main",
    prefix: "/pacegate",
    store: { artifacts: true },
    forks: true,
    nightly: true,
    commands: true,
    toolchain: [NODE],
    config: "bench/pacegate.yml",
  };
  for (const [path, text] of Object.entries(workflowsFor(setting))) expect(ownFile(path)).toBe(text);
});

test("init and the manual say the same of when the gate blocks", () => {
  expect(ownFile("docs/reference/verdicts.md").replace(/\s+/g, " ")).toContain(WHEN_IT_BLOCKS);
});

test("no expression is part of a script", () => {
  const actions = ["action.yml", "compat/action.yml"].map((path): Job => parse(ownFile(path)).runs);
  const jobs = Object.values(workflowsIn(ROOT)).flatMap((text) => Object.values<Job>(parse(text).jobs));
  const scripts = [...actions, ...jobs].flatMap(({ steps }) => steps.flatMap(({ run }) => run ?? []));
  expect(scripts.length).toBeGreaterThan(5);
  expect(scripts.join("\n")).not.toContain("${{");
});
