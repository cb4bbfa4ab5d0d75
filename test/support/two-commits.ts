// A project whose newest commit is slower, to show whether a race runs each commit's own code.

import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { pacegate } from "./cli.js";
import { git, repository } from "./git.js";
import { scratch } from "./scratch.js";

export const OFFLINE = {
  PIP_NO_INDEX: "1",
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
  // pip reads this one backwards: 0 turns build isolation off, which would otherwise download setuptools.
  PIP_NO_BUILD_ISOLATION: "0",
  UV_OFFLINE: "1",
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
  CARGO_NET_OFFLINE: "true",
  npm_config_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};

/** A file that starts with `#!` is made executable. */
export function writeFiles(dir: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
    if (text.startsWith("#!")) chmodSync(join(dir, name), 0o755);
  }
}

/** `filesFor` gives the files of a commit whose benchmark prints that many milliseconds: first 100, then 200. */
export function twoCommits(filesFor: (ms: number) => Record<string, string>) {
  const [dir, cache] = [repository(), scratch()];
  for (const ms of [100, 200]) {
    writeFiles(dir, filesFor(ms));
    git(dir, "add", ".");
    git(dir, "commit", "-q", "-m", `take ${ms} ms`);
  }
  const call = (args: string[], suite: object, env: object = {}) => {
    writeFileSync(join(dir, "pacegate.yml"), JSON.stringify({ suites: { s: suite } }));
    return pacegate([...args, "--json"], dir, { env: { ...OFFLINE, XDG_CACHE_HOME: cache, ...env } });
  };
  const race = (suite: object, env?: object) => call(["run", "--against", "HEAD^", "--budget", "5m"], suite, env);
  return {
    dir,
    call,
    expectApart(suite: object, env?: object) {
      const { status, json, stderr } = race(suite, env);
      expect([status, json.rows], stderr).toMatchObject([1, [{ verdict: "regressed", baseline: 0.1 }]]);
      expect(json.rows[0].change).toBeCloseTo(1);
    },
    expectRefused(suite: object, message: string, env?: object) {
      const { status, stderr } = race(suite, env);
      expect([status, stderr]).toEqual([2, expect.stringContaining("cannot be kept apart")]);
      expect(stderr).toContain(message);
    },
  };
}
