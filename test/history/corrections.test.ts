// test/promises/v1/corrected holds files that version 0.1.0 misread, and the runs that it stored of them, a suite for each.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ENV, pacegate, ROOT } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { scratch } from "../support/scratch.js";

const FOLDER = join(ROOT, "test/promises/v1/corrected");
const FILES = readdirSync(FOLDER).filter((name) => name.includes(".before."));
const COMMIT =
  "tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\nauthor a <a@example.test> 0 +0000\ncommitter a <a@example.test> 0 +0000\n\nStart\n";

/** A branch of the commit that the runs were stored for. */
function branch() {
  const cwd = repository();
  const start = execFileSync("git", ["hash-object", "-t", "commit", "-w", "--stdin"], { cwd, env: ENV, input: COMMIT });
  git(cwd, "update-ref", "refs/heads/main", String(start).trim());
  git(cwd, "checkout", "-qb", "change");
  git(cwd, "commit", "-qm", "Change", "--allow-empty");
  return cwd;
}

test.each(FILES)("the history of %s carries on", (name) => {
  const cwd = branch();
  const flags = ["--store", join(FOLDER, "store"), "--suite", name.split(".")[0], "--fail", "15%", "--json"];
  const same = pacegate(["check", join(FOLDER, name), ...flags], cwd);
  const judged = same.json.rows.filter(({ verdict }) => verdict !== "ungated" && verdict !== "removed");
  expect([same.status, new Set(judged.map(({ verdict }) => verdict))]).toEqual([0, new Set(["unchanged"])]);
  const slower = readdirSync(FOLDER).find((other) => other === name.replace(".before.", ".slower."));
  if (slower) expect(pacegate(["check", join(FOLDER, slower), ...flags], cwd).status).toBe(1);
});

function compared(header: string, before: string, after: string, ...flags: string[]) {
  const table = (rows: string) => `${header}\n${rows.replaceAll(" ", "\n")}\n`;
  const { json, stderr } = pacegate(
    ["compare", "a.csv", "b.csv", "--json", ...flags],
    scratch({ "a.csv": table(before), "b.csv": table(after) }),
  );
  return { verdicts: json.rows.map(({ verdict }) => verdict).join(" "), stderr };
}

test("a column that no vocabulary knows is found to be measured, when it moves with a slowdown", () => {
  expect(compared("name,spills,time_ms", "a,0,10.5 b,3,20.5", "a,14,99.5 b,3,20.5")).toEqual({
    verdicts: "regressed unchanged",
    stderr: expect.stringContaining("note: [spills]"),
  });
});

test.each([
  ["a known word", "name,batch,time_ms", "a,3,10.5 b,3,20.5", "a,7,99.5 b,3,20.5", []],
  ["round values", "name,fanout,time_ms", "a,64,10.5 b,32,20.5", "a,128,99.5 b,32,20.5", []],
  ["a sweep", "name,fanout,time_ms", "a,3,10.5 a,5,20.5", "a,7,99.5 a,5,20.5", []],
  ["--key", "name,fanout,time_ms", "a,3,10.5 b,5,20.5", "a,7,99.5 b,5,20.5", ["--key", "name,fanout"]],
])("rows that differ in a true parameter are not joined: %s", (_, header, before, after, flags) => {
  expect(compared(header, before, after, ...flags).verdicts).toBe("added unchanged removed");
});
