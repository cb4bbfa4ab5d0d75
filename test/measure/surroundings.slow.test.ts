// What a benchmark gets from its job, and what it leaves in the checkout.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { CLI, ENV } from "../support/cli.js";
import { git } from "../support/git.js";
import { scratch } from "../support/scratch.js";
import { twoCommits, writeFiles } from "../support/two-commits.js";

const project = () => twoCommits((ms) => ({ "speed.csv": `name,ms\nrender,${ms}\n`, "sub/keep": "" }));
const PRINTS = { command: "cat speed.csv", results: "stdout" };

describe("tokens", () => {
  const names = `GITHUB_TOKEN GH_TOKEN GITEA_TOKEN GITLAB_TOKEN CI_JOB_TOKEN CI_REPOSITORY_URL CI_REGISTRY_PASSWORD
    CI_DEPENDENCY_PROXY_PASSWORD ACTIONS_RUNTIME_TOKEN ACTIONS_ID_TOKEN_REQUEST_TOKEN PACEGATE_INPUTS`;
  const env = {
    ...Object.fromEntries(names.split(/\s+/).map((name) => [name, "the-job's"])),
    HF_TOKEN: "the-user's",
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: "http.https://git.example.test/.extraHeader",
    GIT_CONFIG_VALUE_0: "Authorization: the-job's",
    GIT_CONFIG_KEY_1: "user.name",
    GIT_CONFIG_VALUE_1: "Ada",
  };

  function seenWith(added: object): string {
    const file = join(scratch(), "seen");
    const note = `env >> ${file}; test "$(git config user.name)" = Ada`;
    const server = { command: `${note}; echo up; sleep 60`, ready: "up" };
    const suite = { ...PRINTS, setup: note, teardown: note, server, command: `${note}; cat speed.csv` };
    project().expectApart({ ...suite, env: { GH_TOKEN: "the-suite's" } }, { ...env, ...added });
    return readFileSync(file, "utf8");
  }

  test.each(["GITHUB_ACTIONS", "GITLAB_CI"])("under %s, nothing that either side runs has the job's", (host) => {
    const seen = seenWith({ [host]: "true" });
    expect(seen.match(/^.*=.*the-job's/gm)).toBeNull();
    expect(seen).toContain("HF_TOKEN=the-user's");
    expect(seen).toContain("GH_TOKEN=the-suite's");
  });

  test("outside CI the environment is left alone", () => {
    expect(seenWith({})).toContain("GITHUB_TOKEN=the-job's");
  });
});

describe("a checkout that another user owns", () => {
  const FOREIGN = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1", GIT_CONFIG_NOSYSTEM: "1" };

  test.each(["GITHUB_WORKSPACE", "CI_PROJECT_DIR"])("works in %s, with the user's git config as it was", (name) => {
    const [{ dir, expectApart }, settings] = [project(), "[user]\n\tname = Ada\n"];
    const HOME = scratch({ ".gitconfig": settings });
    const setup = 'git status && test "$(git config user.name)" = Ada';
    expectApart({ ...PRINTS, setup }, { ...FOREIGN, CI: "true", [name]: dir, HOME, GIT_CONFIG_GLOBAL: undefined });
    expect(readFileSync(join(HOME, ".gitconfig"), "utf8")).toBe(settings);
  });

  test("is refused anywhere else", () => {
    const { call, dir } = project();
    for (const env of [{}, { GITHUB_WORKSPACE: scratch() }, { GITHUB_WORKSPACE: join(dir, "sub") }]) {
      const { status, stderr } = call(["run", "--check"], PRINTS, { ...FOREIGN, ...env });
      expect([status, stderr]).toEqual([2, expect.stringMatching(/git refuses this repository.*safe\.directory/s)]);
    }
  });
});

describe("`git status` is as before", () => {
  const OWN = { command: "cp speed.csv pacegate-results.csv", results: "pacegate-results.csv" };
  const untracked = (dir: string) => git(dir, "ls-files", "--others", "--exclude-standard", "-x", "pacegate.yml");
  const IN_FOLDER = {
    cwd: "sub",
    setup: "mkdir -p .pacegate/build && cp ../speed.csv .pacegate/build",
    command:
      "mkdir -p pacegate-results/all && cp .pacegate/build/speed.csv pacegate-results/all && touch pacegate-results/log",
    results: "pacegate-results/all/*.csv",
  };

  test.each([
    ["a plain run", [], { ...OWN, teardown: "test -f pacegate-results.csv" }, 0],
    ["warm-up and repeats", [], { ...OWN, warmup: 1, repeat: 2 }, 0],
    ["a check", ["--check", "--base", "HEAD^"], OWN, 1],
    ["a failure", [], { ...OWN, command: `${OWN.command}; false` }, 1],
    ["a race that builds and writes in folders", ["--against", "HEAD^"], IN_FOLDER, 1],
  ])("after %s", (_, flags, suite, status) => {
    const { dir, call } = project();
    const ended = call(["run", ...flags], suite);
    expect([ended.status, untracked(dir)], ended.stderr).toEqual([status, ""]);
    expect(ended.stderr).not.toContain("tear-down");
    expect(git(dir, "ls-files", "--others", ".pacegate/logs")).toMatch(/results\/pacegate-results.*csv/);
  });

  test("after Ctrl-C", async () => {
    const { dir } = project();
    const suites = { s: { ...OWN, command: `${OWN.command}; sleep 60` } };
    writeFileSync(join(dir, "pacegate.yml"), JSON.stringify({ suites }));
    const child = spawn(process.execPath, [CLI, "run"], { cwd: dir, env: ENV, stdio: "ignore" });
    await vi.waitUntil(() => existsSync(join(dir, OWN.results)), 60_000);
    child.kill("SIGINT");
    expect([(await once(child, "close"))[0], untracked(dir)]).toEqual([130, ""]);
  });

  test("but for the user's own result files", () => {
    const { dir, call } = project();
    writeFiles(dir, { "pacegate-results.csv": "" });
    call(["run"], OWN);
    call(["run"], { command: "cp speed.csv mine.csv", results: "mine.csv" });
    expect(untracked(dir)).toBe("mine.csv\npacegate-results.csv");
  });
});
