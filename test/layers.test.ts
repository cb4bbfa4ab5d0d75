import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/cli.js";
import { scratch } from "./support/scratch.js";

const own = (name: string) => ({ [name]: readFileSync(join(ROOT, name)) });

function lint(files: Record<string, string>) {
  const cwd = scratch({ ...own("ARCHITECTURE.md"), ...files });
  return spawnSync(process.execPath, [join(ROOT, "scripts/lint-imports.mjs")], { cwd, encoding: "utf8" });
}

const barred = (folder: string, others: string) => others.split(" ").map((other) => [folder, `../${other}/x.js`]);

const BREACHES = [
  ...["cli", "ci", "bot", "init", "action"].flatMap((folder) => barred(folder, "judge history measure stores golden")),
  ...barred("gate", "reports page forges ci cli"),
  ...barred("ci", "formats http bot cli"),
  ...barred("judge", "formats gate"),
  ...barred("model", "stats"),
  ...["model", "stats", "judge"].map((folder) => [folder, "node:fs"]),
  ["cli", "../index.js"],
];

test("each import that breaches the layers is refused, be it static or dynamic", () => {
  const files = BREACHES.flatMap(([folder, name], at) => [
    [`src/${folder}/static-${at}.ts`, `import { x } from "${name}";`],
    [`src/${folder}/deep/dynamic-${at}.ts`, `await import("${name.replace("../", "../../")}");`],
  ]);
  const { status, stderr } = lint(Object.fromEntries(files));
  expect(stderr.match(/^\S+(?=: \w+\/ may not import)/gm)?.sort()).toEqual(files.map(([path]) => path).sort());
  expect(status).toBe(1);
});

test("the layers allow what the table lists", () => {
  const files = { "src/ci/a.ts": 'import "../gate/x.js"; import "../model/x.js"; import "./b.js"; import "node:fs";' };
  expect(lint(files)).toMatchObject({ status: 0, stderr: "" });
});

test.each([
  [{ "src/new/a.ts": "" }, "is not in the table"],
  [{ "src/ci/a.ts": 'import type { B } from "./b.js";', "src/ci/b.ts": 'import "./a.js";' }, "import cycle"],
  [{ "src/ci/a.ts": "export function lonely() {}" }, "nothing uses the export lonely"],
])("%j is refused", (files, says) => {
  expect(lint(files)).toMatchObject({ status: 1, stderr: expect.stringContaining(says) });
});

test("the gate may not read the process", () => {
  const code = "export const here = process.cwd();\n";
  const cwd = scratch({ ...own("biome.json"), ".gitignore": "dist\n", "src/gate/a.ts": code, "src/cli/a.ts": code });
  const biome = join(ROOT, "node_modules/@biomejs/biome/bin/biome");
  const { stdout } = spawnSync(process.execPath, [biome, "lint", "--reporter=github"], { cwd, encoding: "utf8" });
  expect(stdout.match(/noRestrictedGlobals,file=[^,]*/g)).toEqual([expect.stringContaining("src/gate/a.ts")]);
});
