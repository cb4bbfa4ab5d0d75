// What would be started on Windows. Nothing here runs on it: a shell script stands in for cmd and for programs.

import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { fileNameFor } from "../../src/disk/paths.js";
import { runProcess } from "../../src/measure/process.js";
import { invocationOf } from "../../src/measure/template.js";
import { PacegateError } from "../../src/model/error.js";
import { scratch } from "../support/scratch.js";

// cross-spawn reads the platform once, when it is loaded.
await vi.hoisted(async () => {
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "win32" });
  await import("cross-spawn");
  Object.defineProperty(process, "platform", { value: platform });
});

afterEach(() => vi.unstubAllEnvs());

/** Runs a command, and returns the folder that is its PATH and the arguments that arrived. */
async function started(command: string[], name: string) {
  const echo = 'printf "%s\\n" "$@"';
  const folder = scratch({ "npm.cmd": "", "node.exe": echo, "cmd.exe": echo });
  for (const program of ["node.exe", "cmd.exe"]) chmodSync(join(folder, program), 0o755);
  vi.stubEnv("PATH", folder);
  vi.stubEnv("PATHEXT", ".exe;.cmd");
  vi.stubEnv("comspec", join(folder, "cmd.exe"));
  const log = join(folder, "log");
  await runProcess(invocationOf(command, { name }, "win32"), { cwd: folder, env: process.env, log });
  return { folder, args: readFileSync(log, "utf8").trimEnd().split("\n") };
}

test("a batch file goes through cmd, and a program does not", async () => {
  const { folder, args } = await started(["npm", "run", "{name}"], "a & b");
  expect(args.slice(-2)).toEqual(["/c", `""${join(folder, "npm.cmd")}" "run" "a & b""`]);
  expect((await started(["node.exe", "{name}"], "50%")).args).toEqual(["50%"]);
});

test("cmd never reads an argument of a batch file as code", async () => {
  const { args } = await started(["npm", "{name}"], '%PATH% !PATH! " & calc');
  expect(args).toContain("/v:off");
  expect(args.at(-1)).toContain(' "%%cd:~,%PATH%%cd:~,% !PATH! "" & calc"');
  await expect(started(["npm", "{name}"], "a\ncalc")).rejects.toThrow(PacegateError);
});

test.each(["aux", "nul.csv", "COM1", "dots.", "a:b"])("the folder for %s has a name that Windows allows", (name) => {
  expect(fileNameFor(name)).not.toMatch(/^(aux|nul|com1)(\.|$)|\.$|:/i);
});
