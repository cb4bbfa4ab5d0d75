// Copying a history, and renaming or deleting a suite.

import { copyFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { deleteRuns, renameRuns } from "../../src/history/suites.js";
import type { Store } from "../../src/stores/store.js";
import { openAt } from "../stores/contract.js";
import { pacegate } from "../support/cli.js";
import { git } from "../support/git.js";
import { project, results } from "../support/project.js";
import { scratch } from "../support/scratch.js";

/** The suite "old" has three runs, of which the newest is dropped, and a waiver. "other" has one run. */
function stocked() {
  const made = project();
  const commits = [10, 11, 500].map((ms) => made.commit(ms, "--suite", "old"));
  made.call("history", "drop", "HEAD");
  made.call("history", "waive", commits[1], "--suite", "old", "--reason", "accepted");
  made.record(7, "--suite", "other");
  made.commit();
  return { ...made, commits };
}

const keysIn = async (spec: string) => (await (await openAt({ spec })).list("")).sort();

test.each(["folder", "git"])("a suite in a %s store keeps its baseline, drops and waivers under a new name", (kind) => {
  const { dir, call: inFolder, store, commits } = stocked();
  const remote = scratch();
  git(remote, "init", "-q", "--bare");
  const address = kind === "git" ? `git:data@${remote}` : store;
  inFolder("history", "copy", address);
  const call = (...args: string[]) => pacegate([...args, "--store", address], dir);
  expect(call("history", "rename", "old", "new one").stdout).toMatch(/^Moved 3 runs from the suite "old" to "new one"/);
  const checked = call("check", results(100), "--suite", "new one", "--json");
  expect([checked.status, checked.json.base]).toMatchObject([1, { commit: commits[1], runs: 2 }]);
  expect(call("history", "--json").json.waivers).toMatchObject([{ suite: "new one", reason: "accepted" }]);
  const again = call("record", results(11), "--suite", "new one", "--commit", commits[1]);
  expect(again.stdout).toMatch(/^Already recorded/);

  expect(call("history", "delete", "new one", "--dry-run").stdout).toMatch(/^Would delete 3 runs/);
  expect(call("history", "delete", "new one").stdout).toMatch(/^Deleted 3 runs/);
  expect(call("history", "--json").json).toMatchObject({ stored: [{ suite: "other" }], waivers: [] });
});

test("a suite joins its later runs, but not a suite that ran beside it", () => {
  const { call, record } = stocked();
  expect(call("history", "rename", "old", "other")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("mixed"),
  });
  record(12, "--suite", "new");
  expect(call("history", "rename", "old", "new").status).toBe(0);
  expect(call("history", "--suite", "new", "--json").json.runs).toBe(3);
});

test("--machine leaves the other machines' runs, and the waivers that they need", () => {
  const { call, record } = stocked();
  record(12, "--suite", "old", "--machine", "arm");
  expect(call("history", "delete", "old", "--machine", "default").stdout).toMatch(/^Deleted 3 runs/);
  expect(call("history", "--suite", "old", "--json").json).toMatchObject({ runs: 1, waivers: [{ suite: "old" }] });
});

test("what cannot be done is refused", () => {
  const { dir, call } = stocked();
  const refusals = [
    [call("history", "delete", "olf"), 'has no suite "olf". It holds suite "old"'],
    [call("history", "delete", ""), "is empty"],
    [call("history", "rename", "old", "old"), "already"],
    [pacegate(["history", "rename", "a", "b", "--store", "artifacts:perf"], dir), "artifacts never change"],
    [pacegate(["history", "delete", "a", "--store", "artifacts:perf"], dir), "artifacts never change"],
  ] as const;
  for (const [{ status, stderr }, says] of refusals)
    expect([status, stderr]).toEqual([2, expect.stringContaining(says)]);
});

/** A store that dies after so many changes, and takes the keys of one call in reverse order. */
function mortal(store: Store, life: number): Store {
  const spend = () => {
    if (life-- === 0) throw new Error("died");
  };
  return Object.assign(Object.create(store), {
    async put(objects: Map<string, Uint8Array>) {
      for (const entry of [...objects].reverse()) await store.put(spend() ?? new Map([entry]));
    },
    async remove(keys: string[]) {
      for (const key of keys.toReversed()) await store.remove(spend() ?? [key]);
    },
  });
}

test.each([
  ["rename", (store: Store) => renameRuns(store, { suite: "old" }, "new"), 11],
  ["delete", (store: Store) => deleteRuns(store, { suite: "old" }), 5],
])("a %s that dies at any step restores no dropped run, and a repeat finishes it", async (verb, work, steps) => {
  const { dir, store, commits } = stocked();
  const outcomes: string[][] = [];
  for (let life = 0; life <= steps; life++) {
    const spec = scratch();
    cpSync(store, spec, { recursive: true });
    const dying = work(mortal(await openAt({ spec }), life));
    if (life === steps) await dying;
    else {
      await expect(dying).rejects.toThrow("died");
      const { stored } = pacegate(["history", "--json", "--store", spec], dir).json;
      const kept = (name: string) =>
        stored.flatMap(({ suite, state, commit }) => (suite === name && state === "kept" ? commit : []));
      expect([...kept("old"), ...kept("new")]).not.toContain(commits[2]);
      if (verb === "rename") expect([kept("old"), kept("new")]).toContainEqual(commits.slice(0, 2));
      await work(await openAt({ spec }));
    }
    outcomes.push(await keysIn(spec));
  }
  for (const keys of outcomes) expect(keys).toEqual(outcomes.at(-1));
});

test("a copy is whole, whatever suite the config names, and a run that was stored twice stays dropped", async () => {
  const { call, config, files, store, commits } = stocked();
  const [first = ""] = files().filter((path) => path.includes(commits[0]));
  const twin = first.replace(/-\w+(-\w+\.json\.gz)$/, "-zzzzzzzz$1");
  copyFileSync(first, twin);
  writeFileSync(twin.replace(".json.gz", ".dropped"), "{}");
  config("suite: other");
  const target = scratch();
  expect(call("history", "copy", target).stdout).toMatch(/^Copied 5 runs and 1 waiver/);
  expect(await keysIn(target)).toEqual(await keysIn(store));
});

test("a copy that lacks a damaged run exits with 2, until that run is dropped or recorded again", () => {
  const { call, files, commits } = stocked();
  const target = scratch();
  for (const commit of commits.slice(0, 2))
    writeFileSync(files().find((path) => path.includes(commit) && path.endsWith(".gz")) ?? "", "cut short");
  expect(call("history", "copy", target)).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/^Copied 2 runs/),
    stderr: expect.stringContaining("the copy lacks 2 damaged runs"),
  });
  call("record", results(11), "--suite", "old", "--commit", commits[1]);
  expect(call("history", "copy", target)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("lacks 1 damaged"),
  });
  call("history", "drop", commits[0]);
  expect(call("history", "copy", target)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("left out 1 damaged run that had been dropped"),
  });
});

test("an export has parameters, notes and the environment after the released columns, as text", () => {
  const { commit, call } = project();
  commit();
  const csv = 'batch,constructor,kernel,ms\n1,a,=cmd(),5\n2,,"x,y",6\n';
  call("record", join(scratch({ "r.csv": csv }), "r.csv"), "--note", "kernel", "--env", "gpu=@H100");
  const [header, ...rows] = call("history", "export").stdout.trim().split("\n");
  expect(header).toBe(
    "commit,date,suite,machine,benchmark,metric,value,unit,better,failure,params.batch,params.constructor,notes.kernel,environment.gpu",
  );
  expect(rows.map((row) => row.split(",lower,")[1])).toEqual([",1,a,'=cmd(),'@H100", ',2,,"x,y",\'@H100']);
  expect(JSON.parse(call("history", "export", "--format", "jsonl").stdout.split("\n")[0] ?? "")).toMatchObject({
    params: { batch: "1" },
    notes: { kernel: "=cmd()" },
    environment: { gpu: "@H100" },
  });
});
