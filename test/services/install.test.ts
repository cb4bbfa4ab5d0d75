// Each way to install pacegate. It is installed from a copy, since packing builds dist/ anew.

import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ENV, ROOT } from "../support/cli.js";
import { FakeHub } from "../support/fake-hub.js";
import { awsEnv, credentials, fakeS3 } from "../support/fake-s3.js";
import { git } from "../support/git.js";
import { project as repositoryOfCommits, results } from "../support/project.js";
import { scratch } from "../support/scratch.js";

const PATIENCE = 600_000;
const VERSION = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).version;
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

function run(cwd: string, [program = "", ...args]: string[], extra: object = {}) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(program, args, { cwd, env: { ...env, ...extra } }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
}

async function succeed(cwd: string, command: string[], extra?: object): Promise<string> {
  const { status, stdout, stderr } = await run(cwd, command, extra);
  expect(status, stdout + stderr).toBe(0);
  return stdout.trim();
}

const QUIET = ["--prefer-offline", "--no-audit", "--no-fund"];
const npm = (cwd: string, ...args: string[]) => succeed(cwd, ["npm", ...args, ...QUIET]);

let copy: string;
const gitUrl = () => `git+${pathToFileURL(copy)}`;

beforeAll(() => {
  copy = mkdtempSync(join(tmpdir(), "pacegate-copy-"));
  const files = git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
  git(copy, "init", "-q", "-b", "main");
  git(copy, "add", ".");
  git(copy, "commit", "-q", "-m", "the work tree");
});
afterAll(() => rmSync(copy, { recursive: true, force: true }));

/** Uses each part that is loaded on demand or read from a file. */
async function tryCommand(pacegate: string, project = scratch(PROJECT)) {
  const written = (file: string) => readFileSync(join(project, file), "latin1");
  expect(await succeed(project, [pacegate, "--version"])).toBe(VERSION);

  const reports = ["html", "pdf", "png"].flatMap((kind) => ["--out", `r.${kind}`]);
  const compared = await run(project, [pacegate, "compare", "main.csv", "branch.csv", ...reports]);
  expect(compared, compared.stderr).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("1 regressed, 1 unchanged"),
  });
  expect(written("r.html")).toMatch(/^<!doctype html>.*parse.*<\/html>/is);
  expect(written("r.pdf")).toMatch(/^%PDF-.*DejaVuSans.*%%EOF/s);
  expect(written("r.png")).toMatch(/^.PNG.*IEND/s);

  await succeed(project, [pacegate, "init", "--probe"]);
  expect(written("pacegate_probe.py")).toBe(readFileSync(join(ROOT, "probe/pacegate_probe.py"), "latin1"));
}

async function tryStores(pacegate: string) {
  const { dir, commit } = repositoryOfCommits();
  commit();
  const [s3, hub] = [await fakeS3(), await FakeHub.start()];
  // A profile makes the S3 client search for credentials, with code that it loads on demand.
  const keys = `[ci]\naws_access_key_id=${credentials.accessKeyId}\naws_secret_access_key=${credentials.secretAccessKey}\n`;
  const profile = { AWS_PROFILE: "ci", AWS_SHARED_CREDENTIALS_FILE: join(scratch({ keys }), "keys") };
  for (const { spec, env } of [{ spec: "s3://benchmarks/runs", env: { ...awsEnv(s3.origin), ...profile } }, hub]) {
    await succeed(dir, [pacegate, "record", results(123), "--store", spec], env);
    expect(await succeed(dir, [pacegate, "history", "export", "--store", spec], env)).toContain("render");
  }
}

test(
  "the tarball holds all that the command needs, and brings no other package",
  async () => {
    const [prefix, clone] = [scratch(), scratch()];
    cpSync(copy, clone, { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"));
    const [packed] = JSON.parse(await npm(clone, "pack", "--json"));
    expect(packed.filename).toBe(`pacegate-${VERSION}.tgz`);
    // docs/install.md states the size.
    expect(packed.unpackedSize).toBeLessThan(11e6);
    await npm(prefix, "install", "--global", "--prefix", prefix, join(clone, packed.filename));

    const installed = join(prefix, "lib/node_modules/pacegate");
    expect(readdirSync(installed)).not.toContain("node_modules");
    const written = (file: string) => readFileSync(join(installed, "dist", file), "utf8");
    expect(JSON.parse(written("pacegate.schema.json"))).toHaveProperty("properties.fail");
    for (const name of ["@aws-sdk/client-s3", "@resvg/resvg-wasm", "pdfkit", "Bitstream"])
      expect(written("THIRD-PARTY-LICENSES.txt")).toContain(name);
    await tryCommand(join(prefix, "bin/pacegate"));
    await tryStores(join(prefix, "bin/pacegate"));
  },
  PATIENCE,
);

test(
  "a global install from a git URL outlives npm's clone",
  async () => {
    const prefix = scratch();
    await npm(prefix, "install", "--global", "--prefix", prefix, gitUrl());
    expect(realpathSync(join(prefix, "bin/pacegate"))).toBe(join(prefix, "lib/node_modules/pacegate/dist/cli.js"));
    await tryCommand(join(prefix, "bin/pacegate"));
  },
  PATIENCE,
);

test(
  "a project that installs from a git URL gets the command, and the library with its types",
  async () => {
    const project = scratch(PROJECT);
    await npm(project, "install", "--save-dev", "--prefix", project, gitUrl());
    await tryCommand(join(project, "node_modules/.bin/pacegate"), project);
    await succeed(project, [process.execPath, TSC, "-p", "."]);
    expect(await succeed(project, [process.execPath, "program.js"])).toBe("fail regressed,unchanged true");
  },
  PATIENCE,
);

test(
  "npx runs it from a git URL",
  async () => {
    // npx installs into its cache. This one is thrown away, but shares the packages that were already fetched.
    const [project, cache] = [scratch(PROJECT), scratch()];
    const fetched = join(await npm(project, "config", "get", "cache"), "_cacache");
    mkdirSync(fetched, { recursive: true });
    symlinkSync(fetched, join(cache, "_cacache"));
    const npx = ["npx", "--yes", "--cache", cache, ...QUIET, gitUrl()];
    const compared = await run(project, [...npx, "compare", "main.csv", "branch.csv"]);
    expect(compared, compared.stderr).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("1 regressed, 1 unchanged"),
    });
  },
  PATIENCE,
);
