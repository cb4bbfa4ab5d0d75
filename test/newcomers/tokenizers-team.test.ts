// Runs the commands that the manual gives a team that moves from tokenizers' own scripts.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegateAsync } from "../support/cli-async.js";
import { FakeHub } from "../support/fake-hub.js";
import { git, repository } from "../support/git.js";
import { logFixture } from "../support/harness-logs.js";
import { lines } from "../support/results.js";

const bencher = (encode: number) =>
  lines(`test bpe/encode ... bench: ${encode} ns/iter (+/- 1)`, "test bpe/decode ... bench: 500 ns/iter (+/- 1)");

test("the manual's commands show every change, and keep a history on the Hub", async () => {
  const section = /## tokenizers\n.*?\n## /s.exec(readFileSync("docs/guides/moving.md", "utf8"))?.[0] ?? "";
  const [rust = "", python = "", record = "", check = ""] = section.match(/(?<=`pacegate )[^`]+/g) ?? [];
  const pytest = logFixture("pytest-benchmark/two-classes.json");
  const dir = repository({
    "baseline.txt": bencher(1000),
    "output.txt": bencher(1030),
    "python-baseline.json": pytest,
    "python-output.json": pytest,
  });
  const hub = await FakeHub.start();
  async function run(command: string) {
    const result = await pacegateAsync(command.replace(/hf:\S+/, hub.spec).split(" "), dir, hub.env);
    expect(result.status, result.stderr).toBe(0);
    return result.stdout;
  }

  expect(await run(`${rust} --out chart.png --warn 2% --fail-on none`)).toMatch(/Suspect.*\+3\.0%.*bpe\/decode/s);
  expect(readFileSync(join(dir, "chart.png")).toString("latin1", 1, 4)).toBe("PNG");
  expect((await run(python)).match(/^\| .*test_encode/gm)).toHaveLength(2);
  git(dir, "commit", "-q", "--allow-empty", "-m", "main");
  await run(record);
  git(dir, "checkout", "-q", "-b", "change");
  git(dir, "commit", "-q", "--allow-empty", "-m", "change");
  writeFileSync(join(dir, "output.txt"), bencher(1040));
  expect(await run(check)).toMatch(/bpe\/encode.*\+1\.0%/);
});
