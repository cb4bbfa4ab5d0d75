import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";

test("a head that hangs is ended by a limit drawn from the base's time, and has failed", () => {
  const dir = repository({ "bench.sh": "echo name,ms; echo parse,1\n" });
  git(dir, "add", ".");
  git(dir, "commit", "-qm", "base");
  writeFileSync(join(dir, "bench.sh"), "sleep 600\n");
  const { status, json } = pacegate(["run", "--against", "main", "--json", "--", "sh", "bench.sh"], dir);
  expect(status).toBe(1);
  expect(json.rows).toContainEqual(
    expect.objectContaining({ verdict: "failed", reason: expect.stringContaining("base") }),
  );
});

test("so is one under a history that asks for no race", () => {
  const dir = repository({ "bench.sh": "echo name,ms; echo parse,1\n" });
  git(dir, "add", ".");
  for (let at = 0; at < 10; at++) {
    git(dir, "commit", "-qm", "base", "--allow-empty");
    pacegate(["run", "--record", "--", "sh", "bench.sh"], dir);
  }
  writeFileSync(join(dir, "bench.sh"), "sleep 600\n");
  const { status, stdout } = pacegate(["run", "--check", "--", "sh", "bench.sh"], dir);
  expect([status, stdout]).toEqual([1, expect.stringContaining("far beyond the base's time")]);
});
