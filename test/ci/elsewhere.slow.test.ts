import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { addressesRunsById } from "../../src/forges/gitea.js";
import { openGitLab } from "../../src/forges/gitlab.js";
import { ENV } from "../support/cli.js";
import { pacegateAsync } from "../support/cli-async.js";
import { fakeGitLab, GITLAB_TOKEN } from "../support/fake-gitlab.js";
import { git, repository } from "../support/git.js";
import { results } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { serve } from "../support/server.js";
import { initialised } from "../support/workflows.js";

function setUp() {
  const [origin, store] = [repository(), scratch()];
  let count = 0;
  return {
    origin,
    recorded: () => (readdirSync(store, { recursive: true }) as string[]).filter((path) => path.endsWith(".gz")).length,
    /** On `branch`, which starts from main if it is new. */
    commit(branch = "main") {
      if (branch !== "main")
        git(origin, "checkout", "-q", ...(git(origin, "branch", "-l", branch) ? [] : ["-b"]), branch);
      git(origin, "commit", "-q", "--allow-empty", "-m", `change ${++count}`);
      git(origin, "checkout", "-q", "main");
      return git(origin, "rev-parse", branch);
    },
    /** In a detached checkout that has no branch, as a runner leaves it. */
    async job(commit: string, ms: number, env: Record<string, string>) {
      const [cwd, output] = [repository(), scratch()];
      git(cwd, "remote", "add", "origin", `file://${origin}`);
      git(cwd, "fetch", "-q", "--depth=20", "origin", commit);
      git(cwd, "checkout", "-q", "FETCH_HEAD");
      const ended = await pacegateAsync(["ci", results(ms), "--store", store, "--output", output], cwd, env);
      return {
        ...ended,
        report: (extension: string) => readFileSync(join(output, `report/default.${extension}`), "utf8"),
      };
    },
  };
}

describe("GitLab", () => {
  async function onGitLab() {
    const [project, lab] = [setUp(), await fakeGitLab()];
    const common = {
      GITLAB_CI: "true",
      CI_API_V4_URL: lab.api,
      CI_PROJECT_ID: "42",
      CI_DEFAULT_BRANCH: "main",
      GITLAB_TOKEN,
    };
    const pipeline = (commit: string, ms: number, env: object) =>
      project.job(commit, ms, { ...common, CI_COMMIT_SHA: commit, ...env });
    async function push(ms: number, branch = "main") {
      const commit = project.commit(branch);
      const ended = await pipeline(commit, ms, { CI_PIPELINE_SOURCE: "push", CI_COMMIT_BRANCH: branch });
      expect(ended.status, ended.stderr).toBe(0);
      return commit;
    }
    const base = await push(100);
    lab.head = project.commit("topic");
    const request = (ms: number, env = {}, commit = lab.head) =>
      pipeline(commit, ms, {
        CI_PIPELINE_SOURCE: "merge_request_event",
        CI_MERGE_REQUEST_IID: "7",
        CI_MERGE_REQUEST_PROJECT_ID: "42",
        CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "",
        CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "",
        ...env,
      });
    return { ...project, lab, base, pipeline, push, request };
  }

  test("a merge request is judged against its base, and keeps one note among 150 others", async () => {
    const { lab, base, push, request, commit, recorded } = await onGitLab();
    await push(150);
    await push(100, "other");
    for (let n = 0; n < 150; n++) lab.add("a remark", 9, n % 3 === 0);
    lab.lostReplies = 1;
    const slow = await request(300);
    expect(slow.status, slow.stderr).toBe(1);
    expect(lab.said()).toEqual([expect.stringMatching(/1 regressed/)]);
    expect(lab.said()[0]).toContain(base.slice(0, 7));

    const older = lab.head;
    lab.add(lab.said()[0] ?? "", 9);
    lab.head = commit("topic");
    expect((await request(100)).status).toBe(0);
    expect((await request(300, {}, older)).status).toBe(1);
    expect(lab.said()).toEqual([expect.not.stringMatching(/regressed/)]);
    expect(recorded()).toBe(2);
  });

  test("merged results are judged against the target's tip", async () => {
    const { lab, origin, push, request } = await onGitLab();
    const tip = await push(150);
    const merge = git(origin, "commit-tree", "main^{tree}", "-p", tip, "-p", lab.head, "-m", "merge");
    git(origin, "update-ref", "refs/merge-requests/7/merge", merge);
    const env = { CI_MERGE_REQUEST_TARGET_BRANCH_SHA: tip, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: lab.head };
    const ended = await request(150, env, merge);
    expect(ended.status, ended.stderr).toBe(0);
    expect(lab.said()).toEqual([expect.stringContaining(tip.slice(0, 7))]);
  });

  test("with no token, or one that only reads, the verdict stands", async () => {
    const { lab, request } = await onGitLab();
    expect(await request(300, { GITLAB_TOKEN: "" })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("no token"),
    });
    lab.readOnly = true;
    expect(await request(100)).toMatchObject({ status: 0, stderr: expect.stringContaining("warning") });
    expect(lab.said()).toEqual([]);
  });

  test("a child pipeline of the default branch records, and any other source says that it does not", async () => {
    const { commit, pipeline, recorded } = await onGitLab();
    await pipeline(commit(), 100, { CI_PIPELINE_SOURCE: "parent_pipeline", CI_COMMIT_BRANCH: "main" });
    const { stderr } = await pipeline(commit(), 100, { CI_PIPELINE_SOURCE: "trigger", CI_COMMIT_BRANCH: "main" });
    expect([recorded(), stderr]).toEqual([2, expect.stringContaining("not recorded")]);
  });

  test("the job that init writes races a merge request, with no store", async () => {
    const config = "suites:\n  bench: { command: 'echo name,ms; echo render,$(cat ms)', results: stdout }\n";
    const [lab, cwd] = [await fakeGitLab(), initialised({ "pacegate.yml": config, ms: "100" }, "--gitlab")];
    git(cwd, "add", "-A");
    git(cwd, "commit", "-qm", "Add the gate");
    const { script, artifacts } = parse(readFileSync(join(cwd, ".gitlab-ci.yml"), "utf8")).pacegate;
    async function job(ms: string) {
      git(cwd, "checkout", "-q", "--detach", "main");
      writeFileSync(join(cwd, "ms"), ms);
      git(cwd, "commit", "-qam", "Change it");
      lab.head = git(cwd, "rev-parse", "HEAD");
      const host = { GITLAB_CI: "true", CI_API_V4_URL: lab.api, CI_PROJECT_ID: "42", GITLAB_TOKEN, TMPDIR: scratch() };
      const request = {
        CI_COMMIT_SHA: lab.head,
        CI_MERGE_REQUEST_IID: "7",
        CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
      };
      const child = spawn("sh", ["-ec", script.join("\n")], {
        cwd,
        env: { ...ENV, ...host, ...request },
        stdio: "ignore",
      });
      return (await once(child, "close"))[0];
    }
    expect([await job("130"), lab.said()]).toEqual([1, [expect.stringMatching(/^### ❌.*render.*\+30/s)]]);
    expect(readFileSync(join(cwd, artifacts.reports.junit), "utf8")).toContain("<failure");
    expect([await job("101"), lab.said()]).toEqual([0, [expect.stringMatching(/^### ✅/)]]);
  });

  test("no line of a note is a quick action, and system notes are not listed", async () => {
    const lab = await fakeGitLab();
    const forge = openGitLab({ api: lab.api, project: "42", token: GITLAB_TOKEN });
    await forge.addComment(7, "/merge\ntext\r\n/close\n\r/approve");
    await forge.editComment(7, 1, "a/b\n/merge");
    lab.add("added 1 commit", undefined, true);
    expect(lab.quickActions).toEqual([]);
    expect(await forge.comments(7)).toEqual([{ id: 1, body: "a/b\n\u2060/merge", mine: true }]);
  });
});

test.each([
  ["1.25.4", false],
  ["1.26.0", true],
  ["13.0.2+gitea-1.22.0", false],
])("Gitea %s puts a run's id in its address: %s", async (version, byId) => {
  const api = await serve((_, response) => response.end(JSON.stringify({ version })));
  expect(await addressesRunsById({ api, repository: "a/b", token: "t" })).toBe(byId);
});

describe("Jenkins", () => {
  test("main records, and a change gets JUnit XML and never records, whatever its branch is called", async () => {
    const { commit, job, recorded } = setUp();
    const first = await job(commit(), 100, { BRANCH_NAME: "main" });
    expect([first.status, recorded()], first.stderr).toEqual([0, 1]);
    const change = await job(commit("topic"), 300, { BRANCH_NAME: "main", CHANGE_ID: "7", CHANGE_TARGET: "main" });
    expect([change.status, recorded()], change.stderr).toEqual([1, 1]);
    expect(change.report("xml")).toContain('<failure message="regressed');
  });

  test("a change is judged against the branch that it targets", async () => {
    const { origin, commit, job } = setUp();
    const released = commit();
    await job(released, 100, { GIT_BRANCH: "origin/main" });
    git(origin, "branch", "release");
    await job(commit(), 150, { GIT_BRANCH: "origin/main" });
    const change = await job(commit("topic"), 100, { BRANCH_NAME: "PR-7", CHANGE_ID: "7", CHANGE_TARGET: "release" });
    expect(JSON.parse(change.report("json")).base.commit).toBe(released);
  });
});
