// What a process leaves behind when it is killed outright, and what a later run does about it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { CLI, ENV, pacegate } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const TABLE = "name,ms\nparse,100\n";

/** Starts a command that holds a temporary folder while it waits for standard input. */
async function waiting() {
  const TMPDIR = scratch();
  const child = spawn(process.execPath, [CLI, "read", "-"], { cwd: scratch(), env: { ...ENV, TMPDIR } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const name = await vi.waitUntil(() => readdirSync(TMPDIR)[0], 60_000);
  return {
    TMPDIR,
    name,
    kill: () => Promise.all([once(child, "close"), child.kill("SIGKILL")]),
    afterLaterRun() {
      expect(pacegate(["read", "-"], scratch(), { env: { TMPDIR }, input: TABLE }).status).toBe(0);
      return readdirSync(TMPDIR).sort();
    },
  };
}

test("a folder stays while its process lives, and is swept once that was killed", async () => {
  const { name, kill, afterLaterRun } = await waiting();
  expect(afterLaterRun()).toEqual([name]);
  await kill();
  expect(afterLaterRun()).toEqual([]);
});

test("what another host, container or program made stays, as does the target of a link", async () => {
  const { TMPDIR, name, kill, afterLaterRun } = await waiting();
  await kill();
  const others = [name.replace(/-[\da-f]{12}-/, "-0123456789ab-"), `my-${name}`, `${name}.kept`, "pacegate-Ab12Cd"];
  for (const other of others) mkdirSync(join(TMPDIR, other));
  const target = scratch({ "mine.txt": "" });
  symlinkSync(target, join(TMPDIR, name.replace("pacegate-", "pacegate-git-")));
  expect(afterLaterRun()).toEqual(others.sort());
  expect(readdirSync(target)).toEqual(["mine.txt"]);
});

// Only root can give a folder away, and only root could remove another user's.
test.runIf(process.geteuid?.() === 0)("another user's folder stays", async () => {
  const { TMPDIR, name, kill, afterLaterRun } = await waiting();
  await kill();
  chownSync(join(TMPDIR, name), 65534, 65534);
  expect(afterLaterRun()).toEqual([name]);
});

test("a killed process's draft in a folder store goes when a run is next stored beside it", async () => {
  const { name, kill } = await waiting();
  const store = scratch();
  const record = (ms: number) => {
    const args = ["record", "-", "--store", store, "--commit", "ab".repeat(20)];
    const { status, stderr } = pacegate(args, scratch(), {
      env: { TMPDIR: scratch() },
      input: `name,ms\nparse,${ms}\n`,
    });
    expect(status, stderr).toBe(0);
  };
  record(100);
  const draft = join(store, "runs/default/default/ab", `.${name}.tmp`);
  writeFileSync(draft, "half a run");
  record(101);
  expect(existsSync(draft)).toBe(true);
  await kill();
  record(102);
  expect(existsSync(draft)).toBe(false);
});
