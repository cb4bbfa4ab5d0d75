import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pacegate, ROOT } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const PROBE = "pacegate_probe.py";
const probeIn = (folder: string) => readFileSync(join(folder, PROBE), "utf8");

test("init --probe copies the probe and nothing else", () => {
  const folder = scratch();
  expect(pacegate(["init", "--probe"], folder).status).toBe(0);
  expect([readdirSync(folder), probeIn(folder)]).toEqual([[PROBE], probeIn(join(ROOT, "probe"))]);
});

test("init --probe overwrites nothing", () => {
  const folder = scratch({ [PROBE]: "mine" });
  expect(pacegate(["init", "--probe"], folder)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Skipped"),
  });
  expect(probeIn(folder)).toBe("mine");
});

test("init --probe refuses the flags that it would ignore", () => {
  expect(pacegate(["init", "--probe", "--store", "git:runs"], scratch()).status).toBe(2);
});
