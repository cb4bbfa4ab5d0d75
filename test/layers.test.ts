import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/cli.js";
import { scratch } from "./support/scratch.js";

/** What each folder of src/ may import, beside itself and model. */
const MAY_IMPORT: Record<string, string> = {
  model: "",
  stats: "",
  git: "",
  http: "",
  disk: "",
  config: "",
  diagnose: "stats",
  formats: "stats diagnose disk",
  judge: "stats",
  golden: "formats disk",
  stores: "git http disk",
  history: "stores git formats judge stats",
  measure: "formats judge git config stats",
  reports: "stats",
  page: "reports",
  forges: "http",
};
const FOLDERS = [...Object.keys(MAY_IMPORT), "ci", "cli"];
const PURE = ["model", "stats", "judge"];

function allowed(from: string, to: string): boolean {
  if (from === "cli" || to === from || to === "model") return true;
  return from === "ci" ? to !== "cli" : (MAY_IMPORT[from] ?? "").split(" ").includes(to);
}

function probesIn(from: string) {
  const probe = (name: string, code: string, breach: boolean) => ({ file: `src/${from}/${name}.ts`, code, breach });
  return [
    ...FOLDERS.flatMap((to) => [
      probe(`static-${to}`, `export { x } from "../${to}/x.js";`, !allowed(from, to)),
      probe(`deep/dynamic-${to}`, `await import("../../${to}/deep/x.js");`, !allowed(from, to)),
    ]),
    probe("library", 'export { x } from "../index.js";', from !== "cli"),
    probe("io", 'export { readFile } from "node:fs/promises";', PURE.includes(from)),
  ];
}

test("Biome rejects each import that breaches the layers, and no other", () => {
  const probes = FOLDERS.flatMap(probesIn);
  const cwd = scratch({
    "biome.json": readFileSync(join(ROOT, "biome.json")),
    ".gitignore": "dist\n",
    ...Object.fromEntries(probes.map(({ file, code }) => [file, code])),
  });
  const biome = join(ROOT, "node_modules/@biomejs/biome/bin/biome");
  const args = [biome, "lint", "--reporter=github", "--max-diagnostics=none"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  const rejected = stdout.match(/(?<=^::error title=lint\/style\/noRestrictedImports,file=)[^,]+/gm) ?? [];
  const breaches = probes.filter(({ breach }) => breach).map(({ file }) => file);
  expect(rejected.map((file) => file.slice(file.lastIndexOf("src/"))).sort(), stderr).toEqual(breaches.sort());
  expect(status).toBe(1);
});

test("every folder of src/ has its place in the layers", () => {
  const folders = readdirSync(join(ROOT, "src"), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(FOLDERS).toEqual(expect.arrayContaining(folders.map(({ name }) => name)));
});
