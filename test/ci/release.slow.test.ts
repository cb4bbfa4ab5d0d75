import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hosted } from "../support/actions/hosted.js";
import { ENV, ROOT } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";
import { initialised, ownFile, workflowsIn } from "../support/workflows.js";

test("a release is a package, and an action that gates with nothing copied or installed", async () => {
  const [cwd, packages, { version }] = [repository(), scratch(), JSON.parse(ownFile("package.json"))];
  git(cwd, "config", "user.name", "A maintainer");
  git(cwd, "config", "user.email", "maintainer@example.test");
  git(cwd, "commit", "-q", "--allow-empty", "-m", "The release");
  execFileSync(process.execPath, [join(ROOT, "scripts/release.mjs"), "acme/pacegate", packages], { cwd, env: ENV });
  expect([readdirSync(packages), git(cwd, "status", "--short")]).toEqual([[`pacegate-${version}.tgz`], ""]);

  const tag = `action-v${version}`;
  const actions = {};
  for (const ref of [tag, git(cwd, "rev-parse", `${tag}^`)]) {
    actions[`acme/pacegate@${ref}`] = scratch();
    git(cwd, "worktree", "add", "-q", "--detach", actions[`acme/pacegate@${ref}`], ref);
  }
  const config = "store: artifacts:runs\nsuites:\n  a: { command: cat speed.csv, results: stdout }\n";
  const project = initialised({ "pacegate.yml": config }, "--action", `acme/pacegate@${tag}`);
  expect(readdirSync(join(project, ".github"))).toEqual(["workflows"]);
  const workflow = workflowsIn(project)["pacegate.yml"];
  const files = { "pacegate.yml": config, ".github/workflows/pacegate.yml": workflow, "speed.csv": "name,ms\na,100\n" };
  const pull = await (await hosted({ files, actions })).openPull({ files: { "speed.csv": "name,ms\na,130\n" } });
  expect(pull.comments(), pull.runs[0].log).toEqual([expect.stringMatching(/^### ❌.*\+30/s)]);
});
