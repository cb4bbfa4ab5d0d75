import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { ENV, ROOT } from "./support/cli.js";
import { blocksOf, withoutMeasurements } from "./support/manual.js";
import { scratch } from "./support/scratch.js";

test("the README's first command prints the README's output, exits with 0 and leaves nothing behind", () => {
  const [, script = ""] = /^npm ci && node (\S+)\n$/.exec(blocksOf("README.md", "sh")[0] ?? "") ?? [];
  const home = scratch();
  const env = { ...ENV, HOME: home, TMPDIR: home, XDG_CACHE_HOME: home };
  const { status, stdout, stderr } = spawnSync(process.execPath, [script], { cwd: ROOT, env, encoding: "utf8" });
  expect(withoutMeasurements(stdout), stderr).toBe(withoutMeasurements(blocksOf("README.md", "text")[0] ?? ""));
  expect([status, readdirSync(home)]).toEqual([0, []]);
});
