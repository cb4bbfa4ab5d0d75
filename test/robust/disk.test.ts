import { lstatSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pacegate } from "../support/cli.js";
import { git, repository } from "../support/git.js";
import { inShell, snapshot, table } from "./support.js";

/** A golden file and two stores, which hold old.csv. */
function setUp(...stores: string[]): string {
  const cwd = repository({ "old.csv": table(2000), "new.csv": table(2000, 2) });
  git(cwd, "commit", "-q", "--allow-empty", "-m", "first");
  expect(pacegate(["accept", "golden.json", "old.csv"], cwd).status).toBe(0);
  for (const store of stores) expect(pacegate(["record", "old.csv", "--store", store], cwd).status).toBe(0);
  git(cwd, "commit", "-q", "--allow-empty", "-m", "second");
  return cwd;
}

describe("on a full disk", () => {
  test.each([
    "accept golden.json new.csv",
    "accept fresh.json new.csv",
    "record new.csv",
    "compare old.csv old.csv --out report.html",
    "compare old.csv old.csv --out fresh.xml",
    "compare golden.json new.csv --patch report.html",
    "history export --out fresh.csv",
  ])("`%s` exits with 2 and changes no file", (line) => {
    const cwd = setUp(".pacegate");
    writeFileSync(join(cwd, "report.html"), "the last report");
    const before = snapshot(cwd);
    const { status, stderr } = inShell('ulimit -f 4; exec "$@"', line.split(" "), cwd);
    expect(stderr).toMatch(/^error: .*cannot be written/m);
    expect(status).toBe(2);
    expect(snapshot(cwd)).toEqual(before);
  });

  test("a git store stays as it was", () => {
    const cwd = setUp("git:data");
    const tip = git(cwd, "rev-parse", "data");
    expect(inShell('ulimit -f 4; exec "$@"', ["record", "new.csv", "--store", "git:data"], cwd).status).toBe(2);
    expect(git(cwd, "rev-parse", "data")).toBe(tip);
  });

  test.each(["compare old.csv old.csv", "compare old.csv new.csv --json", "--help"])(
    "`%s` exits with 2 if it cannot print",
    (line) => {
      const { status, stderr } = inShell('exec "$@" > /dev/full', line.split(" "), setUp());
      expect(stderr).toMatch(/^(error: .*no space left.*\n)+$/);
      expect(status).toBe(2);
    },
  );
});

test("a report is written through a link", () => {
  const cwd = setUp();
  symlinkSync("target.md", join(cwd, "link.md"));
  for (const current of ["old.csv", "new.csv"]) {
    const { stdout } = pacegate(["compare", "old.csv", current, "--markdown", "--out", "link.md"], cwd);
    expect(readFileSync(join(cwd, "target.md"), "utf8")).toBe(stdout);
    expect(lstatSync(join(cwd, "link.md")).isSymbolicLink()).toBe(true);
  }
});

test("a closed pipe is quiet, and leaves the exit code as it is", () => {
  const cwd = setUp(".pacegate");
  const codes = {
    "compare old.csv new.csv --all": 1,
    "compare old.csv new.csv --json": 1,
    "check new.csv --base HEAD~ --json": 0,
    "read old.csv": 0,
    "history export": 0,
    "history list --json": 0,
    "--help": 0,
  };
  for (const [line, code] of Object.entries(codes)) {
    // The reader is gone before the command starts.
    const { status, stderr } = inShell('exec > >(true); wait $!; exec "$@"', line.split(" "), cwd);
    expect({ line, status }).toEqual({ line, status: code });
    expect(stderr).not.toMatch(/EPIPE|error/i);
  }
});

test("a report keeps the mode of the file that it replaces, and can be written to a pipe", () => {
  const cwd = setUp();
  writeFileSync(join(cwd, "report.md"), "the last report", { mode: 0o440 });
  const args = ["compare", "old.csv", "old.csv", "--markdown", "--out"];
  const { stdout } = pacegate([...args, "report.md"], cwd);
  expect(readFileSync(join(cwd, "report.md"), "utf8")).toBe(stdout);
  expect(lstatSync(join(cwd, "report.md")).mode & 0o777).toBe(0o440);
  const piped = inShell('mkfifo pipe.md; "$@" > /dev/null & cat pipe.md; wait', [...args, "pipe.md"], cwd);
  expect(piped.stdout).toBe(stdout);
});
