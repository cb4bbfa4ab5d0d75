import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** No CI host's variables to steer the command, and no git identity, as on a fresh runner. */
export const ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(CI$|CI_|GITHUB_|GIT_|AWS_|HF_|NODE_EXTRA)/.test(name)),
  ),
  GIT_CONFIG_GLOBAL: "/dev/null",
  AWS_EC2_METADATA_DISABLED: "true",
};

/** Runs the built command, and holds it to printing no stack trace. */
export function pacegate(args: string[], cwd: string, { input = "" as string | Uint8Array, env = {} } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    cwd,
    input,
    env: { ...ENV, ...env },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  expect(stderr).not.toMatch(/^\s+at .*:\d+/m);
  return {
    status,
    stdout,
    stderr,
    get json() {
      expect(stdout, stderr).toMatch(/^\{/);
      return JSON.parse(stdout);
    },
  };
}
