// The artifacts store from a developer's clone.

import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { pacegateAsync } from "../support/cli-async.js";
import { TOKENS } from "../support/fake-github.js";
import { git } from "../support/git.js";
import { results } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { SUITES, speed, story } from "../support/story.js";
import { writeFiles } from "../support/two-commits.js";

const HTTPS = "https://github.com/acme/app.git";

/** `gh` notes its arguments, and prints FAKE_LOGIN. git reaches the local origin in place of `url`. */
async function laptop(url = HTTPS) {
  const [s, bin] = [await story(`store: artifacts:perf\n${SUITES}`), scratch()];
  writeFiles(bin, { gh: `#!/bin/sh\necho "$@" >> "${bin}/asked"\ntest -n "$FAKE_LOGIN" && echo "$FAKE_LOGIN"\n` });
  git(s.dir, "remote", "set-url", "origin", url);
  git(s.dir, "config", `url.${s.origin}.insteadOf`, url);
  const base = { PATH: bin + delimiter + process.env.PATH, GITHUB_API_URL: s.hub.api, GIT_CONFIG_NOSYSTEM: "1" };
  const call = (args: string[], env: object = { GH_TOKEN: TOKENS.personal }) =>
    pacegateAsync(args, s.dir, { ...base, ...env });
  return { ...s, bin, call, history: async () => JSON.parse((await call(["history", "--json"])).stdout) };
}

test.each([
  HTTPS,
  "https://me@github.com/acme/app/",
  "git@github.com:acme/app.git",
  "ssh://git@ssh.github.com:443/acme/app",
  "corp@corp.ghe.com:acme/app.git",
])("the repository comes from the remote %s", async (url) => {
  const { call, hub } = await laptop(url);
  expect((await call(["history"])).status).toBe(0);
  expect(hub.calls[0]).toBe("GET /repos/acme/app");
});

test("an empty store reads as an empty folder does", async () => {
  const [{ call }, folder] = [await laptop(), scratch()];
  for (const args of [["history"], ["calibrate"], ["report", "--out", join(scratch(), "page.html")]]) {
    const inFolder = JSON.stringify(await call([...args, "--store", folder]));
    expect(JSON.stringify(await call(args))).toBe(inFolder.replaceAll(folder, "artifacts:perf"));
  }
});

test("the token comes from gh, or else from git, and is the one for the API's own host", async () => {
  const { call, dir, hub, bin } = await laptop();
  const helper = (token: string) => `!printf 'username=me\\npassword=${token}\\n' #`;
  expect((await call(["history"], { FAKE_LOGIN: TOKENS.personal })).status).toBe(0);
  expect(readFileSync(join(bin, "asked"), "utf8")).toBe(`auth token --hostname ${new URL(hub.api).host}\n`);

  hub.calls.length = 0;
  git(dir, "config", "credential.https://github.com.helper", helper("for-another-host"));
  writeFiles(bin, { dialog: "#!/bin/sh\necho typed\n" });
  const refused = await call(["history"], { GIT_ASKPASS: join(bin, "dialog") });
  expect([refused.status, refused.stderr, hub.calls]).toEqual([2, expect.stringContaining("gh auth login"), []]);

  git(dir, "config", `credential.${hub.api}.helper`, helper(TOKENS.personal));
  expect((await call(["history"], {})).status).toBe(0);
});

test("a remote that is not GitHub's gets no token", async () => {
  const { call, dir, hub } = await laptop();
  git(dir, "remote", "set-url", "origin", `${hub.api}/acme/app.git`);
  const ended = await call(["history"], { GITHUB_API_URL: "", GITHUB_TOKEN: TOKENS.personal });
  expect([ended.status, ended.stderr, hub.calls]).toEqual([2, expect.stringContaining("git remote add"), []]);
});

test.each([
  [{}, "gh auth login"],
  [{ GH_TOKEN: "expired" }, "answered 401"],
])("with %j, `run --check` races and says why", async (env, says) => {
  const { call, dir } = await laptop();
  writeFileSync(join(dir, "speed.csv"), speed(130));
  const { status, stdout } = await call(["run", "--check", "--json"], env);
  const { rows, warnings } = JSON.parse(stdout);
  expect([status, rows, warnings]).toMatchObject([1, [{ method: "paired" }], [expect.stringContaining(says)]]);
});

test("only the workflow records, which is said before anything runs", async () => {
  const { call } = await laptop();
  for (const args of [
    ["record", results(100)],
    ["run", "--record"],
  ]) {
    const { status, stderr } = await call(args, {});
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: .* on the default branch/)]);
  }
});

test("a drop holds for pull requests, stays out of later artifacts, and can be undone", async () => {
  const s = await laptop();
  const good = s.on.push();
  await s.play(good);
  const bad = s.commit({ "speed.csv": speed(110) });
  await s.play(s.on.push());
  expect((await s.call(["history", "drop", bad])).status).toBe(0);
  expect(git(s.origin, "ls-tree", "-r", "--name-only", "pacegate-edits")).toMatch(/^pacegate\/runs\/.*\.dropped$/);
  expect((await s.play(s.on.pullRequest(s.openPull()))).outputs.baseline).toBe(good.sha);

  s.commit();
  await s.play(s.on.push());
  const newest = s.hub.artifacts.findLast(({ name }) => name === "perf");
  expect(Object.keys(unzipSync(newest.bytes)).map((key) => key.slice(-3))).toEqual([".gz", ".gz", ".gz"]);
  expect((await s.history()).runs).toBe(2);
  expect((await s.call(["history", "restore", bad])).status).toBe(0);
  expect((await s.history()).runs).toBe(3);
});

test("a waiver can be given and taken back", async () => {
  const s = await laptop();
  await s.play(s.on.push());
  expect((await s.call(["history", "waive", "HEAD", "--reason", "meant"])).status).toBe(0);
  expect((await s.history()).waivers).toMatchObject([{ reason: "meant" }]);
  expect((await s.call(["history", "unwaive", "HEAD"])).status).toBe(0);
  expect((await s.history()).waivers).toEqual([]);
});

test("a run on the branch of edits does not count, and a branch out of reach is a warning", async () => {
  const s = await laptop();
  await s.play(s.on.push());
  s.commit();
  expect((await s.call(["record", results(1), "--store", "git:pacegate-edits"])).status).toBe(0);
  expect((await s.history()).runs).toBe(1);

  git(s.dir, "config", "--rename-section", `url.${s.origin}`, `url.${s.origin}/gone`);
  expect(await s.call(["history"])).toMatchObject({ status: 0, stderr: expect.stringContaining("count again") });
  expect((await s.call(["history", "drop", "HEAD^"])).status).toBe(2);
});
