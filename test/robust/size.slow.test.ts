import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";
import { capped, table } from "./support.js";

const many = (count: number, entry: (at: number) => string, from = 0) =>
  Array.from({ length: count }, (_, at) => entry(from + at)).join("");

// A million measurements do not fit in these heaps.
test.each([
  ["rows", 64, () => table(1_000_001)],
  ["cells", 64, () => `name,a_ms,b_ms,c_ms\n${many(333_334, (at) => `k${at},1,2,3\n`)}`],
  ["entries of JSON", 192, () => `[${many(1_000_000, (at) => `{"name":"k${at}","unit":"s","value":1},`)}{"name":"z"}]`],
])("more than a million %s are refused before they are measured", (_, megabytes, input) => {
  const { status, stderr } = capped(["read", "input"], scratch({ input: input() }), megabytes);
  expect(stderr).toContain("more than 1,000,000 measurements");
  expect(status).toBe(2);
});

test("shards that pass the limit together are refused before the next is read", () => {
  const shard = (from: number) => `name,a_ms,b_ms,c_ms\n${many(170_000, (at) => `k${at},1,2,3\n`, from)}`;
  const cwd = scratch({ "1.csv": shard(0), "2.csv": shard(170_000), "3.csv": 'name,ms\n"open,1\n' });
  expect(pacegate(["read", "."], cwd).stderr).toContain("more than 1,000,000 measurements");
});

test("more than a million rows may be samples", () => {
  const input = `name,ms\n${"a,1\nb,2\n".repeat(500_001)}`;
  expect(capped(["compare", "input", "input", "--json"], scratch({ input }), 128).json.rows).toHaveLength(2);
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
