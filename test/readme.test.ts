import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegate, ROOT } from "./support/cli.js";

const README = readFileSync(join(ROOT, "README.md"), "utf8");

test("the README's first command prints the README's output, and exits with 0", () => {
  const [, output] = /^```text\n(.*?)^```/ms.exec(README) ?? [];
  const [, args = ""] = /^npm ci && node dist\/cli\.js (.*)$/m.exec(README) ?? [];
  const { status, stdout, stderr } = pacegate(args.split(" "), ROOT);
  expect(stdout).toBe(output);
  expect([status, stderr]).toEqual([0, ""]);
});
