import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { dropMarkerOf, keyOf } from "../../src/history/keys.js";
import { parseArtifactsAddress } from "../../src/model/store-address.js";
import { pacegateAsync } from "../support/cli-async.js";
import { FORK, fakeGitHub } from "../support/fake-github.js";
import { git, repository } from "../support/git.js";
import type { FakeRun } from "../support/github-state.js";
import { results } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { SUITES, speed, story } from "../support/story.js";
import { objects, openAt, texts } from "./contract.js";

const RECORDING = "acme/app/.github/workflows/pacegate-record.yml@refs/heads/main";
const key = (n: number, suite = "bench") =>
  keyOf({ suite, machine: "m", commit: n.toString(16).padStart(40, "0"), time: n, id: "0".repeat(16) });
const holding = (...keys: string[]) => Object.fromEntries(keys.map((name) => [name, "real"]));

function filesIn(folder: string) {
  const names = (readdirSync(folder, { recursive: true }) as string[]).filter((name) => name.includes("."));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

async function setUp() {
  const hub = await fakeGitHub();
  const env = {
    GITHUB_API_URL: hub.api,
    GITHUB_REPOSITORY: hub.repository,
    GITHUB_TOKEN: hub.token,
    GITHUB_WORKFLOW_REF: RECORDING,
  };
  const cwd = scratch();
  const open = (outbox?: string, changed = {}, spec = "artifacts:perf") =>
    openAt({ spec, env: { ...env, ...changed } }, { outbox, cwd });
  return {
    hub,
    env,
    open,
    upload: (files: Record<string, string> | Uint8Array, run: Partial<FakeRun> = {}) =>
      hub.addArtifact(hub.addRun({ head_sha: "0".repeat(40), ...run }).id, "perf", files),
    keys: async () => (await (await open()).list("runs/")).sort(),
  };
}

const FORGERS: Record<string, Partial<FakeRun>> = {
  "a fork's pull request from a branch called main": { event: "pull_request", head_repository: FORK },
  "another head repository": { head_repository: FORK },
  "a comment's run": { event: "issue_comment" },
  "a run that follows another": { event: "workflow_run" },
  "another workflow": { path: ".github/workflows/test.yml" },
  "another branch": { head_branch: "topic" },
};

test.each(Object.entries(FORGERS))("an artifact of %s does not count", async (_, run) => {
  const { upload, open } = await setUp();
  upload(holding(key(1)));
  upload({ [key(1)]: "forged", [key(2)]: "forged" }, run);
  expect(await texts(await open(), [key(1), key(2)])).toEqual(holding(key(1)));
});

test("a flood of forged runs and artifacts hides nothing, and costs few calls", async () => {
  const { hub, upload, keys } = await setUp();
  for (const n of [1, 2, 3, 4]) upload(holding(key(n)));
  for (let n = 0; n < 250; n++) {
    const pull = n % 2 ? { head_repository: FORK } : { head_branch: "topic" };
    upload(holding(key(9)), { event: "pull_request", ...pull }).expired = n < 100;
  }
  expect(await keys()).toEqual([key(2), key(3), key(4)]);
  expect(hub.calls).toHaveLength(10);
});

test("reading takes eight calls, however long the history and however much is asked", async () => {
  const { hub, upload, open } = await setUp();
  for (let n = 1; n <= 150; n++) upload(holding(key(n)), { event: n % 2 ? "schedule" : "workflow_dispatch" });
  const store = await open();
  expect(await texts(store, await store.list("runs/"))).toEqual(holding(key(148), key(149), key(150)));
  expect(await store.list("waivers/")).toEqual([]);
  expect(hub.calls).toHaveLength(8);
  expect(hub.calls.join()).not.toMatch(/branch=|event=/);
});

test("the one-file workflow records too, but its pull requests do not", async () => {
  const [{ upload, keys, open }, path] = [await setUp(), ".github/workflows/pacegate.yml"];
  upload(holding(key(1)));
  upload(holding(key(2)), { path });
  upload(holding(key(3)), { path, event: "pull_request" });
  expect(await keys()).toEqual([key(1), key(2)]);
  const outbox = scratch();
  await (await open(outbox, { GITHUB_WORKFLOW_REF: `acme/app/${path}@refs/heads/main` })).put(objects(holding(key(4))));
  expect(filesIn(outbox)).toEqual(holding(key(1), key(2), key(4)));
});

test("expired artifacts, and runs that uploaded none, are passed over", async () => {
  const { hub, upload, keys } = await setUp();
  expect(await keys()).toEqual([]);
  upload(holding(key(1)));
  upload(holding(key(2))).expired = true;
  const late = upload(holding(key(3)));
  hub.fail({ on: new RegExp(`/${late.id}/zip`), status: 410 });
  hub.addRun({ conclusion: "cancelled" });
  expect(await keys()).toEqual([key(1)]);
});

test("runs that overlap lose nothing, even once their own artifacts are gone", async () => {
  const { hub, upload, open, keys } = await setUp();
  const record = async (n: number) => {
    const outbox = scratch();
    await (await open(outbox)).put(objects(holding(key(n))));
    return filesIn(outbox);
  };
  upload(await record(1));
  for (const files of [await record(2), await record(3)]) upload(files);
  const last = await record(4);
  for (const artifact of hub.artifacts) artifact.expired = true;
  upload(last);
  expect(await keys()).toEqual([1, 2, 3, 4].map((n) => key(n)));
});

test("the window is each line's newest 200 commits, their drop markers, and the waivers", async () => {
  const { upload, open } = await setUp();
  const recent = Array.from({ length: 198 }, (_, n) => key(n + 3));
  const kept = [...recent, key(1, "nightly"), dropMarkerOf({ key: key(3) }), `waivers/${"0".repeat(40)}-1.json`];
  upload(holding(...kept, key(1), key(2), dropMarkerOf({ key: key(1) }), "runs/../../outside.txt"));
  const outbox = scratch();
  // Two steps of one job share the outbox.
  await (await open(outbox)).put(objects({ ...holding(key(201)), [key(3)]: "replaced" }));
  await (await open(outbox)).put(objects(holding(key(202))));
  expect(filesIn(outbox)).toEqual(holding(...kept, key(201), key(202)));
});

test("only the recording workflow on the default branch writes, and nothing removes", async () => {
  const { open } = await setUp();
  const [outbox, run] = [scratch(), objects(holding(key(1)))];
  for (const other of [RECORDING.replace("record", "command"), RECORDING.replace("main", "topic"), ""]) {
    await expect((await open(outbox, { GITHUB_WORKFLOW_REF: other })).put(run)).rejects.toThrow("is written only by");
  }
  await expect((await open(outbox)).remove([key(1)])).rejects.toThrow("cannot remove");
  expect(filesIn(outbox)).toEqual({});
});

test("the spec may name the recording workflow", async () => {
  const { upload, open } = await setUp();
  upload(holding(key(1)), { path: ".github/workflows/bench.yaml" });
  upload(holding(key(2)));
  expect(await (await open(undefined, {}, "artifacts:perf@bench.yaml")).list("runs/")).toEqual([key(1)]);
  expect(parseArtifactsAddress("artifacts:perf@bench.yaml").name).toBe("perf");
  expect(() => parseArtifactsAddress("artifacts:a/b")).toThrow("Write artifacts:NAME");
});

test.each([
  [/\/runs\/\d+$/, 403, "actions: read"],
  [/\/app$/, 404, "GITHUB_REPOSITORY"],
  [/\/artifacts$/, 401, "answered 401"],
  [/\/zip$/, 502, "Try again later"],
])("when %s answers %i, the store is not empty but out of reach", async (on, status, says) => {
  const { hub, upload, keys } = await setUp();
  upload(holding(key(1)));
  hub.fail({ on, status, times: 99 });
  await expect(keys()).rejects.toThrow(says);
});

test("a damaged artifact is named", async () => {
  const { upload, keys } = await setUp();
  const { id } = upload(Buffer.from("no zip"));
  await expect(keys()).rejects.toThrow(`Delete artifact ${id}`);
});

test("`record` refuses the store, and `check` says what it lacks", async () => {
  const { env } = await setUp();
  const dir = repository();
  git(dir, "commit", "-q", "--allow-empty", "-m", "first");
  const args = [results(100), "--store", "artifacts:perf"];
  const recorded = await pacegateAsync(["record", ...args], dir, env);
  expect([recorded.status, recorded.stderr]).toEqual([2, expect.stringContaining("name another --store")]);
  const checked = await pacegateAsync(["check", ...args], dir, { ...env, GITHUB_TOKEN: "" });
  expect([checked.status, checked.stderr]).toEqual([2, expect.stringContaining("needs GITHUB_TOKEN")]);
});

test("main's runs make the baseline, and a pull request is judged against it and uploads no window", async () => {
  const { hub, on, play, commit, openPull } = await story(`store: artifacts:perf\n${SUITES}`);
  await play(on.push());
  const base = commit();
  await play(on.push());
  const judged = await play(on.pullRequest(openPull({ "speed.csv": speed(300) })));
  expect([judged.status, judged.outputs.baseline], judged.stderr).toEqual([1, base]);
  const windows = hub.artifacts.filter(({ name }) => name === "perf");
  expect(windows.map(({ bytes }) => Object.keys(unzipSync(bytes)).length)).toEqual([1, 2]);
});
