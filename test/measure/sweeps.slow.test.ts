import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { CLI, ENV, pacegate } from "../support/cli.js";
import { git } from "../support/git.js";
import { scratch } from "../support/scratch.js";
import { twoCommits, writeFiles } from "../support/two-commits.js";

const PRINT = "printf 'name,ms\\nop,%s\\n' {users}";
const serving = (command: string) => ({ command: `${command}; echo up; exec sleep 60`, ready: "up" });

/** A sweep whose commands note what they do in the file `$SEEN`. */
function sweep(suite: object, files = {}) {
  const { dir, call } = twoCommits((ms) => ({ code: String(ms), ...files }));
  const SEEN = join(scratch({ seen: "" }), "seen");
  const whole = { matrix: { users: [1, 2, 3] }, command: PRINT, ...suite };
  const seen = () => {
    const lines = readFileSync(SEEN, "utf8").split("\n").filter(Boolean);
    writeFileSync(SEEN, "");
    return lines;
  };
  return { dir, SEEN, seen, run: (args: string[] = [], env = {}) => call(["run", ...args], whole, { SEEN, ...env }) };
}

describe("a server", () => {
  const matrix = { users: [1, 2], tp: [4, 8] };

  test("starts once for the cases that differ only in the client, which keep their order in the results", () => {
    const server = serving("echo start {tp} $(env | grep -ci ^pacegate_users) >> $SEEN");
    const { run, seen } = sweep({ matrix, server, command: `echo {users} {tp} >> $SEEN; ${PRINT}` });
    expect(run().json.measurements.map(({ params }) => params.users + params.tp)).toEqual(["14", "18", "24", "28"]);
    expect(seen()).toEqual(["start 4 0", "1 4", "2 4", "start 8 0", "1 8", "2 8"]);
  });

  test.each([
    ["its script reads the variable", { server: serving("sh serve.sh") }],
    ["a script that its script runs reads it", { server: serving("sh bin/outer.sh") }],
    ["a file given as --flag=FILE names it", { server: serving("echo x --config=serve.sh >> $SEEN") }],
    ["nothing names the parameter", { server: serving("echo x >> $SEEN"), command: "true" }],
    ["`env` names it", { server: serving("echo x >> $SEEN"), env: { N: "{users}" } }],
    ["told to", { server: { ...serving("echo x >> $SEEN"), restart: true } }],
  ])("starts for each case when %s", (_, suite) => {
    const { run, seen } = sweep(suite, {
      "serve.sh": "echo $PACEGATE_USERS >> $SEEN",
      "bin/outer.sh": 'sh "$(dirname $0)/inner.sh"',
      "bin/inner.sh": "sh serve.sh",
    });
    expect([run().status, seen().length]).toEqual([0, 3]);
  });

  test("that dies fails the one case, and is started again", () => {
    const command = `if [ {users} = 2 ]; then kill -9 $(tail -1 $SEEN); sleep 0.5; fi; ${PRINT}`;
    const { run, seen } = sweep({ server: serving("echo $$ >> $SEEN"), command });
    expect(run().json.measurements.map(({ value, failure }) => failure ?? value)).toEqual([
      0.001,
      expect.stringMatching(/^the server was killed by SIGKILL during the case/),
      0.003,
    ]);
    expect(seen()).toHaveLength(2);
  });

  test("that will not start is tried once", () => {
    const { run, seen } = sweep({ server: serving("echo x >> $SEEN; exit 1") });
    expect([run().json.measurements.filter(({ failure }) => failure).length, seen().length]).toEqual([3, 1]);
  });

  test("of one side of a race is gone before the other's starts", () => {
    const server = serving('if kill -0 "$(tail -1 $SEEN)"; then exit 1; fi; echo $$ >> $SEEN; cp code $SEEN.served');
    const command = "printf 'name,ms\\nop{users},%s\\n' $(cat $SEEN.served)";
    const { json } = sweep({ matrix: { users: [1, 2] }, server, command }).run([
      "--against",
      "HEAD^",
      "--budget",
      "5m",
    ]);
    expect(json.rows).toMatchObject([1, 2].map(() => ({ verdict: "regressed", baseline: 0.1 })));
  });
});

describe("--resume", () => {
  const suite = {
    command: `echo {users} >> $SEEN; [ {users} != "$FAILS" ]; ${PRINT} > out{users}.csv`,
    results: "out{users}.csv",
  };
  const failing = { ...suite, command: suite.command.replace('"$FAILS"', '"$(printenv FAILS)"') };

  test("goes on after an interruption, and records the whole sweep", async () => {
    const command = `echo {users} >> $SEEN; if [ {users} = 2 ] && [ ! -e $SEEN.stuck ]; then touch $SEEN.stuck; sleep 60; fi; ${PRINT}`;
    const { dir, run, seen, SEEN } = sweep({ command });
    run(["--list"]);
    const child = spawn(process.execPath, [CLI, "run"], { cwd: dir, env: { ...ENV, SEEN } });
    let stderr = "";
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    await vi.waitUntil(() => existsSync(`${SEEN}.stuck`), 20_000);
    child.kill("SIGINT");
    await once(child, "close");
    expect([seen(), stderr]).toEqual([["1", "2"], expect.stringContaining("--resume would keep 1 case.")]);
    const resumed = run(["--resume", "--record"]);
    expect(resumed.json.warnings).toEqual(["1 of 3 cases came from an earlier run."]);
    expect([seen(), resumed.json.measurements.map(({ value }) => value)]).toEqual([
      ["2", "3"],
      [0.001, 0.002, 0.003],
    ]);
    expect(resumed.stderr).toContain("Recorded 3 measurements");
  });

  test("measures a failed case again, and one whose checkpoint is damaged", () => {
    const { run, seen, dir } = sweep(failing);
    expect([run([], { FAILS: "2" }).status, seen().length]).toEqual([1, 3]);
    const { json } = run(["--resume"]);
    expect([seen(), json.warnings]).toEqual([["2"], ["2 of 3 cases came from an earlier run."]]);
    for (const file of git(dir, "ls-files", "-oi", "--exclude", ".finished").split("\n"))
      writeFileSync(join(dir, file), "{");
    expect([run(["--resume"]).status, seen().length]).toEqual([0, 3]);
  });

  test.each<[string, (dir: string) => unknown, string[], object]>([
    ["the commit", (dir) => git(dir, "commit", "-q", "--allow-empty", "-m", "next"), [], {}],
    ["the work tree", (dir) => writeFiles(dir, { code: "301" }), [], {}],
    ["the work tree", (dir) => writeFiles(dir, { "new/kernel.py": "" }), [], {}],
    ["the work tree", (dir) => rmSync(join(dir, "code")), [], {}],
    ["the config", () => {}, ["--timeout", "5m"], {}],
    ["the environment", () => {}, [], { VLLM_ATTENTION_BACKEND: "other" }],
    ["the environment", () => {}, [], { FAILS: "9" }],
  ])("keeps nothing once %s has changed (%#)", (what, change, flags, env) => {
    const { run, seen, dir } = sweep(suite);
    writeFiles(dir, { code: "300" });
    run();
    change(dir);
    expect(run(["--resume", ...flags], env).json.warnings).toEqual([
      `0 of 3 cases came from an earlier run: ${what} changed since then.`,
    ]);
    expect(seen()).toHaveLength(6);
  });

  test("keeps nothing once a variable that a script reads has changed", () => {
    const { run } = sweep({ command: "sh bench.sh {users}" }, { "bench.sh": "echo name,ms; echo op,$DELAY" });
    run([], { DELAY: "1" });
    expect(run(["--resume"], { DELAY: "1", JOB: "2" }).json.warnings[0]).toMatch(/^3 of 3/);
    expect(run(["--resume"], { DELAY: "10" }).json.measurements.map(({ value }) => value)).toEqual([0.01, 0.01, 0.01]);
  });

  test.each(["./built", "built"])("keeps nothing once %s, which git does not track, was built again", (command) => {
    const { run, dir } = sweep({ command: `${command} {users}` }, { ".gitignore": "built" });
    const bin = command === "built" ? scratch() : dir;
    const env = { PATH: `${bin}:${process.env.PATH}` };
    const build = (ms: number) =>
      writeFileSync(join(bin, "built"), `#!/bin/sh\necho name,ms; echo op,${ms}`, { mode: 0o755 });
    build(1);
    run([], env);
    expect(run(["--resume"], env).json.warnings[0]).toMatch(/^3 of 3/);
    build(10);
    expect(run(["--resume"], env).json.warnings).toEqual([
      "0 of 3 cases came from an earlier run: a program changed since then.",
    ]);
  });

  test("does not keep a case during which the code was edited", () => {
    const { run, seen, dir } = sweep({ command: `echo {users} >> $SEEN; echo edited > code; ${PRINT}` });
    run(["--case", "users=1"]);
    git(dir, "checkout", "code");
    run(["--case", "users=1", "--resume"]);
    expect(seen()).toEqual(["1", "1"]);
  });

  test("is refused outside a repository", () => {
    const { status, stderr } = pacegate(["run", "--resume", "--", "true"], scratch());
    expect([status, stderr]).toEqual([2, expect.stringContaining("--resume needs a git repository")]);
  });
});
