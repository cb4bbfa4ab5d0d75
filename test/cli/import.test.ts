import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bench, dataJs, storedRun } from "../support/action-history.js";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";

const jmhRun = (id?: string) =>
  storedRun("jmh", [bench("a.B.rate", 2, "ops/ms", "threads: 1"), bench("a.B.time", 500, "us/op", "threads: 1")], id);

function jmhOutput(time: number): string {
  return JSON.stringify([
    { benchmark: "a.B.rate", mode: "thrpt", threads: 1, primaryMetric: { score: 2, scoreUnit: "ops/ms" } },
    { benchmark: "a.B.time", mode: "avgt", threads: 1, primaryMetric: { score: time, scoreUnit: "us/op" } },
  ]);
}

function commit(folder: string): string {
  git(folder, "commit", "-q", "--allow-empty", "-m", "change");
  return git(folder, "rev-parse", "HEAD");
}

test.each(["runs", "git:gh-pages"])("an import into %s is the baseline of a check; twice is once", (store) => {
  const folder = repository({ "same.json": jmhOutput(500), "slow.json": jmhOutput(5000) });
  git(folder, "remote", "add", "origin", repository());
  const commits = [commit(folder), commit(folder), commit(folder)];
  writeFileSync(join(folder, "data.js"), dataJs({ Benchmark: commits.map(jmhRun) }));
  const importing = () => pacegate(["import", "data.js", "--store", store, "--json"], folder).json;
  expect(importing()).toMatchObject({ added: 3, known: 0, entries: [{ suite: "default", runs: 3 }] });
  expect(importing()).toMatchObject({ added: 0, known: 3 });

  git(folder, "checkout", "-q", "-b", "feature");
  commit(folder);
  const check = (file: string) => pacegate(["check", file, "--store", store, "--base", "main", "--json"], folder);
  expect(check("same.json").json.rows).toMatchObject([{ verdict: "unchanged" }, { verdict: "unchanged" }]);
  expect(check("slow.json").status).toBe(1);
});

test("several entries become suites, unless one is chosen", () => {
  const folder = repository();
  const input = dataJs({ "Java Benchmark": [jmhRun()], Other: [jmhRun()] });
  const importing = (...flags: string[]) => pacegate(["import", "-", ...flags], folder, { input });
  expect(importing().stdout).toContain("Pass --suite 'Java Benchmark' to check");
  expect(importing("--suite", "x")).toMatchObject({ status: 2, stderr: expect.stringContaining("Pass --entry") });
  expect(importing("--entry", "Other", "--suite", "x", "--machine", "m", "--json").json).toMatchObject({
    added: 1,
    entries: [{ entry: "Other", suite: "x", machine: "m" }],
  });
});

test("a history without runs is no success", () => {
  const outcome = pacegate(["import", "-"], repository(), { input: dataJs({ Benchmark: [] }) });
  expect(outcome).toMatchObject({ status: 2, stderr: expect.stringContaining("no runs to import") });
});
