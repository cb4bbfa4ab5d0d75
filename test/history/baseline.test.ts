import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { git } from "../support/git.js";
import { project, results } from "../support/project.js";
import { scratch } from "../support/scratch.js";

describe("ancestry", () => {
  test("a branch is held against where it left main, and never against itself or a later main", () => {
    const { dir, commit, check, call } = project();
    const measured = commit(40);
    const fork = commit();
    commit(96);
    git(dir, "checkout", "-q", "-b", "feature", fork);
    commit(96);
    commit();
    expect(check(96).json).toMatchObject({ outcome: "fail", base: { commit: measured, distance: 1, runs: 1 } });
    expect(call("check", results(96)).stdout).toContain(`${measured.slice(0, 8)} (1 commit back; 1 run)`);
  });

  test("a base branch may have the remote's name inside its own", () => {
    const { dir, commit, store } = project();
    const measured = commit(40);
    git(dir, "branch", "cross-origin/stable");
    const clone = scratch();
    git(clone, "clone", "-q", dir, ".");
    git(clone, "commit", "-q", "--allow-empty", "-m", "change");
    const { json } = pacegate(
      ["check", results(40), "--store", store, "--base", "cross-origin/stable", "--json"],
      clone,
    );
    expect(json?.base.commit).toBe(measured);
  });

  test("dates play no part", () => {
    const { commit, check } = project();
    commit(10, "--date", "2030-01-01");
    const nearest = commit(40, "--date", "2001-01-01");
    commit();
    expect(check(40).json.base.commit).toBe(nearest);
  });

  test("on main it is the commits before this one, without a merged branch's own runs", () => {
    const { dir, commit, check, record } = project();
    const before = commit(40);
    git(dir, "checkout", "-q", "-b", "feature");
    commit(96);
    git(dir, "checkout", "-q", "main");
    git(dir, "merge", "-q", "--no-ff", "feature", "-m", "merge");
    record(96);
    expect(check(96).json.base).toEqual({ commit: before, distance: 1, runs: 1 });
    expect(check(96, "--base", "HEAD").json.base).toMatchObject({ distance: 0, runs: 2 });
  });

  test("a new branch with no commit of its own is held against main's tip", () => {
    const { dir, commit, check } = project();
    const tip = commit(40);
    git(dir, "checkout", "-q", "-b", "feature");
    expect(check(40).json.base.commit).toBe(tip);
  });

  test("a base that does not exist is an error", () => {
    const { commit, check } = project();
    commit(40);
    expect(check(40, "--base", "mian")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("mian is not a branch"),
    });
  });
});

describe("a one-commit checkout", () => {
  function pushed() {
    const made = project();
    const measured = made.commit(40);
    for (let at = 0; at < 140; at++) made.commit();
    git(made.dir, "checkout", "-q", "-b", "feature");
    made.commit(96);
    made.commit();
    git(made.dir, "checkout", "-q", "main");
    const checkOut = (ref: string) => {
      const clone = scratch();
      git(clone, "init", "-q");
      git(clone, "remote", "add", "origin", pathToFileURL(made.dir).href);
      git(clone, "fetch", "-q", "--depth=1", "origin", ref);
      git(clone, "checkout", "-q", "FETCH_HEAD");
      return clone;
    };
    const check = (clone: string, env = {}) =>
      pacegate(["check", results(96), "--store", made.store, "--json"], clone, { env });
    return { ...made, measured, checkOut, check };
  }

  test("is deepened until the baseline is in reach", () => {
    const { measured, checkOut, check } = pushed();
    expect(check(checkOut("feature")).json.base).toEqual({ commit: measured, distance: 140, runs: 1 });
    expect(check(checkOut("main")).json.base).toEqual({ commit: measured, distance: 140, runs: 1 });
  });

  test("of a pull request's merge commit starts at its first parent", () => {
    const { dir, commit, checkOut, check } = pushed();
    const parent = commit(41);
    git(dir, "checkout", "-q", "--detach");
    git(dir, "merge", "-q", "--no-ff", "feature", "-m", "test merge");
    git(dir, "update-ref", "refs/pull/7/merge", "HEAD");
    git(dir, "checkout", "-q", "main");
    commit(42);
    const { base } = check(checkOut("refs/pull/7/merge"), { GITHUB_REF: "refs/pull/7/merge" }).json;
    expect(base).toEqual({ commit: parent, distance: 0, runs: 2 });
  });

  test("that cannot be deepened is no first run", () => {
    const { checkOut, check } = pushed();
    const clone = checkOut("feature");
    git(clone, "remote", "set-url", "origin", `${clone}/gone`);
    expect(check(clone).status).toBe(2);
  });
});

describe("no baseline", () => {
  test("a first run warns, or with --require-baseline has no verdict", () => {
    const { commit, check } = project();
    commit();
    expect(check(40).json).toMatchObject({ outcome: "warn", base: { commit: null, runs: 0 } });
    expect(check(40, "--require-baseline").status).toBe(2);
  });

  test("a mistyped machine is told what the store holds", () => {
    const { commit, check } = project();
    commit(40, "--machine", "H100 SXM");
    commit();
    const { stderr } = check(40, "--machine", "H100 SMX");
    expect(stderr).toContain(
      'It holds suite "default" on machine "H100 SXM" (1 run). Did you mean the machine "H100 SXM"?',
    );
  });

  test("outside a repository, the error says what to pass, and that works", () => {
    const [cwd, hash] = [scratch(), "a".repeat(40)];
    expect(pacegate(["record", results(40)], cwd)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--commit"),
    });
    expect(pacegate(["check", results(40)], cwd)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--base"),
    });
    pacegate(["record", results(40), "--commit", hash], cwd);
    expect(pacegate(["check", results(96), "--base", hash], cwd).status).toBe(1);
  });
});

describe("what the baseline holds", () => {
  test("a short history fails only at 2x, unless a limit or the fixed method is chosen", () => {
    const { commit, check, call } = project();
    commit(40);
    commit();
    expect(check(60).json.rows[0]).toMatchObject({
      verdict: "suspect",
      reason: expect.stringContaining("being learned"),
    });
    expect(call("check", results(40)).stdout).toContain("Still learning");
    expect([check(81), check(60, "--fail", "20%"), check(60, "--method", "fixed")].map(({ status }) => status)).toEqual(
      [1, 1, 1],
    );
  });

  test("repeats count once, by their median", () => {
    const { commit, record, check } = project();
    commit(10);
    commit(40);
    record(50);
    record(90);
    commit();
    expect(check(30).json.rows[0].baseline).toBeCloseTo(0.05);
  });

  test("removed is relative to the two newest commits, and a series uses whichever runs hold it", () => {
    const { commit, check } = project();
    commit({ old: 1, gap: 2, kept: 3 });
    commit({ kept: 3, cut: 5 });
    commit({ kept: 3, gone: 4 });
    commit();
    const { rows } = check({ gap: 2, kept: 3 }).json;
    expect(rows.map((row) => `${row.benchmark} ${row.verdict}`)).toEqual([
      "gap unchanged",
      "kept unchanged",
      "gone removed",
      "cut removed",
    ]);
  });

  test("renames chain across history", () => {
    const { commit, check, config } = project();
    commit({ first: 10 });
    commit({ second: 30 });
    commit();
    config("rules:\n  - { benchmark: first, rename: second }\n  - { benchmark: second, rename: third }\n");
    expect(check({ third: 20 }).json.rows).toMatchObject([{ baseline: 0.03, verdict: "unchanged" }]);
  });

  test("a declared shard that did not report is exit 2 until it does", () => {
    const { commit, record, check } = project();
    const measured = commit({ a: 1 }, "--shard", "1/2");
    commit();
    expect(check({ a: 1, b: 2 })).toMatchObject({ status: 2, stderr: expect.stringContaining("shard 2/2") });
    expect(check({ a: 1 }, "--shard", "1/2").json.outcome).toBe("pass");
    record({ b: 2 }, "--shard", "2/2", "--commit", measured);
    expect(check({ a: 1, b: 2 }).json.outcome).toBe("pass");
    expect(check({ a: 1 }, "--shard", "2/2").json.rows[1]).toMatchObject({ benchmark: "b", verdict: "removed" });
  });
});

test.each(["history", "calibrate"])("%s warns of a damaged waiver", (command) => {
  const { commit, call, store } = project();
  const file = join(store, "waivers", `${commit(40)}-${"0".repeat(16)}.json`);
  mkdirSync(join(store, "waivers"));
  writeFileSync(file, "{");
  expect(call(command).stderr).toContain("so it waives nothing");
});
