// What a history must not pass in silence: missing shards, misspelt names, a rewritten main and renames.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { git } from "../support/git.js";
import { project, results } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { speed, story } from "../support/story.js";

const branch = (dir: string, ...from: string[]) => git(dir, "checkout", "-q", "-b", "feature", ...from);

function change(dir: string, file: string, text = file): string {
  writeFileSync(join(dir, file), text);
  git(dir, "add", file);
  git(dir, "commit", "-q", "-m", `change ${file}`);
  return git(dir, "rev-parse", "HEAD");
}

describe("what is expected", () => {
  function sharded(...seconds: Record<string, number>[]) {
    const made = project();
    for (const second of seconds) {
      made.commit({ a: 1, common: 9 }, "--shard", "1/2");
      made.record({ ...second, common: 9 }, "--shard", "2/2");
    }
    branch(made.dir);
    return made;
  }

  test("a shard of the baseline is due from the branch, and a deleted benchmark only warns", () => {
    const { check, config } = sharded({ b: 2, c: 3 });
    expect(check({ a: 1, common: 9 })).toMatchObject({ status: 2, stderr: expect.stringContaining("shard 2/2") });
    expect(check({ a: 1, b: 2, common: 9 }).json.outcome).toBe("warn");
    expect(check({ a: 1 }, "--partial").json.outcome).toBe("pass");
    expect(check({ a: 1, common: 9 }, "--shard", "1/2").json.outcome).toBe("pass");
    config("rules:\n  - { benchmark: b, rename: x }\n  - { benchmark: c, ignore: true }\n");
    expect(check({ a: 1, x: 2, common: 9 }).json.outcome).toBe("pass");
  });

  test("a shard that was cut short on main still owes its benchmarks", () => {
    const { check } = sharded({ b: 2 }, {});
    expect(check({ a: 1, common: 9 }).status).toBe(2);
    expect(check({ common: 9 }, "--shard", "2/2").json.rows[1]).toMatchObject({ benchmark: "b", verdict: "removed" });
  });

  test("a benchmark that main deleted is expected for one more commit", () => {
    const { commit, check } = project();
    commit({ a: 1, b: 2 });
    commit({ a: 1 });
    const warnings = [expect.stringContaining('lacks "b" too')];
    expect(check({ a: 1 }, "--base", "HEAD").json).toMatchObject({ outcome: "warn", warnings });
    commit({ a: 1 });
    expect(check({ a: 1 }, "--base", "HEAD").json.outcome).toBe("pass");
  });
});

describe("names", () => {
  test("one that differs only in case or separators has no verdict, and a new one warns", () => {
    const { dir, commit, check } = project();
    commit(40, "--suite", "fp8/gemm", "--machine", "h100-sxm");
    branch(dir);
    const on = (suite: string, machine: string) => check(40, "--suite", suite, "--machine", machine);
    expect(on("fp8/gemm", "H100 SXM")).toMatchObject({ status: 2, stderr: expect.stringContaining('"h100-sxm"?') });
    expect(on("FP8.gemm", "h100-sxm").stderr).toContain('Did you mean the suite "fp8/gemm"?');
    const others = [on("fp8_gemm", "h200"), on("fp8/gemm", "h200"), on("fp4/gemm", "h100-sxm")];
    expect(others.map(({ status }) => status)).toEqual([2, 0, 0]);
  });

  test("check and ci refuse what the config does not declare, unless it has a history", () => {
    const { dir, commit, record, call, config } = project();
    config("suites:\n  a: { command: 'true', machine: h100 }\n  b: { command: 'true' }\n");
    commit();
    branch(dir);
    const both = (...flags: string[]) =>
      [["check"], ["ci", "--output", scratch()]].map((command) => call(...command, results(40), ...flags).status);
    expect([both(), both("--suite", "c"), both("--suite", "a", "--machine", "h200")].flat()).toEqual(Array(6).fill(2));
    expect([both("--suite", "a"), both("--suite", "b", "--machine", "h100")].flat()).toEqual([0, 0, 0, 0]);
    record(10);
    expect(both()).toEqual([1, 1]);
  });

  test("a command runs beside declared suites", () => {
    const { dir, store, commit, config } = project();
    config(`store: ${store}\nsuites:\n  a: { command: 'true' }\n  b: { command: 'true' }\n`);
    commit();
    expect(pacegate(["run", "--check", "--", "cat", results(40)], dir).status).toBe(0);
  });
});

describe("a rewritten main", () => {
  /** Three recorded commits, rebased onto a new first one. */
  function rebased() {
    const made = project();
    const root = made.commit();
    const old = ["a", "b", "c"].map((file) => change(made.dir, file));
    for (const commit of old) made.record(40, "--commit", commit);
    git(made.dir, "checkout", "-q", "--detach", root);
    const onto = change(made.dir, "licence");
    git(made.dir, "rebase", "-q", onto, "main");
    return { ...made, old };
  }

  test("has no verdict until its runs and waivers are carried over", () => {
    const { dir, old, call, check } = rebased();
    call("history", "waive", old[2] as string, "--reason", "meant");
    const tip = git(dir, "rev-parse", "HEAD");
    branch(dir);
    expect(check(400)).toMatchObject({ status: 2, stderr: expect.stringContaining("pacegate history carry") });
    expect(call("history", "carry").stdout).toContain("Carried 3 runs");
    expect(call("history", "carry").stdout).toContain("Carried 0 runs");
    expect(check(400).json).toMatchObject({ outcome: "fail", base: { commit: tip, runs: 3 } });
    const { runs, waivers } = call("history", "--json").json;
    expect([runs, waivers.some(({ commit }) => commit === tip)]).toEqual([3, true]);
  });

  test("is seen from a branch of the old main, and after the new one's tip is recorded", () => {
    const { dir, old, record, check } = rebased();
    record(400);
    expect(check(400).status).toBe(2);
    branch(dir, old[2] as string);
    expect(check(400).status).toBe(2);
  });

  test("is matched by its tree after a squash", () => {
    const { dir, commit, record, call, check } = project();
    const root = commit();
    for (const file of ["a", "b"]) record(40, "--commit", change(dir, file));
    git(dir, "branch", "backup");
    git(dir, "reset", "-q", "--soft", root);
    commit();
    branch(dir);
    expect(check(40).status).toBe(2);
    call("history", "carry");
    expect(check(40).json.base.runs).toBe(1);
  });

  test("needs a pair where the old commits are gone", () => {
    const { commit, record, call, check } = project();
    commit();
    record(40, "--commit", "a".repeat(40));
    expect(call("history", "carry")).toMatchObject({ status: 2, stderr: expect.stringContaining("OLD NEW") });
    expect(call("history", "carry", "aaaaaaaa", "main").status).toBe(0);
    expect(check(400, "--base", "HEAD").status).toBe(1);
  });

  test("is not what runs of a later main or of another branch show, fetched or not", () => {
    const { dir, store, commit, check } = project();
    const fork = commit();
    git(dir, "checkout", "-q", "-b", "other");
    commit(40);
    git(dir, "checkout", "-q", "main");
    commit();
    expect(check(40).json.outcome).toBe("warn");
    const clone = scratch();
    git(clone, "clone", "-q", pathToFileURL(dir).href, ".");
    commit(40);
    branch(dir, fork);
    expect(check(40).json.outcome).toBe("warn");
    expect(pacegate(["check", results(40), "--store", store], clone).status).toBe(0);
  });

  test("gets going again in CI, and a pull request gets its race's verdict meanwhile", async () => {
    const { dir, on, play, commit, openPull, recorded } = await story();
    await play(on.push());
    git(dir, "commit", "-q", "--amend", "-m", "rewritten");
    git(dir, "push", "-qf", "origin", "main");
    const pull = openPull({ "speed.csv": speed(500) });
    expect((await play(on.pullRequest(pull))).status).toBe(2);
    const raced = await play(on.pullRequest(pull), { secondRun: true });
    expect(raced).toMatchObject({ status: 1, stderr: expect.stringContaining("history carry") });
    commit();
    expect([(await play(on.push())).status, recorded().length]).toEqual([2, 2]);
    commit();
    expect((await play(on.push())).status).toBe(0);
  });
});

describe("a rename", () => {
  const compare = (before: Record<string, number>, after: Record<string, number>, ...flags: string[]) =>
    pacegate(
      ["compare", results({ kept: 5, ...before }), results({ kept: 5, ...after }), "--json", ...flags],
      scratch(),
    );

  test("that is slower says so, and the rule that it gives has it judged", () => {
    const { json } = compare({ "fib: 15": 10 }, { sequence: 100 }, "--partial");
    expect([json.outcome, json.rows[1].verdict]).toEqual(["warn", "suspect"]);
    const folder = scratch({ "pacegate.yml": `rules:\n  ${/- \{.*/.exec(json.warnings[0])?.[0]}\n` });
    expect(compare({ "fib: 15": 10 }, { sequence: 100 }, "--config", join(folder, "pacegate.yml")).status).toBe(1);
  });

  test("is found among others, and one that is no slower goes unremarked", () => {
    const many = (prefix: string) => Object.fromEntries(Array.from({ length: 300 }, (_, at) => [prefix + at, 1 + at]));
    const suspects = ({ json }) => json.rows.flatMap((row) => (row.reason.includes("renamed") ? row.benchmark : []));
    expect(suspects(compare(many("matmul/"), { ...many("gemm/"), "gemm/7": 80 }))).toEqual(["gemm/7"]);
    const after = { parseJson: 100, lex_tokens: 50, unrelated: 900 };
    expect(suspects(compare({ lex_token: 50, parse_json: 10, x: 1, y: 1 }, after))).toEqual(["parseJson"]);
  });

  test("is not what a new size in a sweep is", () => {
    const sweep = (rows: string) => join(scratch({ "r.csv": `name,tokens,ms\ngemm,1,1\n${rows}\n` }), "r.csv");
    const { json } = pacegate(["compare", sweep("gemm,32,10"), sweep("gemm,64,20"), "--json"], scratch());
    expect(json.warnings).toEqual([]);
  });
});

test("a red verdict says that main may be to blame, until the merge base has a run", () => {
  const { dir, commit, record, check } = project();
  commit(40);
  commit();
  branch(dir);
  const blame = expect.stringContaining("the slowdown may come from main");
  expect([check(400).json.warnings, check(40).json.warnings]).toEqual([[blame], []]);
  record(40);
  expect(check(400).json).toMatchObject({ outcome: "fail", warnings: [] });
});
