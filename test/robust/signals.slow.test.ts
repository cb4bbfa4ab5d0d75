import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { pacegate } from "../support/cli.js";
import { project, results } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { serve } from "../support/server.js";
import { story } from "../support/story.js";
import { start, table } from "./support.js";

test.each(["SIGINT", "SIGTERM"] as const)("%s leaves no temporary folder of a git store", async (signal) => {
  const [{ dir, commit }, TMPDIR] = [project(), scratch()];
  commit();
  const silent = await serve(() => child.kill(signal));
  const args = ["record", results(1), "--store", `git:data@${silent}/`];
  const { child, ended } = start(args, dir, { TMPDIR, no_proxy: "127.0.0.1" });
  expect(await ended).toEqual([null, signal]);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test.each([
  ["the artifacts", "SIGINT", [], 0],
  ["a golden file", "SIGTERM", ["speed.csv", "--golden", "speed.csv"], 1],
] as const)("nor that of `ci`, while it fetches %s", async (_, signal, args, folders) => {
  const [s, TMPDIR] = [await story(), scratch()];
  const { sha, env, payload } = s.on.pullRequest(s.openPull());
  const temp = scratch({ "event.json": JSON.stringify(payload) });
  const held: string[] = [];
  const silent = await serve(() => {
    held.push(...readdirSync(TMPDIR));
    child.kill(signal);
  });
  const { child, ended } = start(["ci", ...args, "--no-check"], s.checkout(sha), {
    ...env,
    TMPDIR,
    RUNNER_TEMP: temp,
    GITHUB_EVENT_PATH: join(temp, "event.json"),
    GITHUB_API_URL: silent,
    GITHUB_TOKEN: s.hub.token,
  });
  expect(await ended).toEqual([null, signal]);
  expect([held.length, readdirSync(TMPDIR)]).toEqual([folders, []]);
});

test("nor the copy of standard input", async () => {
  const TMPDIR = scratch();
  const { child, ended } = start(["read", "-"], scratch(), { TMPDIR });
  await vi.waitUntil(() => readdirSync(TMPDIR).length > 0, 60_000);
  child.kill("SIGTERM");
  expect(await ended).toEqual([null, "SIGTERM"]);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

/** Kills the command at its nth change to the disk or call of git, halfway through if that is a write. */
const KILLER = `
const fs = require("node:fs");
let left = Number(process.env.KILL_AT);
const calls = ["writeFileSync", "renameSync", "linkSync", "chmodSync", "rmSync"].map((name) => [fs, name]);
for (const [module, name] of [...calls, [require("node:child_process"), "spawn"]]) {
  const real = module[name];
  module[name] = (...args) => {
    if (--left !== 0) return real(...args);
    if (name === "writeFileSync") real(args[0], args[1].slice(0, args[1].length / 2));
    process.kill(process.pid, "SIGKILL");
  };
}`;

/** Kills it at each step in turn, until it gets through. Returns how often it was killed. */
function killAtEachStep(args: string[], cwd: string, afterKill: () => void): number {
  const TMPDIR = scratch({ "killer.cjs": KILLER });
  for (let kills = 0; ; kills++) {
    const env = { TMPDIR, NODE_OPTIONS: `--require ${join(TMPDIR, "killer.cjs")}`, KILL_AT: kills + 1 };
    const { status, stderr } = pacegate(args, cwd, { env });
    if (status !== null) {
      expect(status, stderr).toBe(0);
      // The run that got through has swept up after those that were killed.
      expect([...readdirSync(TMPDIR), ...readdirSync(cwd)].filter((name) => name.includes("pacegate-"))).toEqual([]);
      return kills;
    }
    afterKill();
  }
}

test.each(["store", "git:data"])("`record --store %s`, killed at any step, stores all or nothing", (store) => {
  const { dir, commit } = project();
  const exported = () => {
    const { status, stdout, stderr } = pacegate(["history", "export", "--store", store], dir);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return stdout;
  };
  commit();
  pacegate(["record", results(1), "--store", store], dir);
  const seen = new Set([exported()]);
  commit();
  expect(killAtEachStep(["record", results(2), "--store", store], dir, () => seen.add(exported()))).toBeGreaterThan(1);
  expect(seen.add(exported()).size).toBe(2);
});

test("`accept`, killed at any step, leaves the old file or the new", () => {
  const cwd = scratch({ "old.csv": table(50), "new.csv": table(50, 2) });
  const golden = () => readFileSync(join(cwd, "golden.json"), "utf8");
  pacegate(["accept", "golden.json", "old.csv"], cwd);
  const before = golden();
  const seen = new Set([before]);
  const kills = killAtEachStep(["accept", "golden.json", "new.csv"], cwd, () => {
    seen.add(golden());
    writeFileSync(join(cwd, "golden.json"), before);
  });
  expect(kills).toBeGreaterThan(1);
  expect(seen.add(golden()).size).toBe(2);
});
