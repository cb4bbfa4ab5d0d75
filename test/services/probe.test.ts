import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ENV, ROOT } from "../support/cli.js";
import { program } from "../support/programs.js";

test("the probe passes its own tests", { timeout: 180_000 }, async () => {
  const { stdout } = await promisify(execFile)(program("pytest"), ["-q", "probe"], { cwd: ROOT, env: ENV }).catch(
    (failed: { stdout: string }) => failed,
  );
  expect(stdout).toMatch(/^\d+ passed/m);
});
