import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { ROOT } from "../support/cli.js";
import { repository } from "../support/git.js";
import { program } from "../support/programs.js";
import { initialised, ownFile, PROJECTS, STORES, workflowsIn } from "../support/workflows.js";

/** The workflows are pointed at this repository's action, so that actionlint checks its inputs and outputs too. */
function actionlint(workflows: string[]): string {
  const local = (text: string) => text.replace(/\.\/\.github\/pacegate(\/compat)?/g, (_, folder = "/") => `.${folder}`);
  const cwd = repository({
    "action.yml": ownFile("action.yml"),
    "compat/action.yml": ownFile("compat/action.yml"),
    ...Object.fromEntries(workflows.map((text, at) => [`.github/workflows/${at}.yml`, local(text)])),
  });
  const { status, stdout, stderr } = spawnSync(program("actionlint"), ["-no-color"], { cwd, encoding: "utf8" });
  return `${stdout}${stderr}exit ${status}`;
}

test.each(STORES)("what init writes for %s passes, with every harness", (store) => {
  const projects = [{}, ...Object.values(PROJECTS)].map((files) =>
    initialised(files, "--store", store, "--runner", "self-hosted"),
  );
  const nightly = { "pacegate.yml": "suites:\n  a: { command: x, nightly: true }\n" };
  for (const layout of ["--fleet", "--forks"])
    projects.push(initialised(nightly, "--store", store, "--runner", "self-hosted", layout, "--commands", "--triage"));
  const fleet = { "pacegate.yml": "ci: { runners: { h100: [self-hosted, linux], cpu: ubuntu-latest } }\n" };
  projects.push(initialised(fleet, "--store", store, "--runner", "self-hosted", "--triage"));
  expect(actionlint(projects.flatMap((folder) => Object.values(workflowsIn(folder))))).toBe("exit 0");
});

test("pacegate's own workflows pass", () => {
  expect(actionlint(Object.values(workflowsIn(ROOT)))).toBe("exit 0");
});

test("the manual's workflows pass", () => {
  const pages = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".md"),
  );
  const texts = ["README.md", ...pages.map((name) => `docs/${name}`)].map((path) =>
    readFileSync(join(ROOT, path), "utf8"),
  );
  const blocks = texts.flatMap((text) => [...text.matchAll(/^```ya?ml\n(.*?)^```/gms)].map(([, block = ""]) => block));
  const workflows = blocks.filter((block) => /^jobs:/m.test(block));
  expect(workflows.length).toBeGreaterThan(1);
  expect(actionlint(workflows)).toBe("exit 0");
});

test("a misspelt input or output is caught", () => {
  const { "pacegate.yml": workflow = "" } = workflowsIn(initialised({}, "--fleet"));
  const said = actionlint([
    workflow.replace("second-run:", "second-go:").replace("pacegate.outputs.again", "pacegate.outputs.agin"),
  ]);
  expect(said).toMatch(/input "second-go" is not defined/);
  expect(said).toMatch(/property "agin" is not defined/);
});

test.each(["action.yml", "compat/action.yml"])("the steps of %s pass as a workflow's", (path) => {
  const { inputs, runs } = parse(ownFile(path));
  const typed = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: "string" }]));
  const jobs = { steps: { "runs-on": "windows-latest", steps: runs.steps } };
  expect(actionlint([stringify({ on: { workflow_call: { inputs: typed } }, jobs })])).toBe("exit 0");
});
