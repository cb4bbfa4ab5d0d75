import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ENV, pacegate, ROOT } from "../support/cli.js";
import { statistics } from "../support/experts.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";
import { job, lockstep } from "../support/traces.js";

const { openProject, render, PacegateError } = createRequire(import.meta.url)(join(ROOT, "dist/index.js"));

const table = (gemm: number, softmax = 200) => `name,ms\ngemm,${gemm}\nsoftmax,${softmax}\n`;
const runOf = (ms: Record<string, number>) => ({
  measurements: Object.entries(ms).map(([benchmark, value]) => ({
    benchmark,
    metric: "time",
    unit: "s",
    better: "lower",
    value: value / 1000,
  })),
});

async function opened(options: object = {}, files: Record<string, string> = {}) {
  const cwd = repository({ "speed.csv": table(100), ...files });
  const config = { suites: { bench: { command: "cat speed.csv", paired: "never" } } };
  const project = await openProject({ cwd, env: ENV, config, ...options });
  const commit = (speed: string) => {
    writeFileSync(join(cwd, "speed.csv"), speed);
    git(cwd, "add", ".");
    git(cwd, "commit", "-q", "--allow-empty", "-m", "change");
    return git(cwd, "rev-parse", "HEAD");
  };
  async function history(...speeds: number[]) {
    for (const [at, ms] of speeds.entries()) {
      commit(table(ms + (at % 3), 200 + (at % 2)));
      await project.record(["speed.csv"]);
    }
  }
  return { cwd, project, commit, history };
}

test("a program records, checks, lists changes and bisects, in a folder that is not the process's", async () => {
  const events = [];
  const { cwd, project, history } = await opened({ onProgress: ({ type }) => events.push(type) });
  await history(...Array(8).fill(100), ...Array(6).fill(150));
  const culprit = git(cwd, "rev-parse", "HEAD~5");
  expect((await project.history()).changes).toMatchObject([{ benchmark: "gemm", commit: culprit }]);
  expect(await project.bisect("HEAD~9", "HEAD")).toMatchObject({ commit: culprit });
  expect(await project.check([runOf({ gemm: 900, softmax: 200 })])).toMatchObject({ exitCode: 1, suite: "bench" });
  expect(await project.run({ check: true })).toMatchObject({ exitCode: 0, judgement: { next: [] } });
  expect(events).toEqual(expect.arrayContaining(["probe", "case-start", "case-end"]));
});

test("benchmarks and git get the given environment, and not the process's", async () => {
  const config = { suites: { bench: { command: 'echo name,ms; echo "a$VITEST,$MS"' } } };
  const { project } = await opened({ config, env: { PATH: process.env.PATH, MS: "7" } });
  expect(process.env.VITEST).toBeTruthy();
  expect((await project.run()).run.measurements).toMatchObject([{ benchmark: "a", value: 0.007 }]);
});

test("a judgement says what to measure next, and that settles it", async () => {
  const { cwd, project, commit, history } = await opened();
  await history(...Array(14).fill(100));
  git(cwd, "checkout", "-q", "-b", "change");
  const [usual, doubtful, slow] = [101, 106, 300].map((gemm) => [runOf({ gemm, softmax: 200 })]);
  expect((await project.check(doubtful)).next).toEqual([{ suite: "bench", measure: "repeat", benchmarks: ["gemm"] }]);
  expect(await project.check(doubtful, { rerun: doubtful })).toMatchObject({ exitCode: 1, next: [] });
  expect(await project.check(doubtful, { rerun: usual })).toMatchObject({ exitCode: 0, next: [] });

  const unrecorded = commit(table(300));
  git(cwd, "branch", "-f", "main");
  commit(table(300));
  expect((await project.check(slow)).next).toEqual([{ suite: "bench", measure: "base", commit: unrecorded }]);
  const spared = await project.check(slow, { baseResults: slow });
  expect(spared).toMatchObject({ exitCode: 0, next: [], comparison: { notices: [{ kind: "slow-on-base" }] } });
});

test("a later measurement replaces only the rows that it holds", async () => {
  const pairs = Array.from({ length: 9 }, (_, at) => [
    [`old/${at}.csv`, `name,ms\ngemm,${100 + at / 10}\n`],
    [`new/${at}.csv`, `name,ms\ngemm,${100.5 - at / 10}\n`],
  ]);
  const files = { ...Object.fromEntries(pairs.flat()), "one.csv": table(130), "both.csv": table(130, 900) };
  const { project } = await opened({}, files);
  const paired = project.with({ settings: { method: "paired" } });
  const later = await paired.compare("old", ["new"]);
  const revised = async (file: string) => project.revise(await project.compare("speed.csv", [file]), later);
  const rows = (softmax: string) => [
    { method: "paired", verdict: "unchanged" },
    { method: "fixed", verdict: softmax },
  ];
  expect(await revised("one.csv")).toMatchObject({
    exitCode: 0,
    comparison: { outcome: "pass", rows: rows("unchanged") },
  });
  expect(await revised("both.csv")).toMatchObject({ exitCode: 1, comparison: { rows: rows("regressed") } });
  expect((await paired.compare("old/[0-1].csv", ["new/[0-1].csv"])).next).toMatchObject([{ measure: "pairs" }]);
});

test("every kind of result can be rendered", async () => {
  const files = {
    ...statistics("experts", { "100_0": [9, 1, 1, 1] }),
    ...job(lockstep([100, 900]), { folder: "traces" }),
  };
  const { project, history } = await opened({}, { ...files, "slow.csv": table(300) });
  await history(100, 100);
  const judgement = await project.compare("speed.csv", ["slow.csv"]);
  for (const format of ["md", "txt", "json", "xml", "html", "svg"])
    expect(await render(judgement, format)).toContain("gemm");
  expect(Buffer.from(await render(judgement, "pdf")).toString("latin1")).toMatch(/^%PDF/);
  for (const format of ["html", "csv", "jsonl"])
    expect(await render(await project.history(), format)).toContain("gemm");
  expect(await render(await project.sideBySide(["speed.csv", "slow.csv"]), "svg")).toContain("slow.csv");
  expect(await render(await project.experts("experts"), "html")).toContain("<svg");
  expect(JSON.parse(await render(await project.ranks(["traces"]), "json"))).toMatchObject({ version: 1, straggler: 1 });
  await expect(render(judgement, "docx")).rejects.toThrow(PacegateError);
});

test("a signal ends a run and keeps the finished cases, and later calls reject", async () => {
  const controller = new AbortController();
  const config = { suites: { bench: { matrix: { wait: [0, 600] }, command: "sleep {wait}; cat speed.csv" } } };
  const onProgress = ({ type, index }) =>
    type === "case-start" && index === 1 && setTimeout(() => controller.abort(), 50);
  const { project } = await opened({ config });
  const stoppable = project.with({ signal: controller.signal, onProgress });
  const { exitCode, run } = await stoppable.run();
  expect([exitCode, run.measurements.length]).toEqual([130, 2]);
  await expect(stoppable.check(["speed.csv"])).rejects.toBe(controller.signal.reason);
});

test("two runs at once in one folder each read their own output", async () => {
  const config = { suites: { bench: { command: 'echo name,ms; echo "a,$MS"; sleep 0.2' } } };
  const { cwd } = await opened();
  const runs = await Promise.all(
    ["10", "50"].map(async (MS) => (await openProject({ cwd, config, env: { ...ENV, MS } })).run()),
  );
  expect(runs.map(({ run }) => run.measurements[0].value)).toEqual([0.01, 0.05]);
});

test.each([
  [{ list: () => Promise.reject(new Error("no route to kv://ada:hunter2@perf")) }, "no route to kv://***@perf"],
  [{ list: async () => ["aa/key"] }, "whole keys"],
  [{ get: async () => new Map() }, "gives none of them"],
])("a plugin's faulty store is never an empty one", async (fault, says) => {
  const held = new Map();
  const store = {
    list: async (folder) => [...held.keys()].filter((key) => key.startsWith(folder)),
    get: async () => held,
    put: async (objects) => objects.forEach((bytes, key) => void held.set(key, bytes)),
  };
  const { cwd, project, history } = await opened({
    settings: { store: "kv://perf" },
    plugins: [{ stores: { kv: () => store } }],
  });
  await history(100);
  git(cwd, "checkout", "-q", "-b", "change");
  Object.assign(store, fault);
  await expect(project.check(["speed.csv"])).rejects.toMatchObject({
    name: "PacegateError",
    message: expect.stringContaining(says),
  });
});

test("a faulty config is refused when the project is opened", async () => {
  await expect(opened({ settings: { window: 0 } })).rejects.toThrow("window must be");
  await expect(opened({ config: { fial: "10%" } })).rejects.toThrow('Did you mean "fail"?');
});

const PLUGIN = `
import { existsSync, readFileSync, writeFileSync } from "node:fs";
writeFileSync(new URL("loaded", import.meta.url), "");
export const formats = [{
  name: "ticks",
  detect: (head) => head.startsWith("TICKS"),
  read: (text) => [{ benchmark: "gemm", value: Number(text.slice(5)), unit: "ms" }],
}];
export const stores = {
  onefile(address) {
    const path = address.slice("onefile:".length);
    const all = () => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});
    return {
      location: address,
      list: async (folder) => Object.keys(all()).filter((key) => key.startsWith(folder)),
      get: async (keys) => new Map(keys.filter((key) => key in all()).map((key) => [key, Buffer.from(all()[key])])),
      put: async (objects) =>
        writeFileSync(path, JSON.stringify({ ...Object.fromEntries([...objects].map(([k, v]) => [k, [...v]])), ...all() })),
      remove: async () => {},
    };
  },
};`;

function withPlugin(plugin = PLUGIN) {
  const config = `plugins: ./perf/plugin.mjs\nstore: onefile:${join(scratch(), "runs.json")}\n`;
  const cwd = repository({
    "pacegate.yml": config,
    "perf/plugin.mjs": plugin,
    "a.txt": "TICKS 100",
    "b.txt": "TICKS 500",
  });
  git(cwd, "add", ".");
  git(cwd, "commit", "-qm", "first");
  return cwd;
}

test("pacegate.yml names a module that brings a format and a store", () => {
  const cwd = withPlugin();
  expect(pacegate(["record", "../a.txt"], join(cwd, "perf")).stdout).toContain("in onefile:");
  git(cwd, "checkout", "-q", "-b", "change");
  const { status, json } = pacegate(["check", "b.txt", "--json"], cwd);
  expect([status, json.rows]).toMatchObject([1, [{ benchmark: "gemm", baseline: 0.1, current: 0.5 }]]);
});

test.each([
  { main: "plugin.mjs" },
  { exports: "./plugin.mjs" },
  { exports: { import: "./plugin.mjs" } },
  { exports: { require: "./plugin.mjs" } },
])("a plugin may be a package whose manifest has %j", (manifest) => {
  const cwd = scratch({
    "pacegate.yml": "plugins: '@acme/ticks'\n",
    "node_modules/@acme/ticks/package.json": JSON.stringify(manifest),
    "node_modules/@acme/ticks/plugin.mjs": PLUGIN,
    "a.txt": "TICKS 100",
    "b.txt": "TICKS 500",
  });
  const { status, json } = pacegate(["compare", "a.txt", "b.txt", "--json"], cwd);
  expect([status, json.rows]).toMatchObject([1, [{ benchmark: "gemm", baseline: 0.1, current: 0.5 }]]);
});

test.each(["ticks", "./ticks.mjs", "fs"])("the plugin %s is not there, and the error names it", (name) => {
  const cwd = scratch({ "pacegate.yml": `plugins: ${name}\n`, "a.txt": "TICKS 100" });
  expect(pacegate(["read", "a.txt"], cwd)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`the plugin "${name}" cannot be loaded`),
  });
});

test("a program brings its own format", async () => {
  const ticks = {
    name: "ticks",
    detect: (head) => head.startsWith("TICKS"),
    read: () => [{ benchmark: "a", value: 5, unit: "ms" }],
  };
  const { project } = await opened({ plugins: [{ formats: [ticks] }] }, { "a.txt": "TICKS" });
  expect((await project.read(["a.txt"])).measurements).toMatchObject([{ benchmark: "a", value: 0.005 }]);
});

test.each([
  ["export const format = {};", "neither `formats` nor `stores`"],
  ["throw new Error('no licence');", "no licence"],
  ["export const stores = { s3() {} };", "is a built-in store"],
])("the plugin %j is refused", (code, says) => {
  expect(pacegate(["read", "a.txt"], withPlugin(code))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(says),
  });
});

test.each(["workflow_run", "issue_comment", "pull_request_target"])(
  "a %s job loads only the base branch's modules",
  (name) => {
    const cwd = withPlugin();
    const env = { GITHUB_EVENT_NAME: name, GITHUB_SHA: git(cwd, "rev-parse", "HEAD") };
    const [plugin, marker] = ["perf/plugin.mjs", "perf/loaded"].map((path) => join(cwd, path));
    const refused = { status: 2, stderr: expect.stringContaining("plugins are not loaded") };
    writeFileSync(plugin, `${readFileSync(plugin)}\n// The pull request's.`);
    expect(pacegate(["read", "a.txt"], cwd, { env })).toMatchObject(refused);
    git(cwd, "commit", "-qam", "the pull request");
    expect(pacegate(["ci", "a.txt"], cwd, { env })).toMatchObject(refused);
    expect(existsSync(marker)).toBe(false);
    git(cwd, "reset", "-q", "--hard", "HEAD~");
    expect([pacegate(["read", "a.txt"], cwd, { env }).status, existsSync(marker)]).toEqual([0, true]);
  },
);
