import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { CLI, ENV, pacegate } from "../support/cli.js";
import { times } from "../support/random.js";
import { lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";

test.each([
  [["--help"], 0, "stdout", /Set up:\n {2}init[\s\S]*Measure and judge:\n {2}run[\s\S]*Exit codes/],
  [["compare", "--help"], 0, "stdout", /--fail-on/],
  [["help", "read"], 0, "stdout", /Formats:[\s\S]*libtest/],
  [["--version"], 0, "stdout", /^\d+\.\d+\.\d+\n$/],
  [[], 2, "stderr", /Usage/],
  [["compre"], 2, "stderr", /Did you mean compare/],
] as const)("%j exits with %d", (args, code, stream, says) => {
  const result = pacegate([...args], scratch());
  expect([result.status, result[stream]]).toEqual([code, expect.stringMatching(says)]);
});

test("a name in an error stays text", () => {
  const name = "a\n::error::\x1b[2J##[error].csv";
  const { stderr } = pacegate(["read", name], scratch({ [name]: "" }));
  expect(stderr).toMatch(/error.*\.csv: /);
  expect(stderr).not.toMatch(/^\s*::|\x1b|##\[/m);
});

const manyRows = (us: number) => lines("token,us", ...times(5000, (token) => `${token},${us}`));

test.each([
  [["compare", "main.csv", "main.csv", "--all"], 0],
  [["compare", "main.csv", "slow.csv", "--json"], 1],
  [["read", "main.csv", "--json"], 0],
])("when the reader of %j closes the pipe, the exit code is still %d", async (args, code) => {
  const cwd = scratch({ "main.csv": manyRows(100), "slow.csv": manyRows(200) });
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: ENV });
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
  expect([status, stderr]).toEqual([code, ""]);
});

test.each([
  [["compare", "main.csv", "main.csv", "empty.csv"], 0],
  [["compare", "main.csv", "empty.csv"], 2],
])("when standard error of %j is closed too, the exit code is still %d", async (args, code) => {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: scratch({ "main.csv": manyRows(100), "empty.csv": "" }),
    env: ENV,
  });
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await once(child, "close")).toEqual([code, null]);
});
