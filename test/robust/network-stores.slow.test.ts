// A fault at each request of a store: one that passes changes nothing, and one that lasts is exit 2.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { expect, test } from "vitest";
import { decodeRun } from "../../src/history/codec.js";
import { pacegateAsync } from "../support/cli-async.js";
import { fakeGitHub } from "../support/fake-github.js";
import { awsEnv, fakeS3 } from "../support/fake-s3.js";
import { FaultyNetwork, mendable, type Trial } from "../support/faults.js";
import { git } from "../support/git.js";
import { gitOverHttp } from "../support/git-http.js";
import { project, results } from "../support/project.js";

/** Main has become three times as fast, so the old speed fails only while no run is overlooked. */
function history() {
  const made = project();
  for (const ms of [300, 100, 101]) made.commit(ms);
  made.commit();
  const objects = made.files().map((file) => [relative(made.store, file), readFileSync(file)] as const);
  return { ...made, objects, network: new FaultyNetwork() };
}

type History = ReturnType<typeof history>;
type Ended = Awaited<ReturnType<typeof pacegateAsync>>;

/** True if the command got through. */
function gotThrough({ status, stdout, stderr }: Ended, wanted: number, trial?: Trial): boolean {
  const about = `${JSON.stringify(trial)}\n${stderr}`;
  if (status !== 2 || mendable(trial)) {
    expect.soft(status, about).toBe(wanted);
    return status === wanted;
  }
  expect.soft(stdout + stderr, about).toMatch(/^error: the store /);
  return false;
}

async function sweepCheck({ dir, network, check }: History, store: string, env = {}, usually?: RegExp) {
  const [slow, sound] = [results(300), check(300, "--base", "HEAD~").json];
  const args = ["check", slow, "--json", "--base", "HEAD~", "--store", store];
  await network.sweep(async (trial) => {
    const ended = await pacegateAsync(args, dir, { ...network.env, ...env });
    if (gotThrough(ended, 1, trial)) expect.soft(JSON.parse(ended.stdout), JSON.stringify(trial)).toEqual(sound);
  }, usually);
}

/** `stored` gives each file by its name, and `reset` takes the new run out again. */
async function sweepRecord(
  { dir, network }: History,
  store: string,
  { env = {}, stored, reset }: { env?: object; stored(): Map<string, Buffer>; reset(): void },
) {
  const [args, before] = [["record", results(102), "--store", store], stored()];
  await network.sweep(async (trial) => {
    const done = gotThrough(await pacegateAsync(args, dir, { ...network.env, ...env }), 0, trial);
    const added = [...stored()].filter(([name, bytes]) => !before.get(name)?.equals(bytes));
    expect.soft([...stored().keys()]).toEqual(expect.arrayContaining([...before.keys()]));
    expect.soft(done ? [1] : [0, 1], JSON.stringify(trial)).toContain(added.length);
    for (const [, bytes] of added) expect.soft(decodeRun(bytes).measurements).toMatchObject([{ value: 0.102 }]);
    reset();
  }, /^PUT|receive-pack/);
}

test("S3", async () => {
  const [made, { origin, objects }] = [history(), await fakeS3()];
  const reset = () => {
    objects.clear();
    for (const [key, bytes] of made.objects) objects.set(key, bytes);
  };
  reset();
  const env = awsEnv(await made.network.before(origin));
  await sweepCheck(made, "s3://benchmarks", env, /list-type/);
  await sweepRecord(made, "s3://benchmarks", { env, stored: () => new Map(objects), reset });
}, 900_000);

test("a run that S3 sends in part is not passed over as damaged", async () => {
  const [{ dir, objects, network }, s3] = [history(), await fakeS3()];
  for (const [key, bytes] of objects) s3.objects.set(key, bytes);
  const env = { ...network.env, ...awsEnv(await network.before(s3.origin)) };
  network.arm({ on: /GetObject/, fault: "a cut body of no stated length", lasting: false });
  const ended = await pacegateAsync(["check", results(300), "--base", "HEAD~", "--store", "s3://benchmarks"], dir, env);
  expect(ended).toMatchObject({ status: 1, stderr: expect.not.stringContaining("damaged") });
});

test("git over HTTP", async () => {
  const [made, { origin, address }] = [history(), await gitOverHttp()];
  expect(made.call("history", "copy", `git:data@${origin}`).status).toBe(0);
  const [store, tip] = [`git:data@${await made.network.before(address)}/`, git(origin, "rev-parse", "data")];
  const blob = (path: string) => execFileSync("git", ["cat-file", "blob", `data:${path}`], { cwd: origin });
  const paths = () => git(origin, "ls-tree", "-r", "--name-only", "data").split("\n");
  await sweepCheck(made, store);
  made.network.arm({ on: /info.refs/, fault: "a cut body", lasting: false });
  expect((await pacegateAsync(["history", "--store", store], made.dir, made.network.env)).status).toBe(0);
  await sweepRecord(made, store, {
    stored: () => new Map(paths().map((path) => [path, blob(path)])),
    reset: () => git(origin, "update-ref", "refs/heads/data", tip),
  });
}, 900_000);

test("artifacts", async () => {
  const [made, hub] = [history(), await fakeGitHub()];
  for (const part of [made.objects.slice(0, 1), made.objects.slice(1)])
    hub.addArtifact(hub.addRun().id, "perf", Object.fromEntries(part));
  git(made.dir, "remote", "add", "origin", hub.origin);
  const GITHUB_API_URL = await made.network.before(hub.api);
  await sweepCheck(
    made,
    "artifacts:perf",
    {
      GITHUB_API_URL,
      GITHUB_REPOSITORY: hub.repository,
      GITHUB_TOKEN: hub.token,
    },
    /runs\/|artifacts\?|signature/,
  );
}, 900_000);
