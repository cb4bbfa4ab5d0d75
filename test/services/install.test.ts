// pacegate as a dependency of another project. It is packed from a copy, since packing builds dist/ anew.

import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ENV, ROOT } from "../support/cli.js";
import { git } from "../support/git.js";
import { scratch } from "../support/scratch.js";

const PATIENCE = 600_000;
const TSC = join(ROOT, "node_modules/typescript/bin/tsc");

const PROGRAM = `
import { type Comparison, compare, PacegateError, read, type Run } from "pacegate";

const [baseline, current]: [Run, Run] = [await read(["main.csv"]), await read(["branch.csv"])];
const { outcome, rows }: Comparison = compare({ baseline: [baseline], current: [current], policy: { fail: 0.2 } });
// @ts-expect-error If the types were \`any\`, this would pass.
rows[0].verdict satisfies number;
const refused = await read(["absent.csv"]).catch((error) => error instanceof PacegateError);
console.log(outcome, rows.map((row) => row.verdict).join(), refused);
`;
const PROJECT = {
  "package.json": JSON.stringify({ name: "stranger", private: true, type: "module" }),
  // No @types/node: the library's types must stand alone.
  "tsconfig.json": JSON.stringify({
    compilerOptions: { strict: true, module: "nodenext", target: "es2022", skipLibCheck: false, types: [] },
    files: ["program.ts"],
  }),
  "program.ts": PROGRAM,
  "pacegate.yml": "fail: 20%\n",
  "main.csv": "name,us\nparse,100\nprint,700\n",
  "branch.csv": "name,us\nparse,150\nprint,700\n",
};

/** Under `npm run`, these variables would point npm and Node back at the checkout. A registry may need the machine's certificates. */
const env = Object.fromEntries(
  Object.entries({ ...ENV, NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS }).filter(
    ([name]) => !/^(npm_(package_|lifecycle_|config_local_prefix)|NODE_PATH$)/.test(name),
  ),
);

function run(cwd: string, program: string, ...args: string[]) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(program, args, { cwd, env }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
}

async function succeed(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(cwd, program, ...args);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

const npm = (cwd: string, ...args: string[]) =>
  succeed(cwd, "npm", ...args, "--prefer-offline", "--no-audit", "--no-fund");

let copy: string;

beforeAll(() => {
  copy = mkdtempSync(join(tmpdir(), "pacegate-copy-"));
  const files = git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
  git(copy, "init", "-q", "-b", "main");
  git(copy, "add", ".");
  git(copy, "commit", "-q", "-m", "the work tree");
});
afterAll(() => rmSync(copy, { recursive: true, force: true }));

async function tarball(): Promise<string> {
  await npm(copy, "ci", "--ignore-scripts");
  const folder = scratch();
  const name = (await npm(copy, "pack", "--pack-destination", folder)).trim().split("\n").at(-1);
  return join(folder, String(name));
}

test.each([
  ["the tarball", tarball],
  ["a git URL", async () => `git+${pathToFileURL(copy)}`],
])(
  "installed from %s, the command and the library work",
  async (_, source) => {
    const project = scratch(PROJECT);
    await npm(project, "install", "--save-dev", await source());
    const pacegate = (...args: string[]) => run(project, join(project, "node_modules/.bin/pacegate"), ...args);
    const written = (file: string) => readFileSync(join(project, file), "latin1");

    const compared = await pacegate("compare", "main.csv", "branch.csv", "--out", "r.html", "--out", "r.pdf");
    expect(compared).toMatchObject({ status: 1, stdout: expect.stringContaining("1 regressed, 1 unchanged") });
    expect(written("r.html")).toMatch(/^<!doctype html>.*parse.*<\/html>/is);
    expect(written("r.pdf")).toMatch(/^%PDF-.*DejaVuSans.*%%EOF/s);

    expect(await pacegate("init", "--probe")).toMatchObject({ status: 0 });
    expect(written("pacegate_probe.py")).toBe(readFileSync(join(ROOT, "probe/pacegate_probe.py"), "latin1"));

    await succeed(project, process.execPath, TSC, "-p", ".");
    expect(await succeed(project, process.execPath, "program.js")).toBe("fail regressed,unchanged true\n");

    // The stores' packages are loaded on demand, so nothing above would miss them.
    const { dependencies } = JSON.parse(written("node_modules/pacegate/package.json"));
    const chunks = readdirSync(join(project, "node_modules/pacegate/dist")).filter((file) => file.endsWith(".js"));
    const code = chunks.map((file) => written(`node_modules/pacegate/dist/${file}`).replaceAll("\\\n", "")).join("\n");
    const imported = [...code.matchAll(/\bimport\(\s*"([^".][^"]*)"\s*\)/g)];
    const packages = new Set(imported.map(([, name]) => name).filter((name) => !isBuiltin(name)));
    expect(Object.keys(dependencies)).toEqual(expect.arrayContaining([...packages]));
    const imports = [...packages].map((name) => `await import(${JSON.stringify(name)});`).join("");
    expect(imports).toContain("client-s3");
    await succeed(project, process.execPath, "--input-type=module", "-e", imports);
    expect(JSON.parse(written("node_modules/pacegate/dist/pacegate.schema.json"))).toHaveProperty("properties.fail");
  },
  PATIENCE,
);
