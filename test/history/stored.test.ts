import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { git } from "../support/git.js";
import { project, results } from "../support/project.js";
import { times } from "../support/random.js";
import { measurement } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const textOf = (file: string) => gunzipSync(readFileSync(file)).toString();
const rewrite = (file: string, from: string, to: string) =>
  writeFileSync(file, gzipSync(textOf(file).replace(from, to)));
const json = (document: object) => join(scratch({ "run.json": JSON.stringify(document) }), "run.json");

describe("a stored run", () => {
  test("is written once, whatever the order of its rows", () => {
    const { commit, record, files } = project();
    commit({ a: 1, b: 2 });
    expect(record({ b: 2, a: 1 }).stdout).toMatch(/^Already recorded/);
    expect(files()).toHaveLength(1);
  });

  test("keeps 32 quantiles and the count, and no token", () => {
    const { commit, call, files } = project();
    const token = `hf_${"a1".repeat(15)}`;
    commit();
    const file = json({
      measurements: [measurement(500, { samples: times(1000, (at) => at + 1), notes: { command: `run ${token}` } })],
    });
    call("record", file, "--env", `runner=${token}`);
    const text = textOf(files()[0]);
    const { samples, sampleCount } = JSON.parse(text).run.measurements;
    expect([samples[0].length, samples[0][0], samples[0][31], sampleCount[0]]).toEqual([32, 1, 1000, 1000]);
    expect(text).not.toContain(token);
  });

  test("in the default store does not show in git status", () => {
    const { dir, commit } = project();
    commit();
    expect(pacegate(["record", results(40)], dir).status).toBe(0);
    expect(git(dir, "status", "--porcelain")).toBe("");
  });

  test("cannot leave its store through the name of a suite", () => {
    const { commit, files, call } = project();
    commit(40, "--suite", "../..", "--machine", "größe/1");
    expect(files()).toHaveLength(1);
    expect(call("history", "--json").json.stored).toMatchObject([{ suite: "../..", machine: "größe/1" }]);
  });

  test("that was changed is named and passed over, and is mended beside itself", () => {
    const { commit, record, check, files } = project();
    const [sound, hurt] = [commit(40), commit(50)];
    const file = files().find((path) => path.includes(hurt));
    rewrite(file, "0.05", "0.09");
    const damaged = readFileSync(file);
    commit();
    expect(check(40)).toMatchObject({ json: { base: { commit: sound } }, stderr: expect.stringContaining("checksum") });
    record(50, "--commit", hurt);
    expect(check(40)).toMatchObject({ json: { base: { commit: hurt } }, stderr: "" });
    expect(readFileSync(file)).toEqual(damaged);
  });

  test("of a newer version stops reading and writing", () => {
    const { commit, call, check, files } = project();
    commit(40);
    rewrite(files()[0], '"version":1', '"version":2');
    commit();
    for (const run of [check(40), call("record", results(41)), call("history")]) {
      expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("Upgrade pacegate") });
    }
  });

  test("a folder on a disk that is not there cannot be reached", () => {
    const { dir, commit } = project();
    commit();
    expect(pacegate(["check", results(40), "--store", join(dir, "mnt", "perf")], dir).status).toBe(2);
  });

  test("result files that declare shards must all be there", () => {
    const { commit, call } = project();
    commit();
    const shard = (index: number) =>
      json({ shard: { index, count: 3 }, measurements: [measurement(1, { benchmark: `b${index}` })] });
    expect(call("check", shard(1), shard(3))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("shard 2/3"),
    });
    expect(call("check", shard(1), shard(2), shard(3)).status).toBe(0);
  });
});

describe("history", () => {
  test("drops a run from baselines, and restores it", () => {
    const { commit, call, check } = project();
    const [good, bad] = [commit(40), commit(400)];
    commit();
    call("history", "drop", bad.slice(0, 8), "--reason", "throttled");
    expect(check(40).json.base.commit).toBe(good);
    expect(call("history").stdout).toMatch(new RegExp(`${bad.slice(0, 8)}.*dropped`));
    call("history", "restore", "HEAD^");
    expect(check(40).json.base.commit).toBe(bad);
  });

  test("prunes by age, after a dry run that removes nothing, and keeps the newest", () => {
    const { commit, call, files } = project();
    for (const year of [2001, 2002, 2003]) commit(year, "--date", `${year}-01-01`);
    expect(call("history", "prune", "--older-than", "1y", "--dry-run").stdout).toMatch(/^Would remove 2 runs/);
    expect(files()).toHaveLength(3);
    expect(call("history", "prune", "--older-than", "6m").status).toBe(2);
    call("history", "prune", "--older-than", "1y");
    expect(call("history", "--json").json.stored).toMatchObject([{ date: "2003-01-01T00:00:00.000Z" }]);
  });

  test("never prunes the base branch's newest run for a branch's", () => {
    const { dir, commit, call, check } = project();
    const tip = commit(40, "--date", "2001-01-01");
    git(dir, "checkout", "-q", "-b", "feature");
    commit(96);
    call("history", "prune", "--older-than", "1y");
    expect(check(96).json.base.commit).toBe(tip);
  });

  test("copies a store, drop marks included", () => {
    const { dir, commit, call } = project();
    commit(40);
    call("history", "drop", commit(50));
    const target = scratch();
    expect(call("history", "copy", target).stdout).toMatch(/^Copied 2 runs/);
    expect(call("history", "copy", target).stdout).toMatch(/^Copied 0 runs/);
    expect(pacegate(["history", "--json", "--store", target], dir).stdout).toBe(call("history", "--json").stdout);
  });

  test("shows a benchmark in the branch's order, without other branches", () => {
    const { dir, commit, call } = project();
    commit(10, "--date", "2020-01-02");
    commit(20, "--date", "2020-01-01");
    git(dir, "checkout", "-q", "-b", "feature");
    commit(99);
    expect(call("history", "show", "rend", "--json").json.series[0].points.map(({ value }) => value)).toEqual([
      0.01, 0.02,
    ]);
    expect(call("history", "show", "rendre").stderr).toContain('Did you mean "render"?');
  });

  test("exports names as text", () => {
    const { commit, call } = project();
    commit({ "=1+2": 5 });
    expect(call("history", "export").stdout).toContain(",'=1+2,time,0.005,s,lower,");
    expect(JSON.parse(call("history", "export", "--format", "jsonl").stdout)).toMatchObject({
      benchmark: "=1+2",
      value: 0.005,
    });
  });
});
