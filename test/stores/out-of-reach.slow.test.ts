// A race gives the verdict where the store cannot be reached.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegateAsync, pacegateProcess } from "../support/cli-async.js";
import { FakeHub } from "../support/fake-hub.js";
import { awsEnv, fakeS3 } from "../support/fake-s3.js";
import { deadServer } from "../support/server.js";
import { SUITES, speed, story } from "../support/story.js";

const NO_KEYS = { AWS_ACCESS_KEY_ID: "", AWS_SECRET_ACCESS_KEY: "" };
const hubWith = async (HF_TOKEN: string) => ({ ...(await FakeHub.start()).env, HF_TOKEN });
const DATASET = "hf://datasets/team/benchmarks";

const PLACES: Record<string, () => Promise<[store: string, env: Record<string, string>]>> = {
  "S3 with no keys": async () => ["s3://benchmarks", { ...awsEnv((await fakeS3()).origin), ...NO_KEYS }],
  "S3 with no network": async () => ["s3://benchmarks", awsEnv(await deadServer())],
  "the Hub with no token": async () => [DATASET, await hubWith("")],
  "git with no network": async () => [`git:data@${await deadServer()}/data.git`, {}],
};

test.each(Object.entries(PLACES))("%s: the race decides, and without one there is no verdict", async (_, place) => {
  const [{ dir }, [store, env]] = [await story(), await place()];
  writeFileSync(join(dir, "speed.csv"), speed(130));
  const run = (...flags: string[]) => pacegateProcess(["run", "--check", "--store", store, ...flags], dir, env);
  const { status, stdout } = await run("--json");
  const { rows, warnings } = JSON.parse(stdout);
  expect([status, rows, warnings]).toMatchObject([1, [{ method: "paired" }], [expect.stringContaining(store)]]);
  expect(await run("--paired", "never")).toMatchObject({ status: 2, stderr: expect.stringContaining(store) });
});

test("a refused token, --require-baseline, a base that fails and a plain `check` give no verdict", async () => {
  const { dir } = await story(`store: ${DATASET}\n${SUITES}`);
  const [none, revoked] = [await hubWith(""), await hubWith("revoked")];
  writeFileSync(join(dir, "speed.csv"), speed(101));
  writeFileSync(join(dir, "untracked"), "");
  expect((await pacegateAsync(["run", "--check"], dir, none)).status).toBe(0);
  for (const [args, env] of [
    [["run", "--check"], revoked],
    [["run", "--check", "--require-baseline"], none],
    [["run", "--check", "--setup", "test -f untracked"], none],
    [["check", "speed.csv", "--base", "HEAD"], none],
  ] as const) {
    const { status, stdout, stderr } = await pacegateAsync([...args], dir, env);
    expect([status, stdout + stderr]).toEqual([2, expect.stringContaining("HF_TOKEN")]);
  }
});

test("a fork's jobs, which have no secrets, race", async () => {
  const s = await story(`store: ${DATASET}\n${SUITES}`);
  const env = await hubWith("");
  const play = (ms: number, secondRun = true) =>
    s.play(s.on.pullRequest(s.openPull({ "speed.csv": speed(ms) }, { fork: true })), { env, secondRun });
  expect(await play(100)).toMatchObject({ status: 0, summary: expect.stringContaining("cannot be reached") });
  expect((await play(130)).status).toBe(1);
  expect((await play(100, false)).status).toBe(2);
});
