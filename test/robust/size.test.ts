import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";
import { capped, table } from "./support.js";

test("more than a million measurements are refused before the rest of a table is parsed", () => {
  const input = table(1_000_001) + "more,1\n".repeat(20_000_000);
  const { status, stderr } = capped(["read", "input"], scratch({ input }), 1024);
  expect(stderr).toContain("more than 1,000,000 measurements");
  expect(status).toBe(2);
});

test.each(["\n", ""])("a patch that changes thousands of rows applies (the file ends in %j)", (end) => {
  const cwd = repository({ "old.csv": table(5000), "new.csv": table(5000, 2) });
  const golden = join(cwd, "golden.json");
  pacegate(["accept", golden, "old.csv"], cwd);
  const before = readFileSync(golden, "utf8").trimEnd() + end;
  writeFileSync(golden, before);
  expect(pacegate(["compare", golden, "new.csv", "--patch", "all.patch"], cwd).status).toBe(1);
  git(cwd, "apply", "all.patch");
  const patched = readFileSync(golden, "utf8");
  writeFileSync(golden, before);
  pacegate(["accept", golden, "new.csv"], cwd);
  expect(patched).toBe(readFileSync(golden, "utf8"));
});
