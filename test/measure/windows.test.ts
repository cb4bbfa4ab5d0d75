// What would be started on Windows. Nothing here runs on it.

import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { fileNameFor } from "../../src/measure/bench.js";
import { invocationOf } from "../../src/measure/template.js";
import { scratch } from "../support/scratch.js";

afterEach(() => vi.unstubAllEnvs());

test("a batch file goes through cmd, and a program does not", () => {
  const folder = scratch({ "npm.cmd": "", "node.exe": "", "node.cmd": "" });
  vi.stubEnv("PATH", folder);
  expect(invocationOf(["npm", "run", "{name}"], { name: "a & b" }, "win32")).toMatchObject({
    args: ["/d", "/v:on", "/s", "/c", `""${join(folder, "npm.cmd")}" "run" "a & b""`],
    verbatim: true,
  });
  expect(invocationOf(["node", "50%"], {}, "win32")).toEqual({ file: "node", args: ["50%"] });
  expect(() => invocationOf(["npm", "{name}"], { name: "%PATH%" }, "win32")).toThrow("batch file");
});

test.each(["aux", "nul.csv", "COM1", "dots.", "a:b"])("the folder for %s has a name that Windows allows", (name) => {
  expect(fileNameFor(name)).not.toMatch(/^(aux|nul|com1)(\.|$)|\.$|:/i);
});
